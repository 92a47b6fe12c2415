"""One library's storage: the database, the originals, and the indexes that are kept in step with them."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from filelock import FileLock, Timeout

from ..core.database import Database
from ..core.errors import LibraryError
from ..core.overlap import in_order
from ..core.records import Progress
from .documents import Documents
from .embedder import Embedder
from .keywords import Keywords
from .names import Names
from .originals import Originals
from .passages import Indexed, indexed, last_embedded
from .seal import Change, empty, latest_change
from .texts import Texts

if TYPE_CHECKING:
    from .shards import Floats, Shards
    from .vectors import Vectors

Report = Callable[[Progress], None]

_EMBEDDED_AT_ONCE = 256


class Embedding(Protocol):
    """Other machines that embed, `size` batches at a time."""

    size: int

    def embed(self, passages: Sequence[Indexed]) -> Future[Floats]: ...


class Indexes(NamedTuple):
    state: tuple[Change, int]
    keywords: Keywords
    vectors: Vectors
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
        return int(self.database.value("SELECT count(*) FROM passages WHERE id > ?", last_embedded(self.database)))

    def embed_pending(self, progress: Report, cluster: Embedding | None = None) -> None:
        total, done = self.unembedded(), 0
        if not total:
            return
        progress(Progress("Embedding", 0, total))
        # Two threads, so that one batch is read and tokenized while the model works on another.
        with ThreadPoolExecutor(2) as threads:
            start = cluster.embed if cluster else lambda batch: threads.submit(self.embedder.passages, batch)
            for passages, vectors in in_order(start, self._pending(), 2 * cluster.size if cluster else 1):
                with self.database.transaction() as sql:
                    rows = zip((passage.id for passage in passages), map(bytes, vectors.astype("<f2")), strict=True)
                    sql.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
                done += len(passages)
                progress(Progress("Embedding", done, total))

    def _pending(self) -> Iterator[list[Indexed]]:
        last = last_embedded(self.database)
        while passages := list(indexed(self.database, last + 1, 2**62, _EMBEDDED_AT_ONCE)):
            yield passages
            last = passages[-1].id

    @contextmanager
    def searching(self) -> Iterator[Indexes]:
        """A snapshot of the library, with indexes that match it. Whatever they lack is rebuilt first."""
        with self.database.transaction(write=False):
            yield self.refresh()

    def refresh(self) -> Indexes:
        from .vectors import Vectors

        with self._holding_indexes():
            before, state = self._indexes, (latest_change(self.database), last_embedded(self.database))
            if before is not None and before.state == state and (self.folder / "index").exists():
                return before
            keywords, shards = self.save_indexes()
            vectors = Vectors(shards, self.database, before.vectors if before else None)
            names = before.names if before and before.state[0] == state[0] else Names(self.documents.current())
            self._indexes = Indexes(state, keywords, vectors, names)
            return self._indexes

    def save_indexes(self) -> tuple[Keywords, Shards]:
        """Bring the indexes on disk up to date, without loading what only a search needs."""
        from .shards import Shards

        with self._holding_indexes():
            shards = Shards(self.folder / "index" / "vectors", self.database)
            shards.update()
            return Keywords(self.folder / "index" / "keywords", self.database), shards

    def rebuild_indexes(self) -> None:
        with self._holding_indexes():
            empty(self.folder / "index")
            self._indexes = None
            self.save_indexes()

    @contextmanager
    def _holding_indexes(self) -> Iterator[None]:
        # A snapshot begins with its first read. That comes after the locks, so no index on disk is ahead of it.
        with self._refreshing, self.database.explained(), self._index_lock, self.database.transaction(write=False):
            yield
