"""Decides on a question as a whole and, where no one statement can answer it, on its parts."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..index.phrasing import spelled_out
from ..index.search import Hit, Search
from . import parts
from .calculator import asks_to_calculate, calculated
from .extractor import Extractor
from .gate import LIKELY, SURE, Decision, decide_on, each_once
from .profiles import SMALL
from .referee import Referee
from .signals import Candidate

_PART_PASSAGES = 5
_CONVINCED = math.log(SURE / (1 - SURE))


def decide(
    question: str, hits: Sequence[Hit], search: Search, extractor: Extractor, referee: Referee | None = None
) -> Decision:
    whole = decide_on(question, hits, search, extractor, referee)
    if not whole.english or not whole.picks:
        return whole

    def alone(asked: str, within: Search = search) -> Decision:
        return decide_on(asked, within.find(asked, _PART_PASSAGES), within, extractor, referee)

    if sides := parts.sides(question, search):
        found = [alone(side.question, side.search) for side in sides]
        joined = whole.joined(found, each_needed=True)
        if not all(side.is_exact for side in sides):
            return joined
        return read_together(question, replace(joined, settled=_best_of_each(found)), referee)
    if asks_to_calculate(question) and not (whole.passes(SMALL.gate) and whole.working(question, whole.picks)):
        found = [alone(lookup) for lookup in parts.operands(question)]
        picks = _best_of_each(found)
        if picks and all(part.passes(SMALL.gate) for part in found) and calculated(question, picks):
            weakest = min(found, key=lambda part: part.chance)
            return replace(weakest, picks=picks, settled=picks, ranked=each_once([*picks, *whole.ranked]))
    if clauses := parts.clauses(question):
        found = list(map(alone, clauses))
        missed = tuple(clause for clause, part in zip(clauses, found, strict=True) if part.chance < LIKELY)
        return replace(whole.joined(found, each_needed=False), doubtful=missed)
    return whole


def read_together(question: str, decision: Decision, referee: Referee | None) -> Decision:
    """The gate judges one statement. Whether those of several documents answer between them is for the referee."""
    if decision.chance >= SURE or len({pick.evidence.citation.version for pick in decision.picks}) < 2:
        return decision
    if referee is None or referee.absence:
        return decision
    [odds] = referee.odds(spelled_out(question), [" ".join(pick.evidence.shown for pick in decision.picks)])
    return replace(decision, chance=SURE if odds >= _CONVINCED else decision.chance, refereed=True)


def _best_of_each(decisions: Sequence[Decision]) -> tuple[Candidate, ...]:
    return each_once(pick for decision in decisions for pick in decision.picks[:1])
