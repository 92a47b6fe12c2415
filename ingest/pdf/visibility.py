"""Finds the characters that a person looking at the page would not see.

Rendering is slow, so it only decides about suspects: text that is unpainted, pale, covered or the colour of its ground.
"""

import numpy as np
import pypdfium2 as pdfium

from .document import Floats, Ints, Mask, addresses, outputs, results
from .drawings import Drawings
from .geometry import areas, centred_in, page_box, shares
from .glyphs import Glyphs, tight_boxes

_UNPAINTED = (pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.raw.FPDF_TEXTRENDERMODE_CLIP)
_PALE = 235
_CONTRAST = 16
_SMALLEST_POINTS = 1.2
_MOST_COVERS = 500
_LONGEST_SIDE = 2000


def hidden(page: pdfium.PdfPage, text: pdfium.PdfTextPage, glyphs: Glyphs, drawings: Drawings) -> tuple[Mask, Mask]:
    """Which glyphs are hidden, and which of the rest are unpainted but lie over ink, as a scan's text layer does."""
    boxes = glyphs.boxes
    extent = np.maximum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])
    unseen = ~centred_in(boxes, page_box(page))[:, 0]
    layer = np.zeros_like(unseen)
    starts = np.flatnonzero(np.diff(glyphs.index, prepend=-2) > 1)
    lengths = np.diff(starts, append=len(boxes))
    unseen |= np.repeat(np.maximum.reduceat(extent, starts) < _SMALLEST_POINTS, lengths)
    # One glyph a word shows whether the page needs a closer look.
    if not any(mask.any() for mask in _suspects(text, glyphs[starts + lengths - 1], drawings)):
        return unseen, layer
    layer, pale, covered = _suspects(text, glyphs, drawings)
    suspect = layer | pale | covered
    chosen = np.flatnonzero(suspect & ~unseen)
    if len(chosen):
        # Judged a word at a time, since a comma alone may leave too faint a trace.
        firsts = np.flatnonzero(np.diff(glyphs.index[chosen], prepend=-2) > 1)
        ink = np.where(layer[chosen, None], boxes[chosen], tight_boxes(text, glyphs.index[chosen]))
        words = np.hstack([np.minimum.reduceat(ink[:, :2], firsts), np.maximum.reduceat(ink[:, 2:], firsts)])
        blank = ~_inked(page, words)
        plain = boxes[~suspect]
        for word in np.flatnonzero(~blank & (layer | pale)[chosen[firsts]]):
            # The ink there is other text's.
            blank[word] = centred_in(plain, words[word : word + 1]).any()
        unseen[chosen] = np.repeat(blank, np.diff(firsts, append=len(chosen)))
    return unseen, layer & ~unseen


def _suspects(text: pdfium.PdfTextPage, glyphs: Glyphs, drawings: Drawings) -> tuple[Mask, Mask, Mask]:
    objects, owner = np.unique(
        addresses("FPDFText_GetTextObject", text.raw, glyphs.index.tolist()), return_inverse=True
    )
    modes = results("FPDFTextObj_GetTextRenderMode", None, objects.tolist())
    colours = outputs("FPDFPageObj_GetFillColor", None, objects.tolist(), "u4", 4)
    unpainted = (modes == _UNPAINTED[0]) | (modes == _UNPAINTED[1]) | (colours[:, 3] < 8)
    pale = colours[:, :3].min(axis=1) > _PALE
    return unpainted[owner], pale[owner], _covered(glyphs.boxes, objects[owner], colours[owner], drawings)


def _covered(boxes: Floats, objects: Ints, colours: Floats, drawings: Drawings) -> Mask:
    """Under a later shape or picture, or on a shape of their own colour."""
    shapes = drawings.shapes
    wide = np.minimum(shapes[:, 2] - shapes[:, 0], shapes[:, 3] - shapes[:, 1]) > 4
    if not wide.any() and not len(drawings.pictures):
        return np.zeros(len(boxes), bool)
    owners = drawings.objects[drawings.shape_places[wide]].tolist()
    filled = outputs("FPDFPath_GetDrawMode", None, owners, "i4", 2)[:, 0] > 0
    fills = outputs("FPDFPageObj_GetFillColor", None, owners, "u4", 4)[filled, :3]
    covers = np.vstack([shapes[wide][filled], drawings.pictures])
    places = np.concatenate([drawings.shape_places[wide][filled], drawings.picture_places])
    largest = np.argsort(-areas(covers), kind="stable")[:_MOST_COVERS]
    glyph, cover = np.nonzero(centred_in(boxes, covers[largest]))
    cover = largest[cover]
    by_address = np.argsort(drawings.objects)
    drawn = by_address[np.searchsorted(drawings.objects, objects[glyph], sorter=by_address) % len(by_address)]
    # Only what is painted last at a glyph's place counts.
    last = np.full(len(boxes), -1)
    np.maximum.at(last, glyph, places[cover])
    fills = np.vstack([fills, np.full((len(drawings.pictures), 3), np.inf)])
    alike = abs(fills[cover] - colours[glyph, :3]).max(axis=1) < _CONTRAST
    covered = np.zeros(len(boxes), bool)
    covered[glyph[(places[cover] == last[glyph]) & (alike | (places[cover] > drawn))]] = True
    return covered


def _inked(page: pdfium.PdfPage, boxes: Floats) -> Mask:
    """Whether the rendered page shows any contrast in each box."""
    width, height = page.get_size()
    scale = min(1.5, _LONGEST_SIDE / max(width, height))
    size = np.array([width, height, width, height]) * scale
    pixels = shares(boxes, page_box(page), page.get_rotation() // 90) * size
    pixels = np.hstack([np.floor(pixels[:, :2]), np.ceil(pixels[:, 2:])]).astype(int)
    corner = pixels[:, :2].min(axis=0)
    across, down = np.maximum(pixels[:, 2:].max(axis=0) - corner, 1).tolist()
    bitmap = pdfium.PdfBitmap.new_native(across, down, pdfium.raw.FPDFBitmap_BGRx)
    try:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, across, down)
        left, top = corner.tolist()
        pdfium.raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, round(size[0]), round(size[1]), 0, 0)
        image = bitmap.to_numpy()[:, :, :3]
        patches = (image[y0:y1, x0:x1] for x0, y0, x1, y1 in (pixels - np.tile(corner, 2)).tolist())
        return np.array([bool(patch.size) and np.ptp(patch, axis=(0, 1)).max() > _CONTRAST for patch in patches])
    finally:
        bitmap.close()
