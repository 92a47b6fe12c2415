"""Tests what a "why" question takes for granted."""

import re

from ..core.records import Claim
from .checker.checker import Checker
from .evidence import pair_of
from .gate import Decision
from .repair import as_claim

_WHY = re.compile(
    r"why (?:(?:do|does|did)|(?P<verb>is|are|was|were|has|have|must|can|may|will)) (?P<rest>[^?]+)\??", re.I
)
_SUBJECT = re.compile(r"(?:(?:the|an?|our|this) )?(?:(?:[A-Z][\w&.-]* )+|\S+ )")


def premise_of(question: str) -> str | None:
    """ "Why is the rent £5?" assumes "The rent is £5." """
    asked = _WHY.fullmatch(question)
    subject = _SUBJECT.match(asked["rest"]) if asked else None
    if not asked or not subject:
        return None
    verb = f"{asked['verb'].lower()} " if asked["verb"] else ""
    statement = subject[0] + verb + asked["rest"][subject.end() :]
    return f"{statement[0].upper()}{statement[1:].strip()}."


def refuted_premise(question: str, decision: Decision, checker: Checker) -> Claim | None:
    """The premise as a claim, if the best evidence contradicts it and nothing nearly as good supports it."""
    premise = premise_of(question)
    if premise is None or not decision.english or not decision.ranked:
        return None
    bearing = decision.opponents[:3]
    judgements = checker.check([pair_of(premise, [evidence]) for evidence in bearing])
    if judgements[0].verdict != "contradicted" or any(judgement.verdict == "supported" for judgement in judgements):
        return None
    return as_claim(premise, bearing[:1], judgements[0])
