"""A library's SQLite file: one connection a thread, one writer at a time."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from .errors import LibraryError
from .schema import MIGRATIONS

_APPLICATION_ID = int.from_bytes(b"Quot")
_WAIT_SECONDS = 120


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    def __init__(self, folder: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.folder = folder
        self.path = folder / "library.db"
        self._local = threading.local()
        with self.explained():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():  # SQLite gives its journal files the mode of this one.
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            if self._version(len(migrations)) < len(migrations):
                self._migrate(migrations)

    @property
    def connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
            connection.row_factory = sqlite3.Row
            # temp_store: a VACUUM would otherwise copy the text to the system's temporary folder.
            for pragma in ("foreign_keys = ON", "synchronous = NORMAL", "secure_delete = ON", "temp_store = MEMORY"):
                connection.execute(f"PRAGMA {pragma}")
            self._local.connection = connection
        return connection

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self.explained():
            return self.connection.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return None if row is None else row[0]

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """All of it or none. Without `write`, a snapshot that other writers do not disturb. An inner one joins in."""
        connection = self.connection
        if connection.in_transaction:
            yield connection
            return
        with self.explained():
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    def scrub(self) -> None:
        """Rewrite the file and empty its journal, where deleted text would otherwise linger."""
        self.rows("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise LibraryError("Another program is reading the library, so old text is still on disk. Purge again.")

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns a fault of the disk or the database into an error that names the library."""
        try:
            yield
        except sqlite3.IntegrityError, sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise LibraryError(
                f"Could not use the library at {self.folder}: {error}. What was saved before is unchanged."
            ) from error

    def _version(self, newest: int) -> int:
        with self.transaction(write=False):
            version: int = self.value("PRAGMA user_version")
            if self.value("PRAGMA application_id") != _APPLICATION_ID and self.row("SELECT 1 FROM sqlite_schema"):
                raise LibraryError(f"{self.path} is not a Quoth library. Choose another folder.")
        if version > newest:
            raise LibraryError(
                f"The library at {self.folder} was saved by a newer Quoth (format {version}; this one reads up to "
                f"{newest}). Upgrade Quoth to open it. Nothing was changed."
            )
        return version

    def _migrate(self, migrations: Sequence[str]) -> None:
        from filelock import FileLock

        with FileLock(self.folder / "write.lock", mode=0o600):
            self.connection.execute("PRAGMA journal_mode = WAL")
            if pending := migrations[self._version(len(migrations)) :]:
                stamp = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {len(migrations)};"
                try:
                    self.connection.executescript(f"BEGIN IMMEDIATE; {';'.join(pending)}; {stamp} COMMIT;")
                finally:
                    self.connection.rollback()
