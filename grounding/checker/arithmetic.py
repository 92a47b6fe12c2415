"""Recomputes a figure that a claim derives from the evidence: a sum, difference, product, ratio or percentage."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations, pairwise, permutations
from typing import NamedTuple

from . import cues
from .amounts import Stated, bound_of, is_near, relevance, value_as
from .quantities import Date, Quantity, dates
from .units import converted
from .words import stems

_MOST_OPERANDS = 8
_TIMES = {
    ("day", "week"): 7,
    ("week", "year"): 52,
    ("month", "quarter"): 3,
    ("month", "year"): 12,
    ("quarter", "year"): 4,
}


class Working(NamedTuple):
    """`statement` puts the result in words for the model; `shown` is the calculation, for people."""

    value: Fraction
    statement: str
    shown: str
    operands: tuple[Stated, ...]


def derive(claim: str, claimed: Quantity, stated: Sequence[Stated]) -> Working | None:
    """The calculation that gives the claimed figure, of a kind that the claim's own words ask for."""
    bound = bound_of(claim, claimed)
    candidates = chain(
        workings(claim, claimed, stated), _headcounts(claim, claimed, stated), _durations(claimed, stated)
    )
    return next((w for w in candidates if is_near(claimed, w.value, bound)), None)


def workings(claim: str, claimed: Quantity, stated: Sequence[Stated]) -> Iterator[Working]:
    stated = [one for one in stated if one.figure.text.casefold() != "one"]  # Alone, it is mostly a pronoun.
    known = sorted((one for one in stated if isinstance(one.figure, Quantity)), key=lambda one: -relevance(claim, one))
    known = known[:_MOST_OPERANDS]
    for working in (*_sums(claim, claimed, known), *_pairs(claim, claimed, known), *_periods(claim, claimed, known)):
        # A figure that the claim describes better than one of the operands shows that these are the wrong ones.
        if not any(
            _unit(other) == _unit(used) and relevance(claim, other) > relevance(claim, used)
            for other in known
            if other not in working.operands
            for used in working.operands
        ):
            yield working


def _unit(stated: Stated) -> str:
    return stated.figure.unit if isinstance(stated.figure, Quantity) else ""


def _in(stated: Stated, unit: str) -> Fraction | None:
    """The value in this unit. Only a cell's bare number can take on a unit."""
    fits = (stated.cell and not _unit(stated)) or bool(_unit(stated)) == bool(unit)
    return value_as(stated.figure, unit) if fits else None


def _sums(claim: str, claimed: Quantity, known: list[Stated]) -> Iterator[Working]:
    terms = [(one, value) for one in known if (value := _in(one, claimed.unit)) is not None]
    asked = cues.TOTAL.search(claim) or cues.MEAN.search(claim)
    for size in range(len(terms), 1, -1) if asked else ():
        for chosen in combinations(terms, size):
            operands = tuple(one for one, _ in chosen)
            left_out = [one for one, _ in terms if one not in operands and _unit(one) == _unit(operands[0])]
            if any(relevance(claim, one) >= min(relevance(claim, used) for used in operands) for one in left_out):
                continue
            total = sum((value for _, value in chosen), Fraction())
            shown = " + ".join(one.figure.text for one in operands)
            if cues.MEAN.search(claim):
                yield Working(total / size, f"The average is {claimed.text}.", f"({shown}) / {size}", operands)
            else:
                yield Working(total, f"Together they total {claimed.text}.", shown, operands)


def _headcounts(claim: str, claimed: Quantity, stated: Sequence[Stated]) -> Iterator[Working]:
    """From "140 women and 110 men" follow 250 people, with no word for a total, but not 250 women."""
    for (first, a), (second, b) in pairwise((one, value) for one in stated if (value := _in(one, ""))):
        text = first.sentence.text
        kind = re.fullmatch(r" ([\w -]{1,30}) and ", text[first.figure.end : second.figure.start])
        if kind and first.sentence is second.sentence and not first.cell and not claimed.unit:
            kinds = [kind[1].split()[0], *text[second.figure.end :].split()[:1]]
            if not stems(" ".join(kinds)) & stems(claim):
                shown = f"{first.figure.text} + {second.figure.text}"
                yield Working(a + b, f"Together they total {claimed.text}.", shown, (first, second))


def _pairs(claim: str, claimed: Quantity, known: list[Stated]) -> Iterator[Working]:
    for operands in permutations(known, 2):
        for value, statement, shown in (*_products(claim, claimed, *operands), *_gaps(claim, claimed, *operands)):
            yield Working(value, statement, shown.format(*(one.figure.text for one in operands)), operands)


def _products(claim: str, claimed: Quantity, first: Stated, second: Stated) -> Iterator[tuple[Fraction, str, str]]:
    said, a, b = claimed.text, _in(first, claimed.unit), value_as(second.figure, "")
    if not a or not b or claimed.unit == "%":
        return
    is_rate = cues.RATE.search(f"{first.sentence.statement} {second.sentence.statement}")
    if _unit(second) == "%":
        if not cues.NET_OF.search(claim):
            yield a * b / 100, f"That comes to {said}.", "{1} of {0}"
        elif re.search(r"discount|rebate|\boff\b", second.about) or cues.DOWN.search(second.about):
            yield a - a * b / 100, f"The discounted amount is {said}.", "{0} less {1}"
        else:
            yield a + a * b / 100, f"With that added, it comes to {said}.", "{0} plus {1}"
    elif is_rate and (not _unit(second) or _unit(second) != _unit(first)):
        period = re.search(r"(?:times|twice) (?:(?:a|per|each) \w+|\w+ly)", second.about)
        each = f" {period[0].partition(' ')[2]}" if period else ""
        yield a * b, f"So the total{each} is {said}.", "{0} × {1}"
    if not _unit(second) and a > b and (cues.RATE.search(claim) or cues.MEAN.search(claim)):
        yield a / b, f"That is {said} each, on average.", "{0} / {1}"


def _gaps(claim: str, claimed: Quantity, first: Stated, second: Stated) -> Iterator[tuple[Fraction, str, str]]:
    """How the first figure compares with the second, which measures the same thing."""
    said, unit = claimed.text, _unit(first)
    a, b = value_as(first.figure, unit), _in(second, unit)
    if not a or not b:
        return
    if unit == "%":
        gap = converted(abs(a - b), "percentage point", claimed.unit)
    else:
        whole = _in(first, claimed.unit)
        gap = abs(a - b) * whole / a if whole and claimed.unit != "%" else None
    minus = "{0} − {1}" if a > b else "{1} − {0}"
    if cues.UP.search(claim) or cues.DOWN.search(claim):
        if _is_base(claim, second, first) and (cues.UP if a > b else cues.DOWN).search(claim):
            statement = f"That is {said} {'more, an increase' if a > b else 'less, a decrease'} of {said}."
            if gap is not None:
                yield gap, statement, minus
            if claimed.unit == "%":
                yield abs(a - b) / abs(b) * 100, statement, f"({minus}) / {{1}}"
    elif claimed.unit == "%" != unit and a < b:
        yield a / b * 100, f"So {first.figure.text} is {said} of the {second.figure.text}.", "{0} / {1}"
    elif gap is not None and a > b and cues.GAP.search(claim):
        yield gap, f"The difference, which remains, is {said}.", minus
    if not claimed.unit and a > b and re.search(r"\b(?:times|twice|ratio)\b|fold\b", claim):
        yield a / b, f"So {first.figure.text} is {said} times {second.figure.text}.", "{0} / {1}"


def _is_base(claim: str, base: Stated, other: Stated) -> bool:
    """Is `base` what the other is measured against: the one after "than", the earlier, or else the first?"""
    against = stems(claim.partition(" than ")[2])

    def rank(one: Stated, rival: Stated) -> tuple[int, int, int, int, int]:
        when, then = ([(d.year or 0) * 12 + (d.month or 0) for d in dates(s.about)] for s in (one, rival))
        earlier = bool(when and then and min(when) < min(then))
        place = (one.sentence.start, one.figure.start) < (rival.sentence.start, rival.figure.start)
        return (
            len(against & stems(one.about)),
            earlier,
            bool(cues.EARLIER.search(one.about)),
            -one.sentence.source,
            place,
        )

    return rank(base, other) > rank(other, base)


def _durations(claimed: Quantity, stated: Sequence[Stated]) -> Iterator[Working]:
    """The years from one date to another."""
    years = [(one, one.figure.year) for one in stated if isinstance(one.figure, Date) and one.figure.year]
    for (first, start), (second, end) in permutations(years[:_MOST_OPERANDS], 2):
        if claimed.unit == "year" and start < end:
            statement = f"From {start} to {end} is {claimed.text}."
            yield Working(Fraction(end - start), statement, f"{end} − {start}", (first, second))


def _periods(claim: str, claimed: Quantity, known: list[Stated]) -> Iterator[Working]:
    """A monthly amount over a year, and the like."""
    for one in known:
        value = _in(one, claimed.unit)
        for (short, long), times in _TIMES.items():
            if (
                value
                and cues.RATE.search(one.about)
                and cues.PERIODS[short].search(one.about)
                and cues.PERIODS[long].search(claim)
            ):
                yield Working(
                    value * times, f"That is {claimed.text} a {long}.", f"{one.figure.text} × {times}", (one,)
                )
