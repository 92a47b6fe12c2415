import numpy as np
import pytest

from quoth import Library
from quoth.core.reading import Block, Reading
from quoth.index import shards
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


def unit(chance, count):
    rows = chance.normal(size=(count, WIDTH)).astype("f4")
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    for name, value in {"SHARD_IDS": 1000, "COMPRESS_FROM": 700, "MOST_UNSAVED": 150}.items():
        monkeypatch.setattr(shards, name, value)


def written(library):
    return {path.name: path.stat().st_mtime_ns for path in (library.folder / "index/vectors").glob("*.faiss")}


def test_full_shards_are_compressed_and_a_change_rewrites_only_its_own(library):
    chance, store = np.random.default_rng(0), library.store
    readings = [add(store, unit(chance, EACH))[0] for _ in range(35)]
    kinds = [type(shard.codes).__name__ for shard in store.refresh().vectors.shards]
    assert kinds == ["IndexPQFastScan"] * 3 + ["IndexScalarQuantizer"]

    def rewritten(change):
        before = written(library)
        change()
        store.save_indexes()
        return [name for name, time in written(library).items() if time != before[name]]

    assert rewritten(lambda: store.documents.drop_passages(readings[12])) == []
    assert rewritten(lambda: add(store, unit(chance, EACH))) == []
    assert rewritten(lambda: add(store, unit(chance, EACH))) == ["3.faiss"]
    assert rewritten(lambda: [store.documents.drop_passages(reading) for reading in readings[13:15]]) == ["1.faiss"]


@pytest.mark.parametrize("seed", range(4))
def test_search_matches_brute_force_through_adds_removals_and_filters(library, seed):
    chance, store, readings, recalls = np.random.default_rng(seed), library.store, {}, []
    for _ in range(14):
        readings |= [add(store, unit(chance, size)) for size in chance.choice([1, 40, 300, 1100], chance.integers(3))]
        for reading in chance.permutation(list(readings))[: chance.choice([0, 0, 1, 3])].tolist():
            store.documents.drop_passages(reading)
            del readings[reading]
        index = (store if chance.random() < 0.7 else Library(library.folder).store).refresh().vectors
        for allowed in (None, list(readings)[:1], list(readings)[-3:], [10**6]):
            chosen = readings if allowed is None else allowed
            live = {key: row for reading in chosen for key, row in readings.get(reading, {}).items()}
            [query] = unit(chance, 1)
            found, best = index.search(query, 10, allowed), sorted(live, key=lambda key: -live[key] @ query)[:10]
            assert len(set(found)) == len(best) and set(found) <= live.keys()
            recalls += [key in found for key in best]
    assert np.mean(recalls) >= 0.98
