"""Stored readings: their text, blocks and pages, and the citations that are cut from them."""

import json
from bisect import bisect_left
from collections.abc import Iterable
from sqlite3 import Row
from typing import NamedTuple

from ..core.database import Database
from ..core.reading import Block, Box, Link, Page, Reading
from ..core.records import Citation, Context

_PART = 4000
_LONGEST_TITLE = 150
_EVERYTHING = 2**62


class Version(NamedTuple):
    id: int
    document: str
    sha256: str
    reading: int
    title: str


def title_of(reading: Reading) -> str:
    """The heading or short line that the text opens with."""
    opening = [block for block in reading.blocks[:3] if len(block.text) <= _LONGEST_TITLE]
    headings = [block for block in opening if block.kind == "heading"]
    lines = [
        block for block in opening if block.start == 0 and block.kind == "paragraph" and block.text[-1] not in ".。"
    ]
    return next((block.text for block in (*headings, *lines)), "")


def links(stored: str) -> tuple[Link, ...]:
    return tuple(Link(*link) for link in json.loads(stored))


class Texts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def store(self, sha256: str, reader: str, reading: Reading) -> int:
        text = reading.text
        starts = [box.start for box in reading.boxes]

        def boxes(page: Page) -> str:
            on_page = reading.boxes[bisect_left(starts, page.start) : bisect_left(starts, page.end)]
            return json.dumps([[*box[:3], *(round(edge, 4) for edge in box[3:])] for box in on_page])

        with self._database.transaction() as sql:
            page_count = len({page.page for page in reading.pages})
            gaps = json.dumps(reading.unread_pages), json.dumps(reading.warnings)
            key: int = self._database.value(
                "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
                *(sha256, reader, title_of(reading), page_count, *gaps),
            )
            sql.executemany(
                "INSERT INTO texts VALUES (?, ?, ?)",
                ((key, start // _PART, text[start : start + _PART]) for start in range(0, len(text), _PART)),
            )
            sql.executemany(
                "INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?)",
                ((key, b.start, b.end, b.kind, b.level, b.locator, json.dumps(b.context)) for b in reading.blocks),
            )
            sql.executemany(
                "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)",
                ((key, p.start, p.end, p.page, p.label, p.ocr, boxes(p)) for p in reading.pages),
            )
        return key

    def text(self, reading: int, start: int = 0, end: int = _EVERYTHING) -> str:
        first = start // _PART
        parts = self._database.rows(
            "SELECT text FROM texts WHERE reading = ? AND part BETWEEN ? AND ? ORDER BY part",
            *(reading, first, (end - 1) // _PART),
        )
        return "".join(part[0] for part in parts)[start - first * _PART : end - first * _PART]

    def blocks(self, reading: int, start: int = 0, end: int = _EVERYTHING) -> list[Block]:
        """The blocks that a span touches, cut to it."""
        text = self.text(reading, start, end)
        found = []
        for row in self._touching("blocks", "kind, level, locator, context", reading, start, end):
            first = max(start, row[0])
            found.append(Block(row[2], first, text[first - start : row[1] - start], row[3], row[4], links(row[5])))
        return found

    def pages(self, reading: int) -> tuple[Page, ...]:
        rows = self._database.rows(
            "SELECT page, label, start, end, ocr FROM pages WHERE reading = ? ORDER BY rowid", reading
        )
        return tuple(Page(row[0], row[1], row[2], row[3], bool(row[4])) for row in rows)

    def boxes(self, reading: int, start: int, end: int) -> list[Box]:
        """The boxes of the lines that a span touches."""
        runs = self._touching("pages", "boxes", reading, start, end)
        return [Box(*box) for run in runs for box in json.loads(run[2]) if box[0] < end and start < box[1]]

    def cite(self, version: Version, start: int, end: int, context: Iterable[Link] = ()) -> Citation:
        """The only maker of quotes: each is cut from the stored text."""
        reading = version.reading
        pages = self._touching("pages", "page, label, ocr", reading, start, end)
        locator = self._database.value(
            "SELECT locator FROM blocks WHERE reading = ? AND end > ? ORDER BY end LIMIT 1", reading, start
        )
        return Citation(
            document=version.document,
            version=version.id,
            sha256=version.sha256,
            page=pages[0][2] if pages else None,
            page_label=pages[0][3] if pages else None,
            locator=locator,
            ocr=any(page[4] for page in pages),
            start=start,
            end=end,
            quote=self.text(reading, start, end),
            context=tuple(
                Context(role=role, start=first, end=last, quote=self.text(reading, first, last))
                for role, first, last in context
                if not start <= first < end
            ),
        )

    def _touching(self, table: str, columns: str, reading: int, start: int, end: int) -> list[Row]:
        """Rows (start, end, *columns) that overlap a span. The inner query stops the scan just past it."""
        return self._database.rows(
            f"""SELECT start, end, {columns} FROM {table}
                WHERE reading = ?1 AND end > ?2 AND start < ?3
                  AND end <= coalesce((SELECT min(end) FROM {table} WHERE reading = ?1 AND end >= ?3), ?3)
                ORDER BY end, start""",
            *(reading, start, end),
        )
