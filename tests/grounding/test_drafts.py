import pytest

from quoth.core.errors import ReadError
from quoth.grounding.draft_claims import find_claims
from quoth.ingest.readers.formats import read

MEMO = """To: The directors

Dear all,

# Where we stand

The rent is £3,200 a month. The deposit is £12,000. Should we renegotiate? The bakery owns a fleet of airships.

Let me know if you have questions.

Kind regards,

Office Manager
"""


def claims(text):
    return [claim.text for claim in find_claims(read("draft.md", text.encode()).blocks)[0]]


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (MEMO, ["The rent is £3,200 a month.", "The deposit is £12,000.", "The bakery owns a fleet of airships."]),
        (
            "The lease runs for five years. It ends in 2029.",
            ["The lease runs for five years.", "The lease ends in 2029."],
        ),
        ("Acme Ltd owns it. Its rent is low.", ["Acme Ltd owns it.", "Acme Ltd’s rent is low."]),
        ("The lease is short. It is possible to renew.", ["The lease is short.", "It is possible to renew."]),
        (
            "The tenant must not:\n\n- sublet\n- keep pets",
            ["The tenant must not sublet", "The tenant must not keep pets"],
        ),
        ("Key points:\n\n- The rent is due monthly.", ["The rent is due monthly."]),
        ("Rent is monthly. [1] Pets are banned.[2]\n\n[1] lease.pdf", ["Rent is monthly.", "Pets are banned."]),
        ("| Item | Cost |\n|-|-|\n| Flour | £5 |", ["Flour — Cost: £5"]),
        ("Thanks to the hotels, wholesale grew.", ["Thanks to the hotels, wholesale grew."]),
    ],
)
def test_claims_are_found_and_stand_alone(draft, expected):
    assert claims(draft) == expected


def test_a_memo_is_reported_worst_first_and_saved(sample_library):
    report = sample_library.check(MEMO)
    assert [claim.verdict for claim in report.claims] == ["contradicted", "unsupported", "supported"]
    assert "9,600" in report.claims[0].citations[0].quote
    assert all(report.draft[claim.start : claim.end] == claim.text for claim in report.claims)
    assert sample_library.answers() == [report]


def test_where_documents_disagree_both_are_shown(sample_library):
    [claim] = sample_library.check("The tenant must give 60 days' written notice to end the lease early.").claims
    assert claim.verdict == "supported" and "lease-amendment.txt says otherwise" in claim.reason
    assert ([c.document for c in claim.citations], [c.document for c in claim.conflicts]) == (
        ["lease.pdf"],
        ["lease-amendment.txt"],
    )


@pytest.mark.parametrize(
    ("draft", "supported"),
    [
        ("According to the staff policy, full-time staff get 28 days of paid holiday a year.", True),
        ("According to the annual report, full-time staff get 28 days of paid holiday a year.", False),
        ("The rent is £3,200 a month (lease.pdf, p. 1).", True),
        ("The rent is £3,200 a month (staff-policy.md).", False),
        ("The rent is £3,200 a month (contract.pdf).", False),
        ("The rent is £3,200 a month.[1]\n\n[1] Annual report", False),
        ("The rent is £3,200 a month (lease, including all utilities).", False),
    ],
)
def test_a_named_source_is_what_is_checked(sample_library, draft, supported):
    [claim] = sample_library.check(draft).claims
    assert (claim.verdict == "supported") == supported


@pytest.mark.parametrize(
    ("draft", "verdict"),
    [
        ("The rent is £4,100 a month.", "contradicted"),
        ("Wholesale revenue was £243,000 in 2025.", "supported"),
        ("Wholesale revenue was £158,000 in 2025.", "contradicted"),
    ],
)
def test_clause_numbers_are_not_figures_and_a_caption_gives_scale_and_currency(sample_library, draft, verdict):
    assert sample_library.check(draft).claims[0].verdict == verdict


def test_a_rule_without_its_exception_is_partial(sample_library):
    rule = "The landlord may enter the premises to inspect them after giving 48 hours' warning."
    [alone] = sample_library.check(rule).claims
    assert alone.verdict == "partial" and "emergency" in alone.citations[-1].quote
    both = sample_library.check(f"{rule} In an emergency the landlord may enter at once.")
    assert [claim.verdict for claim in both.claims if claim.text == rule] == ["supported"]


def test_a_table_in_one_currency_does_not_support_another(sample_library):
    assert sample_library.check("Wholesale revenue was $243 thousand in 2025.").claims[0].verdict != "supported"


def test_a_draft_in_the_library_is_no_evidence_for_itself(sample_library):
    draft = "The bakery owns a fleet of airships."
    sample_library.upload([("memo.md", draft.encode())])
    assert sample_library.check(draft).claims[0].verdict == "unsupported"


def test_an_unreadable_draft_is_named(library, tmp_path):
    (tmp_path / "memo.docx").write_bytes(b"not a zip")
    with pytest.raises(ReadError, match=r"memo\.docx"):
        library.check(tmp_path / "memo.docx")
