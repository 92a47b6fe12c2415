import random

import pytest

from quoth import Library
from quoth.core.settings import Settings
from quoth.grounding import parts
from quoth.index.search import Search

TERMS = {
    "Terms-2.txt": "Service Terms, 4 March 2019\n\nA refund is paid within 30 days. Support is by telephone.",
    "Terms-3.txt": "Service Terms, 9 June 2022\n\nA refund is paid within 14 days. Support is by email.",
    "Terms-4.txt": "Service Terms, 1 May 2024\n\nA refund is paid within 7 days. Support is by chat.",
    "Warranty.txt": "Warranty\n\nA broken kettle is replaced within 5 days. The warranty lasts for two years.",
}
SEGMENTS = "\n\n".join(
    f"## Segments\n\nIn millions of EUR, January–June {year}\n\n| Region | Sales | Staff |\n|-|-|-|\n"
    f"| North Coast | {north} | 61 |\n| Islands | {islands} | 17 |\n| Highlands | 95 | 12 |"
    for year, north, islands in [(2024, 410, 230), (2025, 385, 275)]
)


def refereed(library):
    return Library(library.folder, referee=Settings.model_fields["referee"].default)


@pytest.fixture
def terms(library):
    library.upload([(name, text.encode()) for name, text in TERMS.items()])
    return library


@pytest.fixture
def segments(library):
    library.upload([("results.md", SEGMENTS.encode())])
    return library


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("When is a refund paid under Terms 2 and under Terms 3?", "When is a refund paid under Terms {}?"),
        ("refund time terms 2 vs 3", "refund time terms {}"),
        ("Which is older, Terms 2 or Terms 3?", "What is the date of Terms {}?"),
        ("Which was signed first, Terms 2 or 3?", "When was Terms {} signed?"),
    ],
)
def test_a_comparison_is_put_to_each_version_alone(terms, question, asked):
    with terms.store.searching() as indexes:
        sides = parts.sides(question, Search(terms.store, indexes, terms._reranker))
    found = [(side.question, [version.document for version in side.search.versions]) for side in sides]
    assert found == [(asked.format(number), [f"Terms-{number}.txt"]) for number in (2, 3)]


def test_two_versions_of_one_document_both_answer(terms):
    answer = refereed(terms).ask("How soon is a refund paid under Terms 2 and Terms 3?")
    assert "30 days" in answer.text and "14 days" in answer.text and "7 days" not in answer.text


@pytest.mark.parametrize(
    ("question", "clauses"),
    [
        ("Who pays the rent, and when is the deposit due?", ["Who pays the rent?", "When is the deposit due?"]),
        ("who pays rent; how long is the term", ["who pays rent", "how long is the term"]),
        ("Who pays the rent, and when is it paid?", []),
        ("Who pays the rent and why?", []),
        ("Who pays for gas and water?", []),
    ],
)
def test_joined_questions_are_split_only_if_each_stands_alone(question, clauses):
    assert parts.clauses(question) == clauses


def test_both_of_two_questions_are_answered_or_the_answer_says_which_is_not(sample_library):
    both = sample_library.ask("How much is the monthly rent, and what must staff wear in the kitchen?", "quote")
    assert {citation.document for citation in both.citations} >= {"lease.pdf", "staff-policy.md"}
    half = sample_library.ask("How much is the monthly rent, and who insures the delivery van?", "quote")
    assert half.status == "unknown" or "This part may not be answered: “Who insures the delivery van?”" in half.notes


@pytest.mark.parametrize(
    ("question", "lookup", "operands"),
    [
        ("Add up North Coast and Islands sales in 2025.", "{} sales in 2025.", ["North Coast", "Islands"]),
        ("sales increase, first half 2025 vs 2024", "sales , first half {}", ["2025", "2024"]),
        ("What was the change in sales from Q1 2024 to Q1 2025?", "What was the sales in {}?", ["Q1 2024", "Q1 2025"]),
        ("staff in May 2024 and June 2025 combined", "staff in {}", ["May 2024", "June 2025"]),
        ("zone a and zone b costs together", "{} costs", ["zone a", "zone b"]),
        ("Add up Coast, Islands and Highlands sales.", "", []),
        ("How many workers in all?", "", []),
    ],
)
def test_a_calculation_is_taken_apart_into_lookups(question, lookup, operands):
    assert parts.operands(question) == [lookup.format(operand) for operand in operands]


def test_any_wording_can_be_taken_apart(terms):
    joints = ["and", "or", "vs", "to", "from", "between", "total", "combined", "change", "how", ",", "?"]
    pieces = [*joints, "Terms", "terms", "2", "3", "v2", "2024", "Q1", "Warranty", "{x}", "\\1"]
    chance = random.Random(0)
    with terms.store.searching() as indexes:
        search = Search(terms.store, indexes, terms._reranker)
        for _ in range(1500):
            question = " ".join(chance.choices(pieces, k=chance.randint(1, 8)))
            assert len(parts.operands(question)) in (0, 2) and len(parts.clauses(question)) != 1
            assert len(parts.sides(question, search)) != 1


@pytest.mark.parametrize(
    ("question", "working"),
    [
        ("How much did North Coast sales change from 2024 to 2025?", "385 (Sales, 2025) − 410 (Sales, 2024) = −25"),
        ("Add up North Coast and Islands sales for the first half of 2025.", "= 660"),
    ],
)
def test_figures_from_several_rows_and_tables_are_worked(segments, question, working):
    answer = segments.ask(question)
    assert answer.claims[0].origin == "calculated" and working in answer.claims[0].text


def test_a_row_for_another_period_is_no_answer(segments):
    answer = segments.ask("Islands sales H1 2025", "quote")
    assert "275" in answer.text and "230" not in answer.text
    for question in ("Islands sales for full year 2025", "Islands sales Q2 2025"):
        assert "275" not in segments.ask(question, "quote").text


def test_a_document_is_dated_by_its_opening(library):
    clauses = "\n\n".join(
        f"{n}. The Charter binds member {n} from the date of joining the club." * 4 for n in range(40)
    )
    library.upload([("Charter.md", f"# Club Charter, 3 April 2011\n\nWelcome.\n\n## Rules\n\n{clauses}".encode())])
    answer = refereed(library).ask("What is the date of the Charter?")
    assert answer.citations[0].quote == "Club Charter, 3 April 2011"


def test_a_sentence_that_announces_plain_paragraphs_brings_the_first(library):
    text = "The board proposes the following changes.\n\nFees will rise by a tenth.\n\nThe pool will close on Mondays."
    library.upload([("a.txt", text.encode())])
    answer = library.ask("What changes does the board propose?", "quote")
    assert "Fees will rise" in answer.text
    assert "pool" in answer.text or "The list may go on beyond the quote: a.txt." in answer.notes
