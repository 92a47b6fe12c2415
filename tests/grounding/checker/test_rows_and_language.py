import pytest

from quoth.core.language import is_english
from quoth.grounding.checker.rows import spell_row


@pytest.mark.parametrize(
    ("row", "headers", "spelled"),
    [
        ("North | 4 | 5", ["Region | 2022 | 2023"], "North — 2022: 4; 2023: 5"),
        ("North |  | 5", ["Region | 2022 | 2023"], "North — 2023: 5"),
        ("North | 4 | 5", ["| 2022 | 2023"], "North — 2022: 4; 2023: 5"),
        ("North | 4 | 5", ["2022 | 2023"], "North — 2022: 4; 2023: 5"),
        ("North | 4 | 5", [" | Sales | ", "Region | 2022 | 2023"], "North — Sales 2022: 4; Sales 2023: 5"),
        ("2023 | 4", ["Year | Sales"], "Year: 2023 — Sales: 4"),
        ("North | 4 | 5", [], "North — 4; 5"),
    ],
)
def test_a_row_is_spelled_out_with_its_headers(row, headers, spelled):
    assert spell_row(row, headers) == spelled


@pytest.mark.parametrize(
    "text",
    [
        "Who signed?",
        "net debt 2023",
        "force majeure?",
        "Société Générale",
        "EBITDA | 4.2 | (3.1)",
        "",
        "Who is Łukasz Żak?",
    ],
)
def test_short_english_names_and_figures_are_not_foreign(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text", ["Der Mieter zahlt die Miete.", "Le loyer est de 500 euros.", "租户必须提前通知。", "Арендатор платит."]
)
def test_another_language_is_recognised(text):
    assert not is_english(text)
