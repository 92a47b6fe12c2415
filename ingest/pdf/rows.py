"""Groups the lines of a table without boxes into rows, and finds the label that each row stands under."""

import re
from bisect import bisect_left
from itertools import pairwise

from .grid import Column, column_of, has_data, is_figure
from .layout import Row, Rule, Run

_OPEN_ENDED = re.compile(r"(?:[,&/(–—-]|\b(?:and|or|of|to|the|for|in|on|from|by|with|at|before|net of))$")


def rows_of(lines: list[list[Run]], columns: list[Column], rules: list[Rule]) -> list[Row]:
    ruled = _ruled(lines, columns, rules)
    drawn = _drawn_together(lines)
    steps = sorted(b[0].bottom - a[0].bottom for a, b in pairwise(lines) if has_data(a) and has_data(b))
    # The lines of one cell may be set closer than rows are.
    tight = 0.88 * steps[len(steps) // 4] if len(steps) > 2 else 0
    groups: list[list[list[Run]]] = []
    for place, cells in enumerate(lines):
        group = groups[-1] if groups else []
        if not group or ruled[place] or _clashes(group, cells, columns, drawn[place]):
            groups.append([cells])
        elif (
            drawn[place]
            or cells[0].bottom - group[-1][0].bottom < tight
            or _continues(group, cells, columns, 3 * sum(ruled) > len(lines))
        ):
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


def _clashes(group: list[list[Run]], cells: list[Run], columns: list[Column], drawn: bool) -> bool:
    """Whether the line has figures of its own. Whatever else suggests it, two figures never share a cell."""
    if not has_data(cells) or not any(map(has_data, group)):
        return False
    if not drawn:
        return True
    taken = {column_of(columns, cell) for line in group for cell in line if is_figure(cell.text)}
    return any(is_figure(cell.text) and column_of(columns, cell) in taken for cell in cells)


def _ruled(lines: list[list[Run]], columns: list[Column], rules: list[Rule]) -> list[bool]:
    """For each line, whether a rule across the first two columns parts it from the line above."""
    across = [rule.at for rule in rules if rule.start < columns[0][0] + 10 and rule.end > columns[1][0]]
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
        one and has_data(cells) and has_data(above)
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
        return not is_figure(cell.text) and not has_data(cells)
    if all(len(line) == 1 for line in group) and column_of(columns, above) == 0:
        return wraps(above, cell, columns[0][1] if columns[0][1] > above.right else columns[1][0])
    lower = cell.text[0].islower() and not group[0][0].text[0].islower()
    return not has_data(cells) and (
        lower or (has_rules and len(cells) < len(group[0]) and not cell.text.endswith(":") and cell.bold == above.bold)
    )


def wraps(above: Run, below: Run, edge: float) -> bool:
    """Whether a label goes on in the line below."""
    if above.text.endswith(":") or above.bold != below.bold:
        return False
    if (below.text[0].islower() and not above.text[0].islower()) or _OPEN_ENDED.search(above.text):
        return True
    next_word = (len(below.text.split()[0]) + 1) * 0.5 * below.size
    return above.text.count("(") > above.text.count(")") or (above.right + next_word > edge and len(above.text) > 35)


def labels_of(rows: list[Row]) -> list[int | None]:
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
