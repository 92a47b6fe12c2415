import csv
import io

from filelock import FileLock
from pdfs import prose_pdf
from playwright.sync_api import expect

from quoth import Library


def names(visit):
    return visit.page.locator(".documents .name")


def test_the_sample_takes_no_uploads_and_leads_to_the_users_own_library(visit, home):
    visit.choose_library("Sample")
    expect(names(visit)).to_have_count(4)
    expect(visit.page.locator("input[type=file]")).to_have_count(0)
    visit.press("Add files to my library")
    expect(visit.page.locator(".heading")).to_contain_text("In own,")
    visit.upload({"mine.txt": "This is my own file."})
    assert [d.document for d in Library(home / "own").documents()] == ["mine.txt"]
    assert len(Library(home / "quoth" / "sample").documents()) == 4
    visit.choose_library("Sample")
    expect(names(visit)).to_have_count(4)


def test_the_page_stays_usable_during_an_upload_and_each_failure_has_its_cause(visit, opened):
    page = visit.page
    visit.new_library("Batch")
    held_back = []
    page.route("**/upload", lambda route: held_back.append(route))
    with FileLock(opened("Batch").folder / "write.lock"):
        visit.give_files({"good.pdf": prose_pdf("The yard is paved."), "bad.pdf": b"%PDF-1.4", '../"up".txt': "Up."})
        visit.go("Review")
        expect(page.locator(".busy")).to_have_count(0)
        [sending] = held_back
        sending.continue_()
        expect(page.locator(".busy")).to_contain_text("3 filesWaiting for another ingest")
    page.unroute("**/upload")
    visit.press("Some files were not read")
    expect(page.locator(".batch")).to_contain_text("2 added, 1 failed")
    expect(page.locator(".documents .badge")).to_have_text(["Ready", "Not read", "Ready"])
    expect(names(visit).first).to_have_text('../"up".txt')
    page.get_by_text("Not fully read (1)").click()
    expect(names(visit)).to_have_text(["bad.pdf"])
    expect(page.locator(".documents")).to_contain_text("it is damaged")


def test_a_folder_is_listed_a_page_at_a_time_and_can_be_searched(visit, tmp_path):
    page = visit.page
    for number in range(60):
        (tmp_path / f"note-{number:02}.txt").write_text("The same words.")
    visit.new_library("Folder")
    visit.press("Add a folder")
    page.get_by_role("textbox", name="A folder on this computer").fill(f'"{tmp_path}"')
    page.keyboard.press("Enter")
    expect(page.locator(".batch")).to_contain_text("60 added")
    page.keyboard.press("Escape")
    visit.idle()
    expect(names(visit)).to_have_count(50)
    page.get_by_role("button", name="Page 2").click()
    expect(names(visit)).to_have_count(10)
    page.get_by_placeholder("Find among 60 documents").fill("NOTE 07")
    expect(names(visit)).to_have_text(["note-07.txt"])


def test_a_purge_takes_the_text_off_every_page(visit):
    page = visit.page
    visit.new_library("Purge", {"safe.txt": "The code of the safe is 481516."})
    expect(visit.ask("What is the code of the safe?")).to_contain_text("481516")
    visit.go("Documents")
    visit.remove("safe.txt", purge=True)
    for name, sign in (("Ask", "Purged, so no longer"), ("History", "[purged]"), ("Review", "Nothing to review")):
        visit.go(name)
        expect(page.get_by_text(sign).first).to_be_visible()
        assert "481516" not in page.content()


def test_a_name_that_is_a_path_or_is_taken_makes_no_library(visit):
    visit.press("New library")
    for name, cause in (("../escape", "up to 60 letters"), ("SAMPLE", "already a library")):
        visit.page.get_by_role("textbox", name="Name", exact=True).fill(name)
        visit.press("Create")
        expect(visit.page.get_by_role("dialog").get_by_role("alert")).to_contain_text(cause)


def test_markup_image_links_and_formulas_stay_text_everywhere(visit):
    page, probe = visit.page, f"{visit.server.url}/probe.png"
    markup = f"<img src={probe} onerror=alert(1)> ![x]({probe}) **b** $x$ :red[r] -- >= <script>alert(2)</script>"
    sentence = f"=SUM(A1) The parking fee is 40 pounds {markup} a month."
    name = "=1+1 <img src=probe.png> ![n](probe.png) *n* $n$.txt"
    question = "How much is the <b>parking</b> fee ![q](probe.png)?"
    fetched = []
    page.on("request", lambda request: "probe" in request.url and fetched.append(request.url))

    def shows(text, where):
        expect(page.locator(where).first).to_contain_text(text)
        assert not page.locator("img[src*=probe], .katex, .q script, .q strong").count()

    visit.new_library("Markup", {name: sentence})
    shows(name, ".documents")
    visit.go("Ask")
    visit.choose_documents(name)
    card = visit.ask("How much is the parking fee?")
    shows(markup, ".claim .text")
    shows(markup, ".document mark")
    shows(name, ".document header")
    rows = list(csv.reader(io.StringIO(visit.download(card, "csv")[1].decode("utf-8-sig"))))
    assert any("SUM(A1)" in cell for cell in rows[1])
    assert not any(cell.startswith("=") for row in rows for cell in row)

    expect(visit.ask(question).locator("h2")).to_have_text(question)

    visit.go("Review")
    shows(markup, ".stated")
    page.get_by_label("Your name").fill("*me* ![m](probe.png)")
    page.get_by_label("Note").fill(markup)
    visit.press("Reject")
    expect(page.get_by_text("Rejected.")).to_be_visible()
    page.get_by_role("radio", name="Decisions").click()
    shows(markup, ".decisions .reviewed")
    visit.go("History")
    visit.press("the parking fee?")
    shows(markup, "[role=dialog] .claim")
    visit.close_drawer()

    visit.go("Check a draft")
    visit.press("Upload a draft")
    visit.give_files({name: f"The fee {markup} is 40 pounds."})
    shows(markup, ".prose")
    visit.go("Checklist")
    page.get_by_placeholder("One question a line").fill(question)
    visit.press("Run")
    shows(question, ".grid thead")
    shows(name, ".grid tbody")
    assert not fetched
