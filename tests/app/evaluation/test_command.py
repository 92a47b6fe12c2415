import json
import os
from pathlib import Path

import pytest
from commanding import quoth
from writers import scripted_server

from quoth.app.evaluation.cases import drawn, read_cases

RENT = {"question": "How much is the monthly rent?", "answers": ["3,200"]}
FEE = {"claim": "The fee is £5.", "evidence": ["The fee is £5."], "label": "supported"}


def lines(rows):
    return "\n".join(map(json.dumps, rows)).encode()


@pytest.fixture
def evaluate(tmp_path):
    def run(rows, *options):
        (tmp_path / "cases.jsonl").write_bytes(lines(rows))
        return quoth("eval", tmp_path / "cases.jsonl", "--json", *options)

    return run


def values(ran, kind=""):
    return {row["figure"]: row["value"] for row in ran.rows if row["kind"] == kind}


def test_the_sample_meets_its_thresholds_and_leaves_the_users_library_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("QUOTH_LIBRARY", str(tmp_path / "own"))
    least = ["--at-least", "right=0.8", "--at-least", "declined=75%", "--at-least", "found=0.9"]
    ran = quoth("eval", "--sample", "--mode", "quote", *least, "--at-most", "wrong=0.1", "-o", tmp_path / "run")
    assert ran.status == 0, ran.out + ran.err
    assert "<svg" in (tmp_path / "run" / "report.html").read_text("utf-8")
    assert not Path(os.environ["QUOTH_LIBRARY"]).exists()
    again = quoth("eval", tmp_path / "run", "--compare", tmp_path / "run" / "run.json", "--json")
    assert {row["compared"]["change"] for row in again.rows if row["compared"]} == {0}


def test_labels_decide_and_not_the_checker(evaluate, sample_library):
    rows = [
        RENT | {"kind": "true"},
        RENT | {"answers": ["4,100"]},
        {"question": "What is the capital of Portugal?", "answers": ["Lisbon"]},
        RENT | {"answerable": False},
    ]
    options = ["--library", sample_library.folder, "--mode", "quote", "--at-least", "right=0.5"]
    ran = evaluate(rows, *options, "--at-most", "wrong=0.5")
    assert values(ran).items() >= {"right": 1 / 3, "wrong": 1 / 3, "missed": 1 / 3, "declined": 0}.items()
    assert values(ran, "true")["right"] == 1
    assert (ran.status, ran.err) == (1, "Failed: right is 0.3333, and must be at least 0.5.\n")
    assert sample_library.answers() == []


def test_evidence_is_found_by_page_or_wording_and_in_each_document(evaluate, sample_library):
    rent = {"doc": "lease.pdf", "text": "The rent is £3,200 a month"}
    golds = {
        "wording": [rent],
        "page": [{"doc": "lease.pdf", "page": 1}],
        "other page": [rent | {"page": 9}],
        "one of two": [rent, {"doc": "deed.pdf", "page": 1}],
    }
    rows = [RENT | {"kind": kind, "evidence": gold} for kind, gold in golds.items()]
    ran = evaluate(rows, "--library", sample_library.folder, "--search-only")
    assert [tuple(values(ran, kind).values()) for kind in golds] == [(1, 1), (1, 1), (0, 0), (1, 0)]
    assert "deed.pdf" in ran.err
    elsewhere = evaluate([RENT | {"evidence": golds["one of two"][1:]}], "--library", sample_library.folder)
    assert elsewhere.status == 2 and "none of the labelled documents" in elsewhere.err


def test_a_failing_writer_fails_the_run_though_nothing_is_wrong(evaluate, sample_library):
    with scripted_server(400) as (url, _):
        ran = evaluate([RENT], "--library", sample_library.folder, "--server", url, "--at-most", "wrong=0")
    assert values(ran).items() >= {"right": 0, "wrong": 0, "missed": 0, "errors": 1}.items()
    assert ran.status == 1 and "ended in an error" in ran.err


def test_claims_are_scored_against_their_labels_by_kind(evaluate):
    wrong = FEE | {"claim": "The fee is £6.", "label": "contradicted", "kind": "figure"}
    ran = evaluate([FEE, wrong, FEE | {"label": "unsupported"}])
    assert values(ran).items() >= {"balanced_accuracy": 0.75, "true_accepted": 1, "false_accepted": 0.5}.items()
    assert values(ran, "figure") == {"false_accepted": 0}


def test_a_title_goes_before_each_piece_of_evidence():
    _, [case] = read_cases("c", lines([FEE | {"title": "Gym", "evidence": ["It is £5.", "It is monthly."]}]))
    assert case.evidence == ("Gym: It is £5.", "Gym: It is monthly.")


def test_a_smaller_draw_is_part_of_a_larger_one():
    _, cases = read_cases("q", lines(RENT | {"id": n, "answerable": n > 2} for n in range(40)))
    few, more = drawn(cases, 2), drawn(cases, 5)
    assert [sum(case.positive == label for case in more) for label in (True, False)] == [5, 3]
    assert len(few) == 4 and set(few) < set(more) and more != cases[:8]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([], [], "holds no questions or claims"),
        ([RENT, {"question": "Why?"}], [], "line 2: The question has no label"),
        ([RENT | {"answers": "3,200"}], [], 'line 1: "answers"'),
        ([RENT | {"evidence": [{"doc": "a.pdf"}]}], [], '"text" or its "page"'),
        ([FEE, FEE | {"label": "SUPPORTS"}], [], 'line 2: "label"'),
        ([RENT], ["--at-least", "right=80"], "0.8 or 80%"),
        ([RENT], ["--at-least", "right"], "right=0.8"),
        ([RENT], ["--at-least", "declined=0.8"], "no figure 'declined'"),
        ([RENT], ["--search-only"], '"evidence"'),
        ([RENT], ["--compare", __file__], "not a saved run"),
        ([RENT], ["--sample"], "either"),
        ([RENT], [], "--docs"),
        ([FEE], ["--search-only"], "own evidence"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(evaluate, library, rows, options, cause):
    ran = evaluate(rows, "--library", library.folder, *options)
    assert ran.status == 2 and cause in ran.err
