import io
from base64 import b64decode

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from quoth.app import sample


def marked_rows(image):
    """Where the page's picture has the marker's colour, as shares of its height."""
    picture = np.array(Image.open(io.BytesIO(b64decode(image.get_attribute("src").partition(",")[2]))).convert("RGB"))
    return np.flatnonzero((picture == (255, 232, 110)).all(axis=2).any(axis=1)) / len(picture)


def test_an_example_leads_to_its_sentence_on_the_page(visit):
    import pypdfium2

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
