"""Picks the statements that answer a question, and gives the chance that they do.

Two linear models over the signals, fitted by benchmarks/fit_gate.py: one ranks statements, one judges the best.
A second such pair also has the referee's opinion, for questions that the first leaves in doubt.
"""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from ..core.language import is_english
from ..core.records import Claim
from ..index.phrasing import spelled_out
from ..index.search import Hit, Search
from .calculator import calculated, told_apart
from .evidence import Evidence, statements
from .extractor import Extractor
from .periods import for_a_documents_date, for_the_period
from .referee import Referee
from .signals import Candidate, Coverage, Signals, question_signals, weigh

# Statements are picked until this much of the chance is covered, but no long shots.
_ENOUGH = 0.9
_LONG_SHOT = 0.07
_MOST_PICKS = 3
# Below this chance the referee is asked, about so many of the best statements.
SURE = 0.9
_REFEREED = 5
_ALLOWANCE = 0.16
# How close to the best statement another must come to bear on the same point.
_AS_RELEVANT = 3.0
_AS_COVERING = 0.15
LIKELY = 0.5


@dataclass(frozen=True)
class Decision:
    """`ranked` holds all candidates, best first. `planted` are statements that give orders to a model."""

    chance: float = 0.0
    picks: tuple[Candidate, ...] = ()
    ranked: tuple[Candidate, ...] = ()
    planted: tuple[Evidence, ...] = ()
    english: bool = True
    # Where the question was surely taken apart, the picks that each answer a part.
    settled: tuple[Candidate, ...] = ()
    refereed: bool = False
    # Not a well-formed question about prose: a search, a story, a yes-or-no question, or one about a table.
    loose: bool = False
    # Of several questions in one, those for which no likely answer was found.
    doubtful: tuple[str, ...] = ()

    def passes(self, gate: float) -> bool:
        """A crisp question is held to more, since a near miss to one looks just like its answer."""
        return self.chance + _ALLOWANCE * (self.refereed and self.loose) >= gate

    def working(self, question: str, picks: Sequence[Candidate]) -> list[Claim]:
        """The calculation that is asked for. Picks are rivals, not operands, unless each answers a part."""
        return calculated(question, [pick for pick in picks if pick in self.settled] or told_apart(question, picks))

    @property
    def opponents(self) -> list[Evidence]:
        """Statements that bear on the question nearly as well as the best, and so might dispute it."""
        best = self.ranked[0].signals
        return [
            candidate.evidence
            for candidate in self.ranked
            if candidate.signals["relevance"] >= best["relevance"] - _AS_RELEVANT
            and candidate.signals["covered_in_context"] >= best["covered_in_context"] - _AS_COVERING
            and candidate.signals["named"] >= min(best["named"], 0)
        ]

    @property
    def whole_picks(self) -> list[Candidate]:
        """A lead-in brings its list. So does an item, if the question is about the lead-in rather than the item."""
        lists = [(c.evidence.with_list, c.signals.get("covered", 0)) for c in self.ranked if c.evidence.with_list]
        widened = []
        for pick in self.picks:
            about = pick.signals.get("covered", 1)
            leading = (whole for whole, covered in lists if whole.holds(pick.evidence) and covered >= about)
            whole = pick.evidence.with_list or next(leading, None)
            widened.append(replace(pick, evidence=whole, extract="") if whole else pick)
        distinct = each_once(widened)
        return [p for p in distinct if not any(o is not p and o.evidence.holds(p.evidence) for o in distinct)]

    def joined(self, parts: Sequence[Decision], *, each_needed: bool) -> Decision:
        """With the best statement for each part of the question, or for each follow-up search that found one."""
        refereed = any(decision.refereed for decision in (self, *parts))
        parts = [part for part in parts if part.english and part.picks and (each_needed or part.chance >= LIKELY)]
        added = [part.picks[0] for part in parts]
        picks = each_once([*added, self.picks[0]] if each_needed else [*self.picks, *added])
        together = min(part.chance for part in parts) if len(parts) > 1 else 0
        ranked = each_once([*self.ranked, *added])
        return replace(self, chance=max(self.chance, together), picks=picks, ranked=ranked, refereed=refereed)


def decide_on(
    question: str, hits: Sequence[Hit], search: Search, extractor: Extractor, referee: Referee | None = None
) -> Decision:
    texts = search.store.texts
    found = {(e.citation.version, e.citation.start): e for hit in hits[::-1] for e in statements(texts, hit)}
    pool = sorted((e for e in found.values() if not e.addresses_a_model), key=lambda e: e.citation.start)
    pool = for_a_documents_date(question, for_the_period(question, pool), search)
    planted = tuple(evidence for evidence in found.values() if evidence.addresses_a_model)
    if not pool:
        return Decision(planted=planted)
    if not is_english(question) or not is_english(hits[0].passage.quote):
        return replace(_by_words_alone(question, pool, search), planted=planted)
    decision = judged(question, weigh(question, pool, search, extractor), _weights()["first"])
    if referee and decision.chance < SURE and not referee.absence:
        second = judged(question, with_referee(question, decision, referee), _weights()["second"])
        decision = replace(second, ranked=(*second.ranked, *decision.ranked[_REFEREED:]))
    return replace(decision, planted=planted)


def with_referee(question: str, decision: Decision, referee: Referee) -> list[Candidate]:
    best = decision.ranked[:_REFEREED]
    odds = referee.odds(spelled_out(question), [candidate.evidence.shown for candidate in best])
    return [replace(c, signals=c.signals | {"referee": own}) for c, own in zip(best, odds, strict=True)]


def judged(question: str, candidates: Sequence[Candidate], weights: dict[str, Signals]) -> Decision:
    logits = [_sum(weights["ranking"], signals) for signals in ranking_signals(question, candidates)]
    shares = [math.exp(logit - max(logits)) for logit in logits]
    ranked = [
        replace(candidate, chance=share / sum(shares)) for candidate, share in zip(candidates, shares, strict=True)
    ]
    ranked.sort(key=lambda candidate: -candidate.chance)
    picks = ranked[:1]
    for candidate in ranked[1:_MOST_PICKS]:
        if sum(pick.chance for pick in picks) < _ENOUGH and candidate.chance >= _LONG_SHOT:
            picks.append(candidate)
    signals = gate_signals(question, ranked)
    chance = 1 / (1 + math.exp(-_sum(weights["gate"], signals)))
    loose, refereed = bool(signals["unlike_training"]), "referee" in signals
    return Decision(chance, tuple(picks), tuple(ranked), refereed=refereed, loose=loose)


def ranking_signals(question: str, candidates: Sequence[Candidate]) -> list[Signals]:
    asked = question_signals(question)
    return [
        {
            **own,
            "figure_lacking": asked["asks_for_figure"] * (1 - own["has_figure"]),
            "list_as_asked": asked["asks_for_list"] * own["lists"],
            "meaning_as_asked": asked["asks_for_meaning"] * own["defines"],
            "negation_lacking": asked["is_negated"] * (1 - own["negates"]),
        }
        for own in (candidate.signals for candidate in candidates)
    ]


def gate_signals(question: str, ranked: Sequence[Candidate]) -> Signals:
    """The extractor is the best witness only on the kind of question that it was trained on."""
    asked, best = question_signals(question), ranking_signals(question, ranked)[0]
    margin = max(candidate.signals["margin"] for candidate in ranked)
    refereed = max(candidate.signals.get("referee", 0.0) for candidate in ranked)
    unlike_training = max(asked["is_informal"], asked["tells_a_story"], asked["asks_yes_or_no"], best["is_row"])
    return {
        **asked,
        **best,
        "bias": 1.0,
        "best_margin": margin,
        "best_referee": refereed,
        "referee_if_unlike": unlike_training * refereed,
        "lead": ranked[0].chance,
        "unlike_training": unlike_training,
        "margin_if_unlike": unlike_training * margin,
        "relevance_if_unlike": unlike_training * best["relevance"],
        "covered_if_unlike": unlike_training * best["covered_in_context"],
        # Near misses echo their source. The further a question's words are from it, the less a low margin means.
        "margin_if_echoing": best["covered_by_passage"] * margin,
        "margin_if_reworded": unlike_training * (1 - best["covered_by_passage"]) * margin,
        "reworded": unlike_training * (1 - best["covered_by_passage"]),
        "plainly_stated": best["covered_in_context"] ** 4 * max(0, best["relevance"] - 5),
    }


@cache
def _weights() -> dict[str, dict[str, Signals]]:
    fitted: dict[str, dict[str, Signals]] = json.loads(files(__package__).joinpath("gate.json").read_bytes())["weights"]
    return fitted


def _sum(weights: Signals, signals: Signals) -> float:
    return sum(weight * signals[name] for name, weight in weights.items())


def each_once(candidates: Iterable[Candidate]) -> tuple[Candidate, ...]:
    first: dict[object, Candidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.evidence.citation, candidate)
    return tuple(first.values())


def _by_words_alone(question: str, pool: list[Evidence], search: Search) -> Decision:
    """The models know only English. In other languages, a statement must hold much of the question."""
    covers = Coverage(question, search)
    candidates = [Candidate(e, chance=(covers(e.statement) + covers(e.hit.text)) / 2) for e in pool]
    ranked = sorted((c for c in candidates if c.evidence.kind != "heading"), key=lambda candidate: -candidate.chance)
    picks = tuple(c for c in ranked[:2] if c.chance >= 0.85 * ranked[0].chance)
    return Decision(min(1, 1.25 * picks[0].chance) if picks else 0, picks, tuple(ranked), english=False)
