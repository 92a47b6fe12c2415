"""Table rows: their cells, and how they read once each cell is put beside its header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...core.reading import CELL_SEPARATOR

_BAR = CELL_SEPARATOR.strip()


class Cell(NamedTuple):
    header: str
    text: str

    def __str__(self) -> str:
        return f"{self.header}: {self.text}" if self.header else self.text


def is_row(text: str) -> bool:
    return CELL_SEPARATOR in f" {text} "


def split_row(row: str) -> list[str]:
    """The cells, empty ones included, also where trimming took the space from a separator at either end."""
    cells: list[list[str]] = [[]]
    for word in row.split():
        if word == _BAR:
            cells.append([])
        else:
            cells[-1].append(word)
    return [" ".join(cell) for cell in cells]


def cells_of(row: str, headers: Sequence[str]) -> list[Cell]:
    """Every cell with the header of its column. Several header rows are read downwards."""
    texts = split_row(row)
    columns: list[list[str]] = [[] for _ in texts]
    for level, header in enumerate(headers):
        names = split_row(header)
        # A header one cell short has left out the corner above the row labels.
        names = [""] * (len(names) == len(texts) - 1) + names
        spans = level < len(headers) - 1  # Above the last header row, a name spans the empty cells to its right.
        previous = ""
        for place, (column, name) in enumerate(zip(columns, names, strict=False)):
            previous = name or (previous if spans and place > 1 else "")
            if previous and previous not in column:
                column.append(previous)
    return [Cell(" ".join(column), text) for column, text in zip(columns, texts, strict=True)]


def spell_row(row: str, headers: Sequence[str]) -> str:
    """The row as "Row label — Header A: cell; Header B: cell". Empty cells are left out."""
    first, *rest = cells_of(row, headers)
    # A figure in the first column, such as a year or an id, means little without its header.
    label = first.text if any(map(str.isalpha, first.text)) or not first.text else str(first)
    return " — ".join(filter(None, [label, "; ".join(str(cell) for cell in rest if cell.text)]))


def with_captions(text: str, context: Sequence[tuple[str, str]]) -> str:
    """What a row says, followed by its table's section and captions, which give its units and period."""
    captions = [quote.rstrip(":") for role, quote in context if role in ("lead_in", "caption")]
    captions = [quote[1:-1] if re.fullmatch(r"\([^()]*\)", quote) else quote for quote in captions]
    return f"{text} ({'; '.join(captions)})" if captions else text
