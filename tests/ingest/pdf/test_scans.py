import subprocess
import sys

import numpy as np
import pytest
from pdfs import Pdf, printed, prose_pdf, saved, scan_of
from PIL import Image

from quoth.core.errors import ReadError
from quoth.ingest import limits
from quoth.ingest.pdf.reader import read_pdf
from quoth.ingest.pdf.scans import read_image

LINES = ["The tenant must give ninety days of notice", "before leaving the flat."]
SENTENCE = " ".join(LINES)


@pytest.fixture(scope="module")
def page():
    return scan_of(Pdf().lines(72, 150, LINES, 14).data())


@pytest.fixture(scope="module")
def slip(page):
    return page.crop((100, 150, 800, 650))


@pytest.mark.parametrize("turn", [0, 3, 90, 180, 270])
def test_a_scan_is_read_whichever_way_it_lies(slip, turn):
    image = slip.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    reading = read_image(saved(image, "PNG"))
    assert reading.text == SENTENCE
    assert reading.pages[0].ocr
    # All the ink is inside the boxes.
    ink = np.asarray(image.convert("L")) < 100
    for box in reading.boxes:
        left, top, right, bottom = (np.array(box[3:]) * np.tile(image.size, 2)).round().astype(int)
        ink[top:bottom, left:right] = False
    assert ink.sum() < 20


def test_boxes_follow_a_photographs_exif_rotation(slip):
    exif = Image.Exif()
    exif[0x0112] = 6
    reading = read_image(saved(slip.rotate(90, expand=True), "JPEG", exif=exif, quality=90))
    assert reading.text == SENTENCE
    assert reading.boxes[0].right - reading.boxes[0].left > 0.7


def test_each_frame_of_a_tiff_is_a_page_and_an_illegible_one_is_listed(slip):
    blot = Image.new("L", slip.size, "white")
    blot.paste(0, (200, 100, 500, 400))
    frames = [Image.new("1", slip.size, 1), Image.fromarray(np.asarray(slip.convert("L"), np.uint16) * 257), blot]
    reading = read_image(saved(frames[0], "TIFF", save_all=True, append_images=frames[1:]))
    assert [reading.text[page.start : page.end] for page in reading.pages] == ["", SENTENCE, ""]
    assert reading.unread_pages == (3,)


def test_a_transparent_ground_is_white(slip):
    image = Image.new("RGBA", slip.size)
    image.putalpha(slip.convert("L").point(lambda value: 255 - value))
    assert read_image(saved(image, "PNG")).text == SENTENCE


def test_bad_images_are_refused(slip, monkeypatch):
    for data in (b"", saved(slip, "PNG")[:2000], saved(slip, "BMP")):
        with pytest.raises(ReadError, match="damaged"):
            read_image(data)
    monkeypatch.setattr(limits, "PIXELS", 1000)
    with pytest.raises(ReadError, match="1,000 pixels"):
        read_image(saved(slip, "PNG"))


def test_a_stamp_on_a_scanned_page_does_not_hide_the_scan(page):
    reading = read_pdf(Pdf().text(72, 150, "Typed.").next_page().picture(page).text(450, 400, "EXH-0O1l").data())
    assert reading.text.splitlines() == ["Typed.", SENTENCE, "EXH-0O1l"]
    assert [page.ocr for page in reading.pages] == [False, True]


def test_a_scans_own_text_layer_is_kept(page):
    layer = "The tenant must give 90 days of notice"
    reading = read_pdf(Pdf().picture(page).unpainted(72, 150, layer, 14).unpainted(72, 500, "Over blank paper").data())
    assert reading.text == layer
    assert reading.pages[0].ocr


def test_ocr_is_not_loaded_for_a_pdf_with_text():
    script = "import sys; from quoth.ingest.pdf.reader import read_pdf; read_pdf(sys.stdin.buffer.read()); "
    script += "sys.exit(bool({'rapidocr', 'onnxruntime', 'cv2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-P", "-c", script], input=prose_pdf("Words.", "")).returncode == 0


def test_a_scan_in_a_script_that_ocr_does_not_know_is_listed_as_unread():
    image = scan_of(printed("<p>Арендатор обязан уведомить арендодателя за девяносто дней.</p>"))
    reading = read_image(saved(image.crop((0, 0, 1200, 800)), "PNG"))
    assert (reading.text, reading.unread_pages) == ("", (1,))
