"""Picks the headings out of a document's paragraphs, and ranks headings and list items."""

import re
from collections import Counter

from .layout import BULLETS, Paragraph, Sheet, Table
from .paragraphs import Part, is_caption

_LONGEST_HEADING = 160
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? ")
_DIVISIONS = (
    re.compile(r"(?i:part|chapter|title|schedule|annex|appendix|exhibit) [\dIVXA-Z][\dIVX.]*\b"),
    re.compile(r"(?i:item|article) [\dIVX]+"),
    re.compile(r"(?i:note|section) \d"),
)


def body_size_of(sheets: list[Sheet]) -> float:
    """The size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for sheet in sheets:
        for run in sheet.runs:
            sizes[run.size] += len(run.text)
    seen, half = 0, sizes.total() / 2
    for size in sorted(sizes):
        seen += sizes[size]
        if seen >= half:
            return size
    return 10.0


def rank(parts: list[Part], sheets: list[Sheet], body_size: float) -> None:
    """Sets the `kind` and `level` of headings and items."""
    styles: dict[int, tuple[float, ...]] = {}
    indents: list[float] = []
    for place, part in enumerate(parts):
        if isinstance(part, Table) or part.kind == "note":
            continue
        following = parts[place + 1] if place + 1 < len(parts) else None
        if following and _is_heading(part, following, body_size, sheets[part.lines[0].runs[0].page - 1]):
            part.kind = "heading"
            styles[place] = _style(part, body_size)
        if part.kind == "item":
            left = part.lines[0].left
            # An item far to the right of the last one is in the next column.
            indents = [indent for indent in indents if left - 100 < indent < left - 4] + [left]
            part.level = len(indents)
        else:
            indents = []
    _set_levels(parts, styles)


def _is_heading(part: Paragraph, following: Part, body_size: float, sheet: Sheet) -> bool:
    first = part.lines[0]
    if len(part.lines) > 3 or first.size < 0.85 * body_size or len(first.runs) > 2:
        return False
    # The size of scanned text is a guess, so a heading there must stand out further.
    large = first.size > (1.45 if sheet.ocr else 1.15) * body_size
    if not (large or all(line.bold for line in part.lines) or _has_own_font(part, following)):
        return False
    text = " ".join(line.text for line in part.lines)
    divides = any(division.match(text) for division in _DIVISIONS)
    if len(text) > _LONGEST_HEADING or sum(map(str.isalpha, text)) < max(2, len(text) / 3):
        return False
    if (is_caption(text) and not divides) or (text[0] == "(" and text[-1] == ")" and part.kind != "item"):
        return False
    if (
        text[0] in BULLETS
        or text[0].islower()
        or text[-1] in ",;"
        or (text[-1] == "." and text.count(" ") > 5 and not divides)
    ):
        return False
    # Large print followed by more of the same is the text itself.
    return not large or first.bold or isinstance(following, Table) or following.lines[0].size != first.size


def _has_own_font(part: Paragraph, following: Part) -> bool:
    """A short line over a paragraph, in italics or in a font whose name does not tell its weight."""
    line = part.lines[0]
    if isinstance(following, Table) or len(part.lines) > 1 or len(following.lines) < 2 or len(line.text) > 80:
        return False
    font, body = line.runs[-1].font, {run.font for other in following.lines for run in other.runs} - {""}
    wordy = sum(map(str.isalpha, line.text)) > 0.7 * len(line.text) and line.text[-1] not in ".:?!"
    return bool(font and body) and font not in body and wordy and line.size > following.lines[0].size - 0.3


def _style(part: Paragraph, body_size: float) -> tuple[float, ...]:
    """Sorts the greater heading first."""
    first = part.lines[0]
    division = next((place for place, pattern in enumerate(_DIVISIONS) if pattern.match(first.text)), len(_DIVISIONS))
    numbered = _NUMBERED.match(first.text)
    depth = numbered[1].count(".") if numbered else 9
    return -max(round(first.size / body_size, 1), 1), division, depth, not first.bold, not first.text.isupper()


def _set_levels(parts: list[Part], styles: dict[int, tuple[float, ...]]) -> None:
    """A heading is under the open headings of a greater style, and under those stacked right above it."""
    headings = {place: part for place in styles if isinstance(part := parts[place], Paragraph)}
    pages = {place: part.lines[0].runs[0].page for place, part in headings.items()}
    last_seen = {style: pages[place] for place, style in styles.items()}
    open_: list[tuple[float, ...]] = []
    stacked = 0
    for place, style in styles.items():
        stacked = stacked + 1 if place - 1 in styles and pages[place - 1] == pages[place] else 0
        if not stacked or stacked > 3 or styles[place - 1][:3] > style[:3]:
            # Of a cover's large print, only the title governs the pages that follow.
            open_ = [
                above
                for at, above in enumerate(open_)
                if above < style and not (at and last_seen[above] == 1 < pages[place] and len(last_seen) > 4)
            ]
        open_.append(style)
        headings[place].level = len(open_)
