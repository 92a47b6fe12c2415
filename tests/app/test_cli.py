import json
import sys

import openpyxl
import pytest

from quoth.app.cli.main import main

RENT = "How much is the monthly rent?"
SPAN = {"document", "sha256", "page", "start", "end", "quote"}
CLAIM = {"text", "verdict", "score", "reason", "citations"}


@pytest.fixture
def quoth(sample_library, monkeypatch, capsys):
    """Runs a command as the shell would. Returns its exit status, output and messages."""

    def run(*arguments):
        monkeypatch.setenv("QUOTH_LIBRARY", str(sample_library.folder))
        monkeypatch.setattr(sys, "argv", ["quoth", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return (
            int(ended.value.code),
            [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out,
            err,
        )

    return run


def test_ingest_reports_each_file_and_exits_1_if_one_failed(quoth, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/good.txt").write_text("Parking is free.")
    (tmp_path / "docs/bad.pdf").write_text("%PDF-")
    status, lines, _ = quoth("ingest", tmp_path / "docs", "--json")
    assert (status, [(line["document"], line["status"]) for line in lines]) == (
        1,
        [("bad.pdf", "failed"), ("good.txt", "added")],
    )
    assert set(lines[0]) == {"document", "status", "reason", "unread_pages"}
    assert "bad.pdf  (not searched)" in quoth("docs")[1]
    assert quoth("remove", "good.txt", "--json")[1][0]["status"] == "removed"
    assert "good.txt" not in [line["document"] for line in quoth("docs", "--json")[1]]


def test_citations_slice_back_from_show(quoth):
    status, [answer], _ = quoth("ask", "--mode", "quote", RENT, "--json")
    [claim] = answer["claims"]
    [span] = claim["citations"]
    [shown] = quoth("show", span["document"], "--json")[1]
    assert (status, answer["status"], answer["id"]) == (0, "answered", answer["answer_id"])
    assert set(claim) >= CLAIM and set(span) >= SPAN and set(shown["pages"][0]) >= {"page", "label", "start", "end"}
    assert shown["text"][span["start"] : span["end"]] == span["quote"]


def test_i_do_not_know_is_done(quoth):
    status, out, _ = quoth("ask", "What is the capital of Portugal?")
    assert status == 0 and "I do not know" in out and "not an answer" in out


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("q.jsonl", '{"id": 7, "question": "rent, café?"}\n\n{"question": "roof"}\n'.encode(), [7, 3]),
        ("q.txt", "rent, café?\r\n\r\nroof\r\n".encode("utf-16"), [1, 3]),
        ("q.csv", "My checklist;\nID;Question\n007;rent, café?\n;\nb;roof\n".encode("utf-8-sig"), ["007", "b"]),
        ("q.csv", '"rent, café?"\nroof\n'.encode(), [1, 2]),
        ("q.xlsx", None, [2, 3]),
    ],
)
def test_a_list_of_questions_is_read_as_people_save_it(quoth, tmp_path, name, content, ids):
    if content is None:
        book = openpyxl.Workbook()
        for row in (["Owner", "Question"], ["legal", "rent, café?"], ["legal", "roof"]):
            book.active.append(row)
        book.save(tmp_path / name)
    else:
        (tmp_path / name).write_bytes(content)
    _, lines, _ = quoth("search", "--questions", tmp_path / name, "-k", 2, "--json")
    assert [(line["id"], line["question"]) for line in lines] == list(zip(ids, ["rent, café?", "roof"], strict=True))
    assert all(len(line["passages"]) == 2 and line["seconds"] > 0 for line in lines)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.jsonl", '{"question": "a"}\n{"question": ', "line 2: not JSON"),
        ("q.jsonl", '{"query": "a"}', '"question" must be a string'),
        ("q.csv", "a,b\nc,d\n", 'none is headed "question"'),
        ("q.txt", "\n", "no questions"),
    ],
)
def test_a_bad_list_is_wrong_usage_and_names_the_cause(quoth, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    status, _, err = quoth("ask", "--questions", tmp_path / name)
    assert status == 2 and cause in err


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["ask"], 2), (["ask", "x", "--mode", "fast"], 2), (["search", "x", "-k", 0], 2), (["show", "nothing.pdf"], 1)],
)
def test_mistakes_end_with_a_message(quoth, arguments, status):
    ended, _, err = quoth(*arguments)
    assert ended == status and "Error" in err


def test_check_exits_1_when_a_claim_fails(quoth, tmp_path):
    draft = tmp_path / "memo.txt"
    draft.write_text("The rent is £3,200 a month.")
    assert quoth("check", draft)[0] == 0
    draft.write_text("The rent is £3,200 a month. The deposit is £12,000.")
    status, claims, _ = quoth("check", draft, "--json")
    assert (status, [claim["verdict"] for claim in claims]) == (1, ["contradicted", "supported"])


def test_pairs_are_judged_and_their_ids_echoed(quoth, tmp_path):
    evidence = ["Payment is due within forty-five days."]
    rows = [{"id": days, "claim": f"Payment is due within {days} days.", "evidence": evidence} for days in (45, 60)]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    _, lines, _ = quoth("check", "--pairs", tmp_path / "pairs.jsonl", "--json")
    assert [(line["id"], line["verdict"]) for line in lines] == [(45, "supported"), (60, "contradicted")]


def test_a_file_name_cannot_control_the_terminal(quoth, sample_library):
    sample_library.upload([("\x1b[2Jwiped\u202e.txt", b"Parking is free.")])
    assert "\\x1b[2Jwiped\\u202e.txt" in quoth("docs")[1]


def test_doctor_finds_an_altered_original_which_an_ingest_by_name_mends(quoth, sample_library):
    [lease] = [document for document in sample_library.documents() if document.document == "lease.pdf"]
    sample_library.store.originals.path(lease.sha256).write_bytes(b"altered")
    status, findings, _ = quoth("doctor", "--fetch", "--json")
    [problem] = [finding for finding in findings if not finding["ok"]]
    assert (status, problem["check"], "lease.pdf" in problem["detail"]) == (1, "originals", True)
    quoth("ingest", lease.source)
    assert quoth("doctor")[0] == 0
