"""Joins a page's words into runs, ending one wherever a cell or a column may end."""

import re
import unicodedata

import numpy as np
import pypdfium2 as pdfium

from ..builder import clean
from .bidi import has_right_to_left, in_seen_order, logical
from .document import Floats, Ints, Mask, results
from .geometry import page_box, shares, turned
from .glyphs import Glyphs, Words, words_of
from .layout import CJK, Rule, Run

_SPACED_IDEOGRAPHS = re.compile(f"(?<=[{CJK}]) (?=[{CJK}])")
_LEADERS = re.compile(r" ?(?:[.·…] ?){5,}| \.\.(?:\.\.)?$|_{4,}")
# Symbol fonts put their bullets and check boxes in the private use area.
_SYMBOLS = {0xF0B7: "•", 0xF0A7: "▪", 0xF0D8: "➢", 0xF076: "❖", 0xF0FC: "✓", 0xF0A8: "☐", 0xF0FE: "☒", 0xF078: "☒"}
_ACCENTS = dict(zip("´¨ˆ˜¸ˇ˚˘", "\u0301\u0308\u0302\u0303\u0327\u030c\u030a\u0306", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouyıcnszrgAEIOUYCNSZRG])")
_RADICALS = re.compile("[\u2f00-\u2fdf]")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_POWER_BASE = re.compile(r"(?:(?<![^\W\d])(?:[kcmd]?m|ft|[A-Zb-z])|[×x·*] ?10)$")
_MARK = re.compile(r"(?:\d{1,3}|[a-z])(?:[,–-] ?(?:\d{1,3}|[a-z]))*")


def runs_of(
    page: pdfium.PdfPage, text: pdfium.PdfTextPage, number: int, glyphs: Glyphs, quarters: int, borders: list[Rule]
) -> list[Run]:
    """The runs of glyphs that `quarters` turns make level. `borders` are the upright rules, turned likewise."""
    if mixed := has_right_to_left(glyphs):
        glyphs = in_seen_order(text, glyphs, quarters)
    words = words_of(text, glyphs, quarters)
    lengths = np.diff(words.starts, append=len(glyphs.codes))
    gaps = (words.boxes[:, 0] - np.roll(words.boxes[:, 2], 1)) / np.maximum(words.sizes, np.roll(words.sizes, 1))
    spaced = glyphs.spaced[words.starts] | (gaps > np.where(glyphs.fed[words.starts], 0.1, 0.25))
    spaced[_spaced_letters(text, glyphs[words.starts], lengths, gaps)] = False
    firsts = np.flatnonzero(_breaks(glyphs, words, gaps, np.array(borders)))
    ends = np.append(firsts[1:], len(gaps))
    string = np.insert(glyphs.codes, words.starts[spaced], 32).astype("<u4").tobytes().decode("utf-32-le")
    offsets = np.append(words.starts + np.cumsum(spaced) - spaced, len(string))

    # A run takes its size and baseline from its weightiest word, so that a footnote mark does not count.
    run = np.repeat(np.arange(len(firsts)), ends - firsts)
    main = np.lexsort((np.minimum(lengths, 3) * words.sizes**4, run))[ends - 1]
    sizes = words.sizes[main]
    raised = (words.sizes < 0.9 * sizes[run]) & (words.baselines < (words.baselines[main] - 0.15 * sizes)[run])
    bold = np.add.reduceat(lengths * words.bold, firsts) > 0.9 * np.add.reduceat(lengths * ~raised, firsts)
    fonts = np.where(np.add.reduceat((words.fonts != words.fonts[main][run]) & ~raised, firsts), 0, words.fonts[main])
    boxes = words.boxes[main]
    boxes[:, 0], boxes[:, 2] = (
        np.minimum.reduceat(words.boxes[:, 0], firsts),
        np.maximum.reduceat(words.boxes[:, 2], firsts),
    )

    texts = [string[start:end] for start, end in zip(offsets[firsts].tolist(), offsets[ends].tolist(), strict=True)]
    for marked in np.unique(run[raised]).tolist():
        chosen = range(firsts[marked], ends[marked])
        texts[marked] = _with_marks([(string[offsets[word] : offsets[word + 1]], raised[word]) for word in chosen])
    whole = page_box(page)
    shown = shares(turned(boxes + np.outer(sizes, (0, -0.05, 0, 0.05)), -quarters), whole, page.get_rotation() // 90)
    boxes -= np.tile(turned(whole, quarters)[0, :2], 2)
    columns = (
        map(logical, texts) if mixed else texts,
        boxes.tolist(),
        sizes.tolist(),
        bold.tolist(),
        shown.round(4).tolist(),
        fonts.tolist(),
    )
    return [
        Run(tidied, box[0], box[1], box[2], box[3], size, heavy, order, number, tuple(place), words.font_names[font])
        for order, (raw, box, size, heavy, place, font) in enumerate(zip(*columns, strict=True))
        if (tidied := tidy(raw))
    ]


def _spaced_letters(text: pdfium.PdfTextPage, firsts: Glyphs, lengths: Ints, gaps: Floats) -> list[int]:
    """The "words" that are only the letters of a S P A C E D title, between which PDFium has guessed at spaces."""
    # Kerning pulls some letters together: any two, or more capitals, as in S PAC E D.
    longest = np.where(firsts.codes < 97, 4, 2)
    letters = ((firsts.codes | 32) > 96) & ((firsts.codes | 32) < 123) & (lengths <= longest)
    loose = letters & np.roll(letters, 1) & (gaps > 0.1) & (gaps < 1.5)
    stretch = np.cumsum(~loose)
    found: list[int] = []
    for long in np.flatnonzero(np.bincount(stretch, loose & (lengths == 1)) > 3):
        chosen = np.flatnonzero(loose & (stretch == long))
        typed = results("FPDFText_IsGenerated", text.raw, (firsts.index[chosen] - 1).tolist()) != 1
        narrow = gaps[chosen] < min(1, np.median(gaps[chosen]) + 0.12)
        found += chosen[~(typed & firsts.spaced[chosen]) & narrow].tolist()
    return found


def _breaks(glyphs: Glyphs, words: Words, gaps: Floats, borders: Floats) -> Mask:
    """Whether each word starts a run. `gaps` are the distances from the word before, in ems."""
    sizes, before = words.sizes, np.roll(words.sizes, 1)
    new_line = abs(words.baselines - np.roll(words.baselines, 1)) > 0.6 * np.maximum(sizes, before)
    new_line |= (gaps < -0.9) | (np.maximum(sizes, before) > 2.5 * np.minimum(sizes, before))
    new_line[0] = True
    first, last = glyphs.codes[words.starts], glyphs.codes[words.starts - 1]
    # Justified and typewritten lines have wide gaps too, but even ones.
    even = abs(gaps - np.roll(gaps, 1)) < 0.02
    even = (even | np.roll(even, -1)) & (gaps < np.where((first > 96) | (last > 96), 1.6, 0.65))
    even &= (first > 64) | (last > 64) | (gaps < 0.65)
    breaks = new_line | ((gaps > 0.5) & ~even)
    if len(borders):
        open_ = np.flatnonzero(~breaks & (gaps > 0.05))
        between = words.boxes[open_].copy()
        between[:, 0], between[:, 2] = words.boxes[open_ - 1, 2], between[:, 0].copy()
        y = words.baselines[open_, None] - 0.3 * sizes[open_, None]
        for part in range(0, len(borders), 256):
            xs, tops, bottoms = borders[part : part + 256].T
            crossed = (between[:, :1] - 1 < xs) & (xs < between[:, 2:3] + 1) & (tops < y) & (y < bottoms)
            breaks[open_] |= crossed.any(axis=1)
    return np.asarray(breaks)


def _with_marks(words: list[tuple[str, bool]]) -> str:
    """Raised text never joins a number: a power is written raised, and a footnote mark in brackets after a space."""
    text = raised = ""
    for word, is_raised in [*words, ("", False)]:
        if is_raised:
            raised += word
            continue
        if mark := raised.strip():
            if _POWER_BASE.search(text[-12:]) and re.fullmatch(r"[-−+]?\d{1,2}", mark):
                text += mark.translate(_RAISED)
            elif _MARK.fullmatch(mark):
                text += f" [{mark}]" + " " * word[:1].isalnum()
            else:
                text += f" {mark}" if mark[0] in "([" or mark[0].isdigit() else raised
        text, raised = text + word, ""
    return text


def tidy(text: str) -> str:
    """The text as it will be stored, without the dots and lines that only lead the eye."""
    if ".." in text or ". ." in text or "__" in text or "……" in text:
        text = _LEADERS.sub(" ", text)
    if text.isascii() and text.isprintable():
        return " ".join(text.split()) if "  " in text else text.strip()
    text = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    text = _RADICALS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _SPACED_IDEOGRAPHS.sub("", clean(text.translate(_SYMBOLS)))
