"""Puts Arabic and Hebrew, which a page holds in the order in which it is seen, into the order in which it is read."""

import re
import unicodedata

import numpy as np

from .geometry import turned
from .glyphs import Glyphs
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


def in_seen_order(glyphs: Glyphs, quarters: int) -> Glyphs:
    """Each line from left to right, undoing PDFium's own partial reordering. Spaces are then found by their width."""
    left, top, right, bottom = turned(glyphs.boxes, quarters).T
    line = np.cumsum(abs(np.diff(top + bottom, prepend=np.inf)) > bottom - top)
    glyphs = glyphs[np.lexsort(((left + right).round(1), line))]
    left, top, right, bottom = turned(glyphs.boxes, quarters).T
    glyphs.spaced = left - np.roll(right, 1) > 0.09 * (bottom - top)
    glyphs.fed = np.zeros_like(glyphs.fed)
    return glyphs


def logical(seen: str) -> str:
    text = _reversed(seen) if is_right_to_left(seen) else _BACKWARDS.sub(lambda found: _reversed(found[0]), seen)
    text = _GLUED.sub(" ", text)
    return _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _reversed(seen: str) -> str:
    text = _FORWARDS.sub(lambda found: found[0][::-1], seen)[::-1]
    # Files differ in whether a bracket is stored as it is read or as it is seen.
    if re.match(r"[^()]*\)[^()]*\(", text) and text.count("(") == text.count(")"):
        return text.translate(str.maketrans("()", ")("))
    return text
