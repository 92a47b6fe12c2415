from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from quoth.app.web.pages.draft import marked, paragraphs
from quoth.core.records import Claim

DRAFT = """# Memo

The landlord is responsible for repairing the roof. The tenant must pay a deposit of £12,000 on signing.

The tenant must give 60 days' written notice to end the lease early.

Full-time staff get 28 days of paid holiday a year."""


def test_a_draft_is_marked_up_by_verdict_with_each_source_beside_it(visit):
    page = visit.page
    visit.choose_library("Sample")
    visit.go("Check a draft")
    page.get_by_placeholder("Paste your draft").fill(DRAFT)
    page.get_by_role("button", name="Check", exact=True).click()
    row = page.locator(".paragraph", has_text="deposit")
    expect(row.locator("mark.supported")).to_have_text("The landlord is responsible for repairing the roof.")
    expect(row.locator("mark.contradicted")).to_have_text("The tenant must pay a deposit of £12,000 on signing.")
    expect(row.locator("aside .badge")).to_have_text(["Supported", "Contradicted"])
    expect(row.locator(".margin").last).to_contain_text("a deposit of £9,600")
    disputed = page.locator(".paragraph", has_text="60 days")
    expect(disputed.locator("aside")).to_contain_text("90 days")
    expect(disputed.locator("mark.supported")).to_have_count(0)

    page.get_by_text("Only what needs attention").click()
    expect(page.locator(".paragraph")).to_have_count(2)
    row.locator(".source").last.click()
    expect(page.get_by_role("dialog").get_by_role("img", name="a deposit of £9,600")).to_be_visible()
    visit.close_drawer()

    visit.press("Upload a draft")
    visit.give_files({"memo.docx": b"not a Word file"})
    expect(page.get_by_role("alert")).to_contain_text("Could not read memo.docx")
    expect(page.locator(".report")).to_have_count(0)


@given(st.text("ab \n😀", min_size=1), st.data())
def test_marking_loses_no_text_and_no_claim(draft, data):
    letters = st.sampled_from([at for at, letter in enumerate(draft) if letter != "\n"] or [None])
    ends = data.draw(st.lists(st.tuples(letters, letters), max_size=5))
    claims = [
        Claim(text="", verdict="partial", score=0, reason="", start=min(pair), end=max(pair) + 1)
        for pair in ends
        if None not in pair
    ]
    found = paragraphs(draft, claims)
    pieces = [piece for paragraph in found for piece in marked(draft, paragraph)]
    shown = "".join(piece if isinstance(piece, str) else "".join(piece.children) for piece in pieces)
    assert shown.replace("\n", "") == draft.replace("\n", "")
    assert sorted(number for paragraph in found for number, _ in paragraph.claims) == list(range(1, len(claims) + 1))
    assert all(p.start <= claim.start and claim.end <= p.end for p in found for _, claim in p.claims)
