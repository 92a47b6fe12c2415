"""Puts Arabic and Hebrew, which a page holds in the order in which it is seen, into the order in which it is read."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pypdfium2 as pdfium

from .geometry import turned
from .glyphs import Glyphs, baselines_of
from .layout import RIGHT_TO_LEFT, is_right_to_left

_RTL = RIGHT_TO_LEFT.pattern[1:-1]
_LTR = rf"[^\W_{_RTL}]"
_NUMBER = r"[$€£]?\d+(?:[.,:/\-٫٬]\d+)*%?"
# Numbers stand alone, unless they are among left-to-right words.
_FORWARDS = re.compile(rf"(?:{_NUMBER})?(?!\d){_LTR}(?:[^{_RTL}]*{_LTR})?|{_NUMBER}")
_BACKWARDS = re.compile(rf"[{_RTL}](?:[\W\d{_RTL}]*[{_RTL}])?")
# A space that was typed after a Latin word is often drawn on its other side.
_GLUED = re.compile("(?<=[A-Za-z])(?=[\u05d0-\u05ea\u0621-\u064a])")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")


def has_right_to_left(glyphs: Glyphs) -> bool:
    codes = glyphs.codes
    return bool((((codes >= 0x590) & (codes <= 0x8FF)) | ((codes >= 0xFB1D) & (codes <= 0xFEFC))).any())


def in_seen_order(text: pdfium.PdfTextPage, glyphs: Glyphs, quarters: int) -> Glyphs:
    """Each line from left to right, undoing PDFium's own partial reordering."""
    left, top, right, bottom = turned(glyphs.boxes, quarters).T
    height = float(np.percentile(bottom - top, 80))
    line = np.cumsum(abs(np.diff(baselines_of(text, glyphs.index.tolist(), quarters), prepend=np.inf)) > 0.7 * height)
    order = np.lexsort(((left + right).round(1), line))
    before = np.roll(order, 1)
    # Glyphs that were neighbours keep the space between them. For new neighbours, only the gap can tell.
    gaps = left[order] - np.maximum(
        right[before], np.where(line[order] == np.roll(line[before], 1), np.roll(right[before], 1), -np.inf)
    )
    spaced = np.where(
        abs(order - before) == 1, glyphs.spaced[np.maximum(order, before)] & (gaps > 0), gaps > 0.17 * height
    )
    return replace(glyphs[order], spaced=spaced, fed=np.zeros_like(spaced))


def logical(seen: str) -> str:
    text = _reversed(seen) if is_right_to_left(seen) else _BACKWARDS.sub(lambda found: _reversed(found[0]), seen)
    text = _GLUED.sub(" ", text).replace("( ", "(")
    return _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _reversed(seen: str) -> str:
    text = _FORWARDS.sub(lambda found: found[0][::-1], seen)[::-1]
    # Files differ in whether a bracket is stored as it is read or as it is seen.
    if re.match(r"[^()]*\)[^()]*\(", text) and text.count("(") == text.count(")"):
        return text.translate(str.maketrans("()", ")("))
    return text
