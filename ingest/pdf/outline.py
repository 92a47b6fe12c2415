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


def rank(parts: list[Part], body_size: float, scanned: set[int]) -> None:
    """Sets `kind` and `level`. The size of scanned text is a guess, so a heading there must stand out further."""
    styles: dict[int, tuple[float, ...]] = {}
    indents: list[float] = []
    for place, part in enumerate(parts):
        if isinstance(part, Table) or part.kind == "note":
            continue
        following = parts[place + 1] if place + 1 < len(parts) else None
        if _is_heading(part, following, body_size, part.lines[0].runs[0].page in scanned):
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


def _is_heading(part: Paragraph, following: Part | None, body_size: float, scanned: bool) -> bool:
    first = part.lines[0]
    large = first.size > (1.45 if scanned else 1.15) * body_size
    if len(part.lines) > 3 or not (large or (all(line.bold for line in part.lines) and first.size > 0.85 * body_size)):
        return False
    text = " ".join(line.text for line in part.lines)
    letters = sum(map(str.isalpha, text))
    if (
        len(text) > _LONGEST_HEADING
        or letters < max(2, len(text) / 3)
        or len(first.runs) > 2
        or is_caption(text)
        and not _DIVISIONS[0].match(text)
    ):
        return False
    if (
        text[0] in BULLETS
        or text[0].islower()
        or text[-1] in ",;"
        or (text[0] == "(" and text[-1] == ")" and part.kind != "item")
    ):
        return False
    if text[-1] == "." and len(text.split()) > 6 and not any(division.match(text) for division in _DIVISIONS):
        return False
    # Large or bold print followed by more of the same is the text itself.
    return following is not None and (
        first.bold or isinstance(following, Table) or following.lines[0].size != first.size
    )


def _style(part: Paragraph, body_size: float) -> tuple[float, ...]:
    """Sorts the greater heading first."""
    first = part.lines[0]
    division = next((place for place, pattern in enumerate(_DIVISIONS) if pattern.match(first.text)), len(_DIVISIONS))
    numbered = _NUMBERED.match(first.text)
    depth = numbered[1].count(".") if numbered else 9
    return -max(round(first.size / body_size, 1), 1), division, depth, not first.text.isupper()


def _set_levels(parts: list[Part], styles: dict[int, tuple[float, ...]]) -> None:
    """A heading is under the open headings of a greater style. Of a stack of equals, as in a title, each is under the last."""
    open_: list[tuple[float, ...]] = []
    for place, style in styles.items():
        if place - 1 not in styles or styles[place - 1] > style or len(open_) > 4:
            open_ = [above for above in open_ if above < style]
        open_.append(style)
        heading = parts[place]
        if isinstance(heading, Paragraph):
            heading.level = len(open_)
