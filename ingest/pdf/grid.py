"""Finds the cells of a line and the columns of a table, from how they line up."""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from .layout import BULLETS, MARKER, Line, Run, merged

Column = tuple[float, float]

_FIGURE = re.compile(
    r"[-–—−+($€£¥ ]*(?:\d[\d,.]*(?: \d{3}(?!\d)[\d,.]*)*|\.\d+|[-–—]+|[Nn]/?[AaMm])"
    r"[ )%x*€]*(?:pts?|bps)?(?: ?[(\[]\w{1,2}[)\]])*"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?[(\[]\w{1,2}[)\]]|\*)*")
_OPENERS = {"$", "€", "£", "¥", "(", "$(", "$ (", "($", "US$"}
_CLOSERS = {"%", ")", ")%", "%)", ") %", "% )", "pts", "bps"}
_NOTE_MARK = re.compile(r"(?:[(\[]\w{1,2}[)\]],? ?)+|[*†‡]+")
_DIVISION = re.compile(r"(?i:item|section|article|note|part|chapter) [\dIVX][\dA-Z.]*")
_TRAILING_OPENER = re.compile(r"(?:(?<=[\d)%—–-])| )([$€£¥])$")


def is_figure(text: str) -> bool:
    """A number that is a table's data. A bare year is more often a column's name."""
    return len(text) < 40 and bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text)


def has_data(cells: list[Run]) -> bool:
    return any(is_figure(cell.text) for cell in cells[1:])


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def cells_of(line: Line) -> list[Run]:
    """The line's runs, with signs joined to their figures and a bullet to its text."""
    if len(line.runs) == 1:
        return line.runs
    cells: list[Run] = []
    for run in line.runs:
        last = cells[-1] if cells else None
        if last is None:
            cells.append(run)
        elif last.text in _OPENERS and _FIGURE.match(run.text):
            # The sign may stand far to the left, where it would hide the gap before its column.
            cells[-1] = merged(last, run, "")._replace(left=max(last.left, run.left - run.size / 2))
        elif run.text in _CLOSERS and _FIGURE.fullmatch(last.text) and run.left - last.right < 3 * run.size:
            cells[-1] = merged(last, run, " " * run.text.isalpha())._replace(right=last.right)
        elif _NOTE_MARK.fullmatch(run.text) and run.size < 0.85 * last.size and run.left - last.right < 2 * last.size:
            cells[-1] = merged(last, run)._replace(right=last.right, size=last.size, top=last.top, bottom=last.bottom)
        elif (_is_bullet(last.text, len(cells) == 1) and len(run.text) > 1) or (
            len(cells) == 1 and len(line.runs) == 2 and _opens_item(last, run)
        ):
            cells[-1] = merged(last, run)
        elif last.text[-1] in "$€£¥" and _FIGURE.match(run.text) and (sign := _TRAILING_OPENER.search(last.text)):
            cells[-1] = last._replace(text=last.text[: sign.start()], right=last.right - 0.8 * last.size)
            cells.append(run._replace(text=sign[1] + run.text))
        else:
            cells.append(run)
    return [cell._replace(text=_tight(cell.text)) if " %" in cell.text or "$ " in cell.text else cell for cell in cells]


def _is_bullet(text: str, opens_line: bool) -> bool:
    """A check box further along a line may belong to the word before it."""
    return len(text) == 1 and (text in BULLETS or (opens_line and (text in "☐☑☒" or "\ue000" <= text <= "\uf8ff")))


def _tight(text: str) -> str:
    return text.replace(" %", "%").replace("$ ", "$") if _FIGURE.fullmatch(text) else text


def _opens_item(marker: Run, text: Run) -> bool:
    near = text.left - marker.right < 6 * text.size
    marks = MARKER.fullmatch(marker.text) or _NOTE_MARK.fullmatch(marker.text) or marker.size < 0.85 * text.size
    if marker.bold and text.bold and _DIVISION.fullmatch(marker.text):
        return True
    return near and len(marker.text) < 10 and bool(marks) and not is_figure(text.text)


def has_wide_gap(cells: list[Run]) -> bool:
    return any(after.left - before.right > 1.1 * after.size for before, after in pairwise(cells))


def touched(columns: list[Column], left: float, right: float) -> range:
    """The columns that this stretch overlaps."""
    return range(bisect_right(columns, left, key=_right), bisect_left(columns, right, key=_left))


def _left(column: Column) -> float:
    return column[0]


def _right(column: Column) -> float:
    return column[1]


def columns_of(lines: list[list[Run]]) -> list[Column]:
    """Narrow cells found the columns and wider ones widen them. A cell over several columns changes none."""
    stretches = sorted({(cell.left, cell.right) for cells in lines for cell in cells}, key=lambda c: (c[1] - c[0], c))
    columns = _widened([], stretches)
    users: list[set[int]] = [set() for _ in columns]
    bridges = [0] * len(columns)
    for place, cells in enumerate(lines):
        for cell in cells:
            over = touched(columns, cell.left, cell.right)
            if len(over) == 1 or (over and len(cell.text) > 35 and cell.left < columns[over.start][0] + cell.size):
                users[over.start].add(place)
            for column in over[:-1]:
                bridges[column] += 1
    found = len(columns)
    # Neighbours are one column if no line uses both, as with indented labels, or if most lines run across the gap.
    while joins := [
        (not bridges[at], columns[at + 1][0] - columns[at][1], at)
        for at in range(len(columns) - 1)
        if 2 * len(users[at] & users[at + 1]) <= (bridges[at] if bridges[at] > 2 else 0)
        # A single line with a wide space in it makes no column.
        or (len(users[at]) == 1 < len(users[at + 1]) - 1 and columns[at + 1][0] - columns[at][1] < 7)
    ]:
        at = min(joins)[2]
        columns[at : at + 2] = [(columns[at][0], columns[at + 1][1])]
        users[at : at + 2] = [users[at] | users[at + 1]]
        del bridges[at]
    return _widened(columns, stretches) if len(columns) < found else columns


def _widened(columns: list[Column], stretches: list[Column]) -> list[Column]:
    for left, right in stretches:
        over = touched(columns, left, right)
        if not over:
            columns.insert(over.start, (left, right))
        elif len(over) == 1:
            columns[over.start] = min(left, columns[over.start][0]), max(right, columns[over.start][1])
    return columns


def column_of(columns: list[Column], cell: Run) -> int:
    """The first column that the cell really covers, or else the nearest."""
    over = touched(columns, cell.left, cell.right)
    if len(over) == 1:
        return over.start
    if over and cell.left < columns[over.start][1] - cell.size:
        return over.start
    return min(range(len(columns)), key=lambda at: max(columns[at][0], cell.left) - min(columns[at][1], cell.right))
