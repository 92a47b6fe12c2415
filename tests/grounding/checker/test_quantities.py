from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.grounding.checker.quantities import dates, figures, quantities
from quoth.grounding.checker.units import converted


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("thirty (30) days", 30, "day"),
        ("$1.2 million", 1_200_000, "$"),
        ("1,200,000 dollars", 1_200_000, "$"),
        ("USD 2.75bn", 2_750_000_000, "$"),
        ("$5m", 5_000_000, "$"),
        ("5 m", 5, "m"),
        ("two hundred and fifty thousand euros", 250_000, "€"),
        ("seventy-five per cent", 75, "%"),
        ("two-thirds", Fraction(200, 3), "%"),
        ("two and a half years", Fraction(5, 2), "year"),
        ("10 business days", 10, "business day"),
        ("25 basis points", 25, "basis point"),
        ("-5 °C", -5, "°C"),
        ("250mg", 250, "mg"),
        ("₹12,34,567", 1_234_567, "₹"),
        ("two dozen", 24, ""),
    ],
)
def test_a_quantity_is_read_by_value(text, value, unit):
    [found] = quantities(f"It was {text} in all.")
    assert (found.text, found.value, found.unit) == (text, value, unit)


def test_an_ordinary_word_is_no_unit():
    assert [found.unit for found in quantities("650 has gone, and 3 days remain")] == ["", "day"]


def test_a_range_shares_its_scale_and_unit():
    assert [(q.value, q.unit) for q in quantities("3 to 5 million euros")] == [(3_000_000, "€"), (5_000_000, "€")]


@pytest.mark.parametrize(
    "text", ["March 15, 2024", "15 March 2024", "the 15th day of March, 2024", "2024-03-15", "15/03/2024", "3/15/2024"]
)
def test_a_date_is_read_in_any_order(text):
    [found] = figures(f"It was signed on {text}.")
    assert (found.year, found.month, found.day) == (2024, 3, 15)


def test_a_year_is_a_date_and_a_decade_is_not():
    assert [found.year for found in dates("In the 1990s, in FY2022 and in 2018–19, they may go.")] == [2022, 2018, 2019]


def test_a_day_is_within_its_month_and_not_the_reverse():
    day, month = dates("4 May 2020, or May 2020")
    assert day.is_within(month)
    assert not month.is_within(day)


def test_only_units_of_one_dimension_convert():
    assert converted(Fraction(24), "month", "year") == 2
    assert converted(Fraction(10), "business day", "day") is None
    assert converted(Fraction(10), "$", "€") is None


@given(st.integers(0, 10**15), st.integers(0, 99))
def test_a_formatted_amount_reads_back(whole, cents):
    [found] = quantities(f"They paid ${whole:,}.{cents:02}, once.")
    assert found.value == whole + Fraction(cents, 100)


@given(st.lists(st.sampled_from([*"0123456789$%(),.-/ ½", "one ", "hundred ", "half ", "May ", "k", "a ", "dozen "])))
def test_figures_keep_their_offsets_and_never_overlap(pieces):
    text, end = "".join(pieces), 0
    for figure in figures(text):
        assert figure.start >= end
        assert text[figure.start : figure.end] == figure.text
        end = figure.end
