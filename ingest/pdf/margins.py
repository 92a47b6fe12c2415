"""Takes running headers and footers off the pages, and reads the printed page numbers from them."""

import re
from collections import defaultdict
from typing import NamedTuple

from .layout import Line, Sheet, lines_of

# Shares of the page's height. Body text starts inside the zone, but hardly ever inside the margin.
_MARGIN = 0.085
_ZONE = 0.16
_MOST_LINES = 3
_DIGITS = re.compile(r"\d+")
_FOLIO = re.compile(
    r"(?i:page |p\. ?|seite )?[-–—\[( ]*((?:[A-Z]{1,3}-)?\d{1,6}|[ivx]{1,6})(?:(?: of | von | ?/ ?)\d+)?[-–—\]) ]*"
)
_ROMAN = {"i": 1, "v": 5, "x": 10}


class _Candidate(NamedTuple):
    sheet: Sheet
    line: Line
    at_top: bool
    # How far the line is from its edge of the page, as a share of the page's height.
    depth: float
    # Whether white space parts it from the next line inwards.
    apart: bool


def strip_margins(sheets: list[Sheet], body_size: float) -> None:
    edges = [edge for sheet in sheets for edge in _edges(sheet)]
    groups: defaultdict[object, list[_Candidate]] = defaultdict(list)
    for edge in edges:
        for candidate in edge:
            for key in _keys(candidate):
                groups[key].append(candidate)
    running: set[Line] = set()
    for key, group in groups.items():
        for candidate in _repeated(group, len(sheets), body_size, numbered=isinstance(key, tuple)):
            running.add(candidate.line)
            if isinstance(key, tuple) and not candidate.sheet.label:
                folio = _FOLIO.fullmatch(candidate.line.text)
                candidate.sheet.label = folio[1] if folio else str(candidate.sheet.number + key[-1])
    running.update(edge[0].line for edge in edges if edge and edge[0].line.text == edge[0].sheet.label)
    for edge in edges:
        count = next((place for place, candidate in enumerate(edge) if candidate.line not in running), len(edge))
        # Lines that sit right on the body, as a table's repeated header does, belong to it.
        while count and not edge[count - 1].apart and not _FOLIO.fullmatch(edge[count - 1].line.text):
            count -= 1
        if count:
            _remove(edge[0].sheet, [candidate.line for candidate in edge[:count]], edge[0].at_top)
    _strip_repeated_asides(sheets)


def _edges(sheet: Sheet) -> list[list[_Candidate]]:
    """The outermost lines at the top and at the foot, each from the outside in."""
    runs = sorted(sheet.runs, key=lambda run: run.bottom)
    edges = []
    for at_top, lines in ((True, lines_of(runs[:24])), (False, lines_of(runs[-24:])[::-1])):
        edge = []
        for place, line in enumerate(lines[:_MOST_LINES]):
            depth = line.bottom / sheet.height if at_top else 1 - line.top / sheet.height
            # A page printed from the web has its footer wherever its text ends.
            if len(line.runs) > 5 or (depth > _ZONE and (place or (at_top and not _FOLIO.fullmatch(line.text)))):
                break
            inner = lines[place + 1] if place + 1 < len(lines) else None
            gap = max(inner.top - line.bottom, line.top - inner.bottom) if inner else sheet.height
            edge.append(_Candidate(sheet, line, at_top, depth, gap > (0.6 if depth < _MARGIN else 1.1) * line.size))
        edges.append(edge)
    return edges


def _keys(candidate: _Candidate) -> list[object]:
    """What the line may share with other pages: its text, or a number that keeps step with the page's."""
    text, page = candidate.line.text, candidate.sheet.number
    keys: list[object] = [text]
    if folio := _FOLIO.fullmatch(text):
        digits = _DIGITS.search(folio[1])
        return [(candidate.at_top, (int(digits[0]) if digits else _roman(folio[1])) - page)]
    if not text.endswith("."):
        numbers = list(_DIGITS.finditer(text))[:8]
        keys += [(text[: n.start()], text[n.end() :], int(n[0]) - page) for n in numbers if len(n[0]) < 9]
    if len(candidate.line.runs) > 1 and candidate.apart:
        ends = (candidate.line.runs[0].text, candidate.line.runs[-1].text)
        keys += [(candidate.at_top, int(end) - page) for end in ends if _DIGITS.fullmatch(end) and len(end) < 7]
    return keys


def _roman(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def _repeated(group: list[_Candidate], pages: int, body_size: float, numbered: bool) -> list[_Candidate]:
    if numbered and all(_FOLIO.fullmatch(candidate.line.text) for candidate in group):
        alone = len(group) == 1 and group[0].depth < _MARGIN and group[0].apart and not group[0].at_top
        return (
            group
            if len({candidate.sheet.number for candidate in group}) > 1 or (alone and len(group[0].line.text) < 4)
            else []
        )
    places: defaultdict[tuple[bool, int], set[int]] = defaultdict(set)
    for candidate in group:
        for near in (-1, 0, 1):
            places[candidate.at_top, round(candidate.depth * 150) + near].add(candidate.sheet.number)
    found = []
    for candidate in group:
        line, count = candidate.line, len(places[candidate.at_top, round(candidate.depth * 150)])
        if numbered and (_FOLIO.fullmatch(line.text) or (len(line.runs) > 1 and len(group) > 5)):
            count = len(group)
        elif candidate.depth > _ZONE:
            continue
        in_margin = candidate.depth < _MARGIN
        titled = line.size > 1.25 * body_size or (numbered and line.bold and not in_margin and len(line.runs) == 1)
        # A statement's title stands on each of its two or three pages, and is no running header.
        if not titled and count >= max(2, min(4 if in_margin else 6, (pages + 1) // 2)):
            found.append(candidate)
    return found


def _remove(sheet: Sheet, lines: list[Line], at_top: bool) -> None:
    if at_top:
        limit = max(run.bottom for line in lines for run in line.runs) + 0.2 * lines[-1].size
        kept = [run for run in sheet.runs if run.bottom > limit]
    else:
        limit = min(run.bottom for line in lines for run in line.runs) - 0.2 * lines[-1].size
        kept = [run for run in sheet.runs if run.bottom < limit]
    # What is alone on its page is that page's content, unless it is in the margin.
    outer = limit < _MARGIN * sheet.height if at_top else limit > (1 - _ZONE) * sheet.height
    if kept or (outer and not lines[-1].text.endswith(".")) or _FOLIO.fullmatch(lines[-1].text):
        sheet.runs = kept


def _strip_repeated_asides(sheets: list[Sheet]) -> None:
    """A stamp up the side of every page. It stays where it first stands."""
    seen: set[tuple[str, tuple[float, ...]]] = set()
    for sheet in sheets:
        sheet.asides = [run for run in sheet.asides if (run.text, run.box) not in seen or not sheet.runs]
        seen.update(
            (run.text, run.box) for run in sheet.asides if run.box[2] < 0.1 or run.box[0] > 0.9 or run.order < 0
        )
