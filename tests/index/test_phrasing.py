import pytest

from quoth.index.phrasing import related_searches, spelled_out


@pytest.mark.parametrize(
    ("question", "plain"),
    [
        ("sales jan-jun 2023", "sales January-June 2023"),
        ("H1 FY22 opex", "first half (January to June) FY2022 operating expenses"),
        ("sales 1H22 and q3'23", "sales first half (January to June) 2022 and third quarter (Q3) 2023"),
        ("Did Q1 12.5% growth last?", "Did Q1 12.5% growth last?"),
        ("What did Jan say about the H1 tag?", "What did Jan say about the H1 tag?"),
        ("What was revenue? Answer in millions. If it is not given, say so.", "What was revenue?"),
        ("If we sublet the shop. Who pays?", "If we sublet the shop. Who pays?"),
    ],
)
def test_shorthand_is_spelled_out_and_directions_go(question, plain):
    assert spelled_out(question) == plain


def test_a_ratio_leads_to_the_statement_that_holds_its_parts():
    assert any("current liabilities" in search for search in related_searches("Is the quick ratio healthy?"))
    assert related_searches("Who repairs the roof?") == []
