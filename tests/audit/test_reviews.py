import pytest
from audits import save, written

from quoth.core.errors import NotFoundError, UsageError


def test_reviews_are_appended_and_leave_the_answer_alone(matter, saved):
    answer = saved["notice"]
    made = matter.audit.review(answer.id, 3, "reject", reviewer="  A \n name ", note="Lone \ud800 half")
    assert (made.reviewer, made.note, made.outcome) == ("A name", "Lone ? half", "rejected")
    assert [(r.claim, r.outcome) for r in matter.audit.reviews(answer.id)] == [
        (1, "accepted"),
        (1, "overridden to partial"),
        (3, "rejected"),
    ]
    assert matter.audit.reviews(saved["rent"].id) == []
    assert matter.answers(answer.id) == [answer]


@pytest.mark.parametrize(
    ("claim", "decision", "options", "message"),
    [
        (0, "accept", {}, "no claim 0"),
        (4, "accept", {}, "no claim 4: it has 3"),
        (1, "approve", {}, "one of accept, reject, override"),
        (1, "accept", {"reviewer": " "}, "name"),
        (1, "accept", {"verdict": "partial"}, "Only an override"),
        (1, "accept", {"note": "x" * 10_001}, "limit is 10,000"),
        (1, "override", {}, "needs a verdict"),
        (1, "override", {"verdict": "wrong"}, "needs a verdict"),
        (1, "override", {"verdict": "supported"}, "already supported"),
    ],
)
def test_a_bad_review_is_refused_and_not_saved(matter, saved, claim, decision, options, message):
    with pytest.raises((UsageError, NotFoundError), match=message):
        matter.audit.review(saved["notice"].id, claim, decision, **{"reviewer": "R"} | options)
    assert len(matter.audit.reviews()) == 2


def test_an_unknown_answer_is_named(library):
    with pytest.raises(NotFoundError, match="nope"):
        library.audit.reviews("nope")


def test_the_queue_puts_doubtful_claims_first_and_drops_reviewed_ones(library):
    first = save(
        library,
        "One?",
        written("sure", score=0.99),
        written("unsure", score=0.55),
        withheld=(
            written("plainly wrong", verdict="contradicted", score=0.03),
            written("nearly passed", verdict="partial", score=0.4),
        ),
    )
    save(library, "memo", written("failed in a draft", verdict="unsupported", score=0), mode="check")
    queue = library.audit.queue()
    assert [item.claim.text for item in queue] == [
        "failed in a draft",
        "unsure",
        "nearly passed",
        "plainly wrong",
        "sure",
    ]
    assert (queue[2].answer_id, queue[2].number, queue[2].withheld, queue[2].question) == (first.id, 4, True, "One?")
    library.audit.review(first.id, 2, "accept", reviewer="R")
    assert [item.claim.text for item in library.audit.queue(2)] == ["failed in a draft", "nearly passed"]


def test_a_disputed_claim_comes_before_undisputed_ones(filled):
    texts = [item.claim.text for item in filled[0].audit.queue(3)]
    assert texts == ["Cats are banned.", "The moon is near.", "The deposit is 900 pounds."]


def test_agreement_counts_the_latest_review_of_each_claim(library):
    verdicts = ["supported", "supported", "supported", "partial", "partial", "unsupported", "unchecked"]
    report = save(library, "memo", *(written(f"c{n}", verdict=v) for n, v in enumerate(verdicts)), mode="check")
    for claim, decision in [(1, "reject"), (1, "accept"), (2, "reject"), (4, "reject"), (6, "accept"), (7, "reject")]:
        library.audit.review(report.id, claim, decision, reviewer="R")
    library.audit.review(report.id, 5, "override", reviewer="R", verdict="contradicted")
    assert [(a.verdict, a.claims, a.reviewed, a.agreed, a.rate) for a in library.audit.agreement()] == [
        ("contradicted", 0, 0, 0, None),
        ("unsupported", 1, 1, 0, 0),
        ("partial", 2, 2, 1, 0.5),
        ("unchecked", 1, 1, 0, None),
        ("supported", 3, 2, 1, 0.5),
    ]
