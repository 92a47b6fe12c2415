import random

import pytest
from audits import LEASE, evidence, ingest, quote, save

from quoth import Library
from quoth.grounding.repair import quoted

TWICE = "# Fees\n\nFlat A is small.\n\nThe fee is 10 pounds.\n\nFlat B is large.\n\nThe fee is 10 pounds.\n"
ROW, NOTICE = "North | 100 | 120", "The tenant must give 45 days of notice."
# Name: the text, the words cited, an edit, and the status, reason and new text that it should give.
EDITS = {
    "figure": (LEASE, "45", ("45", "90"), ("changed", "the quoted text", NOTICE.replace("45", "90"))),
    "prefix": (
        LEASE,
        "45",
        ("The tenant must give", "Not: The tenant must give"),
        ("changed", "quoted", f"Not: {NOTICE}"),
    ),
    "longer cell": (LEASE, "North", ("120 |", "1200 |"), ("changed", "the quoted text", ROW + "0")),
    "whole row": (LEASE, "North", ("100 | 120", "7 | 8"), ("changed", "the quoted text", "North | 7 | 8")),
    "header": (LEASE, "North", ("2024 | 2025", "2025 | 2026"), ("changed", "its table header", ROW)),
    "heading": (LEASE, "45", ("## Notice", "## Repealed"), ("changed", "its heading", NOTICE)),
    "lead-in": (LEASE, "gate", ("must keep", "need not keep"), ("changed", "its lead-in", "the gate shut.")),
    "antecedent": (LEASE, "excludes", ("sublet", "build"), ("changed", "preceding", "This excludes the yard.")),
    "deleted": (
        LEASE,
        "sublet",
        ("The tenant may sublet, but only with consent. ", ""),
        ("gone", "nothing like", None),
    ),
    "a like row stays": (
        LEASE + "\nThe tenant must give 9 days of rest.",
        "45",
        (NOTICE, ""),
        ("gone", "nothing", None),
    ),
    "one of two": (
        TWICE,
        "fee",
        ("small.\n\nThe fee is 10", "small.\n\nThe fee is 15"),
        ("changed", "quoted", "The fee is 15 pounds."),
    ),
    "the other of two": (TWICE, "fee", ("large.\n\nThe fee is 10", "large.\n\nThe fee is 15"), None),
    "same paragraph": (LEASE, "45", ("with consent", "in June"), None),
    "other row": (LEASE, "North", ("South | 80", "South | 85"), None),
    "text above": (LEASE, "North", ("# Lease\n", "# Lease\n\nA new opening paragraph.\n"), None),
    "rewrapped": (LEASE, "45", ("give 45", "give\n45"), None),
}


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """Each case is a document of its own, so that two ingests serve them all."""
    folder = tmp_path_factory.mktemp("edited")
    library, docs = Library(folder / "library"), folder / "docs"
    ingest(library, docs, {f"{name}.md": case[0] for name, case in EDITS.items()} | {"list.md": LEASE})
    ids = {name: save(library, name, quote(library, f"{name}.md", case[1])).id for name, case in EDITS.items()}
    ids["list"] = save(library, "list", quoted(evidence(library, "list.md", "must keep").with_list)).id
    files = {f"{name}.md": case[0].replace(*case[2]) for name, case in EDITS.items()}
    assert set(ingest(library, docs, files | {"list.md": LEASE + "- the bins in.\n"}).values()) == {"updated"}
    return {name: library.audit.recheck(key)[0] for name, key in ids.items()}


@pytest.mark.parametrize("name", EDITS)
def test_only_an_edit_to_the_quote_or_its_context_is_a_change(edited, name):
    result, expected = edited[name], EDITS[name][3]
    assert (result.status, result.notes) == ("changed" if expected else "holds", ())
    if expected:
        [change] = result.changes
        assert (change.status, change.new and change.new.quote) == (expected[0], expected[2])
        assert expected[1] in change.reason and EDITS[name][1] in change.old.quote


def test_a_quoted_list_changes_when_it_gains_an_item(edited):
    [change] = edited["list"].changes
    assert change.new.quote == change.old.quote + "\nthe bins in."


def test_a_document_is_followed_through_renames_until_it_goes(library, tmp_path):
    docs = tmp_path / "docs"
    ingest(library, docs, {"a.md": LEASE, "other.md": "Other text."})
    save(library, "?", quote(library, "a.md", "45"))

    def state():
        [result] = library.audit.recheck()
        return [(change.status, change.new and change.new.document) for change in result.changes], *result.notes

    (docs / "a.md").rename(docs / "b.md")
    assert "Ingest it" in state()[1]
    ingest(library, docs)
    assert state() == ([], "a.md is now b.md.")
    ingest(library, docs, {"b.md": LEASE.replace("45", "90"), "backup.md": "Unrelated."})
    assert state()[0] == [("changed", "b.md")]
    ingest(library, docs, {"b.md": ""})
    assert state()[0] == [("unreadable", None)]
    (docs / "b.md").unlink()
    ingest(library, docs)
    assert state() == ([("gone", None)],)


def test_a_backup_copy_does_not_hide_an_edit(library, tmp_path):
    ingest(library, tmp_path / "docs", {"a.md": LEASE, "backup.md": LEASE})
    save(library, "?", quote(library, "a.md", "45"))
    ingest(library, tmp_path / "docs", {"a.md": LEASE.replace("45", "90")})
    assert library.audit.recheck()[0].status == "changed"


def test_random_edits_change_exactly_the_answers_that_cite_them(library, tmp_path):
    chance = random.Random(0)
    lines = [f"Clause {n} sets the fee at {chance.randrange(1000)} pounds." for n in range(80)]
    ingest(library, tmp_path / "docs", {"a.md": "\n\n".join(lines)})
    for line in lines:
        save(library, line, quote(library, "a.md", line))
    touched = set(chance.sample(lines, 25))
    after = [line.replace("pounds", "euros") if line in touched else line for line in lines]
    chance.shuffle(after)
    ingest(library, tmp_path / "docs", {"a.md": "\n\n".join(after)})
    changed = {r.question: r.changes[0].new.quote for r in library.audit.recheck() if r.status == "changed"}
    assert changed == {line: line.replace("pounds", "euros") for line in touched}
