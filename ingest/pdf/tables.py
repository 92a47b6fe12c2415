"""Finds the tables among a region's lines, and their rows."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from .grid import Column, cells_of, column_of, columns_of, has_wide_gap, is_figure, is_year
from .headers import header_row
from .layout import MARKER, Line, Row, Rule, Run, Table

_MOST_HEADER_LINES = 9
_MOST_LINES_BETWEEN_ROWS = 8
_OPEN_ENDED = re.compile(r"(?:[,&/(–—-]|\b(?:and|or|of|to|the|for|in|on|from|by|with|at|before|net of))$")


def split_tables(lines: list[Line], rules: list[Rule]) -> Iterator[Line | Table]:
    """The lines in order, with those of each table replaced by the table."""
    cells = [cells_of(line) for line in lines]
    done = place = 0
    while place < len(lines):
        if len(cells[place]) < 2 or not (has_wide_gap(cells[place]) or len(cells[place]) > 2):
            place += 1
            continue
        end = _end(lines, cells, place)
        start = _start(lines, cells, place, end, done)
        if table := _table(cells[start:end], rules):
            yield from lines[done:start]
            yield table
            done = end
        place = end
    yield from lines[done:]


def _has_data(cells: list[Run]) -> bool:
    return any(is_figure(cell.text) for cell in cells[1:])


def _end(lines: list[Line], cells: list[list[Run]], first: int) -> int:
    """A table ends at prose, at a wide gap, or at the header of the next table."""
    last, data, second = first, int(_has_data(cells[first])), cells[first][1].left
    starts = {round(cell.left) for cell in cells[first][1:]}
    for place in range(first + 1, len(lines)):
        line, row = lines[place], cells[place]
        gap = (line.top - lines[place - 1].bottom) / line.size
        if gap > 3.5 or place - last > _MOST_LINES_BETWEEN_ROWS:
            break
        if len(row) > 1:
            figures = _has_data(row)
            if data and not figures and _restarts(cells, place, second, gap if last == place - 1 else 9):
                break
            if figures:
                first_figure = next(cell.left for cell in row[1:] if is_figure(cell.text))
                second = min(second, first_figure) if data else first_figure
            last, data = place, data + figures
            starts.update(round(cell.left) for cell in row[1:])
        elif starts & {round(line.left) + near for near in (-1, 0, 1)} and gap < 0.6 and last == place - 1:
            last = place
        elif line.left < second - 3 * line.size and line.right > second + line.size:
            # Until there are figures, `second` may be a title that stands left of them.
            if data or line.right > max(cell.left for cell in cells[last]) or line.text.endswith("."):
                break
        elif data and gap > 1.5 and line.bold and line.size > 1.1 * lines[last].size:
            break
    end = last + 1
    # The last row's label may wrap below its figures.
    while end < len(lines) and lines[end].top - lines[end - 1].bottom < 0.5 * lines[end].size:
        if len(cells[end]) > 1 or not lines[end].text[0].islower() or lines[end].right > second:
            break
        end += 1
    return end


def _restarts(cells: list[list[Run]], place: int, second: float, gap: float) -> bool:
    """Whether a line without figures, after lines with them, is a new header."""
    row = cells[place]
    if not any(map(_has_data, cells[place + 1 : place + _MOST_HEADER_LINES])):
        return False
    years = all(is_year(cell.text) for cell in row[1:]) and len(row) > 2
    return years or (gap > 0.6 and (row[0].left > second - 6 * row[0].size or all(cell.bold for cell in row)))


def _start(lines: list[Line], cells: list[list[Run]], first: int, end: int, floor: int) -> int:
    """Takes in the titles that stand over the value columns."""
    rows = [row for row in cells[first:end] if len(row) > 1]
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    stubs = [row[0].right for row in rows if row[0].left < left + 0.1 * (right - left)]
    values = min(
        (cell.left for row in rows for cell in row[1:] if is_figure(cell.text)), default=sorted(stubs)[len(stubs) // 2]
    )
    start = place = first
    while place > max(floor, first - _MOST_HEADER_LINES):
        place -= 1
        line = lines[place]
        if lines[place + 1].top - line.bottom > 1.3 * line.size or line.size > 1.2 * lines[first].size:
            break
        centred = abs(line.left + line.right - left - right) < 3 * line.size
        if line.left > values - 5 * line.size and line.left > left + 4 * line.size and not centred:
            start = place
        elif not (place == first - 1 and line.right < values and _has_data(cells[first])):
            break
        elif _wraps(line.runs[0], cells[first][0], values):
            start = place
    return start


def _table(lines: list[list[Run]], rules: list[Rule]) -> Table | None:
    full = [cells for cells in lines if len(cells) > 1]
    if len(full) < 2 and not (_has_data(full[0]) and len(full[0]) > 2 and has_wide_gap(full[0])):
        return None
    top = _header_lines(lines)
    columns = columns_of([cells for cells in lines[top:] if len(cells) > 1] + lines[max(top - 1, 0) : top])
    if len(columns) < 2 or not _lines_up(full, columns):
        return None
    rows = _rows(lines[top:], columns, rules)
    header = header_row(lines[:top], columns, rules) if top else None
    if header is None and len(rows) > 1 and _names_columns(rows):
        header = rows.pop(0)
    return Table(columns, header, rows, _labels(rows))


def _lines_up(full: list[list[Run]], columns: list[Column]) -> bool:
    """Whether these are cells, and not the words of justified lines or the numbers of clauses."""
    if 2 * sum(map(_has_data, full)) >= len(full) and any(map(has_wide_gap, full)):
        return True
    if len(columns) == 2 and all(MARKER.fullmatch(cells[0].text) for cells in full):
        return False
    aligned = 0
    for above, below in pairwise(full):
        marks = {
            round(x) + near for cell in above[1:] for x in (cell.left, cell.left + cell.right) for near in (-1, 0, 1)
        }
        matched = sum(round(cell.left) in marks or round(cell.left + cell.right) in marks for cell in below[1:])
        aligned += 2 * matched >= min(len(above), len(below)) - 1
    return 2 * aligned >= len(full) - 1 or (len(full) > 2 and all(map(has_wide_gap, full)))


def _header_lines(lines: list[list[Run]]) -> int:
    """How many lines stand above the figures and name their columns."""
    data = next((place for place, cells in enumerate(lines) if _has_data(cells)), 0)
    if not data or 5 * sum(map(_has_data, lines)) < sum(len(cells) > 1 for cells in lines[data:]):
        return 0
    first = lines[data]
    values = first[0].right if not is_figure(first[0].text) else first[0].left
    while data and len(lines[data - 1]) == 1 and lines[data - 1][0].left < values:
        data -= 1
    # Rows of words may come before the first row with a figure.
    left = min(cells[0].left for cells in lines)
    stubs = [place for place in range(data) if len(lines[place]) > 1 and lines[place][0].left < left + 5]
    for before, after in pairwise(stubs):
        above, cell = lines[after - 1][-1], lines[after][-1]
        if (lines[before][-1].bold and not cell.bold) or cell.top - above.bottom > 0.45 * cell.size:
            return after if not is_year(cell.text) else data
    return data if data <= _MOST_HEADER_LINES else 0


def _names_columns(rows: list[Row]) -> bool:
    first = [run for cell in rows[0] for run in cell]
    if any(is_figure(run.text) or run.text.endswith(":") for run in first) or sum(map(bool, rows[0])) < 2:
        return False
    if all(run.bold for run in first):
        return not all(run.bold for cell in rows[1] for run in cell)
    return (
        len(rows[0]) > 2 and all(rows[0][1:]) and all(len(run.text) < 30 and not run.text[0].isdigit() for run in first)
    )


def _rows(lines: list[list[Run]], columns: list[Column], rules: list[Rule]) -> list[Row]:
    ruled = _ruled(lines, columns, rules)
    drawn = _drawn_together(lines)
    groups: list[list[list[Run]]] = []
    for place, cells in enumerate(lines):
        group = groups[-1] if groups else []
        if not group or ruled[place] or (_has_data(cells) and not drawn[place] and any(map(_has_data, group))):
            groups.append([cells])
        elif drawn[place] or _continues(group, cells, columns, 3 * sum(ruled) > len(lines)):
            group.append(cells)
        else:
            groups.append([cells])
    rows = []
    for group in groups:
        row: Row = [[] for _ in columns]
        for cells in group:
            for cell in cells:
                row[column_of(columns, cell)].append(cell)
        rows.append(row)
    return rows


def _ruled(lines: list[list[Run]], columns: list[Column], rules: list[Rule]) -> list[bool]:
    """For each line, whether a rule across the first two columns parts it from the line above."""
    across = [rule.y for rule in rules if rule.left < columns[0][0] + 10 and rule.right > columns[1][0]]
    sides = [bisect_left(across, cells[0].bottom - 0.4 * cells[0].size) for cells in lines]
    return [False, *(above != below for above, below in pairwise(sides))]


def _drawn_together(lines: list[list[Run]]) -> list[bool]:
    """For each line, whether the file comes back above it after drawing it, as it does within a row of tall cells."""
    joined, latest = [], -1
    for cells in lines:
        orders = [cell.order for cell in cells if cell.order >= 0]
        joined.append(bool(orders) and min(orders) < latest)
        latest = max([latest, *orders])
    # A table that is drawn a column at a time says nothing about its rows.
    stacked = sum(
        one and _has_data(cells) and _has_data(above)
        for one, cells, above in zip(joined[1:], lines[1:], lines, strict=False)
    )
    whole = all(joined[1:]) and sum(len(cells) > 1 for cells in lines) > 2
    return [False] * len(lines) if whole or 3 * stacked > len(lines) else joined


def _continues(group: list[list[Run]], cells: list[Run], columns: list[Column], has_rules: bool) -> bool:
    above, cell = group[-1][0], cells[0]
    if cell.top - above.bottom > 0.6 * cell.size:
        return False
    if cell.top < above.bottom - 0.25 * cell.size:
        return True
    if column_of(columns, cell) > 0:
        return not is_figure(cell.text) and not _has_data(cells)
    if all(len(line) == 1 for line in group) and column_of(columns, above) == 0:
        return _wraps(above, cell, columns[0][1] if columns[0][1] > above.right else columns[1][0])
    lower = cell.text[0].islower() and not group[0][0].text[0].islower()
    return not _has_data(cells) and (
        lower or (has_rules and len(cells) < len(group[0]) and not cell.text.endswith(":") and cell.bold == above.bold)
    )


def _wraps(above: Run, below: Run, edge: float) -> bool:
    """Whether a label goes on in the line below."""
    if above.text.endswith(":") or above.bold != below.bold:
        return False
    if (below.text[0].islower() and not above.text[0].islower()) or _OPEN_ENDED.search(above.text):
        return True
    next_word = (len(below.text.split()[0]) + 1) * 0.5 * below.size
    return above.text.count("(") > above.text.count(")") or (above.right + next_word > edge and len(above.text) > 35)


def _labels(rows: list[Row]) -> list[int | None]:
    """For each row, the label that it stands under, such as "Current assets:"."""
    labels: list[int | None] = []
    open_: list[tuple[int, float, bool]] = []
    for place, row in enumerate(rows):
        left = row[0][0].left if row[0] else None
        is_label = left is not None and not any(row[1:])
        if left is not None:
            # A label with indented rows ends where the indent does; one without, at the next label.
            while open_ and (left < open_[-1][1] - 2 or (left < open_[-1][1] + 2 and (open_[-1][2] or is_label))):
                open_.pop()
            if open_ and open_[-1][0] == place - 1:
                open_[-1] = (*open_[-1][:2], left > open_[-1][1] + 2)
        labels.append(open_[-1][0] if open_ else None)
        if is_label and left is not None:
            open_.append((place, left, False))
        elif open_ and (left is None or row[0][0].text.lower().startswith(("total", "net cash"))):
            open_.pop()
    return labels
