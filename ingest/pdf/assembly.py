"""Writes the pages' text out as blocks, with the pages and boxes of every line."""

import re
from dataclasses import replace

from ...core.reading import CELL_SEPARATOR, Block, BlockKind, Box, Link, Page, Reading
from ...core.sentences import sentence_spans
from ..builder import Builder, clean, link, row_text
from .columns import regions_of
from .grid import is_figure
from .headers import UNIT
from .hyphens import Hyphens
from .layout import Line, Paragraph, Row, Run, Sheet, Table, box_around, is_right_to_left, lines_of
from .line_numbers import strip_line_numbers
from .margins import strip_margins
from .outline import body_size_of, rank
from .paragraphs import Part, flow, is_caption, is_closed, parts_of

_LONGEST_CAPTION = 300

# A line or cell of a block: its offset in the block's text, its length, and its runs.
_Piece = tuple[int, int, list[Run]]


def assemble(sheets: list[Sheet]) -> Reading:
    for sheet in sheets:
        strip_line_numbers(sheet)
    body_size = body_size_of(sheets)
    strip_margins(sheets, body_size)
    regions = []
    for sheet in sheets:
        regions += [parts_of(lines_of(runs), sheet, body_size) for runs in regions_of(sheet.runs)]
        if sheet.asides:
            regions.append([Paragraph([Line([run]) for run in sheet.asides], 0, "note")])
    parts = flow(regions)
    rank(parts, sheets, body_size)
    writer = _Writer(Hyphens(sheets))
    for part in parts:
        writer.add(part)
    reading = Reading(tuple(writer.builder.blocks), _pages(sheets, writer.boxes), tuple(writer.boxes))
    left_out = {
        "any text inside the large pictures on these pages was not read": [s for s in sheets if s.unread_picture],
        "text that is struck through on these pages was left out": [s for s in sheets if s.struck],
        "the comments on these pages were not read": [s for s in sheets if s.commented],
    }
    warnings = tuple(f"{what}: {', '.join(str(s.number) for s in where)}" for what, where in left_out.items() if where)
    return replace(reading, unread_pages=tuple(sheet.number for sheet in sheets if sheet.unread), warnings=warnings)


def _pages(sheets: list[Sheet], boxes: list[Box]) -> tuple[Page, ...]:
    runs: list[list[int]] = []
    for box in boxes:
        if runs and runs[-1][0] == box.page:
            runs[-1][2] = box.end
        else:
            runs.append([box.page, box.start, box.end])
    blank = sorted({sheet.number for sheet in sheets} - {run[0] for run in runs}, reverse=True)
    spans: list[tuple[int, int, int]] = []
    for number, start, end in [*runs, [len(sheets) + 1, 0, 0]]:
        while blank and blank[-1] < number:
            place = spans[-1][2] if spans else 0
            spans.append((blank.pop(), place, place))
        spans.append((number, start, end))
    return tuple(Page(n, sheets[n - 1].label or str(n), start, end, sheets[n - 1].ocr) for n, start, end in spans[:-1])


def _words(row: Row) -> list[str]:
    return [run.text for cell in row for run in cell]


class _Writer:
    def __init__(self, hyphens: Hyphens) -> None:
        self.builder = Builder()
        self.boxes: list[Box] = []
        self._hyphens = hyphens
        # The blocks since the last table, with their pages; and that table, its page, its header and its captions.
        self._since: list[tuple[Block, int]] = []
        self._last: tuple[Table, int, list[Link]] | None = None
        self._titles: list[Link] = []

    def add(self, part: Part) -> None:
        if isinstance(part, Table):
            self._add_table(part)
            return
        text, pieces = self._joined([(line.text, line.runs) for line in part.lines])
        if block := self._add(part.kind, text, pieces, part.level, []):
            self._since.append((block, part.lines[-1].runs[0].page))

    def _joined(self, lines: list[tuple[str, list[Run]]]) -> tuple[str, list[_Piece]]:
        texts, pieces, offset = [], [], 0
        for place, (text, runs) in enumerate(lines, 1):
            text, space = self._hyphens.join(text, lines[place][0]) if place < len(lines) else (text, "")
            texts.append(text + space)
            pieces.append((offset, len(text), runs))
            offset += len(text) + len(space)
        return "".join(texts), pieces

    def _add(self, kind: BlockKind, text: str, pieces: list[_Piece], level: int, context: list[Link]) -> Block | None:
        block = self.builder.add(kind, text, level=level, context=context)
        if block is None:
            return None
        for offset, length, runs in pieces:
            start, end = offset, offset + length
            if len(block.text) != len(text):
                start, end = (len(clean(text[:at] + "x")) - 1 for at in (start, end))
            end = min(end, len(block.text))
            if start < end:
                self.boxes.append(Box(block.start + start, block.start + end, runs[0].page, *box_around(runs)))
        return block

    def _add_row(self, row: Row, context: list[Link]) -> Block | None:
        texts, pieces, offset = [], [], 0
        for cell in row:
            text, lines = self._joined([(run.text, [run]) for run in cell])
            texts.append(text)
            pieces += [(offset + start, length, runs) for start, length, runs in lines]
            # An empty cell takes one space fewer, since spaces never stand in pairs.
            offset += len(text) + len(CELL_SEPARATOR) - (not text)
        return self._add("row", row_text(texts), pieces, 0, context)

    def _add_table(self, table: Table) -> None:
        rows = [table.header, *table.rows] if table.header else table.rows
        page = next(run.page for cell in rows[0] for run in cell)
        step = -1 if is_right_to_left("".join(run.text for cell in rows[0] for run in cell)) else 1
        named, captions = table.header, self._captions(page)
        headers: list[Link] = []
        if self._last and self._continues(table, page):
            last, _, headers = self._last
            named = last.header
            # The first part's captions still hold, and the titles between the parts come after them.
            captions = [*self._titles, *captions]
        else:
            self._titles = captions
        if table.header and (header := self._add_row(table.header[::step], captions)):
            headers = [link("header", header)]
        blocks: list[Block | None] = []
        for row, label in zip(table.rows, table.labels, strict=True):
            above = blocks[label] if label is not None else None
            labels = (
                [*(span for span in above.context if span.role == "lead_in"), link("lead_in", above)] if above else []
            )
            blocks.append(self._add_row(row[::step], [*captions, *headers, *labels]))
        self._since, self._last = [], (replace(table, header=named), page, headers)

    def _continues(self, table: Table, page: int) -> bool:
        """Whether this is more of the last table, past a page break, footnotes or the title of a section of it."""
        if self._last is None or page - self._last[1] > 1:
            return False
        last = self._last[0]
        between = [
            block.text for block, _ in self._since if block.kind != "note" and "continued" not in block.text.lower()
        ]
        if table.header:
            return not between and last.header is not None and _words(table.header) == _words(last.header)
        if between and (
            len(between) > 3
            or len(table.columns) < 3
            or any(len(text) > 160 or text.endswith(".") or is_caption(text) for text in between)
        ):
            return False
        pairs = zip(last.columns, table.columns, strict=False)
        return len(last.columns) == len(table.columns) and all(min(a[1], b[1]) > max(a[0], b[0]) - 15 for a, b in pairs)

    def _captions(self, page: int) -> list[Link]:
        """The title and unit lines above a table, or the sentence that announces it. Headings govern it anyway."""
        found: list[Link] = []
        recent = [block for block, on in self._since[-5:] if page - on <= 1 and block.kind != "note"]
        near = True
        for block in reversed(recent):
            short = len(block.text) < 120 and not is_closed(block.text)
            if block.kind == "heading":
                near = False
            elif is_caption(block.text) and len(block.text) < _LONGEST_CAPTION and near:
                found.append(link("caption", block))
                break
            elif short and (UNIT.search(block.text) or (near and len(found) < 3 and not is_figure(block.text))):
                found.append(link("caption", block))
            else:
                start, end = sentence_spans(block.text)[-1]
                sentence = block.text[start:end]
                if near and (sentence.endswith((":", "：")) or re.search(r"\b(table|follow\w+|below)\b", sentence)):
                    found.append(Link("caption", block.start + start, block.start + end))
                break
        return found[::-1]
