"""Makes one header row out of the stacked and spanning lines above a table's data."""

import re
from bisect import bisect_left

from .grid import Column, column_of, touched
from .layout import Row, Rule, Run

UNIT = re.compile(
    r"\b(?:in (?:\S+ )?|\(|\$ ?)(?:millions|thousands|billions)\b|\((?:millions|thousands|billions)|\$000|单位",
    re.IGNORECASE,
)
_PERIOD = re.compile(r"\b(ended|ending|as of|as at|months|weeks|quarters?|years?|fiscal|december)\b", re.IGNORECASE)


def header_row(lines: list[list[Run]], columns: list[Column], rules: list[Rule]) -> Row:
    """A title over several columns is repeated in each, so that every cell has its whole name."""
    row: Row = [[] for _ in columns]
    for place, cells in enumerate(lines):
        below = [cell for later in lines[place + 1 :] for cell in later]
        for at, cell in enumerate(cells):
            own = column_of(columns, cell)
            stub = cell.left < columns[0][0] + 2 * cell.size
            # The unit of the whole table is often set flush right, over the last columns.
            if len(cells) == 1 and cell.text[0] == "(" and UNIT.search(cell.text):
                own, stub = 0, True
            for column in [own] if stub else _span(cells, at, columns, rules, below) or [own]:
                row[column].append(cell)
    return row


def _span(cells: list[Run], at: int, columns: list[Column], rules: list[Rule], below: list[Run]) -> list[int]:
    cell = cells[at]
    centres = [(left + right) / 2 for left, right in columns]
    start = cells[at - 1].right if at else columns[0][1]
    end = cells[at + 1].left if at + 1 < len(cells) else float("inf")
    free = [column for column in range(1, len(columns)) if start < centres[column] < end]
    # The lowest title of a stack names only what it stands over.
    lowest = not any(
        other.right > cell.left - 3 * cell.size and other.left < cell.right + 3 * cell.size for other in below
    )
    rule = _underline(cell, below, rules)
    if rule and start <= rule.start + cell.size and rule.end - cell.size <= end:
        return [column for column in free if rule.start < centres[column] < rule.end]
    over = [column for column in touched(columns, cell.left + 2, cell.right - 2) if column in free]
    names = len({column_of(columns, other) for other in below} - {0})
    fewer = sum(other.left > columns[0][1] for other in cells) < names
    if not fewer or (len(over) == 1 and (lowest or not (rule or _PERIOD.search(cell.text)))):
        return over if len(over) > 1 else []
    # Centred on the widest stretch of columns that no neighbour has a better claim to.
    middle = (cell.left + cell.right) / 2
    spans = [
        range(first, last + 1)
        for first in free
        for last in free
        if first < last and abs((columns[first][0] + columns[last][1]) / 2 - middle) < 1.8 * cell.size
    ]
    share = (
        -(-names // sum(other.left > columns[0][1] for other in cells)) if cell.left > columns[0][1] else len(columns)
    )
    return list(max((span for span in spans if len(span) <= share + 1), key=len, default=over))


def _underline(cell: Run, below: list[Run], rules: list[Rule]) -> Rule | None:
    """The rule under the cell, or under the last line of a title that wraps."""
    middle = (cell.left + cell.right) / 2
    reach = cell.bottom + 0.7 * cell.size
    for other in below:
        lowest = other.bottom > below[-1].top
        if abs(other.left + other.right - 2 * middle) < cell.size and other.top < reach and not lowest:
            reach = other.bottom + 0.7 * cell.size
    for rule in rules[bisect_left(rules, (cell.bottom - 0.3 * cell.size,)) :]:
        if rule.at > reach:
            break
        if rule.start < middle < rule.end:
            return rule
    return None
