import io
import shutil
import subprocess

import pytest
from pdfs import Pdf, printed, prose_pdf, texts
from pypdf import PdfWriter
from reportlab.lib.pdfencrypt import StandardEncryption

from quoth.core.errors import ReadError
from quoth.ingest import limits
from quoth.ingest.pdf.reader import read_pdf


def rewritten(data, change):
    writer, output = PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    change(writer)
    writer.write(output)
    return output.getvalue()


def test_a_locked_file_needs_its_password():
    data = prose_pdf("The rent is due.", encrypt="sesame")
    with pytest.raises(ReadError, match=r"needs a password.*--password"):
        read_pdf(data)
    with pytest.raises(ReadError, match="password is wrong"):
        read_pdf(data, "barley")
    assert read_pdf(data, "sesame").text == "The rent is due."


@pytest.mark.parametrize("password", [None, "meant for another file"])
def test_an_owner_password_alone_locks_nothing(password):
    data = prose_pdf("The rent is due.", encrypt=StandardEncryption("", "owner", canCopy=0))
    assert read_pdf(data, password).text == "The rent is due."


@pytest.mark.parametrize("data", [b"", b"plain text", prose_pdf("Cut short.")[:300]])
def test_a_damaged_file_is_refused(data):
    with pytest.raises(ReadError, match="damaged"):
        read_pdf(data)


def test_too_many_pages_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    with pytest.raises(ReadError, match="limit is 2 pages"):
        read_pdf(prose_pdf("a", "b", "c"), on_page=pytest.fail)


def test_every_page_is_listed_and_reported():
    calls = []
    reading = read_pdf(prose_pdf("", "First.", "", "Second.", ""), on_page=lambda: calls.append(1))
    assert [(page.page, reading.text[page.start : page.end]) for page in reading.pages] == list(
        enumerate(["", "First.", "", "Second.", ""], 1)
    )
    assert len(calls) == 5
    assert reading.unread_pages == ()


def test_pages_carry_the_labels_that_the_file_gives():
    def label(writer):
        writer.set_page_label(0, 1, "/r")
        writer.set_page_label(2, 2, "/D", prefix="A-")

    reading = read_pdf(rewritten(prose_pdf("One.", "Two.", "Three."), label))
    assert [page.label for page in reading.pages] == ["i", "ii", "A-1"]


def test_attachments_are_reported():
    data = rewritten(prose_pdf("See the annex."), lambda writer: writer.add_attachment("annex.txt", b"Terms"))
    assert "attached" in read_pdf(data).warnings[0]


def test_text_that_cannot_be_seen_is_left_out():
    pdf = Pdf().text(72, 150, "Plain text.").unpainted(72, 180, "unpainted").unpainted(72, 150, "overlaid")
    pdf.text(72, 210, "covered").fill(70, 198, 100, 18, 1).fill(70, 228, 100, 18, 0).text(72, 240, "blacked out")
    pdf.text(700, 270, "off the page").text(72, 300, "microscopic", size=0.5).fill(70, 318, 100, 18, 0.2)
    pdf.canvas.setFillGray(1)
    pdf.text(72, 330, "White on grey.").text(72, 360, "white on white")
    assert texts(read_pdf(pdf.data())) == ["Plain text.", "White on grey."]


def test_text_in_a_frame_or_struck_twice_is_read_once():
    pdf = Pdf().text(72, 150, "Framed words.").text(72.3, 150, "Framed words.")
    pdf.canvas.rect(60, 620, 200, 40)
    assert read_pdf(pdf.data()).text == "Framed words."


@pytest.mark.parametrize(
    ("before", "raised", "expected"),
    [
        ("It cost 1,250", "3", "It cost 1,250 [3] in all."),
        ("It cost 1,250", "(a)", "It cost 1,250 (a) in all."),
        ("It covers 50 m", "2", "It covers 50 m² in all."),
        ("It came 21", "st", "It came 21st in all."),
    ],
)
def test_raised_text_never_changes_a_number(before, raised, expected):
    pdf = Pdf().text(200, 150, before, align="right").text(200, 146, raised, size=6)
    pdf.text(200 + pdf.canvas.stringWidth(raised), 150, " in all.")
    assert read_pdf(pdf.data()).text == expected


def test_a_line_end_hyphen_stays_only_if_it_is_the_words_own():
    lines = [
        "The tenant is a sub-lessee and has made an agree-",
        "ment with the owner, under which any other sub-",
        "lessee must give notice before any sale or long-",
        "term letting of the rooms, as rule 12 of the Anglo-",
        "French code asks, for pages 10-",
        "12 and for both the first-",
        "and second-floor flats.",
    ]
    text = read_pdf(Pdf().lines(72, 150, lines).data()).text
    for words in ("agreement with", "other sub-lessee", "long-term", "Anglo-French", "10-12", "first- and"):
        assert words in text


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_rotation_changes_nothing(turn):
    pdf = Pdf()
    pdf.canvas.translate(306, 396)
    pdf.canvas.rotate(turn)
    pdf.lines(-100, 792, ["The landlord may enter the flat", "on two days' notice."])
    assert read_pdf(pdf.data()).text == "The landlord may enter the flat on two days' notice."


def test_form_values_stand_by_their_labels():
    pdf = Pdf().text(72, 150, "Tenant").text(90, 200, "Has a pet").text(72, 250, "Code")
    form = pdf.canvas.acroForm
    form.textfield(name="tenant", value="Ada Byron", x=108, y=636, width=100, height=18)
    form.checkbox(name="pet", checked=True, x=72, y=589, size=12)
    form.textfield(name="code", value="secret", x=108, y=536, width=100, height=18, fieldFlags="password")
    assert texts(read_pdf(pdf.data())) == ["Tenant Ada Byron", "☒ Has a pet", "Code"]


@pytest.mark.skipif(
    bool(shutil.which("fc-list")) and not subprocess.check_output(["fc-list", ":lang=ja"]), reason="no Japanese font"
)
def test_japanese_printed_by_a_browser_is_joined_without_spaces():
    sentence = "日本語の文章は行の途中で改行されても空白を入れてはいけません。"
    assert texts(read_pdf(printed(f'<p style="width:200px">{sentence}</p>'))) == [sentence]


@pytest.mark.parametrize("font", ["DejaVu Serif", "DejaVu Sans", "serif"])
def test_a_letter_spaced_title_is_read_as_words_however_it_is_kerned(font):
    titles = ["SPACED TITLE", "TAX WAIVER AT A GLANCE", "AVAILABLE TO PAY", "Payment Terms and Way Forward"]
    wanted = [(title, pixels) for title in titles for pixels in (2, 3, 4, 6)]
    html = "".join(f'<p style="font-family:{font};letter-spacing:{px}px">{title}</p>' for title, px in wanted)
    assert texts(read_pdf(printed(html))) == [title for title, _ in wanted]


def test_a_page_printed_by_a_browser_reads_as_it_was_written():
    paragraphs = [
        "rtl>המחיר הוא 1,250 שקלים (כולל מס) עבור Quoth Pro בשנת 2024.",
        "rtl>لا يجوز للمستأجر تأجير العقار خلال 30 يوما من تاريخ الإخطار.",
        "ltr>The office finds it difficult.",
    ]
    html = "".join(f"<p dir={paragraph}</p>" for paragraph in paragraphs) + "<ul><li>Outer<ul><li>Inner</ul></ul>"
    reading = read_pdf(printed(html))
    assert texts(reading, "paragraph") == [paragraph.partition(">")[2] for paragraph in paragraphs]
    assert [(block.text, block.level) for block in reading.blocks[-2:]] == [("• Outer", 1), ("• Inner", 2)]
