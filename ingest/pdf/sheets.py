"""Extracts what one PDF page shows, from its text or, where it has none, by OCR."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pypdfium2 as pdfium
from PIL import ImageDraw

from .drawings import Drawings, drawings_of, drawn_bullets, level_rules, upright_rules
from .fields import field_runs
from .geometry import areas, centred_in, page_box, shares, turned
from .glyphs import SLANTED, Glyphs, directions_of, glyphs_of
from .layout import Run, Sheet
from .markup import struck
from .ocr import LONGEST_SIDE, scale_for, scanned_sheet
from .runs import runs_of, tidy
from .visibility import hidden

# No more text than a stamp, a page number or a header that was added to a scan.
_STAMP_CHARACTERS = 300
# Letters drawn as outlines take a shape each.
_OUTLINED_SHAPES = 200
_MOST_PICTURES = 2000
# A zero-width space, which stored text never keeps.
_NO_WIDTH = 0x200B
# Shares of the page from which pictures are reported as unread, and from which they are read if there is little text.
_NOTABLE_PICTURES = 0.15
_LARGE_PICTURES = 0.25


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
            deleted = struck(page, text, glyphs, drawings.shapes)
            sheet.struck = bool(deleted.any())
            glyphs.codes[deleted] = _NO_WIDTH  # They keep their room, or the gap would pass for a column's edge.
            quarters = _add_text(sheet, page, text, glyphs, drawings)
    corner = turned(page_box(page), quarters)[0]
    sheet.height = float(corner[3] - corner[1])
    shapes = turned(drawings.shapes, quarters) - np.tile(corner[:2], 2)
    sheet.rules, sheet.borders = level_rules(shapes), upright_rules(shapes)
    sheet.runs += field_runs(page, number, quarters) + drawn_bullets(shapes, sheet.runs)
    if sheet.ocr and not garbled:
        return sheet
    characters = 0 if garbled else len(glyphs.codes)
    # A picture with the page's text all over it is a background.
    pictures = drawings.pictures[areas(shares(drawings.pictures, page_box(page))) > 0.002][:_MOST_PICTURES]
    pictures = pictures[centred_in(glyphs.boxes[:characters], pictures).sum(axis=0) < _STAMP_CHARACTERS]
    pictured = float(areas(shares(pictures, page_box(page))).sum())
    # OCR would bring back what was struck through.
    if garbled or (_needs_ocr(characters, pictured, drawings) and not sheet.struck):
        return _with_ocr(sheet, page, quarters)
    sheet.unread_picture = pictured > _NOTABLE_PICTURES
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
            runs = runs_of(
                page, text, sheet.number, chosen, direction, upright_rules(turned(drawings.shapes, direction))
            )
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
    return pictured > (_LARGE_PICTURES if characters < 2 * _STAMP_CHARACTERS else 0.5)


def _with_ocr(sheet: Sheet, page: pdfium.PdfPage, quarters: int) -> Sheet:
    """The page's own text is exact, so it is painted out, and OCR adds only the rest."""
    width, height = page.get_size()
    with closing(page.render(scale=scale_for(width, height, LONGEST_SIDE))) as bitmap:
        image = bitmap.to_pil().convert("RGB")
    own, draw = sheet.runs + sheet.asides, ImageDraw.Draw(image)
    for run in own:
        left, top, right, bottom = (np.array(run.box) * np.tile(image.size, 2) + (-2, -2, 2, 2)).tolist()
        if bottom - top < 0.1 * image.height or right - left < 0.1 * image.width:
            draw.rectangle((left, top, right, bottom), fill="white")
    scanned, turns = scanned_sheet(image, sheet.number, max(width, height))
    if own and not scanned.runs:
        sheet.unread_picture = scanned.unread
        return sheet
    if (page.get_rotation() // 90 - turns) % 4 == quarters:
        return replace(
            scanned,
            runs=sheet.runs + scanned.runs,
            asides=sheet.asides + scanned.asides,
            rules=sheet.rules,
            borders=sheet.borders,
        )
    if sum(len(run.text) for run in sheet.runs) > sum(len(run.text) for run in scanned.runs):
        return replace(sheet, asides=sheet.asides + scanned.runs + scanned.asides, ocr=True)
    return replace(scanned, asides=scanned.asides + own)
