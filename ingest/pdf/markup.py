"""What a reviewer did to a page: text that is struck through, and comments."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from typing import Any

import numpy as np
import pypdfium2 as pdfium

from .document import Floats, Mask
from .geometry import centred_in, flipped, page_box, shares, turned
from .glyphs import Glyphs, baselines_of

# How far above the baseline a stroke lies, as a share of the line's height. Underlines and bars over symbols do not.
_LOWEST, _HIGHEST = 0.12, 0.45
_MOST_STROKES = 2000
_CONTRAST = 24
_LONGEST_SIDE = 2400


def annotations(page: pdfium.PdfPage) -> Iterator[Any]:
    """Those that are displayed. Each is open only until the next is asked for."""
    raw = pdfium.raw
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
                yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def has_comments(page: pdfium.PdfPage) -> bool:
    """Notes that open on a click, such as the words that a caret inserts. Typed-in text is read with the page."""
    raw = pdfium.raw
    others = raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_POPUP
    return any(
        raw.FPDFAnnot_GetSubtype(note) not in others and raw.FPDFAnnot_GetStringValue(note, b"Contents", None, 0) > 2
        for note in annotations(page)
    )


def struck(page: pdfium.PdfPage, text: pdfium.PdfTextPage, glyphs: Glyphs, shapes: Floats) -> Mask:
    """Glyphs under a strike-out annotation, or under a stroke such as a word processor draws for a deletion."""
    found = np.zeros(len(glyphs.codes), bool)
    for box in _strike_outs(page):
        found |= centred_in(glyphs.boxes, box)[:, 0]
    if not len(shapes):
        return found
    quarters = page.get_rotation() // 90
    (left, top, right, bottom), shapes = turned(glyphs.boxes, quarters).T, turned(shapes, quarters)
    strokes = shapes[(shapes[:, 3] - shapes[:, 1] <= 3) & (shapes[:, 2] - shapes[:, 0] > 3)][:_MOST_STROKES]
    picture = cache(partial(_picture, page))
    middle, centre, height = (top + bottom) / 2, (left + right) / 2, bottom - top
    for start, above, end, below in strokes.tolist():
        level = (above + below) / 2
        crossed = np.flatnonzero((abs(middle - level) < height / 4) & (start < centre) & (centre < end))
        if not len(crossed):
            continue
        size = height[crossed].max()
        # A table's rule or a chart's line runs on past the text that it meets, or between it.
        snug = left[crossed].min() - start < size / 2 and end - right[crossed].max() < size / 2
        if snug and (right - left)[crossed].sum() > 0.55 * (end - start - size):
            raised = (baselines_of(text, glyphs.index[crossed].tolist(), quarters) - level) / height[crossed]
            crossed = crossed[(raised > _LOWEST) & (raised < _HIGHEST)]
            if len(crossed) and _shows(picture(), turned(page_box(page), quarters), start, end, level, size):
                found[crossed] = True
    return found


def _shows(picture: Floats, whole: Floats, start: float, end: float, level: float, size: float) -> bool:
    """A stroke may be covered, or the colour of its ground. One that shows is ink from end to end, unlike letters."""
    around = shares(np.array([[start, level - size / 2, end, level + size / 2]]), whole)[0]
    left, top, right, bottom = (around * np.tile(picture.shape[::-1], 2)).round().astype(int).tolist()
    patch = picture[top:bottom, left + 1 : right - 1]
    return bool(patch.size) and bool((abs(patch - np.median(patch)) > _CONTRAST).mean(axis=1).max() > 0.95)


def _picture(page: pdfium.PdfPage) -> Floats:
    with closing(page.render(scale=min(3, _LONGEST_SIDE / max(page.get_size())), grayscale=True)) as bitmap:
        return np.asarray(bitmap.to_pil().convert("L"), np.float64)


def _strike_outs(page: pdfium.PdfPage) -> Iterator[Floats]:
    raw, corners = pdfium.raw, pdfium.raw.FS_QUADPOINTSF()
    for note in annotations(page):
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for line in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, line, ctypes.byref(corners))
                points = np.frombuffer(bytes(corners), np.float32).reshape(4, 2).astype(float)
                yield flipped(np.hstack([points.min(axis=0), points.max(axis=0)])[None])
