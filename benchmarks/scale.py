"""Time and memory as a library grows tenfold and a hundredfold, and its vector search beside FAISS Flat.

    python benchmarks/scale.py LIBRARY [--passages 10000] [--files 100]

Embedding a million passages takes hours on a CPU, so they are made from those of LIBRARY, which is only read. Each is
a real passage's text. Its vector is that passage's plus half of each of two others', scaled to length 1. Queries are
the real embeddings of the opening words of passages.
"""

import argparse
import hashlib
import random
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import faiss
import numpy as np
from measuring import QUOTH, percentiles, print_table, run, shown, timed

from quoth import Library
from quoth.core.reading import Block, Reading
from quoth.index.documents import Cut
from quoth.index.passages import indexed
from quoth.index.shards import Floats, unpack
from quoth.index.vectors import selecting

EACH, QUERIES, K = 100, 100, 10
FACTORS = 1, 10, 100


class Growing:
    def __init__(self, source: Library, folder: Path) -> None:
        self.library, self._chance = Library(folder), np.random.default_rng(0)
        self.texts = [passage.text for passage in indexed(source.store.database, 0, 2**62)]
        self._seeds = unpack(source.store.database.rows("SELECT * FROM vectors ORDER BY passage"))[1]
        self.questions = [" ".join(text.split()[:12]) for text in random.Random(0).choices(self.texts, k=QUERIES)]
        self.queries = np.stack([source.store.embedder.question(question) for question in self.questions])
        self.library.store.record_embedder()
        self.made = 0

    def grow(self, passages: int) -> None:
        store = self.library.store
        while self.made * EACH < passages:
            self.made += 1
            own, *others = self._chance.integers(len(self.texts), size=(3, EACH))
            vectors = self._seeds[own] + self._seeds[others].sum(axis=0) / 2
            faiss.normalize_L2(vectors)
            texts = [self.texts[place] for place in own]
            starts = accumulate((len(text) + 1 for text in texts), initial=0)
            blocks = tuple(Block("paragraph", start, text) for start, text in zip(starts, texts, strict=False))
            name = f"file-{self.made}.txt"
            sha256 = hashlib.sha256(name.encode()).hexdigest()
            with store.database.transaction() as sql:
                reading = store.texts.store(sha256, "made", Reading(blocks))
                store.documents.add_passages(reading, [Cut(block.start, block.end, ()) for block in blocks])
                store.documents.set_version(store.documents.record(name, name, None, None, None), sha256, reading)
                ids = [row[0] for row in sql.execute("SELECT id FROM passages WHERE reading = ?", (reading,))]
                rows = zip(ids, map(bytes, vectors.astype("<f2")), strict=True)
                sql.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
        store.save_indexes()

    def stored(self, readings: list[int]) -> Iterator[tuple[np.ndarray, Floats]]:
        sql = "SELECT v.* FROM passages p JOIN vectors v ON v.passage = p.id WHERE p.reading = ?"
        return (unpack(self.library.store.database.rows(sql, reading)) for reading in readings)


def commands(growing: Growing, scratch: Path) -> dict[str, object]:
    """From start to exit, but for the rows that name Python."""
    folder, note = growing.library.folder, scratch / f"note-{growing.made}.txt"
    note.write_text(f"Note {growing.made}\n\n" + "\n\n".join(growing.texts[:10]))
    where, question = ("--library", folder), growing.questions[0]
    found: dict[str, object] = {
        "`Library(folder)`": shown(timed(lambda: Library(folder))),
        "`quoth ingest`, one more file": run(*QUOTH, "ingest", note, *where),
        "`quoth remove`": run(*QUOTH, "remove", note.name, *where),
        "`quoth search`": run(*QUOTH, "search", question, *where),
    }
    growing.library.search(question)
    times = [timed(lambda asked=asked: growing.library.search(asked)) for asked in growing.questions[1:21]]
    return found | {"`Library.search`, warm": percentiles(times)}


def beside_flat(growing: Growing, label: str, every: int = 1) -> list[object]:
    """With a filter, Flat is given a ready-made selector, and skips the other vectors."""
    store = growing.library.store
    readings = [version.reading for version in store.documents.current()]
    flat, keys = faiss.IndexFlatIP(growing.queries.shape[1]), []
    for ids, vectors in growing.stored(readings):
        flat.add(vectors)
        keys += ids.tolist()
    only = selecting(np.arange(flat.ntotal) // EACH % every == 0) if every > 1 else None
    index, ours, theirs, shared = store.refresh().vectors, [], [], 0
    for query in growing.queries:
        began = time.perf_counter()
        found = index.search(query, K, readings[::every] if every > 1 else None)
        between = time.perf_counter()
        [best] = flat.search(query[None], K, params=only)[1]
        ours.append(between - began)
        theirs.append(time.perf_counter() - between)
        shared += len(set(found) & {keys[place] for place in best})
    held = sum(
        faiss.serialize_index(shard.codes).nbytes + shard.ids.nbytes + shard.alive.nbytes for shard in index.shards
    )
    sizes = (f"{size / 1e6:,.0f} MB" for size in (flat.ntotal * flat.d * 4, held))
    ratio = f"{np.median(theirs) / np.median(ours):.1f}x"
    return [label, percentiles(theirs), percentiles(ours), ratio, f"{shared / K / QUERIES:.3f}", *sizes]


def folder_of(files: int, texts: list[str], scratch: Path) -> dict[str, object]:
    """Real ingests, of files of one passage each."""
    folder, where = scratch / f"files-{files}", ("--library", scratch / f"library-{files}")
    for number in range(files):
        (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (folder / str(number // 100) / f"{number}.txt").write_text(f"Note {number}. {texts[number % len(texts)][:300]}")
    time.sleep(2.1)  # Until then, a file's time is not trusted.
    first, again = (run(*QUOTH, "ingest", folder, *where) for _ in range(2))
    return {"`quoth ingest FOLDER`": first, "The same, unchanged": again}


def print_columns(heading: str, columns: dict[int, dict[str, object]]) -> None:
    rows = [[label, *(column[label] for column in columns.values())] for label in next(iter(columns.values()))]
    print_table([[heading, *(f"{size:,}" for size in columns)], *rows])
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--passages", type=int, default=10_000, help="the smallest size")
    parser.add_argument("--files", type=int, default=100, help="the smallest folder")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        growing, columns = Growing(Library(args.library), scratch / "library"), {}
        for size in (args.passages * factor for factor in FACTORS):
            growing.grow(size)
            columns[size] = commands(growing, scratch)
        print_columns("Passages", columns)

        rows = [["Searched", "Flat", "Quoth", "Ratio", "Recall@10", "Flat's memory", "Quoth's"]]
        shares = {"Everything": 1, "10% of the documents": 10, "1% of the documents": 100}
        rows += [beside_flat(growing, label, every) for label, every in shares.items()]
        for number in range(1, growing.made, 10):
            growing.library.remove(f"file-{number}.txt")
        print_table([*rows, beside_flat(growing, "Everything, after removing 10%")])
        print()

        sizes = [args.files * factor for factor in FACTORS]
        print_columns("Files", {size: folder_of(size, growing.texts, scratch) for size in sizes})


if __name__ == "__main__":
    main()
