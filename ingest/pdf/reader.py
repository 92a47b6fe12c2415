"""Reads a PDF into blocks, pages and boxes."""

from collections.abc import Callable
from contextlib import closing

import pypdfium2 as pdfium

from ...core.errors import ReadError
from ...core.reading import Reading
from .. import limits
from .assembly import assemble
from .document import opened
from .layout import Sheet
from .sheets import sheet_of


def read_pdf(data: bytes, password: str | None = None, *, on_page: Callable[[], None] | None = None) -> Reading:
    """`on_page` is called after each page. A page that cannot be read is listed, and the rest are kept."""
    sheets, characters = [], 0
    with opened(data, password) as document:
        for index in range(len(document)):
            try:
                with closing(document[index]) as page:
                    sheet = sheet_of(page, index + 1)
                sheet.label = document.get_page_label(index).strip()
            except pdfium.PdfiumError:
                sheet = Sheet(index + 1, unread=True)
            sheets.append(sheet)
            characters += sum(len(run.text) for run in sheet.runs)
            if characters > limits.CHARACTERS:
                raise ReadError(f"it is over the limit of {limits.CHARACTERS:,} characters")
            if on_page:
                on_page()
    return assemble(sheets)
