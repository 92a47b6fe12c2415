"""Tells a table's header rows from its body, where the file does not say."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3}(?= )|kr\.?)"
_FIGURE = re.compile(
    rf"[-+−(<>~ ]*{_CURRENCY}?[-−( ]*[.,]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)?\)? ?(?:%|[$€£¥]|[A-Z]{{3}}|kr|[kKmM]|bn)?[-)*]*"
)
_YEAR = re.compile(r"(?:19|20)\d\d\*?")
_DATE = re.compile(r"\d{1,4}[-/.](?:\d{1,2}|[A-Za-z]{3})[-/.]\d{2,4}(?:[ T]\d.*)?")
_UNIT = re.compile(r"\(.{1,15}\)|\[.{1,15}\]|[%$€£]|USD|EUR|GBP|CHF")
_MOST_HEADER_ROWS = 4


class Row(NamedTuple):
    """A cell is None where it is merged with the one on its left. `header` is set where the file marks the row so."""

    cells: Sequence[str | None]
    locator: str | None = None
    header: bool = False
    bold: bool = False

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]

    def at(self, column: int) -> str | None:
        return self.cells[column] if column < len(self.cells) else ""


def figures(row: Row) -> set[int]:
    """The columns that hold an amount. A year or a date can as well name a column."""
    return {
        column
        for column, cell in enumerate(row.cells)
        if cell and len(cell) < 40 and _FIGURE.fullmatch(cell) and not (_YEAR.fullmatch(cell) or _DATE.fullmatch(cell))
    }


def header_size(rows: Sequence[Row]) -> int:
    """How many of a table's first rows are its header."""
    marked = next((index for index, row in enumerate(rows) if not row.header), 0)
    if marked or len(rows) < 2:
        return marked
    if not _names_columns(rows):
        return 0
    size = 1
    while size < min(_MOST_HEADER_ROWS, len(rows) - 1) and _goes_on(rows[size - 1], rows[size], rows[size + 1 :]):
        size += 1
    return size


def _names_columns(rows: Sequence[Row]) -> bool:
    first, body = rows[0], rows[1:]
    if first.bold and not all(row.bold for row in body):
        return True
    if amounts := figures(first):
        # Numbers name columns where they count up: "Week, 1, 2, 3".
        names = [first.cells[column] or "" for column in sorted(amounts)]
        counts = len(names) > 2 and names == [str(n) for n in range(1, len(names) + 1)]
        # Or where they are bare, over amounts of another sort: "Months, 12, 24" over "Basic, 1.5%, 2.0%".
        below = [row.at(column) or "" for row in body for column in amounts]
        rising = len(names) > 1 and all(map(str.isdecimal, names)) and names == sorted({*names}, key=int)
        counts = counts or (rising and all(_FIGURE.fullmatch(cell) and re.search(r"[%$€£]", cell) for cell in below))
        return (counts and 0 not in amounts) or not first.cells[0] or len(first.filled) > 3 * len(amounts) + 3
    if max(len(row.cells) for row in rows) == 2:
        # A form: labels on the left, and values of all sorts on the right.
        amounts_below = sum(1 in figures(row) for row in body)
        wordy = sum(bool(re.search(r"[^\W\d]{4}", row.at(1) or "")) for row in body)
        if (first.cells[0] or "").endswith(":") or (amounts_below and wordy >= amounts_below):
            return False
    return not any(
        _DATE.fullmatch(cell or "") and _DATE.fullmatch(body[0].at(column) or "")
        for column, cell in enumerate(first.cells)
    )


def _goes_on(above: Row, row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` is a further header row: it divides a merged cell, or names columns or units above amounts."""
    if figures(row) or not any(row.cells[1:]):
        return False
    merged = {column for column, cell in enumerate(above.cells) if cell is None}
    merged |= {column - 1 for column in merged}
    beside = [
        column for column in row.filled if column not in merged and above.at(column) not in ("", row.cells[column])
    ]
    if merged and all(row.at(column) != "" for column in merged) and not beside:
        return True
    amounts = set().union(*map(figures, below[:3]))
    names = [column for column in row.filled if column in amounts and any(map(str.isalnum, row.cells[column] or ""))]
    no_label = not row.cells[0] or row.cells[0] == above.cells[0]
    unnamed = [column for column in row.filled if not above.at(column)]
    units = all(_UNIT.fullmatch(row.cells[column] or "") for column in row.filled[1:])
    fills_in = bool({*names} & {*unnamed}) or (3 * len(unnamed) >= len(row.filled) and len(names) == len(amounts))
    return bool(names) and (no_label or units or fills_in)


def starts_table(row: Row, header: Sequence[Row], previous: Row, following: Row, *, titled: bool) -> bool:
    """Whether `row`, after a gap or a title, is the header of another table."""
    if row.header or (header and row.cells == header[0].cells):
        return True
    if figures(row):
        return False
    words = {column for column in row.filled if any(map(str.isalnum, row.cells[column] or ""))}
    if len(words) < 2:
        return False
    if row.bold and not following.bold:
        return True
    above, below = figures(previous), figures(following)
    # Words in every column of amounts: one "n/a" does not make a header.
    if (above and above <= words and (below or titled)) or (below and below <= words and not below & above):
        return not any(
            (row.cells[column] or "").lower() in ("n/a", "na", "none", "null", "nil", "tbd") for column in words
        )
    if above and not below and len(following.filled) > 1 and above & words:
        return True
    return titled and len(row.cells) == len(following.cells) != len(header[-1].cells if header else previous.cells)


def spread(header: Sequence[Row]) -> list[list[str]]:
    """Header rows with each label repeated over all the columns that it covers."""
    rows: list[list[str]] = []
    for row in header:
        rows.append([])
        for cell in row.cells:
            rows[-1].append("".join(rows[-1][-1:]) if cell is None else cell)
    for upper, lower in pairwise(rows):
        _spread_over_groups(upper, lower)
    return rows


def _spread_over_groups(upper: list[str], lower: list[str]) -> None:
    """Unmerged labels, as in CSV: "2022, , 2023, " over "Q1, Q2, Q1, Q2". The repeating names show the groups."""
    counts = Counter(lower)
    columns = [column for column, name in enumerate(lower) if name and counts[name] > 1]
    size = len({lower[column] for column in columns})
    groups = [columns[start : start + size] for start in range(0, len(columns), size or 1)]
    upper += [""] * (len(lower) - len(upper))
    labels = [[upper[column] for column in group if upper[column]] for group in groups]
    if all(len(found) == 1 for found in labels) and len({tuple(lower[c] for c in group) for group in groups}) == 1:
        for group, (label,) in zip(groups, labels, strict=True):
            for column in group:
                upper[column] = label
