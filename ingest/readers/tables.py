"""Turns a grid of cells into rows that each carry their table's caption and header."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from ...core.reading import Link
from .. import limits
from ..builder import Builder, clean, lead_in, link, row_text
from .headers import Row, figures, header_size, spread, starts_table

_CAPTION = re.compile(
    r"(?:Table|Tab\.|Tabelle|Tableau|Tabla|Exhibit|Schedule|表) ?[\dA-Z]|\(?(?:Amounts? i|[Ii])n \w+s\b"
)
_FOOTNOTE = re.compile(r"\(?[a-z\d]\)|[*†¹²³]|\[\^|(?:Notes?|Sources?)\b ?\d?:")
_TOTAL = re.compile(r"(?i:(?:sub-?|grand )?total|summe|gesamt)\b|[合总總小][计計]")
_CURRENCIES, _CLOSING_SIGNS = ("$", "€", "£"), (")", "%", ")%", "%)")
_SIGNS = frozenset((*_CURRENCIES, *_CLOSING_SIGNS))
# How far below a row its neighbours say anything about it.
_SIGHT = 12


def add_table(builder: Builder, rows: Iterable[Row], captions: Sequence[Link] | None = None) -> None:
    """Add a table, or all the tables of a sheet. Empty rows in `rows` help to tell where the next one starts.

    Without `captions`, the lines just above the table give them.
    """
    grid, gaps = _tidy(rows)
    if not grid:
        return
    captions = _captions_above(builder) if captions is None else captions
    if all(len(row.filled) == 1 for row in grid) and not grid[0].header and not _is_column(grid):
        for row in grid:
            builder.add("paragraph", _words(row), locator=row.locator)
        return
    start = 0
    titles: list[Link] = []
    corner = None
    while start < len(grid):
        leading = _count_titles(grid, start)
        own, units = _add_titles(builder, grid[start : start + leading])
        # A table that only changes its units or dates is still under the titles above.
        corner, before = grid[start + leading].cells[0], corner
        titles = titles if not own and (units or (corner and corner == before)) else own
        start = _add_rows(builder, grid, gaps, start + leading, [*captions, *titles, *units])
        captions = []


def _tidy(rows: Iterable[Row]) -> tuple[list[Row], set[int]]:
    """The rows that hold something, without the columns that hold nothing; and which rows follow an empty one."""
    grid: list[Row] = []
    gaps: set[int] = set()
    signs: set[int] = set()
    cells = 0
    for row in rows:
        cells += len(row.cells)
        limits.check(cells, limits.CELLS, "table cells")
        row = row._replace(cells=[cell and clean(cell) for cell in row.cells])
        if any(row.cells):
            grid.append(row)
            signs.update(column for column, cell in enumerate(row.cells) if cell in _SIGNS)
        else:
            gaps.add(len(grid))
    if signs:
        grid = _join_signs(grid, signs)
    used = {column for row in grid for column in row.filled}
    for index, row in enumerate(grid):
        kept = [cell for column, cell in enumerate(row.cells) if column in used]
        while kept[-1] == "":
            kept.pop()
        grid[index] = row._replace(cells=kept)
    # Empty rows all over are spacing, and say nothing.
    return grid, gaps if len(gaps) < 0.6 * len(grid) else set()


def _join_signs(grid: list[Row], columns: set[int]) -> list[Row]:
    """Financial statements give "$", ")" and "%" columns of their own. Put each amount together in one cell."""
    # A column of units under a name of its own stays as it is.
    columns = {
        column
        for column in columns
        if not any(re.search(r"[^\W\d]", row.at(column) or "") and row.at(column + 1) is not None for row in grid)
    }
    opening = {column for column in columns if any(row.at(column) in _CURRENCIES for row in grid)}
    table = [list(row.cells) for row in grid]
    for cells in table:
        for column in sorted((column for column in columns if column < len(cells)), reverse=True):
            sign = cells[column] or ""
            left, right = (
                (cells[column - 1] or "") if column else "",
                "".join(filter(None, cells[column + 1 : column + 2])),
            )
            if sign in _CLOSING_SIGNS and re.fullmatch(r"\W*\d[\d.,]*", left):
                cells[column - 1 : column + 1] = left + sign, ""
            elif (
                column in opening and sign in ("", *_CURRENCIES) and re.fullmatch(r"\W*[\d.,]*\W+|\W*\d[\d.,]*", right)
            ):
                cells[column : column + 2] = sign + right, ""
    return [row._replace(cells=cells) for row, cells in zip(grid, table, strict=True)]


def _words(row: Row) -> str:
    return " ".join(filter(None, row.cells))


def _is_column(grid: Sequence[Row]) -> bool:
    return len(grid) > 2 and all(len(row.cells) == 1 and len(_words(row).split()) <= 4 for row in grid)


def _captions_above(builder: Builder) -> list[Link]:
    """The one or two lines just before a table that introduce it."""
    captions: list[Link] = []
    for block in reversed([block for block in builder.blocks[-6:] if block.kind != "note"][-2:]):
        if block.kind not in ("paragraph", "item"):
            break
        if len(block.text) <= 300 and _CAPTION.match(block.text):
            captions.insert(0, link("caption", block))
            continue
        if span := lead_in(block):
            captions.insert(0, span._replace(role="caption"))
        break
    return captions


def _count_titles(grid: Sequence[Row], start: int) -> int:
    """Rows above the header: those of one cell, and pairs such as "Period: | 2023" over a wider table."""
    for index in range(start, len(grid)):
        row, following = grid[index], grid[index + 1 : index + _SIGHT]
        filled = row.filled
        if len(filled) == 1:
            # A header may name one column, or have one label over several.
            below = following[0] if following else row
            if filled[0] and len(below.filled) > 1 and (None in row.cells or row.header or filled[0] in figures(below)):
                return index - start
        elif row.header or not _is_labelled_line(row, following):
            return index - start
    return 0


def _is_labelled_line(row: Row, following: Sequence[Row]) -> bool:
    if len(row.filled) != 2 or not row.cells[0] or (None in row.cells and not row.cells[0].endswith(":")):
        return False
    between = list(takewhile(lambda other: len(other.filled) <= 2, following))
    if len(between) == len(following) or figures(following[len(between)]):
        return False
    if row.cells[0].endswith(":"):
        return True
    if not between and following[0].cells[0] and 1 < row.filled[1] < len(following[0].cells) - 1:
        # Two labels over groups of columns.
        return False
    # Else it may head a narrow table of its own.
    return all(len(other.filled) == 2 for other in between) and not (len(between) > 1 and all(map(figures, between)))


def _add_titles(builder: Builder, rows: Sequence[Row]) -> tuple[list[Link], list[Link]]:
    titles: list[Link] = []
    units: list[Link] = []
    for row in rows:
        block = builder.add("paragraph", _words(row), locator=row.locator)
        if block and len(block.text) <= 200:
            (titles if len(row.filled) == 1 else units).append(link("caption", block))
    return titles[-4:], units[-4:]


def _add_rows(builder: Builder, grid: Sequence[Row], gaps: set[int], start: int, captions: list[Link]) -> int:
    """Add one table from its header on, and return where the next one starts."""
    ahead = grid[start : start + _SIGHT]
    header = ahead[: header_size(ahead)]
    context = list(captions)
    for row, cells in zip(header, spread(header), strict=True):
        if block := builder.add("row", row_text(cells), locator=row.locator, context=captions):
            context.append(link("header", block))
    body = index = start + len(header)
    wide = any(len(row.filled) > 1 for row in ahead)
    previous: Row | None = None
    section: list[Link] = []
    sectioned = False
    while index < len(grid):
        end = index
        while wide and end < len(grid) and len(grid[end].filled) == 1:
            end += 1
        lines = grid[index:end]
        if end == len(grid):
            _add_notes(builder, lines, context, apart=index in gaps)
            return end
        row = grid[end]
        if previous and (lines or end in gaps) and end + 1 < len(grid):
            titled = bool(lines) and index in gaps
            if starts_table(row, header, previous, grid[end + 1], titled=titled):
                notes = list(takewhile(_is_note, lines))
                _add_notes(builder, notes, context, apart=True)
                return index + len(notes)
        for line in lines:
            block = builder.add(
                "row", row_text(cell or "" for cell in line.cells), locator=line.locator, context=context
            )
            label = line.cells[0] or ""
            opens = line.bold or None in line.cells or label.endswith(":") or (index == body and bool(figures(row)))
            if block and label and (opens or sectioned) and not figures(line):
                section, sectioned = [link("caption", block)], True
        text = row_text(cell or "" for cell in row.cells)
        builder.add("row", text, locator=row.locator, context=[*context, *section])
        if section and _TOTAL.match(text):
            section = []
        # The row that a new header is held against: the last one with amounts, if a gap comes next.
        if previous is None or not (end + 1 in gaps and figures(previous) and not figures(row)):
            previous = row
        index = end + 1
    return index


def _is_note(row: Row) -> bool:
    text = _words(row)
    return bool(_FOOTNOTE.match(text)) or (text.endswith(".") and len(text.split()) > 5)


def _add_notes(builder: Builder, lines: Sequence[Row], context: list[Link], *, apart: bool) -> None:
    """Rows of one cell at a table's end: its notes, or just rows with little in them."""
    for line in lines:
        if _is_note(line) or (apart and line.cells[0] and not figures(line)):
            builder.add("note", _words(line), locator=line.locator, context=builder.headings)
        else:
            builder.add("row", row_text(cell or "" for cell in line.cells), locator=line.locator, context=context)
