import io

import pytest
from pdfs import HEIGHT, Pdf, printed
from pypdf import PdfWriter
from pypdf.annotations import Highlight, Link, Text
from pypdf.generic import ArrayObject, FloatObject, NameObject
from reportlab.pdfbase.pdfmetrics import stringWidth

from quoth.ingest.pdf.reader import read_pdf

SENTENCE = "The notice period is ninety thirty days."
START, END = (72 + stringWidth(SENTENCE[:length], "Helvetica", 10) for length in (21, 27))
STRUCK = ("text that is struck through on these pages was left out: 1",)


def annotated(*annotations, turn=0):
    writer, output = PdfWriter(clone_from=io.BytesIO(Pdf().text(72, 150, SENTENCE).data())), io.BytesIO()
    for annotation in annotations:
        writer.add_annotation(0, annotation)
    writer.pages[0].rotate(turn)
    writer.write(output)
    return read_pdf(output.getvalue())


def over_ninety(subtype):
    low, high = HEIGHT - 153, HEIGHT - 141
    corners = ArrayObject(map(FloatObject, (START, high, END, high, START, low, END, low)))
    mark = Highlight(rect=(START, low, END, high), quad_points=corners)
    mark[NameObject("/Subtype")] = NameObject(subtype)
    return mark


def test_a_printed_redline_reads_as_amended():
    gone = "The tenant may keep a dog, and may sublet the whole of the premises to anyone without asking. " * 3
    reading = read_pdf(
        printed(
            "<p>The notice is <del>ninety</del> <ins>thirty</ins> days, and the fee <s style='color:red'>$5</s> $7.</p>"
            f"<p><del>{gone}</del></p><p>Rent is <span style='text-decoration:line-through double'>not</span> due.</p>"
        )
    )
    assert " ".join(reading.text.split()) == "The notice is thirty days, and the fee $7. Rent is due."
    assert reading.warnings == STRUCK


def test_a_page_that_is_all_struck_through_is_not_brought_back_by_ocr():
    reading = read_pdf(printed("<p><del>The tenant may sublet.</del></p>" * 9))
    assert (reading.text, reading.warnings) == ("", STRUCK)


@pytest.mark.parametrize("turn", [0, 90])
def test_a_strike_out_annotation_deletes_and_a_highlight_does_not(turn):
    assert annotated(over_ninety("/StrikeOut"), turn=turn).text == "The notice period is thirty days."
    kept = annotated(over_ninety("/Highlight"), turn=turn)
    assert (kept.text, kept.warnings) == (SENTENCE, ())


@pytest.mark.parametrize(
    "draw",
    [
        lambda pdf: pdf.rule(START, 151, END, 151),
        lambda pdf: pdf.rule(START, 142, END, 142),
        lambda pdf: pdf.rule(30, 147, 580, 147),
        lambda pdf: pdf.fill(START, 146.5, END - START, 1, grey=1),
    ],
    ids=["underline", "overline", "grid line", "white stroke"],
)
def test_other_lines_delete_nothing(draw):
    reading = read_pdf(draw(Pdf()).text(72, 150, SENTENCE).data())
    assert (reading.text, reading.warnings) == (SENTENCE, ())


def test_comments_are_reported_as_unread():
    box = (300, 600, 320, 620)
    assert annotated(Text(rect=box, text="Agreed?")).warnings == ("the comments on these pages were not read: 1",)
    assert annotated(Link(rect=box, target_page_index=0)).warnings == ()
