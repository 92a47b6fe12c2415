"""Reads a table whose cells are boxed in by rules, merged cells included."""

from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from math import inf

from .grid import has_wide_gap, is_figure
from .layout import Row, Rule, Run, merged

# A box's left, top, right and bottom. A side without a rule is at infinity.
_Box = tuple[float, float, float, float]


def crossing(borders: list[Rule], cell: Run) -> list[float]:
    """Where the upright rules cross the cell's line, from left to right."""
    middle = (cell.top + cell.bottom) / 2
    return [border.at for border in borders if border.start < middle < border.end]


def joined_within_borders(cells: list[Run], borders: list[Rule]) -> list[Run]:
    """Where rules part a line's cells, a gap without one is only a wide space."""
    places = crossing(borders, cells[0]) if len(cells) > 2 else []
    parted = [bisect_left(places, a.right - 1) < bisect_left(places, b.left + 1) for a, b in pairwise(cells)]
    if sum(parted) < 2:
        return cells
    joined = cells[:1]
    for cell, apart in zip(cells[1:], parted, strict=True):
        if apart or is_figure(joined[-1].text) or cell.left - joined[-1].right > 2 * cell.size:
            joined.append(cell)
        else:
            joined[-1] = merged(joined[-1], cell)
    return joined


def boxed_extent(lines: list[list[Run]], start: int, end: int, floor: int, borders: list[Rule]) -> tuple[int, int]:
    """Widens a table's lines to all that its inner upright rules run past."""
    rows = [cells for cells in lines[start:end] if len(cells) > 1]
    left, right = min(cells[0].right for cells in rows), max(cells[-1].left for cells in rows)
    inner = [
        b for b in borders if left - 1 < b.at < right + 1 and b.start < rows[-1][0].top and b.end > rows[0][0].bottom
    ]
    while start > floor and crossing(inner, lines[start - 1][0]):
        start -= 1
    while end < len(lines) and crossing(inner, lines[end][0]):
        end += 1
    return start, end


def boxed_rows(lines: list[list[Run]], rules: list[Rule], borders: list[Rule]) -> tuple[list[Row], int] | None:
    """The rows, and how many of them the first row's cells reach over. None unless every cell has a box of its own.

    A merged cell is repeated in each row and column that it covers, except for a label across the whole table.
    """
    boxes: defaultdict[_Box, list[Run]] = defaultdict(list)
    for cells in lines:
        places = [-inf, *crossing(borders, cells[0]), inf]
        for cell in cells:
            x = (cell.left + cell.right) / 2
            side = bisect_left(places, x)
            below = bisect_left(rules, ((cell.top + cell.bottom) / 2,))
            top = next((rules[at].at for at in range(below - 1, -1, -1) if _bounds(rules[at], places, side, x)), -inf)
            foot = next((rules[at].at for at in range(below, len(rules)) if _bounds(rules[at], places, side, x)), inf)
            boxes[places[side - 1], top, places[side], foot].append(cell)
    lefts, tops = (_distinct(sorted({box[side] for box in boxes})) for side in (0, 1))
    if len(lefts) < 2 or len(tops) < min(3, len(lines)) or not all(map(_is_one_cell, boxes.values())):
        return None
    rows: list[Row] = [[[] for _ in lefts] for _ in tops]
    depth = 1
    for (left, top, right, foot), runs in boxes.items():
        across, down = _covered(lefts, left, right), _covered(tops, top, foot)
        depth = max(depth, len(down)) if down.start == 0 else depth
        for row in down if len(runs) < 6 else down[:1]:
            for column in across if across.start and len(runs) < 6 else across[:1]:
                rows[row][column] += runs
    return rows, depth


def _bounds(rule: Rule, places: list[float], side: int, x: float) -> bool:
    """Whether the rule runs across the whole box, as an underline does not."""
    left, right = places[side - 1], places[side]
    return rule.start < (left + 3 if left > -inf else x) and rule.end > (right - 3 if right < inf else x)


def _distinct(places: list[float]) -> list[float]:
    return [place for at, place in enumerate(places) if not at or place > places[at - 1] + 3]


def _covered(starts: list[float], start: float, end: float) -> range:
    first = max(bisect_left(starts, start + 0.5) - 1, 0)
    return range(first, max(bisect_left(starts, end - 3), first + 1))


def _is_one_cell(runs: list[Run]) -> bool:
    return sum(is_figure(run.text) for run in runs) < 2 and not has_wide_gap(runs)
