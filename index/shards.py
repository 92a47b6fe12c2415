"""The vector index on disk: a FAISS index for each run of passage ids, kept in step with the database.

Adding or removing a file touches only its own shards, so the work does not grow with the library.
"""

from pathlib import Path
from sqlite3 import Row
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from ..core.database import Database
from ..core.errors import LibraryError
from .passages import last_embedded
from .seal import empty, latest_change, seal, sealed_at

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]

SHARD_IDS = 50_000
# A shard that can gain no more ids, and has this many to train on, holds 4-bit product codes. Others hold fp16.
COMPRESS_FROM = 10_000
# So many of the newest vectors may wait in the database before the last shard is written again.
MOST_UNSAVED = 2_000
_TRAINING = 4_000


class Shard(NamedTuple):
    """`ids` names the passage at each position of a FAISS index, in rising order. Removed ones are not `alive`."""

    codes: Any
    ids: Ids
    alive: Mask


def unpack(rows: list[Row]) -> tuple[Ids, Floats]:
    ids = np.array([row[0] for row in rows], np.int64)
    return ids, np.frombuffer(b"".join(row[1] for row in rows), np.float16).reshape(len(rows), -1).astype(np.float32)


def as_edges(ranges: list[Row]) -> Ids:
    """Where each of some separate (first, last) ranges begins and ends, in rising order."""
    return np.sort(np.array([(first, last + 1) for first, last in ranges], np.int64), axis=None)


def inside(ids: Ids, edges: Ids) -> Mask:
    """Which of the ids lie in one of the ranges."""
    lengths = np.diff(np.searchsorted(ids, edges), prepend=0, append=len(ids))
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)


def build(database: Database, first: int, last: int) -> Shard | None:
    rows = database.rows("SELECT * FROM vectors WHERE passage BETWEEN ? AND ? ORDER BY passage", first, last)
    if not rows:
        return None
    ids, vectors = unpack(rows)
    width = vectors.shape[1]
    compress = last < last_embedded(database) and len(ids) >= COMPRESS_FROM and width % 2 == 0
    index = faiss.index_factory(width, f"PQ{width // 2}x4fs" if compress else "SQfp16", faiss.METRIC_INNER_PRODUCT)
    index.train(np.ascontiguousarray(vectors[:: max(1, len(ids) // _TRAINING)]))
    index.add(vectors)
    return Shard(index, ids, np.ones(len(ids), bool))


class Shards:
    """Hold the index lock to use these. Every stored vector up to `saved_up_to()` is in a shard."""

    def __init__(self, folder: Path, database: Database) -> None:
        self._folder, self._database = folder, database

    def update(self) -> None:
        database, latest = self._database, latest_change(self._database)
        held = sealed_at(self._folder, database)
        if held is None:
            empty(self._folder)
        saved = self.saved_up_to()
        stale = self._mark_removed(held.id) if held else set()
        beyond = "SELECT 1 FROM vectors WHERE passage > ? LIMIT 1 OFFSET ?"
        if database.row(beyond, saved, MOST_UNSAVED if saved else 0):
            stale.update(range(saved // SHARD_IDS, last_embedded(database) // SHARD_IDS + 1))
        for number in sorted(stale):
            self._write(number, build(database, number * SHARD_IDS, (number + 1) * SHARD_IDS - 1))
        if stale or held != latest:
            seal(self._folder, latest)

    def numbers(self) -> list[int]:
        return sorted(int(path.stem) for path in self._folder.glob("*.faiss"))

    def saved_up_to(self) -> int:
        return next((int(self.ids(number)[0][-1]) for number in self.numbers()[-1:]), 0)

    def ids(self, number: int) -> tuple[Ids, Mask]:
        """On disk, a removed id is negative."""
        signed = np.load(self.path(number, "npy"), allow_pickle=False)
        return np.abs(signed), signed > 0

    def path(self, number: int, suffix: str = "faiss") -> Path:
        return self._folder / f"{number}.{suffix}"

    def _mark_removed(self, since: int) -> set[int]:
        """Returns the shards that have lost a fifth of their passages, which are better built again."""
        dropped = self._database.rows("SELECT first, last FROM changes WHERE id > ? AND kind = 'dropped'", since)
        touched = {number for first, last in dropped for number in range(first // SHARD_IDS, last // SHARD_IDS + 1)}
        thin = set()
        for number in touched.intersection(self.numbers()):
            ids, alive = self.ids(number)
            alive &= ~inside(ids, as_edges(dropped))
            np.save(self.path(number, "npy"), np.where(alive, ids, -ids))
            if alive.mean() < 0.8:
                thin.add(number)
        return thin

    def _write(self, number: int, shard: Shard | None) -> None:
        if shard is None:
            for suffix in ("faiss", "npy"):
                self.path(number, suffix).unlink(missing_ok=True)
            return
        np.save(self.path(number, "npy"), shard.ids)
        try:
            faiss.write_index(shard.codes, str(self.path(number)))
        except RuntimeError as error:
            raise LibraryError(f"Could not write the vector index in {self._folder}: {error}") from error
