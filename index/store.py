"""One library's storage: the database, the originals, and the indexes that are kept in step with them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from filelock import FileLock, Timeout

from ..core.database import Database
from ..core.errors import LibraryError
from ..core.records import Progress
from .documents import Documents
from .embedder import Embedder
from .keywords import Keywords
from .names import Names
from .originals import Originals
from .passages import indexed
from .seal import Change, empty, latest_change
from .texts import Texts

if TYPE_CHECKING:
    from .vectors import Vectors

Report = Callable[[Progress], None]

_EMBEDDED_AT_ONCE = 256


class Indexes(NamedTuple):
    state: tuple[Change, int]
    keywords: Keywords
    vectors: "Vectors"
    names: Names


class Store:
    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self.folder = folder
        self.embedder = embedder
        self.database = Database(folder)
        self.originals = Originals(folder)
        self.texts = Texts(self.database)
        self.documents = Documents(self.database, self.originals)
        self._write_lock = FileLock(folder / "write.lock", mode=0o600)
        self._index_lock = FileLock(folder / "index.lock", mode=0o600)
        self._refreshing = threading.RLock()
        self._indexes: Indexes | None = None

    @contextmanager
    def writing(self, progress: Report) -> Iterator[None]:
        """One ingest or removal at a time, across threads and processes. Searches do not wait for it."""
        with self.database.explained():
            try:
                self._write_lock.acquire(timeout=0)
            except Timeout:
                progress(Progress("Waiting for another ingest to finish"))
                self._write_lock.acquire()
        try:
            yield
        finally:
            self._write_lock.release()

    def check_embedder(self) -> None:
        """Vectors from two models cannot be compared, so a library keeps to one."""
        stored = dict(map(tuple, self.database.rows("SELECT key, value FROM meta")))
        if stored.get("embedder_revision", self.embedder.revision) != self.embedder.revision and self.has_passages():
            raise LibraryError(
                f"The library at {self.folder} was built with the embedder {stored['embedder']} (revision "
                f"{stored['embedder_revision'][:10]}), not {self.embedder.name} ({self.embedder.revision[:10]}). "
                "Name that one in QUOTH_EMBEDDER, or run `quoth doctor --reembed` to switch. Nothing was changed."
            )

    def record_embedder(self) -> None:
        with self.database.transaction() as sql:
            stored = {"embedder": self.embedder.name, "embedder_revision": self.embedder.revision}
            sql.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", stored.items())

    def has_passages(self) -> bool:
        return self.database.row("SELECT 1 FROM passages LIMIT 1") is not None

    def unembedded(self) -> int:
        """How many passages can so far be found only by keyword."""
        return int(self.database.value("SELECT count(*) FROM passages WHERE id > ?", self._last_embedded()))

    def embed_pending(self, progress: Report) -> None:
        total, done = self.unembedded(), 0
        while done < total:
            progress(Progress("Embedding", done, total))
            passages = list(indexed(self.database, self._last_embedded() + 1, 2**62, _EMBEDDED_AT_ONCE))
            vectors = self.embedder.passages(passages).astype("<f2")
            with self.database.transaction() as sql:
                rows = ((passage.id, vector.tobytes()) for passage, vector in zip(passages, vectors, strict=True))
                sql.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
            done += len(passages)
        if total:
            progress(Progress("Embedding", total, total))

    @contextmanager
    def searching(self) -> Iterator[Indexes]:
        """A snapshot of the library, with indexes that match it. Whatever they lack is rebuilt first."""
        with self.database.transaction(write=False):
            yield self.refresh()

    def refresh(self) -> Indexes:
        from .vectors import Vectors

        # A snapshot begins with its first read. That comes after the locks, so no index on disk is ahead of it.
        with self._refreshing, self.database.explained(), self._index_lock, self.database.transaction(write=False):
            before, state = self._indexes, self._state()
            if before is not None and before.state == state and (self.folder / "index").exists():
                return before
            keywords = Keywords(self.folder / "index" / "keywords", self.database)
            vectors = Vectors(self.folder / "index" / "vectors", self.database, before.vectors if before else None)
            names = before.names if before and before.state[0] == state[0] else Names(self.documents.current())
            self._indexes = Indexes(state, keywords, vectors, names)
            return self._indexes

    def rebuild_indexes(self) -> None:
        with self._refreshing, self.database.explained(), self._index_lock:
            empty(self.folder / "index")
            self._indexes = None
            self.refresh()

    def _state(self) -> tuple[Change, int]:
        return latest_change(self.database), self._last_embedded()

    def _last_embedded(self) -> int:
        return self.database.value("SELECT max(passage) FROM vectors") or 0
