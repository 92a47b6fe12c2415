"""The FAISS index: a saved base, plus the vectors and removals since, which come from the database.

Adding or removing a file therefore never rewrites the base. It is rebuilt once a fifth of it has changed.
"""

from collections.abc import Collection, Iterator
from pathlib import Path
from sqlite3 import Row
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from ..core.database import Database
from ..core.errors import LibraryError
from .seal import Change, empty, latest_change, seal, sealed_at

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]

# From here on the base holds 4-bit product codes, and its best hits are scored again from the stored vectors.
COMPRESS_FROM = 100_000
# A filter that allows no more than this is searched exactly.
EXACT_UP_TO = 5_000
_SHORTLIST = 15
_TRAINING = 20_000
_CHUNK = 20_000


def _unpack(rows: list[Row]) -> tuple[Ids, Floats]:
    ids = np.array([row[0] for row in rows], np.int64)
    return ids, np.frombuffer(b"".join(row[1] for row in rows), np.float16).reshape(len(rows), -1).astype(np.float32)


def _stored(database: Database, after: int) -> Iterator[tuple[Ids, Floats]]:
    while rows := database.rows("SELECT * FROM vectors WHERE passage > ? ORDER BY passage LIMIT ?", after, _CHUNK):
        yield _unpack(rows)
        after = rows[-1][0]


class Part:
    """A FAISS index that only grows, and the passage id of each of its positions, in rising order."""

    def __init__(self, index: Any, ids: Ids) -> None:
        self.index, self.ids = index, ids

    @classmethod
    def build(cls, database: Database, after: int = 0, *, compress: bool = False) -> "Part":
        index, ids = None, [np.empty(0, np.int64)]
        for keys, vectors in _stored(database, after):
            if index is None:
                width = vectors.shape[1]
                kind = f"PQ{width // 2}x4fs" if compress and width % 2 == 0 else "SQfp16"
                index = faiss.index_factory(width, kind, faiss.METRIC_INNER_PRODUCT)
                if not index.is_trained:
                    index.train(_sample(database))
            index.add(vectors)
            ids.append(keys)
        return cls(index, np.concatenate(ids))

    def nearest(self, query: Floats, k: int, allowed: NDArray[np.bool_] | None) -> Ids:
        """At least the k best allowed ids, if there are so many."""
        count = len(self.ids) if allowed is None else int(allowed.sum())
        if not count:
            return self.ids[:0]
        if allowed is not None and count <= EXACT_UP_TO:
            return self.ids[allowed]
        wanted = min(count, k if isinstance(self.index, faiss.IndexScalarQuantizer) else max(k * _SHORTLIST, 150))
        asked = wanted * len(self.ids) // count
        while True:
            positions = self.index.search(query[None], min(asked, len(self.ids)))[1][0]
            positions = positions[positions >= 0]
            positions = positions if allowed is None else positions[allowed[positions]]
            if len(positions) >= wanted or asked >= len(self.ids):
                found: Ids = self.ids[positions[:wanted]]
                return found
            asked *= 3

    def mask(self, ranges: list[Row]) -> NDArray[np.bool_]:
        """Which positions hold an id in one of the (first, last) ranges."""
        inside = np.zeros(len(self.ids), bool)
        for first, last in ranges:
            inside[np.searchsorted(self.ids, first) : np.searchsorted(self.ids, last, "right")] = True
        return inside


def _sample(database: Database) -> Floats:
    """Vectors from all over the library, so that its first files do not fix the codebook."""
    step = max(1, database.value("SELECT count(*) FROM passages") // _TRAINING)
    chosen = "SELECT id FROM passages WHERE id % ? = 0"
    return _unpack(database.rows(f"SELECT * FROM vectors WHERE passage IN ({chosen})", step))[1]


class Vectors:
    """A view of the index as it stood when it was opened. Hold the index lock to open one."""

    def __init__(self, folder: Path, database: Database, before: "Vectors | None" = None) -> None:
        self._database = database
        held = sealed_at(folder, database)
        self._base: Part
        if held is not None:
            self._base = before._base if before and before._held == held else _read(folder)
        if held is None or self._changed_since(held) > len(self._base.ids) / 5:
            held = latest_change(database)
            self._base = Part.build(database, compress=database.value("SELECT count(*) FROM vectors") >= COMPRESS_FROM)
            _write(folder, self._base, held)
        self._held: Change = held
        self._recent = Part.build(database, after=int(self._base.ids.max(initial=0)))
        dropped = self._dropped_since(held)
        self._alive = ~self._base.mask(dropped) if dropped else None

    def search(self, query: Floats, k: int, readings: Collection[int] | None = None) -> list[int]:
        """Passage ids, best first."""
        masks = [self._alive, None]
        if readings is not None:
            bounds = (
                "SELECT (SELECT min(id) FROM passages WHERE reading = ?1), max(id) FROM passages WHERE reading = ?1"
            )
            ranges = [row for reading in readings for row in self._database.rows(bounds, reading) if row[0]]
            masks = [part.mask(ranges) for part in (self._base, self._recent)]
        shortlist = np.concatenate([self._base.nearest(query, k, masks[0]), self._recent.nearest(query, k, masks[1])])
        rows = self._database.rows(
            "SELECT v.* FROM json_each(?) j JOIN vectors v ON v.passage = j.value", str(shortlist.tolist())
        )
        if not rows:
            return []
        ids, vectors = _unpack(rows)
        return [int(key) for key in ids[np.lexsort((ids, -np.einsum("ij,j->i", vectors, query)))[:k]]]

    def _dropped_since(self, held: Change) -> list[Row]:
        return self._database.rows("SELECT first, last FROM changes WHERE id > ? AND kind = 'dropped'", held.id)

    def _changed_since(self, held: Change) -> int:
        added: int = self._database.value(
            "SELECT count(*) FROM vectors WHERE passage > ?", int(self._base.ids.max(initial=0))
        )
        return added + int(self._base.mask(self._dropped_since(held)).sum())


def _read(folder: Path) -> Part:
    ids = np.load(folder / "ids.npy", allow_pickle=False)
    return Part(faiss.read_index(str(folder / "base.faiss")) if len(ids) else None, ids)


def _write(folder: Path, base: Part, change: Change) -> None:
    empty(folder)
    np.save(folder / "ids.npy", base.ids)
    if base.index is not None:
        try:
            faiss.write_index(base.index, str(folder / "base.faiss"))
        except RuntimeError as error:
            raise LibraryError(f"Could not write the vector index in {folder}: {error}") from error
    seal(folder, change)
