"""Search by meaning: FAISS makes a shortlist from every shard, which is scored again from the stored vectors."""

from collections.abc import Collection
from typing import Any

import faiss
import numpy as np

from ..core.database import Database
from .shards import Floats, Mask, Shard, Shards, as_edges, build, inside, unpack

# How many hits of a compressed shard are scored again: for each one wanted, and at least.
_SHORTLIST, _SHORTEST = 8, 200


def selecting(allowed: Mask) -> Any:
    """Parameters that limit a FAISS search to some positions. Its type stubs lack these constructors."""
    untyped: Any = faiss
    return untyped.SearchParameters(sel=untyped.IDSelectorBitmap(np.packbits(allowed, bitorder="little")))


class Vectors:
    """A view of the index as it stood when it was opened. Hold the index lock to open one."""

    def __init__(self, saved: Shards, database: Database, before: Vectors | None = None) -> None:
        self._database = database
        self._loaded: dict[tuple[int, int, int], Any] = {}
        self.shards: list[Shard] = []
        for number in saved.numbers():
            stat = saved.path(number).stat()
            key = number, stat.st_size, stat.st_mtime_ns
            known = before._loaded.get(key) if before else None
            self._loaded[key] = faiss.read_index(str(saved.path(number))) if known is None else known
            self.shards.append(Shard(self._loaded[key], *saved.ids(number)))
        if unsaved := build(database, saved.saved_up_to() + 1, 2**62):
            self.shards.append(unsaved)

    def search(self, query: Floats, k: int, readings: Collection[int] | None = None) -> list[int]:
        """Passage ids, best first."""
        edges = None
        if readings is not None:
            ranges = self._database.rows(
                """SELECT * FROM (SELECT (SELECT min(id) FROM passages WHERE reading = j.value) AS first,
                                         (SELECT max(id) FROM passages WHERE reading = j.value)
                                  FROM json_each(?) j) WHERE first""",
                str(list(set(readings))),
            )
            edges = as_edges(ranges)
        exact = all(isinstance(shard.codes, faiss.IndexScalarQuantizer) for shard in self.shards)
        wanted = k if exact else max(k * _SHORTLIST, _SHORTEST)
        scores, found = [np.empty(0, np.float32)], [np.empty(0, np.int64)]
        for shard in self.shards:
            allowed = shard.alive if edges is None else shard.alive & inside(shard.ids, edges)
            if allowed.any():
                only = None if allowed.all() else selecting(allowed)
                [likeness], [positions] = shard.codes.search(query[None], wanted, params=only)
                scores.append(likeness[positions >= 0])
                found.append(shard.ids[positions[positions >= 0]])
        shortlist = np.concatenate(found)[np.argsort(-np.concatenate(scores), kind="stable")[:wanted]]
        rows = self._database.rows(
            "SELECT v.* FROM json_each(?) j JOIN vectors v ON v.passage = j.value", str(shortlist.tolist())
        )
        if not rows:
            return []
        ids, vectors = unpack(rows)
        return [int(key) for key in ids[np.lexsort((ids, -np.einsum("ij,j->i", vectors, query)))[:k]]]
