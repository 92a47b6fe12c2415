import pytest

from quoth.grounding.calculator import calculated, told_apart
from quoth.grounding.evidence import statements
from quoth.grounding.signals import Candidate
from quoth.index.search import Search

TABLE = "| Item | 2023 | 2024 |\n|-|-|-|\n| Sales | $200 | $150 |"


@pytest.mark.parametrize(
    ("text", "question", "working"),
    [
        ("Mill A has 189 workers. Mill B has 157 workers.", "How many workers in all?", "189 + 157 = 346."),
        (TABLE, "How much did sales change from 2023 to 2024?", "$150 (2024) − $200 (2023) = −$50."),
        (TABLE, "What was the percentage change between 2023 and 2024?", "($150 (2024) − $200 (2023)) / $200 = -25%."),
        (
            "It wins on recall (65.5% vs. 42%), and after long training it also wins on speed (9% vs. 7%).",
            "How much higher is its recall than theirs?",
            "65.5% − 42% = 23.5 percentage points.",
        ),
        ("Mill A has 189 workers. Mill B has 157 looms.", "How many workers in all?", None),
        ("A Model 737–8 on Flight 610 crashed with 189 aboard.", "How many were aboard in all?", None),
        ("The fee is $5. The charge is €7.", "What are they together?", None),
        ("Mill A has 189 workers. Mill B has 157 workers.", "Which mill is older?", None),
    ],
)
def test_it_calculates_only_when_the_figures_leave_no_choice(library, text, question, working):
    found = calculated(question, picks_of(library, text, question))
    assert [claim.text for claim in found] == [working] * bool(working)


def picks_of(library, text, question):
    """Every statement but the tables' headers and captions."""
    library.upload([("a.md", text.encode())])
    with library.store.searching() as indexes:
        hits = Search(library.store, indexes, library._reranker).find(question, 3)
        found = {one.citation.start: one for hit in hits for one in statements(library.store.texts, hit)}
    return [Candidate(one) for _, one in sorted(found.items()) if not one.citation.quote.startswith(("Item", "In "))]


@pytest.mark.parametrize(("scale", "worked"), [("thousands", True), ("millions", False)])
def test_figures_in_different_scales_are_not_added(library, scale, worked):
    table = "In {} of EUR:\n\n| Item | Cost |\n|-|-|\n| {} | {} |\n\n"
    text, question = (
        table.format("thousands", "Vans", 40) + table.format(scale, "Ovens", 3),
        "cost of vans and ovens combined",
    )
    assert bool(calculated(question, picks_of(library, text, question))) == worked


@pytest.mark.parametrize(
    ("question", "rows"),
    [("cost of vans and ovens combined", 2), ("combined cost", 1), ("cost of vans, ovens and tills combined", 1)],
)
def test_rows_that_are_only_rival_answers_are_not_added(library, question, rows):
    picks = picks_of(library, "| Item | Cost |\n|-|-|\n| Vans | 40 |\n| Ovens | 3 |", question)
    assert len(picks) == 2 and len(told_apart(question, picks)) == rows
