import io
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pypdfium2
from filelock import FileLock
from pdfs import Pdf
from PIL import Image
from playwright.sync_api import expect

from quoth.app import sample
from quoth.audit.answers import Answers


def marked_rows(image):
    """Where the page's picture has the marker's colour, as shares of its height."""
    picture = np.array(Image.open(io.BytesIO(b64decode(image.get_attribute("src").partition(",")[2]))).convert("RGB"))
    return np.flatnonzero((picture == (255, 232, 110)).all(axis=2).any(axis=1)) / len(picture)


def test_an_example_leads_to_its_sentence_on_the_page(visit):
    page = visit.page
    visit.choose_library("Sample")
    visit.go("Ask")
    visit.choose_mode("Write")
    visit.press("How much is the monthly rent?")
    card = page.locator("article.answer").last
    expect(card.locator(".claim").first).to_contain_text("£3,200")
    expect(card.locator(".badge").first).to_have_text("Supported")
    expect(card.locator("footer")).to_contain_text("Write")

    visit.ask("When is a doctor's note required?")
    expect(page.locator(".document mark")).to_contain_text("longer than seven days")
    page.get_by_role("button", name="Source 1: lease.pdf, p. 1").first.click()
    rows = marked_rows(page.locator(".document img"))

    with pypdfium2.PdfDocument(sample.DOCUMENTS / "lease.pdf") as pdf:
        text = pdf[0].get_textpage()
        _, bottom, _, top = text.get_charbox(text.search("3,200").get_next()[0])
        middle = 1 - (top + bottom) / 2 / pdf[0].get_height()
    assert rows.min() < middle < rows.max() < rows.min() + 0.03


def test_a_follow_up_says_how_it_was_taken_and_can_be_asked_as_typed(visit):
    visit.choose_library("Sample")
    visit.ask("What was wholesale revenue in 2025?")
    card = visit.ask("And in 2024?")
    expect(card).to_contain_text("Taken as: What was wholesale revenue in 2024?")
    expect(card.locator(".context").first).to_contain_text("in thousands of pounds")
    assert "Taken as: What was wholesale revenue in 2024?" in visit.copied(card)

    visit.press("Ask it as typed", card)
    twins = visit.page.locator("article.answer", has_text="And in 2024?")
    expect(twins).to_have_count(2)
    expect(twins.last).not_to_contain_text("Taken as")

    visit.page.locator(".st-key-composer").get_by_role("button", name="New").first.click()
    expect(visit.page.locator("article")).to_have_count(0)
    expect(visit.ask("And in 2024?")).not_to_contain_text("Taken as")


def test_progress_shows_at_once_and_the_answer_outlives_a_reload(visit, home):
    page = visit.page
    visit.choose_library("Sample")
    visit.go("Ask")
    with FileLock(home / "quoth" / "sample" / "index.lock"):  # No search can start.
        visit.send("Why did catering decline?")
        expect(page.locator("article.pending [role=status]")).to_be_visible()
        visit.go("History")
        expect(page.locator(".busy")).to_contain_text("Answering: Why did catering decline?")
        page.goto(visit.server.url)
        expect(page.locator("article.pending h2")).to_have_text("Why did catering decline?")
    expect(page.locator("article.answer").last).to_contain_text("conference centre")
    expect(page.locator("article.pending")).to_have_count(0)


def test_only_the_chosen_documents_are_asked_and_near_passages_are_not_answers(visit):
    page = visit.page
    visit.new_library("Two", {"flat.txt": "The deposit for the flat is 500 pounds.", "pets.txt": "Cats are allowed."})
    visit.upload({"old.doc": b"?"})
    visit.go("Ask")
    visit.choose_documents("pets.txt")
    card = visit.ask("How much is the deposit for the flat?")
    expect(card).to_contain_text("I do not know: not in the documents.")
    expect(card.locator("footer")).to_contain_text("only pets.txt")
    card.get_by_text("The nearest passages, which are not answers").click()
    card.locator(".source").click()
    expect(page.locator(".document")).to_contain_text("It is not an answer.")

    visit.go("Documents")
    visit.remove("pets.txt")
    visit.go("Ask")
    visit.send("How much is the deposit for the flat?")
    expect(page.get_by_role("alert")).to_contain_text("No readable document matches 'pets.txt'")

    page.get_by_role("combobox", name="Documents").press("Backspace")
    card = visit.ask("How much is the deposit for the flat?")
    expect(card.locator(".claim")).to_contain_text("500 pounds")
    card.get_by_text("1 document could not be read in full").click()
    expect(card.get_by_text("old.doc (.doc files are not supported")).to_be_visible()


def test_a_sentence_across_a_page_break_shows_both_pages_once_the_file_is_unlocked(visit):
    page = visit.page
    filler = "The parties have read these terms with care and agree to keep to each of them in good faith. " * 4
    pdf = Pdf(encrypt="sesame")
    pdf.canvas.addPageLabel(0, style="ROMAN_LOWER", start=4)
    pdf.prose(
        72, 620, filler + "The supplier must deliver the spare turbine blades to the harbour depot at Leith within"
    )
    pdf.next_page().prose(72, 90, "fourteen days of a written order. " + filler)
    visit.new_library("Locked")
    page.get_by_placeholder("Password, if a PDF is locked").fill("sesame")
    visit.upload({"supply.pdf": pdf.data()})

    card = visit.ask("How soon must the supplier deliver the turbine blades?")
    assert "[1] supply.pdf, p. iv (page 1 of the file): “The supplier must deliver" in visit.copied(card)
    expect(page.locator(".document")).to_contain_text("is locked")
    expect(page.locator(".document mark")).to_contain_text("within fourteen days")
    page.get_by_role("textbox", name="Password", exact=True).fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator(".document figcaption")).to_have_text(["Page 1, printed as iv", "Page 2, printed as v"])
    first, second = map(marked_rows, page.locator(".document img").all())
    assert first.min() > 0.75 and second.max() < 0.15


def test_withheld_claims_disputes_and_failures_never_look_like_an_answer(visit, opened):
    visit.new_library("Doubts", {"rent.txt": "The rent is 900 pounds a month.\n\nThe lift is out of order."})
    visit.ask("How much is the rent?")
    library = opened("Doubts")
    [real] = library.answers()
    good = real.claims[0]
    other = replace(good.citations[0], start=32, end=57, quote="The lift is out of order.")
    made_up = replace(good, text="The rent is free.", verdict="contradicted", score=0.02, reason="the source says 900")
    saved = Answers(library.store.database)
    saved.save(replace(real, id="a1", claims=(replace(good, conflicts=(other,)),), withheld=(made_up,)))
    saved.save(replace(real, id="a2", status="error", reason="The writer failed.", text="", claims=()))

    visit.page.reload()
    card = visit.page.locator("article[data-key=a1]")
    expect(card.locator(".conflict")).to_contain_text("The lift is out of order.")
    expect(card.get_by_text("The rent is free.")).to_be_hidden()
    card.get_by_text("1 claim withheld").click()
    expect(card.locator(".withheld .badge")).to_have_text("Contradicted")
    expect(card.get_by_text("The source says 900.")).to_be_visible()
    copied = visit.copied(card)
    assert "But: rent.txt: “The lift is out of order.”" in copied and "free" not in copied
    failed = visit.page.locator("article[data-key=a2]")
    expect(failed.get_by_role("alert")).to_contain_text("The writer failed.")
    expect(failed).not_to_contain_text("I do not know")
