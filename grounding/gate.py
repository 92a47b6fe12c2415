"""Picks the statements that answer a question, and gives the chance that they do.

Two logistic models over the signals, fitted by benchmarks/fit_gate.py: one ranks statements, one judges the best.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from ..grounding.checker.language import is_english
from ..index.search import Hit, Search
from .evidence import Evidence, statements
from .extractor import Extractor
from .signals import Candidate, Coverage, Signals, question_signals, weigh

_RUNNER_UP = 0.3
_MOST_PICKS = 3
_AS_RELEVANT = 3.0
_AS_COVERING = 0.15


@dataclass(frozen=True)
class Decision:
    """`ranked` holds all candidates, best first. `planted` are statements that give orders to a model."""

    chance: float = 0.0
    picks: tuple[Candidate, ...] = ()
    ranked: tuple[Candidate, ...] = ()
    planted: tuple[Evidence, ...] = ()
    english: bool = True

    @property
    def opponents(self) -> list[Evidence]:
        """Statements that bear on the question nearly as well as the best, and so might dispute it."""
        best = self.ranked[0].signals
        return [
            candidate.evidence
            for candidate in self.ranked
            if candidate.signals["relevance"] >= best["relevance"] - _AS_RELEVANT
            and candidate.signals["covered_in_context"] >= best["covered_in_context"] - _AS_COVERING
            and candidate.signals["named"] >= 0
        ]

    def joined(self, further: Sequence["Decision"]) -> "Decision":
        """With what the follow-up searches found."""
        answered = [decision for decision in further if decision.english and decision.chance >= 0.5]
        added = [decision.picks[0] for decision in answered]
        return replace(
            self,
            chance=max(self.chance, min(d.chance for d in answered) if len(answered) == len(further) > 1 else 0),
            picks=_each_once([*self.picks, *added]),
            ranked=_each_once([*self.picks, *added, *self.ranked]),
        )


def _each_once(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    first: dict[object, Candidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.evidence.citation, candidate)
    return tuple(first.values())


@cache
def _weights() -> dict[str, Signals]:
    fitted: dict[str, Signals] = json.loads(files(__package__).joinpath("gate.json").read_bytes())["weights"]
    return fitted


def chance(weights: Signals, signals: Signals) -> float:
    logit = weights["bias"] + sum(weight * signals[name] for name, weight in weights.items() if name != "bias")
    return 1 / (1 + math.exp(-logit))


def ranking_signals(asked: Signals, own: Signals, others: Sequence[Signals]) -> Signals:
    return own | {"margin_gap": own["margin"] - max(other["margin"] for other in others)}


def gate_signals(asked: Signals, best: Signals, others: Sequence[Signals]) -> Signals:
    return asked | best


def decide(question: str, hits: Sequence[Hit], search: Search, extractor: Extractor) -> Decision:
    found = {
        (e.citation.version, e.citation.start): e for hit in hits[::-1] for e in statements(search.store.texts, hit)
    }
    pool = sorted((e for e in found.values() if not e.addresses_a_model), key=lambda e: e.citation.start)
    planted = tuple(evidence for evidence in found.values() if evidence.addresses_a_model)
    if not pool:
        return Decision(planted=planted)
    if not is_english(question) or not is_english(hits[0].passage.quote):
        return _by_words_alone(question, pool, search, planted)
    candidates = weigh(question, pool, search, extractor)
    asked, everyone = question_signals(question), [candidate.signals for candidate in candidates]
    for candidate in candidates:
        candidate.chance = chance(_weights()["ranking"], ranking_signals(asked, candidate.signals, everyone))
    ranked = sorted(candidates, key=lambda candidate: -candidate.chance)
    answered = chance(_weights()["gate"], gate_signals(asked, ranked[0].signals, everyone))
    return Decision(answered, _picks(ranked), tuple(ranked), planted)


def _picks(ranked: Sequence[Candidate]) -> tuple[Candidate, ...]:
    return tuple(c for c in ranked[:_MOST_PICKS] if c.chance >= _RUNNER_UP * ranked[0].chance)


def _by_words_alone(question: str, pool: list[Evidence], search: Search, planted: tuple[Evidence, ...]) -> Decision:
    """The models know only English. In other languages, a statement must hold much of the question."""
    covers = Coverage(question, search)
    candidates = [
        Candidate(e, chance=(covers(e.statement) + covers(e.hit.text)) / 2) for e in pool if e.kind != "heading"
    ]
    ranked = sorted(candidates, key=lambda candidate: -candidate.chance)
    picks = tuple(c for c in ranked[:2] if c.chance >= 0.85 * ranked[0].chance)
    return Decision(min(1, 1.25 * picks[0].chance) if picks else 0, picks, tuple(ranked), planted, english=False)
