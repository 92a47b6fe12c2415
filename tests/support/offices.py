"""Builds small Office files, books and emails for tests."""

import io
import zipfile
from email.message import EmailMessage

import openpyxl

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def saved(document):
    """The bytes of a python-docx, python-pptx or openpyxl document."""
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def relations(targets):
    """A .rels part. Each relation's id is its kind."""
    entries = (f'<Relationship Id="{k}" Type="{_RELATIONS}/{k}" Target="{target}"/>' for k, target in targets.items())
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{"".join(entries)}</Relationships>'


def docx(body, **parts):
    """A Word file from the XML of its body, and of parts such as `footnotes`, `numbering` or `header`."""
    return zipped(
        {
            "_rels/.rels": relations({"officeDocument": "word/document.xml"}),
            "word/document.xml": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": relations({kind: f"{kind}.xml" for kind in parts}),
            **{f"word/{kind}.xml": f"<w:{kind} {_WORD}>{xml}</w:{kind}>" for kind, xml in parts.items()},
        }
    )


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, settings=""):
    """Each piece of `content` is XML, or text for a plain run."""
    runs = "".join(piece if piece.startswith("<") else run(piece) for piece in content)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def epub(title, *chapters, **extra):
    """The chapters are stored in the reverse of their reading order."""
    names = [f"part {len(chapters) - index}.xhtml" for index in range(len(chapters))]
    items = "".join(
        f'<item id="c{i}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for i, name in enumerate(names)
    )
    spine = "".join(f'<itemref idref="c{index}"/>' for index in range(len(names)))
    page = '<?xml version="1.0" encoding="utf-8"?><html><head><title/><script/></head><body>{}</body></html>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
            "book/book.opf": f"<package><title>{title}</title><manifest>{items}</manifest>"
            f"<spine>{spine}</spine></package>",
            **{f"book/{name}": page.format(body) for name, body in sorted(zip(names, chapters, strict=True))},
            **{f"META-INF/{name}.xml": xml for name, xml in extra.items()},
        }
    )


def email(subject, body, attachments=None):
    message = EmailMessage()
    message["From"], message["Subject"] = "landlord@example.com", subject
    message.set_content(body)
    for name, content in (attachments or {}).items():
        if isinstance(content, EmailMessage):
            message.add_attachment(content, filename=name)
        else:
            message.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)
    return message


def outline(reading):
    return [(block.kind, block.text) for block in reading.blocks]


def block_with(reading, words):
    return next(block for block in reading.blocks if words in block.text)


def context(reading, words, role):
    """The text of each link with this role, for the first block that holds `words`."""
    return [reading.text[span.start : span.end] for span in block_with(reading, words).context if span.role == role]
