"""What each stage of search adds: how often the labelled evidence is in the top 5 with stages switched off.

    python benchmarks/stages.py SET... [-n 150] [--libraries DIR]

Each SET is a folder with docs/ and questions.jsonl, in the format of `quoth eval`.
"""

from collections.abc import Callable
from pathlib import Path

from labelled_sets import for_each_set, searching

from quoth.app.evaluation.scoring import Labelled
from quoth.core.language import is_english
from quoth.index.search import Hit, Search
from quoth.index.terms import terms

K = 5


def stages(search: Search) -> dict[str, Callable[[str], list[Hit]]]:
    def hits(ids: list[int]) -> list[Hit]:
        return search._hits(dict.fromkeys(ids, 0.0), ())

    def fused(question: str) -> list[Hit]:
        return search._hits(search._fused(question, None, is_english(question), 40), ())

    return {
        "meaning": lambda question: hits(search._indexes.vectors.search(search.store.embedder.question(question), K)),
        "keywords": lambda question: hits(search._indexes.keywords.search(terms(question), K)),
        "fused": fused,
        "reranked": lambda question: (
            search._reranked(question, fused(question), 16) if is_english(question) else fused(question)
        ),
        "all": lambda question: search.find(question, K),
    }


def is_found(label: Labelled, hits: list[Hit], search: Search) -> bool:
    """Each labelled document has some of its evidence among the hits."""

    def pages(hit: Hit) -> list[int]:
        runs = search.store.texts.pages(hit.version.reading)
        return [run.page for run in runs if run.start < hit.passage.end and hit.passage.start < run.end]

    found = {gold.document for gold in label.evidence if any(gold.is_in(hit.passage, pages(hit)) for hit in hits[:K])}
    return found == {gold.document for gold in label.evidence}


def measure(folder: Path, libraries: Path, each: int) -> None:
    with searching(folder, libraries, each) as (search, labels):
        labels = [label for label in labels if label.evidence]
        shares = {
            name: sum(is_found(label, find(label.question), search) for label in labels) / len(labels)
            for name, find in stages(search).items()
        }
    print(f"{folder.name} ({len(labels)}):", ", ".join(f"{name} {share:.0%}" for name, share in shares.items()))


if __name__ == "__main__":
    for_each_set(__doc__, measure, each=150)
