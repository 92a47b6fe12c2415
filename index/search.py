"""Finds passages: by meaning and by keyword, fused, reranked, and favouring the documents that a question names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial

from ..core.errors import NotFoundError
from ..core.language import is_english
from ..core.reading import CELL_SEPARATOR
from ..core.records import Passage
from .documents import matching
from .names import Naming, readable
from .phrasing import asks_for_date, related_searches, spelled_out
from .reranker import Reranker
from .store import Indexes, Store
from .terms import terms, words
from .texts import Version, links

_DEPTH = 40
_RERANKED = 16
_MOST_NAMINGS = 3
# In the reranker's logits: what a full name is worth, and what first place in both searches is.
_NAMED = 3.0
_FUSED = 4.0
_SAME_PAGE = 1.5
SURE_NAME = 0.75


@dataclass(frozen=True)
class Hit:
    """`relevance` is the reranker's logit, if it ran. `named` is how strongly the question names the document."""

    id: int
    version: Version
    passage: Passage
    fused: float
    named: float
    relevance: float = 0.0

    @property
    def score(self) -> float:
        return self.relevance + _NAMED * self.named + _FUSED * self.fused

    @property
    def text(self) -> str:
        """The passage as a model reads it, after its document's name and what governs it."""
        context = dict.fromkeys(span.quote[:200] for span in self.passage.context if span.quote != self.version.title)
        return " / ".join([readable(self.version), *context]) + ": " + self.passage.quote


class Search:
    """Searches over one snapshot of a library, limited to the documents that match a pattern in `within`, if any."""

    def __init__(self, store: Store, indexes: Indexes, reranker: Reranker, within: Sequence[str] = ()) -> None:
        self.store, self.reranker, self.within = store, reranker, tuple(within)
        self._indexes = indexes
        everything = indexes.names.versions
        names, chosen = {version.document for version in everything}, set[str]()
        for pattern in within:
            chosen |= (found := matching(names, pattern))
            if not found:
                raise NotFoundError(f"No readable document matches {pattern!r}. `quoth docs` lists the names.")
        self.versions = [v for v in everything if not within or v.document in chosen]
        self._by_reading = {version.reading: version for version in reversed(self.versions)}
        self.rarity = cache(lambda word: max(map(indexes.keywords.rarity, terms(word)), default=0.02))
        self.term_rarity = cache(indexes.keywords.rarity)
        self._embedded = cache(store.embedder.question)
        self.knows = indexes.keywords.knows

    def only(self, versions: Sequence[Version]) -> Search:
        """The same search, over just these documents."""
        narrowed = copy(self)
        narrowed.versions, narrowed.within = list(versions), tuple(version.document for version in versions)
        narrowed._by_reading = {version.reading: version for version in reversed(versions)}
        return narrowed

    def named(self, question: str) -> list[Naming]:
        allowed = set(self.versions)
        found = self._indexes.names.named(question, self.rarity)
        found = [naming._replace(versions=tuple(v for v in naming.versions if v in allowed)) for naming in found]
        return [naming for naming in found if naming.versions][:_MOST_NAMINGS]

    def find(self, question: str, k: int) -> list[Hit]:
        if not self.versions:
            return []
        namings = self.named(question)
        english = is_english(question)
        related = related_searches(question)
        question = spelled_out(question) if english else question
        pool = self._fused(question, self._by_reading if self.within else None, english, max(_DEPTH, 2 * k))
        chosen = dict(list(pool.items())[: max(_RERANKED, k + k // 2)])
        for naming in namings:
            # Inside a document, its own name tells no passage from another.
            rest = without(question, naming.words | naming.numbers) or question
            inside = self._fused(rest, {version.reading for version in naming.versions}, english, _DEPTH)
            share = round(naming.strength * _RERANKED / len(namings))
            chosen |= {key: max(fused, pool.get(key, 0)) for key, fused in list(inside.items())[:share]}
        hits = self._hits(chosen, namings)
        hits = _distinct(self._reranked(question, hits, max(_RERANKED, k + k // 2)) if english else _ranked(hits))
        leads = [
            next((hit for hit in hits if hit.version in naming.versions), hits[0])
            for naming in namings
            if hits and naming.strength >= SURE_NAME
        ]
        if english and asks_for_date(question):
            leads += self._openings(question, [naming for naming in namings if naming.strength >= SURE_NAME])
        linked = self._follow(question, hits[:2], hits[: k - 1]) if english and k > 2 else []
        parts = [hit for query in related for hit in self._statement(question, query, hits[0], namings)] if hits else []
        kept = list({hit.id: hit for hit in (*hits[:2], *leads, *parts, *linked, *_spread(hits))}.values())[:k]
        return [replace(hit, passage=replace(hit.passage, score=round(hit.score, 3))) for hit in _ranked(kept)]

    def linked(self, question: str, source: Hit, said: str, found: Sequence[Hit]) -> list[Hit]:
        """The best passage of each other document that `said` mentions, then the found ones that mention its source."""
        mentions = partial(self._indexes.names.mentioned, rarity=self.rarity)
        rest = without(question, words(said)) or question
        readings = [v.reading for v in mentions(said) if v != source.version and v.reading in self._by_reading]
        best = [key for reading in readings for key in list(self._fused(rest, {reading}, True, _DEPTH))[:1]]
        back = [hit for hit in found if hit.version != source.version and source.version in mentions(hit.passage.quote)]
        return list({hit.id: hit for hit in (*self._hits(dict.fromkeys(best, 0.0), ()), *back)}.values())

    def _fused(self, query: str, readings: Collection[int] | None, english: bool, depth: int) -> dict[int, float]:
        """Reciprocal rank fusion, best first, scaled so that first place in both lists is 1."""
        by_keyword = self._indexes.keywords.search(terms(query), depth, readings)
        by_meaning = self._indexes.vectors.search(self._embedded(query), depth, readings)
        # An English embedder is little help in other languages, while keywords are as good as ever.
        trust = 0.5 if english or self.store.embedder.is_multilingual else 0.1
        fused: dict[int, float] = defaultdict(float)
        for ranking, weight in ((by_keyword, 1 - trust), (by_meaning, trust)):
            for rank, key in enumerate(ranking):
                fused[key] += weight * 10 / (10 + rank)
        return dict(sorted(fused.items(), key=lambda item: -item[1]))

    def _hits(self, fused: dict[int, float], namings: Sequence[Naming]) -> list[Hit]:
        strengths = {version: -naming.strength / 2 for naming in namings for version in naming.rivals}
        strengths |= {version: naming.strength for naming in reversed(namings) for version in naming.versions}
        # Of several copies of a file, the one that the question names.
        versions = self._by_reading | {v.reading: v for naming in namings for v in naming.versions}
        hits = []
        for key, score in fused.items():
            row = self.store.database.row("SELECT * FROM passages WHERE id = ?", key)
            assert row, "the indexes match the snapshot"
            version = versions[row["reading"]]
            citation = self.store.texts.cite(version, row["start"], row["end"], links(row["context"]))
            hits.append(Hit(key, version, Passage(**vars(citation), score=0), score, strengths.get(version, 0.0)))
        return hits

    def _reranked(self, question: str, hits: list[Hit], most: int) -> list[Hit]:
        hits = _ranked(hits)[:most]
        scores = self.reranker.scores(question, [hit.text for hit in hits])
        return _ranked(replace(hit, relevance=score) for hit, score in zip(hits, scores, strict=True))

    def _statement(self, question: str, query: str, best: Hit, namings: Sequence[Naming]) -> list[Hit]:
        """The table that a related search describes, in the documents that are named or else the best hit's."""
        versions = namings[0].versions if namings and best.version in namings[0].versions else [best.version]
        found = self._indexes.keywords.search(terms(query), 5, {version.reading for version in versions})
        tables = [hit for hit in self._hits(dict.fromkeys(found, 0.0), namings) if CELL_SEPARATOR in hit.passage.quote]
        return self._reranked(question, tables[:1], 1)

    def _openings(self, question: str, namings: Sequence[Naming]) -> list[Hit]:
        """A document gives its date at the top, seldom with the word "date"."""
        first = "SELECT id FROM passages WHERE reading = ? ORDER BY start LIMIT 1"
        rows = (self.store.database.row(first, naming.versions[0].reading) for naming in namings)
        return self._reranked(question, self._hits({row["id"]: 1.0 for row in rows if row}, namings), len(namings))

    def _follow(self, question: str, sources: list[Hit], found: list[Hit]) -> list[Hit]:
        """The best passage of another document that the best hits refer to by name."""
        mentioned = {
            v.reading for hit in sources for v in self._indexes.names.mentioned(hit.passage.quote, self.rarity)
        }
        readings = (mentioned & self._by_reading.keys()) - {hit.version.reading for hit in found}
        if not readings:
            return []
        # What the first document has already answered would only lead back to it.
        rest = without(question, set(words(sources[0].text))) or question
        inside = self._fused(rest, readings, True, _DEPTH)
        return self._reranked(question, self._hits(dict.fromkeys(list(inside)[:3], 0.0), ()), 3)[:1]


def _ranked(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.version.document, hit.passage.start))


def _spread(hits: list[Hit]) -> list[Hit]:
    """In order, except that a page's further passages give way to a close rival from another page."""
    first = {(hit.version, hit.passage.page or -hit.id): hit for hit in reversed(hits)}
    return sorted(hits, key=lambda hit: -hit.score + _SAME_PAGE * (hit not in first.values()))


def without(question: str, unwanted: Collection[str]) -> str:
    """The question less these words, or "" if nothing of substance is left."""
    unwanted = {*unwanted, *(f"{word}.0" for word in unwanted), *(f"{word}v" for word in unwanted)}
    kept = [piece for piece in question.split() if not set(words(piece)) - {"s", "v", "fy"} <= unwanted]
    return " ".join(kept) if terms(" ".join(kept)) else ""


def _distinct(hits: list[Hit]) -> list[Hit]:
    """Drop repeats that differ only in case, spacing or punctuation. One changed word may be the whole point."""
    first: dict[tuple[object, ...], Hit] = {}
    for hit in hits:
        governing = " ".join(span.quote for span in hit.passage.context)
        first.setdefault((hit.version if hit.named > 0 else None, *words(f"{governing} {hit.passage.quote}")), hit)
    return list(first.values())
