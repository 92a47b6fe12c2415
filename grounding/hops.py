"""The second hop: where the best evidence names something that has a document of its own, read the two together."""

from dataclasses import replace

from ..index.search import Hit, Search
from .deciding import read_together
from .evidence import Evidence, statements
from .extractor import Extractor
from .gate import SURE, Decision, each_once
from .referee import Referee
from .signals import Candidate, Coverage

_FIRST_HOPS, _SECOND_HOPS = 2, 4
# What covering all of the question is worth, in the reranker's logits.
_COVERAGE = 15
# A chain stands if it covers this much of the question, and the extractor does not rule an answer out.
_LEAST_COVERED = 0.8
_LEAST_MARGIN = -2.5


def with_second_hop(
    question: str, decision: Decision, hits: list[Hit], search: Search, extractor: Extractor, referee: Referee | None
) -> Decision:
    """The gate was fitted to single statements, so a chain must cover the question, or convince the referee."""
    covers = Coverage(question, search)
    chain = None if decision.settled else _best_chain(question, decision, hits, search, covers)
    if chain is None:
        return decision
    anchor, hit = chain
    second = [e for e in statements(search.store.texts, hit) if e.kind != "heading" and not e.addresses_a_model]
    if not second:
        return decision
    adding = max(second, key=lambda evidence: covers(f"{anchor.evidence.shown} {evidence.shown}"))
    extracted, margin, is_in_second = _extracted(question, anchor.evidence, second, extractor)
    linked = (replace(anchor, evidence=evidence, extract="") for evidence in (anchor.evidence, adding, extracted))
    best = [
        pick for pick in decision.picks[:1] if pick.evidence.hit.version in (anchor.evidence.hit.version, hit.version)
    ]
    picks = each_once([*linked, *best])
    covered = covers(" ".join(pick.evidence.shown for pick in picks))
    adds = is_in_second or covered > covers(" ".join(pick.evidence.shown for pick in decision.picks))
    if not (adds or decision.chance < SURE) or margin < _LEAST_MARGIN:
        return decision
    if covered >= _LEAST_COVERED:
        return replace(decision, picks=picks, chance=max(decision.chance, covered * _LEAST_COVERED))
    judged = read_together(question, replace(decision, picks=picks, chance=0), referee)
    return judged if judged.chance else decision


def _best_chain(
    question: str, decision: Decision, hits: list[Hit], search: Search, covers: Coverage
) -> tuple[Candidate, Hit] | None:
    anchors = sorted(decision.ranked, key=lambda c: -c.signals["relevance"] - 10 * c.signals["covered_in_context"])
    chains = [
        (anchor, hit)
        for anchor in anchors[:_FIRST_HOPS]
        for hit in search.linked(question, anchor.evidence.hit, anchor.evidence.statement, hits)[:_SECOND_HOPS]
    ]
    texts = [f"{anchor.evidence.shown} {hit.text}" for anchor, hit in chains]
    scores = search.reranker.scores(question, texts)
    fits = [score + _COVERAGE * covers(text) for score, text in zip(scores, texts, strict=True)]
    return chains[fits.index(max(fits))] if chains else None


def _extracted(
    question: str, anchor: Evidence, second: list[Evidence], extractor: Extractor
) -> tuple[Evidence, float, bool]:
    """Reads both together: the second's likeliest statement, the best span's margin, and whether it is there."""
    text, starts = anchor.shown, []
    for evidence in second:
        starts.append(len(text))
        text += f" {evidence.statement}"
    [extracts] = extractor.extracts(question, [text])
    place = next((extract.start for extract in extracts if extract.start >= starts[0]), starts[0])
    return second[sum(start <= place for start in starts) - 1], extracts[0].margin, extracts[0].start >= starts[0]
