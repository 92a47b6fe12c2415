"""Extracts what one PDF page shows, from its text or, where it has none, by OCR."""

from contextlib import closing

import numpy as np
import pypdfium2 as pdfium

from .drawings import Drawings, drawings_of, level_rules, upright_rules
from .fields import field_runs
from .geometry import areas, page_box, shares, turned
from .glyphs import SLANTED, Glyphs, directions_of, glyphs_of
from .layout import Run, Sheet
from .ocr import LONGEST_SIDE, scanned_sheet
from .runs import runs_of, tidy
from .visibility import hidden

# No more text than a stamp, a page number or a header that was added to a scan.
_STAMP_CHARACTERS = 300
# Letters drawn as outlines take a shape each.
_OUTLINED_SHAPES = 200


def sheet_of(page: pdfium.PdfPage, number: int) -> Sheet:
    sheet, drawings = Sheet(number), drawings_of(page)
    with closing(page.get_textpage()) as text:
        glyphs = glyphs_of(text)
        if len(glyphs.codes):
            unseen, layer = hidden(page, text, glyphs, drawings)
            sheet.ocr = bool(2 * layer.sum() > (~unseen).sum())
            glyphs = glyphs[~unseen] if unseen.any() else glyphs
        garbled = _is_garbled(glyphs)
        quarters = page.get_rotation() // 90
        if len(glyphs.codes) and not garbled:
            quarters = _add_text(sheet, page, text, glyphs, drawings)
    corner = turned(page_box(page), quarters)[0]
    sheet.height = float(corner[3] - corner[1])
    sheet.rules = level_rules(turned(drawings.shapes, quarters) - np.tile(corner[:2], 2))
    pictured = float(areas(shares(drawings.pictures, page_box(page))).sum())
    if garbled or (not sheet.ocr and _needs_ocr(len(glyphs.codes), pictured, drawings)):
        return _with_ocr(sheet, page)
    sheet.runs += field_runs(page, number, quarters)
    sheet.unread_picture = pictured > 0.25 and not sheet.ocr
    return sheet


def _add_text(sheet: Sheet, page: pdfium.PdfPage, text: pdfium.PdfTextPage, glyphs: Glyphs, drawings: Drawings) -> int:
    """Returns the quarter turns that make most of the text level."""
    directions = directions_of(text, glyphs)
    counts = np.bincount(directions, minlength=SLANTED + 1)
    main = int(counts[:SLANTED].argmax())
    for direction in np.flatnonzero(counts).tolist():
        chosen = glyphs if counts[direction] == len(directions) else glyphs[directions == direction]
        if direction == SLANTED:
            sheet.asides += _slanted_runs(page, sheet.number, chosen)
        else:
            runs = runs_of(page, text, sheet.number, chosen, direction, upright_rules(drawings.shapes, direction))
            (sheet.runs if direction == main else sheet.asides).extend(runs)
    return main


def _slanted_runs(page: pdfium.PdfPage, number: int, glyphs: Glyphs) -> list[Run]:
    """A watermark or a chart's labels, in the order of drawing."""
    text = tidy("".join(map(chr, np.insert(glyphs.codes, np.flatnonzero(glyphs.spaced | glyphs.fed), 32))))
    around = np.hstack([glyphs.boxes[:, :2].min(axis=0), glyphs.boxes[:, 2:].max(axis=0)])[None]
    shown = tuple(shares(around, page_box(page), page.get_rotation() // 90)[0].round(4).tolist())
    return [Run(text, 0, 0, 1, 1, 1, False, -1, number, shown)] if text else []


def _is_garbled(glyphs: Glyphs) -> bool:
    """Fonts that do not say which characters they draw yield control codes and private ones."""
    codes = glyphs.codes
    meaningless = (codes < 32) | ((codes >= 0x7F) & (codes < 0xA0)) | ((codes >= 0xE000) & (codes <= 0xF8FF))
    return bool((meaningless | (codes == 0xFFFD)).sum() > max(0.15 * len(codes), 8))


def _needs_ocr(characters: int, pictured: float, drawings: Drawings) -> bool:
    if not characters:
        return bool(len(drawings.pictures)) or len(drawings.shapes) > 5
    if characters < 30 and (pictured > 0.1 or len(drawings.shapes) > _OUTLINED_SHAPES):
        return True
    return characters < _STAMP_CHARACTERS and pictured > 0.5


def _with_ocr(sheet: Sheet, page: pdfium.PdfPage) -> Sheet:
    """The page's own text is exact, so OCR only adds what lies elsewhere on it."""
    scale = LONGEST_SIDE / max(page.get_size())
    with closing(page.render(scale=scale)) as bitmap:
        image = bitmap.to_pil().convert("RGB")
    own = sheet.runs + sheet.asides
    scanned = scanned_sheet(image, sheet.number, own)
    if own and not scanned.ocr:
        sheet.unread_picture = scanned.unread
        return sheet
    return scanned
