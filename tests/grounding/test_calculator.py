import pytest

from quoth.grounding.calculator import calculated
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
        ("The fee is $5. The charge is €7.", "What are they together?", None),
        ("Mill A has 189 workers. Mill B has 157 workers.", "Which mill is older?", None),
    ],
)
def test_it_calculates_only_when_the_figures_leave_no_choice(library, text, question, working):
    library.upload([("a.md", text.encode())])
    with library.store.searching() as indexes:
        [hit] = Search(library.store, indexes, library._reranker).find(question, 1)
        picks = [
            Candidate(one) for one in statements(library.store.texts, hit) if not one.citation.quote.startswith("Item")
        ]
    assert [claim.text for claim in calculated(question, picks)] == [working] * bool(working)
