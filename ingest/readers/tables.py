"""Tables."""

from collections.abc import Sequence
from typing import NamedTuple

from ..builder import Builder, row_text


class Row(NamedTuple):
    cells: Sequence[str]


def add_table(builder: Builder, rows: Sequence[Row]) -> None:
    for row in rows:
        builder.add("row", row_text(row.cells))
