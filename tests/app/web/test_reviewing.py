import io
import json
import zipfile

from playwright.sync_api import expect

from quoth.audit.auditing import FORMATS

LEASES = {
    "north.txt": "The monthly rent is 900 pounds.\n\nThe deposit is 1,800 pounds.",
    "south.txt": "The monthly rent is 750 pounds.",
}


def test_a_checklist_fills_a_grid_whose_cells_open_their_sources(visit):
    page = visit.page
    visit.new_library("Grid", LEASES | {"west.doc": b"?"})
    visit.go("Checklist")
    visit.press("Load a list")
    visit.give_files({"list.csv": "id,question\n1,How much is the monthly rent?\n2,How much is the deposit?\n"})
    expect(page.get_by_placeholder("One question")).to_have_value(
        "How much is the monthly rent?\nHow much is the deposit?"
    )
    visit.press("Run")
    expect(page.locator(".cell")).to_contain_text(["900 pounds", "1,800 pounds", "750 pounds", "I do not know"])
    expect(page.locator(".grid tbody th")).to_have_text(["north.txt", "south.txt"])
    expect(page.get_by_text("Not asked, because 1 file could not be read: west.doc")).to_be_visible()
    page.locator(".cell").nth(2).click()
    expect(page.get_by_role("dialog").locator("mark")).to_have_text("The monthly rent is 750 pounds.")
    visit.close_drawer()
    assert len(json.loads(visit.download(page.locator(".toolbar"), "json")[1])["answers"]) == 4
    visit.go("Ask")
    expect(page.locator("article")).to_have_count(0)


def test_reviews_are_appended_beside_the_verdict_and_charted(visit, opened):
    page = visit.page
    visit.new_library("Reviews", {"north.txt": LEASES["north.txt"]})
    visit.go("Check a draft")
    page.get_by_placeholder("Paste your draft").fill("The monthly rent is 900 pounds. The deposit is 5,000 pounds.")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".tally")).to_contain_text("2 claims")
    visit.go("Review")
    expect(page.locator(".stated")).to_have_text("The deposit is 5,000 pounds.")
    expect(page.locator(".document mark")).to_have_text("The deposit is 1,800 pounds.")

    page.get_by_label("Your name").fill("")
    visit.press("Reject")
    expect(page.get_by_role("alert")).to_contain_text("needs the reviewer's name")
    page.get_by_label("Your name").fill("Reviewer 1")
    page.get_by_label("Note").fill("Wrong figure")
    visit.press("Reject")
    expect(page.locator(".stated")).to_have_text("The monthly rent is 900 pounds.")
    expect(page.get_by_label("Note")).to_have_value("")
    visit.press("Accept")
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    page.get_by_role("radio", name="Decisions").click()
    page.get_by_role("row").filter(has_text="900").get_by_role("button", name="Review again").click()
    visit.press("Override")
    page.get_by_role("menuitem", name="Partial").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    page.get_by_role("radio", name="Agreement").click()
    expect(page.locator(".chart tr:has(i.agreed):not(:has(.supported))")).to_contain_text("100% (1 of 1)")
    expect(page.locator(".chart tr:has(.supported)")).to_contain_text("0% (0 of 1)")

    library = opened("Reviews")
    assert [(r.claim, r.outcome, r.reviewer, r.note) for r in library.audit.reviews()] == [
        (1, "rejected", "Reviewer 1", "Wrong figure"),
        (2, "accepted", "Reviewer 1", ""),
        (2, "overridden to partial", "Reviewer 1", ""),
    ]
    assert [claim.verdict == "supported" for claim in library.answers()[0].claims] == [False, True]


def test_a_changed_source_is_shown_old_beside_new_and_still_opens_as_cited(visit):
    page = visit.page
    visit.new_library("Changes", {"south.txt": LEASES["south.txt"]})
    visit.ask("How much is the monthly rent?")
    visit.go("Documents")
    visit.upload({"south.txt": "The monthly rent is 820 pounds."})
    visit.go("Review")
    page.get_by_role("radio", name="Changed sources").click()
    visit.press("Recheck saved answers")
    expect(page.locator(".pair .quote")).to_contain_text(["750 pounds", "820 pounds"])
    page.locator(".pair button").click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text("750 pounds")
    expect(page.get_by_role("dialog")).to_contain_text("This is the version that was cited.")
    visit.close_drawer()


def test_one_answer_a_selection_or_all_can_be_downloaded(visit, opened):
    page = visit.page
    visit.new_library("Exports", {"north.txt": LEASES["north.txt"]})
    questions = ["How much is the monthly rent?", "How much is the deposit?", "Who insures the building?"]
    cards = [visit.ask(question) for question in questions]

    def exported(menu):
        return [answer["question"] for answer in json.loads(visit.download(menu, "json")[1])["answers"]]

    assert exported(cards[1]) == questions[1:2]
    visit.go("History")
    page.get_by_role("checkbox", name=questions[2]).click()
    expect(page.get_by_text("Export 1 selected")).to_be_visible()
    page.get_by_placeholder("Find in questions").fill("900 RENT")
    visit.press("Select all found")
    assert exported(page.locator(".menu", has_text="Export 2 selected")) == questions[::2]
    everything = page.locator(".menu", has_text="Export all")
    assert exported(everything) == questions

    expect(everything.locator("[data-format=bundle]")).to_contain_text(FORMATS["bundle"].caution)
    name, bundle = visit.download(everything, "bundle")
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        assert name.endswith(".zip") and LEASES["north.txt"].encode() in map(archive.read, archive.namelist())
