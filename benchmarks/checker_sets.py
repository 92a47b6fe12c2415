"""Labelled claims for fitting and timing the checker, and a cache of what a model made of them."""

import json
import random
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quoth.grounding.checker.checker import Checker
from quoth.grounding.checker.entailment import Opinion, Query
from quoth.grounding.checker.records import Pair, Source

FOLDS = 5


@dataclass(frozen=True)
class Example:
    """`kind` is empty except for minimal pairs. An example that is not `fittable` is only ever tested on."""

    set: str
    kind: str
    fold: int
    fittable: bool
    pair: Pair
    supported: bool


def read_set(path: Path, each: int, fittable: bool = True) -> list[Example]:
    """A seeded sample of at most `each` rows of either label. Rows of one `group` share a fold."""
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    rows = random.Random(0).sample(rows, len(rows))
    return [
        Example(
            path.stem + (f" ({row['split']})" if "split" in row else ""),
            row.get("kind", ""),
            zlib.crc32(str(row["group"]).encode()) % FOLDS,
            fittable and row.get("split") != "test",
            Pair(row["claim"], tuple(Source(f"{row['title']}: {e}" if "title" in row else e) for e in row["evidence"])),
            label == "supported",
        )
        for label in ("supported", "unsupported")
        for row in [row for row in rows if row["label"] == label][:each]
    ]


class Opinions:
    """Asks the model each question once, and keeps the replies in a SQLite file."""

    def __init__(self, checker: Checker, path: str) -> None:
        self._checker, self._db = checker, sqlite3.connect(path)
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS opinions (model, premise, claim, reply, PRIMARY KEY (model, premise, claim))"
        )

    def ask(self, queries: Sequence[Query]) -> list[Opinion | None]:
        new = [query for query in dict.fromkeys(queries) if self._stored(query) is None]
        for first in range(0, len(new), 256):
            batch = new[first : first + 256]
            for query, opinion in zip(batch, self._checker.ask(batch), strict=True):
                reply = np.hstack(opinion).astype(np.float32).tobytes() if opinion else b""
                self._db.execute("INSERT INTO opinions VALUES (?, ?, ?, ?)", (self._checker.identity, *query, reply))
            self._db.commit()
        replies = (np.frombuffer(self._stored(query) or b"", np.float32) for query in queries)
        return [Opinion(float(reply[0]), float(reply[1]), reply[2:]) if len(reply) else None for reply in replies]

    def _stored(self, query: Query) -> bytes | None:
        sql = "SELECT reply FROM opinions WHERE model = ? AND premise = ? AND claim = ?"
        row = self._db.execute(sql, (self._checker.identity, *query)).fetchone()
        return row[0] if row else None
