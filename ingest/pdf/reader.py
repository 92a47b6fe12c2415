"""Reads a PDF into blocks, pages and boxes."""

from collections.abc import Callable

import pypdfium2 as pdfium

from ...core.errors import ReadError
from ...core.reading import Page, Reading
from ..builder import Builder


def read_pdf(data: bytes, password: str | None = None, *, on_page: Callable[[], None] | None = None) -> Reading:
    try:
        document = pdfium.PdfDocument(data, password=password)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise ReadError("it needs a password: give it with --password") from error
        raise ReadError("it is damaged, or is not a PDF") from error
    builder, pages, unread = Builder(), [], []
    with document:
        for number, page in enumerate(document, 1):
            block = builder.add("paragraph", page.get_textpage().get_text_range())
            end = max(builder.position - 1, 0)
            pages.append(Page(number, str(number), block.start if block else end, end))
            if not block:
                unread.append(number)
            if on_page:
                on_page()
    return Reading(tuple(builder.blocks), tuple(pages), unread_pages=tuple(unread))
