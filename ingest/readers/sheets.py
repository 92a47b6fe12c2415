"""A sheet's grid, which may hold tables side by side."""

from collections.abc import Iterable
from itertools import pairwise

from .. import limits
from ..builder import Builder, link
from .headers import Row, figures
from .tables import add_table

_SAMPLE_ROWS = 200
_MOST_TABLES = 20


def add_sheet(builder: Builder, rows: Iterable[Row]) -> None:
    grid: list[Row] = []
    cells = 0
    for row in rows:
        cells += len(row.cells)
        limits.check(cells, limits.CELLS, "table cells")
        grid.append(row)
    used = sorted({column for row in grid for column in row.filled})
    edges = [0]
    for edge in [right for left, right in pairwise(used) if right > left + 1][:_MOST_TABLES]:
        if _stand_apart(_cut(grid[:_SAMPLE_ROWS], edges[-1], edge), _cut(grid[:_SAMPLE_ROWS], edge, None)):
            edges.append(edge)
    if len(edges) == 1:
        add_table(builder, grid, ())
        return
    # Lines above all the tables are the title of each.
    top = next((index for index, row in enumerate(grid) if len(row.filled) > 1), 0)
    titles = [builder.add("paragraph", "".join(filter(None, row.cells)), locator=row.locator) for row in grid[:top]]
    for start, end in pairwise([*edges, None]):
        add_table(builder, _cut(grid[top:], start, end), [link("caption", title) for title in titles if title])


def _cut(grid: list[Row], start: int | None, end: int | None) -> list[Row]:
    return [row._replace(cells=row.cells[start:end]) for row in grid]


def _stand_apart(left: list[Row], right: list[Row]) -> bool:
    """An empty column is often just spacing. It parts two tables if each has labels of its own, and more shows it."""
    bodies = [[index for index, row in enumerate(side) if len(row.filled) > 1] for side in (left, right)]
    if min(map(len, bodies)) < 2:
        return False
    for side, body in zip((left, right), bodies, strict=True):
        amounts = [figures(side[index]) for index in body]
        first = min(side[index].filled[0] for index in body)
        if not any(amounts) or any(first in columns for columns in amounts):
            return False
    same_header = left[bodies[0][0]].at(left[bodies[0][0]].filled[0]) == right[bodies[1][0]].at(0)
    above = zip(left[: bodies[0][0]], right, strict=False)
    titled = any(len(one.filled) == 1 and other.filled == [0] for one, other in above)
    return titled or same_header or not set(bodies[1]) <= set(bodies[0]) or bodies[0][-1] != bodies[1][-1]
