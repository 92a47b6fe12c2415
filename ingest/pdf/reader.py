"""Reads a PDF into blocks, pages and boxes."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import pypdfium2 as pdfium

from ...core.errors import ReadError
from ...core.reading import Reading
from .. import limits
from ..builder import clean
from .assembly import assemble
from .document import opened
from .layout import Sheet
from .markup import has_comments
from .sheets import sheet_of


def read_pdf(data: bytes, password: str | None = None, *, on_page: Callable[[], None] | None = None) -> Reading:
    """`on_page` is called after each page. A page that cannot be read is listed, and the rest are kept."""
    sheets, characters = [], 0
    with opened(data, password) as document:
        for index in range(len(document)):
            try:
                with closing(document[index]) as page:
                    sheet = sheet_of(page, index + 1)
                    sheet.commented = has_comments(page)
                sheet.label = clean(document.get_page_label(index))
            except pdfium.PdfiumError:
                sheet = Sheet(index + 1, unread=True)
            sheets.append(sheet)
            characters += sum(len(run.text) for run in sheet.runs)
            if characters > limits.CHARACTERS:
                raise ReadError(f"it is over the limit of {limits.CHARACTERS:,} characters")
            if on_page:
                on_page()
        left_out = _left_out(document)
    reading = assemble(sheets)
    return replace(reading, warnings=(*reading.warnings, *left_out))


def _left_out(document: pdfium.PdfDocument) -> list[str]:
    warnings = []
    if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        warnings.append("its XFA form was not read: print it to a PDF from Adobe Reader")
    if count := document.count_attachments():
        warnings.append(f"the files attached to it ({count}) were not read: save them as files of their own")
    return warnings
