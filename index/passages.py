"""Stored passages, as the indexes see them."""

from collections.abc import Iterator
from typing import NamedTuple

from ..core.database import Database
from .texts import Texts, links


class Indexed(NamedTuple):
    """`context` is what governs the passage, outermost first. It holds no file name, so a rename changes nothing."""

    id: int
    reading: int
    context: tuple[str, ...]
    text: str


def indexed(database: Database, first: int, last: int, limit: int = -1) -> Iterator[Indexed]:
    texts = Texts(database)
    rows = database.rows(
        """SELECT p.*, r.title FROM passages p JOIN readings r ON r.id = p.reading
           WHERE p.id BETWEEN ? AND ? ORDER BY p.id LIMIT ?""",
        *(first, last, limit),
    )
    for row in rows:
        reading = row["reading"]
        text = texts.text(reading, row["start"], row["end"])
        context = [row["title"], *(texts.text(reading, link.start, link.end) for link in links(row["context"]))]
        kept = tuple(part for part in dict.fromkeys(context) if part and not text.startswith(part))
        yield Indexed(row["id"], reading, kept, text)


def last_embedded(database: Database) -> int:
    """Passages are embedded in the order of their ids, so those after this one are still to do."""
    return database.value("SELECT max(passage) FROM vectors") or 0
