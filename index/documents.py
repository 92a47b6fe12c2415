"""The catalogue: which documents there are, their versions, and which passages can be searched."""

import json
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from sqlite3 import Row
from typing import Literal, NamedTuple

from ..core.database import Database, now
from ..core.errors import NotFoundError
from ..core.reading import Link
from ..core.records import Document
from .originals import Originals
from .texts import Version

_VERSIONS = """SELECT v.id, d.name, v.sha256, v.reading, r.title
               FROM versions v JOIN documents d ON d.id = v.document JOIN readings r ON r.id = v.reading"""
_ENTRIES = """SELECT d.*, v.sha256, v.reading, v.created, r.reader, r.page_count, r.unread_pages, r.warnings
              FROM documents d LEFT JOIN versions v ON v.id = d.version LEFT JOIN readings r ON r.id = v.reading"""


class Cut(NamedTuple):
    """A passage before it is stored."""

    start: int
    end: int
    context: tuple[Link, ...]


class Documents:
    def __init__(self, database: Database, originals: Originals) -> None:
        self._database = database
        self._originals = originals

    def listing(self, *, incomplete: bool = False) -> list[Document]:
        """The present documents or, with `incomplete`, just those that could not be read in full."""
        gaps = "AND (error IS NOT NULL OR unread_pages != '[]' OR warnings != '[]')" if incomplete else ""
        rows = self._database.rows(
            f"""SELECT *, (SELECT count(*) FROM passages p WHERE p.reading = e.reading) AS passage_count
                FROM ({_ENTRIES}) e WHERE state = 'present' {gaps} ORDER BY name"""
        )
        return [
            Document(
                document=row["name"],
                version=row["version"],
                sha256=row["sha256"],
                source=row["source"],
                ingested=row["created"],
                page_count=row["page_count"] or 0,
                passage_count=row["passage_count"],
                unread_pages=tuple(json.loads(row["unread_pages"] or "[]")),
                warnings=tuple(json.loads(row["warnings"] or "[]")),
                error=row["error"],
            )
            for row in rows
        ]

    def entry(self, column: Literal["name", "source"], value: str) -> Row | None:
        """A document in any state, with its current version's hash and reader."""
        return self._database.row(f"{_ENTRIES} WHERE d.{column} = ?", value)

    def entries_under(self, prefix: str) -> list[Row]:
        return self._database.rows(
            f"{_ENTRIES} WHERE source >= ? AND source < ? AND state = 'present'", prefix, prefix + "\U0010ffff"
        )

    def named(self, name: str) -> Row:
        if (entry := self.entry("name", name)) is None:
            raise NotFoundError(f"No document is named {name!r}. `quoth docs` lists the names.")
        return entry

    def current(self) -> list[Version]:
        return [Version(*row) for row in self._database.rows(f"{_VERSIONS} WHERE d.version = v.id ORDER BY d.id")]

    def version(self, version: int) -> Version:
        """Any version whose text is still kept."""
        if (row := self._database.row(f"{_VERSIONS} WHERE v.id = ?", version)) is None:
            raise NotFoundError(f"The text of version {version} is no longer in the library.")
        return Version(*row)

    def reading(self, sha256: str, reader: str) -> Row | None:
        """What this reader made of these bytes before, and whether it still has its passages."""
        return self._database.row(
            """SELECT *, EXISTS (SELECT 1 FROM passages WHERE reading = r.id) AS searchable
               FROM readings r WHERE sha256 = ? AND reader = ?""",
            *(sha256, reader),
        )

    def record(self, name: str, source: str, mount: str | None, stamp: str | None, error: str | None) -> int:
        """Note that a file was seen. Its current version, if it has one, stays."""
        with self._database.transaction():
            key: int = self._database.value(
                """INSERT INTO documents (name, source, state, mount, stamp, error)
                   VALUES (?1, ?2, 'present', ?3, ?4, ?5)
                   ON CONFLICT (name) DO UPDATE SET source = ?2, state = 'present', mount = ?3, stamp = ?4, error = ?5
                   RETURNING id""",
                *(name, source, mount, stamp, error),
            )
        return key

    def set_version(self, document: int, sha256: str, reading: int) -> None:
        """Make a reading the document's current version. Call `drop_unused_passages` on the one before."""
        with self._database.transaction() as sql:
            version = self._database.value(
                "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?) RETURNING id", document, sha256, reading, now()
            )
            sql.execute("UPDATE documents SET version = ? WHERE id = ?", (version, document))
            sql.execute("INSERT INTO changes (kind) VALUES ('named')")

    def add_passages(self, reading: int, cuts: Sequence[Cut]) -> None:
        with self._database.transaction() as sql:
            sql.executemany(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)",
                ((reading, cut.start, cut.end, json.dumps(cut.context)) for cut in cuts),
            )
            self._log("added", reading)

    def drop_passages(self, reading: int) -> None:
        with self._database.transaction() as sql:
            self._log("dropped", reading)
            sql.execute("DELETE FROM passages WHERE reading = ?", (reading,))

    def drop_unused_passages(self, reading: int | None) -> None:
        in_use = "SELECT 1 FROM versions v JOIN documents d ON d.version = v.id WHERE v.reading = ?"
        if reading is not None and not self._database.row(in_use, reading):
            self.drop_passages(reading)

    def retire(self, entry: Row, state: Literal["deleted", "removed"]) -> None:
        """End searching a document, and keep only those of its versions that saved answers cite."""
        with self._database.transaction() as sql:
            sql.execute(
                "UPDATE documents SET state = ?, version = NULL, stamp = NULL, error = NULL WHERE id = ?",
                (state, entry["id"]),
            )
            sql.execute("INSERT INTO changes (kind) VALUES ('named')")
            self.drop_unused_passages(entry["reading"])
            hashes = self.hashes(entry["id"])
            sql.execute(
                """UPDATE versions SET reading = NULL
                   WHERE document = ? AND NOT EXISTS (SELECT 1 FROM cited WHERE version = versions.id)""",
                (entry["id"],),
            )
            sql.executemany(
                """DELETE FROM readings
                   WHERE sha256 = ? AND NOT EXISTS (SELECT 1 FROM versions WHERE reading = readings.id)""",
                ((sha256,) for sha256 in hashes),
            )

    def delete_originals(self, hashes: set[str]) -> None:
        """Of these, those that no reading needs. Call it after the transaction, which might have failed."""
        for sha256 in hashes:
            if not self._database.row("SELECT 1 FROM readings WHERE sha256 = ?", sha256):
                self._originals.path(sha256).unlink(missing_ok=True)

    def hashes(self, document: int) -> set[str]:
        return {row[0] for row in self._database.rows("SELECT sha256 FROM versions WHERE document = ?", document)}

    def erase(self, hashes: set[str]) -> list[str]:
        """Delete all text read from these files, cited or not. Returns the documents that this removes."""
        removed = []
        with self._database.transaction() as sql:
            for sha256 in sorted(hashes):
                for entry in self._database.rows(f"{_ENTRIES} WHERE v.sha256 = ?", sha256):
                    self.retire(entry, "removed")
                    removed.append(entry["name"])
                sql.execute("DELETE FROM readings WHERE sha256 = ?", (sha256,))
        return removed

    def sweep_originals(self) -> None:
        self._originals.sweep({row[0] for row in self._database.rows("SELECT sha256 FROM readings")})

    def _log(self, kind: str, reading: int) -> None:
        self._database.rows(
            """INSERT INTO changes (kind, reading, first, last)
               SELECT ?1, ?2, min(id), max(id) FROM passages WHERE reading = ?2 GROUP BY reading""",
            *(kind, reading),
        )


def matching(names: Collection[str], pattern: str) -> set[str]:
    """The document with exactly that name, or else all whose name, file name or folder fits it as a glob."""
    return {pattern} if pattern in names else {name for name in names if _fits(name, pattern)}


def _fits(name: str, pattern: str) -> bool:
    name, pattern = name.casefold(), pattern.casefold()
    globs = (pattern, pattern.rstrip("/") + "/*")
    return any(fnmatchcase(name, glob) for glob in globs) or fnmatchcase(name.rpartition("/")[2], pattern)
