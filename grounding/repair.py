"""Checks written claims against what they cite, and mends or withholds those that fail."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..core.records import Claim, without_markers
from ..index.terms import terms
from .checker.checker import Checker
from .checker.records import Judgement
from .draft_claims import after
from .evidence import Evidence, pair_of
from .signals import Candidate
from .writer import Written

_OTHERS_TRIED = 3
_MOSTLY = 0.8
_MOST_OPPONENTS = 2


@dataclass
class Checked:
    claims: list[Claim] = field(default_factory=list)
    withheld: list[Claim] = field(default_factory=list)

    def cites(self, evidence: Evidence) -> bool:
        return any(evidence.citation in claim.citations for claim in self.claims)


def quoted(evidence: Evidence) -> Claim:
    """The source's own words, which code has cut from it and joined to their lead-in or headers."""
    return Claim(
        text=without_markers(evidence.captioned(evidence.statement)),
        verdict="supported",
        score=1.0,
        reason="the claim quotes the source",
        citations=(evidence.citation,),
        deciding=evidence.citation.quote,
        origin="quoted",
    )


def as_claim(text: str, cited: Sequence[Evidence], judgement: Judgement) -> Claim:
    """Only the citations that the verdict rests on are kept."""
    used = {source for source, _, _ in judgement.used}
    return Claim(
        text=text,
        verdict=judgement.verdict,
        score=round(judgement.score, 4),
        reason=judgement.reason,
        citations=tuple(evidence.citation for place, evidence in enumerate(cited) if place in used or not used),
        deciding=judgement.deciding,
    )


def check(written: Sequence[Written], evidence: Sequence[Evidence], checker: Checker) -> Checked:
    """Judge each claim by only what it cites. One that fails, short of a contradiction, tries the other evidence."""
    checked = Checked()
    written = [claim for claim in dict.fromkeys(written) if claim.text]
    cited = [[evidence[number] for number in claim.evidence] for claim in written]
    judgements = checker.check([pair_of(claim.text, own) for claim, own in zip(written, cited, strict=True)])
    for draft, own, judgement in zip(written, cited, judgements, strict=True):
        claim = as_claim(draft.text, own, judgement)
        if claim.verdict in ("unsupported", "partial"):
            claim = _cited_again(claim, own, evidence, checker) or claim
        kept = checked.claims if claim.verdict == "supported" else checked.withheld
        if claim not in kept:
            kept.append(claim)
    return checked


def _cited_again(claim: Claim, own: list[Evidence], evidence: Sequence[Evidence], checker: Checker) -> Claim | None:
    said = set(terms(claim.text))
    others = sorted((e for e in evidence if e not in own), key=lambda e: -len(said.intersection(terms(e.shown))))
    # A partly supported claim keeps its citations: they may hold the condition that it drops.
    tries = [[*own, other] if claim.verdict == "partial" else [other] for other in others[:_OTHERS_TRIED]]
    judgements = checker.check([pair_of(claim.text, cited) for cited in tries])
    passed = (as_claim(claim.text, *found) for found in zip(tries, judgements, strict=True))
    return next((claim for claim in passed if claim.verdict == "supported"), None)


def complete(claims: Sequence[Claim], needed: Sequence[Candidate]) -> list[Claim]:
    """Quote each needed statement whose answer the claims have lost, in place of claims that cite only it."""
    result = list(claims)
    for candidate in needed:
        citation = candidate.evidence.citation
        if not any(_carries(claim, candidate) for claim in result):
            place = next((i for i, claim in enumerate(result) if claim.citations == (citation,)), len(result))
            result = [claim for claim in result if claim.citations != (citation,)]
            result.insert(place, quoted(candidate.evidence))
    return result


def _carries(claim: Claim, candidate: Candidate) -> bool:
    citation, said = candidate.evidence.citation, set(terms(claim.text))
    whole, answer = set(terms(candidate.evidence.statement)), set(terms(candidate.extract))
    if citation not in claim.citations:  # It may have come in as the antecedent of the claim's own source.
        before = [
            s for c in claim.citations if c.version == citation.version for s in c.context if s.start == citation.start
        ]
        return bool(before) and whole <= said
    if answer and len(said - answer) > 1:  # A bare name passes any check, and states nothing.
        return answer <= said
    return len(whole & said) >= len(whole) * _MOSTLY


def with_exceptions(claims: Sequence[Claim], evidence: Sequence[Evidence]) -> list[Claim]:
    """After each claim, the sentence that limits its source."""
    limits = {e.citation: e.limit for e in evidence if e.limit}
    cited = {citation for claim in claims for citation in claim.citations}
    result = []
    for claim in claims:
        result.append(claim)
        for limit in filter(None, map(limits.get, claim.citations)):
            if limit.citation not in cited:
                cited.add(limit.citation)
                result.append(quoted(limit))
    return result


def with_conflicts(claims: Sequence[Claim], opponents: Sequence[Evidence], checker: Checker) -> list[Claim]:
    """Where another document contradicts a claim, mark the claim and quote that document too."""
    result = list(claims)
    for place, claim in enumerate(claims):
        own = {citation.sha256 for citation in claim.citations}
        others = [evidence for evidence in opponents if evidence.citation.sha256 not in own][:_MOST_OPPONENTS]
        before = " ".join(span.quote for span in claim.citations[0].context if span.role == "antecedent")
        # "It opened in 1961" would conflict with anything else that ever opened.
        if (text := after(before, claim.text)) is None:
            continue
        for other, judgement in zip(others, checker.check([pair_of(text, [e]) for e in others]), strict=True):
            if judgement.verdict == "contradicted":
                result[place] = replace(result[place], conflicts=(*result[place].conflicts, other.citation))
                if not any(other.citation in shown.citations for shown in result):
                    result.append(replace(quoted(other), conflicts=claim.citations))
    return result
