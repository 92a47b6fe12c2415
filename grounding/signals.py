"""What the models and the words say about whether each statement answers a question."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from ..core.sentences import sentence_spans
from ..index.phrasing import spelled_out
from ..index.search import Hit, Search
from ..index.terms import terms, words
from .evidence import Evidence
from .extractor import Extractor

Signals = dict[str, float]

_MOST_SCORED = 30
_PASSAGES_READ = 3
_ROWS_READ = 2
_NO_SPAN = -16.0
# The extractor learned from full paragraphs, and doubts a plain answer in a lone sentence.
_FEW_WORDS = 30
_PREAMBLE = "The following is an extract from a longer document, and should be read with the rest of it. "
_YES_OR_NO = re.compile(r"(?:^|[.,:?] )(?:is|are|was|were|do|does|did|can|could|may|must|should|has|have|will)\b[^,]*$")
_ASKING = re.compile(r"\b(?:who|whom|whose|what|whats|which|when|where|why|how)\b")
_EXPLAIN = re.compile(
    r"\b(?:why|how (?:do|does|did|is|are|was|were|can|to)|explain|describe|list|mean|meaning|difference)\b"
)
_FIGURE = re.compile(r"\b(?:how (?:many|much|long|old|far|soon)|when|(?:what|which) (?:year|date|percent\w*))\b")
_DEFINITION = re.compile(r"(?:[\d.]+ )?(.{2,60}?)(?: \([^)]*\))?,? (?:is|are|was|were|means|shall mean|refers to)\b")
_ENUMERATION = re.compile(r"\((?:1|a|i)\) .*\((?:2|b|ii)\) |: [^,;]+[,;] [^,;]+[,;] ")
_LIST = re.compile(r"\b(?:list|(?:what|which) are|(?:what|which) \w+[^s\W]s\b|two|three|four|five)\b")
_MEANING = re.compile(
    r"^(?:what(?: is| are|s|'s| counts as)|who (?:is|was)|define)\b|\b(?:means?|meaning|definition)\b"
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot)\b|n['’]t\b")


@dataclass
class Candidate:
    """`extract` is the part of the statement that the extractor takes for the answer, if it is sure of one."""

    evidence: Evidence
    signals: Signals = field(default_factory=dict)
    extract: str = ""
    chance: float = 0.0


class Coverage:
    """The share of a question's terms that a text holds, rare terms counting most."""

    def __init__(self, question: str, search: Search) -> None:
        self.weights = {term: search.term_rarity(term) for term in terms(question)}
        self._unknown = [term for term in self.weights if len(term) > 4 and not search.knows(term)]

    def __call__(self, text: str) -> float:
        return 1 - sum(self.missing(text).values()) / sum(self.weights.values()) if self.weights else 0.0

    def missing(self, text: str) -> dict[str, float]:
        held = set(terms(text))
        held.update(term for term in self._unknown if get_close_matches(term, held, 1, 0.84))  # Typos.
        return {term: weight for term, weight in self.weights.items() if term not in held}


def question_signals(question: str) -> Signals:
    asked = question.lower()
    yes_or_no = bool(_YES_OR_NO.search(asked)) and not _ASKING.match(asked)
    return {
        "asks_yes_or_no": float(yes_or_no and not _ASKING.search(asked.rpartition(",")[2][:12])),
        "asks_to_explain": float(bool(_EXPLAIN.search(asked))),
        "asks_for_figure": float(bool(_FIGURE.search(asked))),
        "asks_for_list": float(bool(_LIST.search(asked))),
        "asks_for_meaning": float(bool(_MEANING.search(asked))),
        "is_keywords": float(not yes_or_no and not _ASKING.search(asked)),
        "is_informal": float(not (question[:1].isupper() and "?" in question)),
        "tells_a_story": float(len(sentence_spans(question)) > 1),
        "is_negated": float(bool(_NEGATION.search(asked))),
    }


def weigh(question: str, pool: Sequence[Evidence], search: Search, extractor: Extractor) -> list[Candidate]:
    """The statements worth a closer look, each with its signals."""
    is_keywords = question_signals(question)["is_keywords"]
    names = set(terms(" ".join(word for word in question.split()[1:] if not word.islower())))
    question = spelled_out(question)
    covers = Coverage(question, search)
    best_hit = max(evidence.hit.score for evidence in pool)
    likeliest = sorted(pool, key=lambda e: -(covers(e.statement) + covers(e.shown) + 0.1 * e.hit.score))
    candidates = [Candidate(evidence) for evidence in likeliest[:_MOST_SCORED]]
    relevance = search.reranker.scores(question, [candidate.evidence.shown for candidate in candidates])
    for candidate, score in zip(candidates, relevance, strict=True):
        evidence, hit = candidate.evidence, candidate.evidence.hit
        missing = covers.missing(f"{hit.text} {evidence.shown}")
        candidate.signals = {
            "relevance": score,
            "relevance_gap": score - max(relevance),
            "passage_relevance": hit.relevance,
            "passage_gap": hit.score - best_hit,
            "fused": hit.fused,
            "named": hit.named,
            "covered": covers(evidence.statement),
            "covered_in_context": covers(evidence.shown),
            "covered_by_passage": covers(f"{hit.text} {evidence.shown}"),
            "rarest_missing": max(missing.values(), default=0.0),
            "name_missing": float(any(term in names for term in missing)),
            "number_missing": float(any(term[0].isdigit() for term in missing)),
            "has_figure": float(
                any(word[0].isdigit() for word in set(words(evidence.statement)) - set(words(question)))
            ),
            "is_row": float(evidence.kind == "row"),
            "defines": float(_defines(evidence, covers)),
            "lists": float(bool(evidence.with_list or _ENUMERATION.search(evidence.statement))),
            "negates": float(bool(_NEGATION.search(evidence.statement.lower()))),
            "cell_asked": _cells_asked(evidence, covers)[0],
            "is_heading": float(evidence.kind == "heading"),
            "length": math.log(1 + len(evidence.statement.split())),
            "margin": _NO_SPAN,
            "span_logit": _NO_SPAN,
        }
    # The extractor was trained on well-formed questions, and people type searches.
    asked = f"What is the {question}" if is_keywords else question[:1].upper() + question[1:]
    _read(asked + "?" * ("?" not in asked), candidates, pool, covers, extractor)
    return candidates


def _defines(evidence: Evidence, covers: Coverage) -> bool:
    """Does it say what something in the question is?"""
    subject = _DEFINITION.match(evidence.citation.quote)
    named = set(terms(subject[1])) if subject else set()
    return bool(named) and named <= covers.weights.keys()


def _cells_asked(evidence: Evidence, covers: Coverage) -> tuple[float, str]:
    """How much of the question a row's best header adds to its label, and those cells in sentences."""
    if evidence.kind != "row":
        return 0.0, evidence.citation.quote
    label, *cells = [cell for cell in evidence.cells if cell.text]
    fits = [covers(f"{label.text} {cell.header}") - covers(label.text) for cell in cells]
    best = [cell for cell, fit in zip(cells, fits, strict=True) if fit == max(fits) > 0]
    if not best or any(covers(cell.text) > covers(label.text) for cell in cells):
        return max(fits, default=0.0), f"{evidence.statement}."
    return max(fits), " ".join(f"For {label.text}, the {cell.header} is {cell.text}." for cell in best)


def _read(
    question: str, candidates: list[Candidate], pool: Sequence[Evidence], covers: Coverage, extractor: Extractor
) -> None:
    """Let the extractor read the likeliest passages: all of their prose, and the best of their rows."""
    ranked = sorted(candidates, key=lambda c: -(c.signals["relevance"] + c.evidence.hit.score))
    by_hit: dict[int, list[Candidate]] = {}
    for candidate in ranked:
        by_hit.setdefault(candidate.evidence.hit.id, []).append(candidate)
    texts, places = [], []
    for group in list(by_hit.values())[:_PASSAGES_READ]:
        hit: Hit = group[0].evidence.hit
        rows = [c.evidence for c in group if c.evidence.kind == "row"][:_ROWS_READ]
        opening = _PREAMBLE if len(hit.passage.quote.split()) < _FEW_WORDS else ""
        text, spans = f"{opening}{group[0].evidence.setting}.", []
        for evidence in pool:
            if evidence.hit is hit and (evidence.kind != "row" or evidence in rows):
                said = _cells_asked(evidence, covers)[1]
                spans += [(c, len(text), len(text) + 1 + len(said)) for c in group if c.evidence is evidence]
                text += f" {said}"
        texts.append(text)
        places.append(spans)
    for text, spans, extracts in zip(texts, places, extractor.extracts(question, texts), strict=True):
        for candidate, start, end in spans:
            if best := next((extract for extract in extracts if start <= extract.start < end), None):
                candidate.signals |= {"margin": max(_NO_SPAN, best.margin), "span_logit": max(_NO_SPAN, best.logit)}
                candidate.extract = text[best.start : min(best.end, end)] if best.margin > 0 else ""
