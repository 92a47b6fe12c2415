"""Finds the tables among a region's lines, and their rows."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from .grid import Column, cells_of, columns_of, has_data, has_wide_gap, is_figure, is_year
from .headers import header_row
from .lattice import boxed_extent, boxed_rows, joined_within_borders
from .layout import MARKER, Line, Row, Rule, Run, Sheet, Table
from .rows import labels_of, rows_of, wraps

_MOST_HEADER_LINES = 9
_MOST_LINES_BETWEEN_ROWS = 8


def split_tables(lines: list[Line], sheet: Sheet) -> Iterator[Line | Table]:
    """The lines in order, with those of each table replaced by the table."""
    cells = [cells_of(line) for line in lines]
    if sheet.borders:
        cells = [joined_within_borders(row, sheet.borders) for row in cells]
    done = place = 0
    while place < len(lines):
        if len(cells[place]) < 2 or not (has_wide_gap(cells[place]) or len(cells[place]) > 2):
            place += 1
            continue
        end = _end(lines, cells, place)
        start = _start(lines, cells, place, end, done)
        table = None
        if sheet.borders:
            start, end = boxed_extent(cells, start, end, done, sheet.borders)
            table = _boxed_table(cells[start:end], sheet)
        if table := table or _table(cells[start:end], sheet.rules):
            yield from lines[done:start]
            yield table
            done = end
        place = end
    yield from lines[done:]


def _end(lines: list[Line], cells: list[list[Run]], first: int) -> int:
    """A table ends at prose, at a title, at a wide gap, or at the header of the next table."""
    # `second` is where the values start: at the first figure or, until there is one, at the second cell.
    last, data, wordy, second = first, has_data(cells[first]), 0, cells[first][1].left
    starts = {round(cell.left) for cell in cells[first][1:]}
    for place in range(first + 1, len(lines)):
        line, row = lines[place], cells[place]
        gap = (line.top - lines[place - 1].bottom) / line.size
        if gap > 3.5 or place - last > _MOST_LINES_BETWEEN_ROWS:
            break
        if len(row) > 1:
            if has_data(row):
                figure = next(cell.left for cell in row[1:] if is_figure(cell.text))
                data, second = True, min(second, figure) if data else figure
            elif (data or wordy > 2) and _restarts(cells, place, second, gap if last == place - 1 else 9):
                break
            last, wordy = place, wordy + (len(row[-1].text) > 40)
            starts.update(round(cell.left) for cell in row[1:])
        elif starts & {round(line.left) + near for near in (-1, 0, 1)} and gap < 0.6 and last == place - 1:
            last = place
        elif _interrupts(line, gap, cells[last], second, data, data or wordy > 2):
            break
    end = last + 1
    # The last row's label may wrap below its figures.
    while end < len(lines) and lines[end].top - lines[end - 1].bottom < 0.5 * lines[end].size:
        if len(cells[end]) > 1 or not lines[end].text[0].islower() or lines[end].right > second:
            break
        end += 1
    return end


def _interrupts(line: Line, gap: float, last_row: list[Run], second: float, data: bool, in_body: bool) -> bool:
    """Whether a line of one cell is something other than a row's label."""
    if line.left < second - 3 * line.size and line.right > second + line.size:
        return data or line.right > last_row[-1].left or line.text.endswith(".")
    if gap <= 0.5:
        return False
    over_values = line.left > second - 5 * line.size and line.right > second and not is_figure(line.text)
    item = bool(MARKER.match(line.text)) and len(line.text) > 40
    return (data and (over_values or item)) or (
        in_body and line.bold and line.size > 1.12 * last_row[0].size and gap > 0.8
    )


def _names_years(cells: list[Run]) -> bool:
    return len({cell.text for cell in cells[1:] if is_year(cell.text)}) > 1


def _restarts(cells: list[list[Run]], place: int, second: float, gap: float) -> bool:
    """Whether a line without figures, after lines with them, is a new header."""
    ahead = cells[place : place + _MOST_HEADER_LINES]
    above_data = list(takewhile(lambda row: not has_data(row), ahead))
    if len(above_data) == len(ahead):
        return False
    row = cells[place]
    years = any(map(_names_years, above_data[:2]))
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
        if line.text.endswith((".", ":", "。")) or len(line.text) > 90:
            break
        close = lines[place + 1].top - line.bottom < 0.3 * line.size and abs(line.size - lines[first].size) < 0.3
        centred = abs(line.left + line.right - left - right) < 3 * line.size
        over_values = line.left > max(values - 5 * line.size, left + 4 * line.size) and not centred
        over_stub = close and line.right < values and not has_data(cells[first]) and line.bold == cells[first][0].bold
        if over_values or over_stub:
            start = place
        elif not (place == first - 1 and line.right < values and has_data(cells[first])):
            break
        elif wraps(line.runs[0], cells[first][0], values):
            start = place
    return start


def _boxed_table(lines: list[list[Run]], sheet: Sheet) -> Table | None:
    found = boxed_rows(lines, sheet.rules, sheet.borders) if len(lines) > 1 else None
    if found is None:
        return None
    rows, depth = found
    columns = [
        (min((run.left for run in runs), default=0), max((run.right for run in runs), default=0))
        for runs in ([run for cell in column for run in cell] for column in zip(*rows, strict=True))
    ]
    figures = [any(is_figure(run.text) for cell in row[1:] for run in cell) for row in rows]
    # A title across columns has the columns' own names under it.
    depth += depth == 1 and len(rows) > 2 and not figures[1] and any(a and a == b for a, b in pairwise(rows[0]))
    labelled = any(figures[:depth]) or (len(columns) == 2 and not any(figures) and not _names_columns(rows))
    if depth >= len(rows) or labelled or any(cell[-1].text.endswith(":") for cell in rows[0] if cell):
        return Table(columns, None, rows, labels_of(rows))
    header = [list(dict.fromkeys(run for cell in column for run in cell)) for column in zip(*rows[:depth], strict=True)]
    return Table(columns, header, rows[depth:], labels_of(rows[depth:]))


def _table(lines: list[list[Run]], rules: list[Rule]) -> Table | None:
    full = [cells for cells in lines if len(cells) > 1]
    # A page may end right after a header.
    bare = (
        not any(map(has_data, full))
        and len(lines[-1]) > max(map(len, lines[:-1]), default=2)
        and _names_years(lines[-1])
    )
    if len(full) < 2 and not ((bare or has_data(full[0])) and len(full[0]) > 2 and has_wide_gap(full[0])):
        return None
    top = len(lines) if bare else _header_lines(lines, rules)
    columns = columns_of([cells for cells in lines[top:] if len(cells) > 1] + lines[max(top - 1, 0) : top])
    if len(columns) < 2 or not (bare or _lines_up(full, columns)):
        return None
    rows = rows_of(lines[top:], columns, rules)
    header = header_row(lines[:top], columns, rules) if top else None
    if header is None and len(rows) > 1 and _names_columns(rows):
        header = rows.pop(0)
    return Table(columns, header, rows, labels_of(rows))


def _lines_up(full: list[list[Run]], columns: list[Column]) -> bool:
    """Whether these are cells, and not the words of justified lines or the numbers of clauses."""
    if 2 * sum(map(has_data, full)) >= len(full) and any(map(has_wide_gap, full)):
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


def _header_lines(lines: list[list[Run]], rules: list[Rule]) -> int:
    """How many lines stand above the figures and name their columns."""
    data = next((place for place, cells in enumerate(lines) if has_data(cells)), 0)
    if not data or 5 * sum(map(has_data, lines)) < sum(len(cells) > 1 for cells in lines[data:]):
        return 0
    first = lines[data]
    values = first[0].right if not is_figure(first[0].text) else first[0].left
    while data and len(lines[data - 1]) == 1 and lines[data - 1][0].left < values:
        data -= 1
    # Rows of words may come before the first row with a figure.
    stubs = [place for place in range(1, data) if len(lines[place]) > 2 and lines[place][0].left < first[0].left + 5]
    for place in stubs:
        cells, above = lines[place], lines[place - 1][-1]
        if any(is_year(cell.text) for cell in cells) or max(map(len, lines[:place])) < len(cells) - 1:
            continue
        ruled = any(
            above.bottom - 2 < at < cells[0].top + 2 and start < cells[0].right < cells[-1].left < end
            for at, start, end in rules
        )
        if ruled or (above.bold and not cells[-1].bold) or cells[-1].top - above.bottom > 0.45 * above.size:
            return place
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
