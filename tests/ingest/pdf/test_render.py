import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pdfs import Pdf, prose_pdf, saved, scan_of
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import RectangleObject

from quoth.core.errors import NotFoundError
from quoth.ingest.pdf.reader import read_pdf
from quoth.ingest.pdf.render import exact_boxes, render_page
from quoth.ingest.pdf.scans import read_image

QUOTE = "Wages will double in the spring"


def red_quote():
    """Two lines, in which the quote alone is red."""
    pdf = Pdf().text(200, 150, "It is written in this little bill: ", 12, align="right")
    pdf.canvas.setFillColorRGB(1, 0, 0)
    pdf.text(200, 150, "Wages will double", 12).text(52, 164, "in the spring", 12)
    pdf.canvas.setFillGray(0)
    return pdf.text(52 + pdf.canvas.stringWidth("in the spring"), 164, " unless it rains.", 12).data()


def marked_shares(data, reading):
    """The shares of the red ink, and of the black, that the quote's highlight covers."""
    start = reading.text.index(QUOTE)
    boxes = exact_boxes(data, reading.text, reading.boxes, start, start + len(QUOTE))
    assert " ".join(reading.text[box.start : box.end] for box in boxes) == QUOTE
    plain, marked = (np.asarray(Image.open(io.BytesIO(render_page(data, 1, some)))) for some in ([], boxes))
    ink, red, changed = plain[..., 2] < 200, plain[..., 0] > 240, plain[..., 2] > marked[..., 2]
    faint = ink & (plain[..., 2] > 20)
    return changed[faint & red].mean(), changed[faint & (plain[..., 0] < 200)].mean()


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("crop", [None, (30, 420, 400, 700)])
def test_a_highlight_covers_the_quote_and_nothing_else(turn, crop):
    writer, output = PdfWriter(clone_from=io.BytesIO(red_quote())), io.BytesIO()
    writer.pages[0].rotate(turn)
    if crop:
        writer.pages[0].cropbox = RectangleObject(crop)
    writer.write(output)
    red, black = marked_shares(output.getvalue(), read_pdf(output.getvalue()))
    assert red > 0.99
    assert black < 0.01


def test_a_highlight_on_a_scan_is_close():
    data = saved(scan_of(red_quote()).crop((0, 150, 800, 650)), "PNG")
    red, black = marked_shares(data, read_image(data))
    assert red > 0.9
    assert black < 0.1


def test_a_page_has_the_width_asked_for_and_must_exist():
    data = prose_pdf("Words.", encrypt="sesame")
    assert Image.open(io.BytesIO(render_page(data, 1, password="sesame", width=700))).width == 700
    with pytest.raises(NotFoundError, match="no page 2"):
        render_page(data, 2, password="sesame")


def test_threads_may_read_and_render_at_once():
    files = [prose_pdf(f"Clause {number} binds the tenant. " * 60) for number in range(8)]

    def work(data):
        return read_pdf(data), render_page(data, 1, width=200)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, files * 3)) == list(map(work, files)) * 3
