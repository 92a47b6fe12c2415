import numpy as np
import pytest

from quoth.core.reading import Block, Reading
from quoth.index import vectors
from quoth.index.documents import Cut

WIDTH, EACH = 64, 100


def add(store, rows):
    """Stores made-up vectors as one reading's passages."""
    reading = store.texts.store(str(np.random.default_rng().random()), "test", Reading((Block("paragraph", 0, "x"),)))
    store.documents.add_passages(reading, [Cut(0, 1, ())] * len(rows))
    ids = [row[0] for row in store.database.rows("SELECT id FROM passages WHERE reading = ?", reading)]
    with store.database.transaction() as sql:
        sql.executemany("INSERT INTO vectors VALUES (?, ?)", zip(ids, map(bytes, rows.astype("<f2")), strict=True))
    return reading, dict(zip(ids, rows.astype("<f2").astype("f4"), strict=True))


@pytest.mark.parametrize(
    ("compress_from", "kind", "least"), [(10**6, "ScalarQuantizer", 0.99), (1000, "FastScan", 0.95)]
)
def test_search_matches_brute_force_after_adds_removals_and_filters(library, monkeypatch, compress_from, kind, least):
    monkeypatch.setattr(vectors, "COMPRESS_FROM", compress_from)
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 150)
    chance, store = np.random.default_rng(0), library.store

    def unit(count):
        rows = chance.normal(size=(count, WIDTH)).astype("f4")
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    readings = dict(add(store, unit(EACH)) for _ in range(40))
    assert kind in type(store.refresh().vectors._base.index).__name__
    base = (library.folder / "index/vectors/base.faiss").stat().st_mtime_ns
    for reading in list(readings)[:3]:
        store.documents.drop_passages(reading)
        del readings[reading]
    readings |= [add(store, unit(EACH))]
    index = store.refresh().vectors
    assert (library.folder / "index/vectors/base.faiss").stat().st_mtime_ns == base

    for allowed in (None, list(readings)[:1], list(readings)[-4:]):
        live = {key: row for reading in allowed or readings for key, row in readings[reading].items()}
        shared = 0
        for query in unit(20):
            found = index.search(query, 10, allowed)
            assert len(found) == 10 and set(found) <= live.keys()
            shared += len(set(found) & set(sorted(live, key=lambda key: -live[key] @ query)[:10]))
        assert shared / 200 >= least
