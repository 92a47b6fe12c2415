import io

from offices import block_with, context, email
from reportlab.pdfgen.canvas import Canvas

from quoth.ingest import limits
from quoth.ingest.readers.formats import read


def mail(message):
    return read("a.eml", message.as_bytes())


def test_the_body_is_read_once_under_its_subject():
    message = email("Café ☕ lease", "Rent is 500.")
    message.add_alternative("<p>Rent is <b>500</b>.</p>", subtype="html")
    reading = mail(message)
    assert reading.text.split("\n") == ["Café ☕ lease", "From: landlord@example.com", "Rent is 500."]
    assert context(reading, "Rent", "heading") == ["Café ☕ lease"]


def test_attachments_keep_their_place_and_context():
    pdf = io.BytesIO()
    canvas = Canvas(pdf)
    for line in ("The first page is about rent.", "Cats are allowed in the building."):
        canvas.drawString(72, 500, line)
        canvas.showPage()
    canvas.save()
    inner = email("Fees", "See the list.", {"fees.csv": b"Unit,Fee\nSmall,40\n"})
    reading = mail(email("Papers", "Attached.", {"a.pdf": pdf.getvalue(), "old.eml": inner}))
    assert block_with(reading, "Cats").locator == "attachment a.pdf, p. 2"
    assert block_with(reading, "Small").locator == "attachment old.eml, attachment fees.csv, row 2"
    assert context(reading, "Small", "header") == ["Unit | Fee"]


def test_an_attachment_that_cannot_be_read_is_reported():
    reading = mail(email("Papers", "Attached.", {"a.doc": b"x", "b.docx": b"PK broken"}))
    first, second = reading.warnings
    assert "a.doc was not read" in first and "save it as .docx" in first
    assert "b.docx was not read" in second and "damaged" in second


def test_messages_nested_past_the_limit_are_reported():
    message = email("Core", "The innermost.")
    for _ in range(limits.NESTING + 1):
        message = email("Fwd", "See inside.", {"m.eml": message})
    reading = mail(message)
    assert "innermost" not in reading.text
    assert f"limit of {limits.NESTING} messages" in reading.warnings[0]


def test_flowed_and_quoted_lines_are_joined():
    head = b"Subject: Re\nContent-Type: text/plain; format=flowed; charset=unknown\n\n"
    reading = read("a.eml", head + b"Yes, I \nAgree.\n\n> Is the \n> Rent due?\n")
    assert reading.text.split("\n")[1:] == ["Yes, I Agree.", "Is the Rent due?"]


def test_spaces_after_headers_change_nothing():
    data = email("Papers", "Attached.", {"a.txt": b"Rent is due."}).as_bytes()
    assert read("a.eml", data.replace(b"\n", b" \n").replace(b"\n \n", b"\n\n")) == read("a.eml", data)


def test_latin_1_mail_keeps_its_euro_sign():
    reading = read("a.eml", b"Subject: Fee\nContent-Type: text/plain; charset=ISO-8859-1\n\nIt\x92s \x805.")
    assert reading.blocks[-1].text == "It’s €5."
