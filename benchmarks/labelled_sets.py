"""Opens folders of documents and labelled questions, for the scripts beside it."""

import argparse
import json
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from quoth import Library
from quoth.app.evaluation.scoring import Labelled
from quoth.index.reranker import Reranker
from quoth.index.search import Search


@contextmanager
def searching(folder: Path, libraries: Path, each: int) -> Iterator[tuple[Search, list[Labelled]]]:
    """A search over the set's documents, and a seeded sample of its questions."""
    library = Library(libraries / folder.name)
    library.ingest(folder / "docs")
    labels = [Labelled.of(json.loads(line)) for line in (folder / "questions.jsonl").read_bytes().splitlines()]
    labels = random.Random(0).sample(labels, len(labels))
    chosen = [label for kind in (False, True) for label in [x for x in labels if x.answerable == kind][:each]]
    with library.store.searching() as indexes:
        yield Search(library.store, indexes, Reranker(library.settings.reranker)), chosen


def for_each_set[T](description: str | None, work: Callable[[Path, Path, int], T], *, each: int) -> list[T]:
    """Runs `work` on each set that the command line names."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("-n", type=int, default=each, help="the most answerable, and unanswerable, questions of a set")
    parser.add_argument("--libraries", type=Path, help="keep the libraries here, to save ingesting again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return [work(folder, args.libraries or Path(scratch), args.n) for folder in args.sets]
