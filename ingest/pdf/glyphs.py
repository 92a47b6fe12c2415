"""A page's characters and words, as arrays."""

import ctypes
import re
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2 as pdfium

from .document import Floats, Ints, Mask, addresses, outputs, results
from .geometry import flipped, turned

# The direction of text that is neither level nor upright, beside 0 to 3 clockwise quarter turns.
SLANTED = 4
_LINE_END_HYPHENS = (0x02, 0xAD, 0xFFFE)
_TEX_LIGATURES = dict(zip(b"\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f", map(ord, "ﬀﬁﬃﬄﬀﬁﬂﬃﬄ"), strict=True))
_SPACES = (0x09, 0x20, 0xA0, 0x2002, 0x2003, 0x2009, 0x202F, 0x3000)
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx|-bd|,bd", re.IGNORECASE)


@dataclass
class Glyphs:
    """The characters that are not white space. `index` is PDFium's; `spaced` and `fed` say what precedes each."""

    index: Ints
    codes: Ints
    boxes: Floats
    spaced: Mask
    fed: Mask

    def __getitem__(self, chosen: Any) -> Glyphs:
        return Glyphs(*(column[chosen] for column in vars(self).values()))


@dataclass
class Words:
    """Glyphs that touch and share a size and baseline. `boxes` and `baselines` are turned to make the text level."""

    starts: Ints
    boxes: Floats
    baselines: Floats
    sizes: Floats
    bold: Mask
    # Places in `font_names`, whose first is empty.
    fonts: Ints
    font_names: list[str]


def glyphs_of(text: pdfium.PdfTextPage) -> Glyphs:
    codes = results("FPDFText_GetUnicode", text.raw, range(max(text.count_chars(), 0))).astype(np.int64)
    codes[np.isin(codes, _LINE_END_HYPHENS)] = ord("-")
    _mend_ligatures(codes)
    space, feed = np.isin(codes, _SPACES), (codes == 10) | (codes == 13)
    # PDFium gives a character outside the basic plane as two halves.
    pairs = np.flatnonzero((codes[:-1] >> 10 == 0x36) & (codes[1:] >> 10 == 0x37))
    codes[pairs] = 0x10000 + ((codes[pairs] & 0x3FF) << 10) + (codes[pairs + 1] & 0x3FF)
    codes[(codes <= 0) | (codes > 0x10FFFF)] = 0xFFFD
    index = np.flatnonzero(~space & ~feed & (codes >> 11 != 0x1B))
    boxes = outputs("FPDFText_GetLooseCharBox", text.raw, index.tolist(), "f4", 4, struct=True) * (1, -1, 1, -1)
    before = np.maximum(index - 1, 0)
    return Glyphs(index, codes[index], boxes, space[before], feed[before])


def _mend_ligatures(codes: Ints) -> None:
    """Old TeX fonts keep their ligatures at control codes, and do not say so."""
    controls = np.flatnonzero((codes < 32) & (codes > 10) & (codes != 13))
    for at in controls.tolist():
        beside = codes[max(at - 1, 0) : at + 2]
        if ((beside >= ord("a")) & (beside <= ord("z"))).any():
            codes[at] = _TEX_LIGATURES.get(int(codes[at]), codes[at])


def tight_boxes(text: pdfium.PdfTextPage, index: Ints) -> Floats:
    """The boxes around the ink of these characters."""
    return flipped(outputs("FPDFText_GetCharBox", text.raw, index.tolist(), "f8", 4)[:, [0, 2, 1, 3]])


def directions_of(text: pdfium.PdfTextPage, glyphs: Glyphs) -> Ints:
    """For each glyph, the clockwise quarter turns that make its line level, or SLANTED."""
    jumps = np.abs(np.diff(glyphs.boxes[:, 0] + glyphs.boxes[:, 1], prepend=np.inf)) > 30
    starts = np.flatnonzero(jumps | glyphs.spaced | glyphs.fed)
    matrices = outputs("FPDFText_GetMatrix", text.raw, glyphs.index[starts].tolist(), "f4", 6, struct=True)
    quarters = np.arctan2(matrices[:, 1], matrices[:, 0]) / (np.pi / 2)
    nearest = quarters.round().astype(np.int64)
    found = np.repeat(np.where(abs(quarters - nearest) > 0.12, SLANTED, nearest % 4), np.diff([*starts, len(jumps)]))
    # Vertical Chinese and Japanese: upright characters, each under the last.
    ideographs = (glyphs.codes >= 0x3000) & (glyphs.codes <= 0x9FFF)
    if 2 * ideographs.sum() > len(found) > 1:
        across, down = np.diff(glyphs.boxes[:, :2], axis=0).T
        if np.mean(down > 2 * abs(across) + 1) > 0.6:
            found[found == 0] = 3
    return found


def baselines_of(text: pdfium.PdfTextPage, index: list[int], quarters: int) -> Floats:
    origins = outputs("FPDFText_GetCharOrigin", text.raw, index, "f8", 2) * (1, -1)
    return turned(np.hstack([origins, origins]), quarters)[:, 1]


def words_of(text: pdfium.PdfTextPage, glyphs: Glyphs, quarters: int) -> Words:
    boxes = turned(glyphs.boxes, quarters)
    left, top, right, bottom = boxes.T
    height = np.maximum(bottom - top, 0.1)
    breaks = glyphs.spaced | glyphs.fed
    breaks[0] = True
    breaks[1:] |= (
        (abs(bottom[1:] - bottom[:-1]) > 0.12 * height[1:])
        | (abs(height[1:] - height[:-1]) > 0.15 * height[1:])
        | (left[1:] - right[:-1] > 0.15 * height[1:])
        | (left[1:] < left[:-1] - 0.5 * height[1:])
    )
    starts = np.flatnonzero(breaks)
    first = glyphs.index[starts].tolist()
    matrices = outputs("FPDFText_GetMatrix", text.raw, first, "f4", 6, struct=True)
    a, b, c, d = matrices[:, :4].T
    sizes = abs(results("FPDFText_GetFontSize", text.raw, first, ctypes.c_double) * (a * d - b * c))
    sizes /= np.maximum(np.hypot(a, b), 1e-9)
    # A Type 3 font may draw at any scale, whatever size it is set in.
    sizes = np.where((sizes > 0.25 * height[starts]) & (sizes < 4 * height[starts]), sizes, height[starts])
    baselines = baselines_of(text, first, quarters)
    left, right = np.minimum.reduceat(left, starts), np.maximum.reduceat(right, starts)
    boxes = np.column_stack([left, baselines - 0.8 * sizes, right, baselines + 0.2 * sizes])
    return Words(starts, boxes, baselines, sizes, *_styles(text, first))


def _styles(text: pdfium.PdfTextPage, index: list[int]) -> tuple[Mask, Ints, list[str]]:
    objects, owner = np.unique(addresses("FPDFText_GetTextObject", text.raw, index), return_inverse=True)
    fonts, font = np.unique(addresses("FPDFTextObj_GetFont", None, objects.tolist()), return_inverse=True)
    name, names = ctypes.create_string_buffer(256), [""]
    for address in fonts.tolist():
        name.value = b""
        pdfium.raw.FPDFFont_GetBaseFontName(ctypes.cast(address, pdfium.raw.FPDF_FONT), name, len(name))
        names.append(sys.intern(name.value.decode("latin-1").rpartition("+")[2]))
    # A font without a bold face is made bold by drawing its outline too.
    outlined = (
        results("FPDFTextObj_GetTextRenderMode", None, objects.tolist()) == pdfium.raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    )
    bold = np.array([bool(_BOLD.search(name)) for name in names])[font + 1] | outlined
    return bold[owner], font[owner] + 1, names
