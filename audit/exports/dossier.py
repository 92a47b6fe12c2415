"""What every export is made from, and the wording that the formats share."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple

from ...core.records import WORST_FIRST, Answer, Citation, Claim
from ...index.store import Store
from ..answers import cited
from ..recheck import Change, recheck
from ..reviews import Review, all_claims, when

VERDICTS = {
    "supported": "The cited text states all of it.",
    "partial": "The cited text states some of it, or states it under a condition that the claim drops.",
    "contradicted": "The cited text says otherwise.",
    "unsupported": "The cited text does not say.",
    "unchecked": "The checker could not judge it.",
}
METHOD = (
    "Each quote was cut from the document by code, and is shown in the version that was cited. A verdict says whether "
    "the cited text supports a claim, not whether the document is right, and the checker can be wrong. A withheld "
    "claim failed its check and was no part of the answer. A review is a person's decision, kept beside the verdict."
)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_MADE_BY = {
    "written": "Written by a model",
    "draft": "From the draft",
    "quoted": "Copied by code, not written by a model",
    "calculated": "Calculated by code, not by a model",
}


class Entry(NamedTuple):
    """A claim as reviews number it."""

    number: int
    claim: Claim
    withheld: bool
    reviews: list[Review]

    @property
    def grounds(self) -> str:
        """The verdict's reason, and who made the claim. A score means something only where the checker gave it."""
        claim = self.claim
        judged = claim.origin in ("written", "draft") and claim.verdict != "unchecked"
        reason = f"{claim.reason[:1].upper()}{claim.reason[1:].rstrip('.')}. " * bool(claim.reason)
        return reason + _MADE_BY[claim.origin] + f"; chance of support {claim.score:.0%}" * judged + "."

    @property
    def sources(self) -> list[tuple[str, Citation]]:
        """Each with its relation to the claim."""
        return [*(("cites", c) for c in self.claim.citations), *(("conflicts", c) for c in self.claim.conflicts)]


@dataclass
class Dossier:
    store: Store
    answers: Sequence[Answer]
    reviews: Sequence[Review]
    exported: str
    password: str | None
    on_gap: Callable[[str], None]

    @property
    def generator(self) -> str:
        return f"Quoth {version('quoth')}"

    def entries(self, answer: Answer) -> Iterator[Entry]:
        for number, claim in enumerate(all_claims(answer), 1):
            yield Entry(number, claim, number > len(answer.claims), self._reviews[answer.id, number])

    def totals(self) -> list[tuple[int, str]]:
        """The figures that open a report. Those of zero are left out."""
        entries = [entry for answer in self.answers for entry in self.entries(answer)]
        shown = [entry.claim for entry in entries if not entry.withheld]
        ends = Counter("draft" if answer.mode == "check" else answer.status for answer in self.answers)
        counts = {
            "Questions answered": ends["answered"],
            "“I do not know”": ends["unknown"],
            "Errors": ends["error"],
            "Drafts checked": ends["draft"],
            **{f"Claims {verdict}": sum(c.verdict == verdict for c in shown) for verdict in reversed(WORST_FIRST)},
            "Claims withheld": len(entries) - len(shown),
            "Claims disputed": sum(bool(claim.conflicts) for claim in shown),
            "Claims reviewed": sum(bool(entry.reviews) for entry in entries),
            "Rejected or overridden": sum(e.reviews[-1].decision != "accept" for e in entries if e.reviews),
            "Citations changed since": len(self.changes),
        }
        return [(count, name) for name, count in counts.items() if count]

    def flags(self, answer: Answer) -> list[str]:
        """What stands against an answer's text, to be shown beside it."""
        said = []
        for entry in self.entries(answer):
            if entry.reviews and not entry.reviews[-1].agrees_with(entry.claim.verdict):
                said.append(f"Claim {entry.number} was {entry.reviews[-1].outcome} on review.")
        changed = dict.fromkeys(citation.document for citation in cited(answer) if citation in self.changes)
        return said + [f"Cited text has since changed or gone: {', '.join(changed)}."] * bool(changed)

    def files(self) -> list[tuple[str, str]]:
        """The name and hash of each file that is cited."""
        return sorted({(citation.document, citation.sha256) for answer in self.answers for citation in cited(answer)})

    @cached_property
    def changes(self) -> dict[Citation, Change]:
        """The citations that no longer hold."""
        results = recheck(self.store, self.answers)
        for note in dict.fromkeys(note for result in results for note in result.notes):
            self.on_gap(note)
        return {change.old: change for result in results for change in result.changes}

    @cached_property
    def _reviews(self) -> dict[tuple[str, int], list[Review]]:
        found = defaultdict(list)
        for review in self.reviews:
            found[review.answer_id, review.claim].append(review)
        return found


def visible(text: str) -> str:
    """Control characters and direction overrides are spelled out: they would vanish, or disguise their neighbours."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def outcome(answer: Answer) -> str:
    """How it ended, in a few words."""
    if answer.status == "error":
        return f"Error: {answer.reason}"
    if answer.status == "unknown":
        return f"{'Nothing was checked' if answer.mode == 'check' else 'I do not know'}: {answer.reason}."
    if answer.mode != "check":
        return "Answered."
    supported = sum(claim.verdict == "supported" for claim in answer.claims)
    return f"Draft checked: {supported:,} of {len(answer.claims):,} claims supported."


def remarks(answer: Answer) -> list[str]:
    """All that a reader should know beside the claims."""
    said = [*answer.notes, *(f"Purged since: {name}." for name in answer.purged)]
    return said + [f"Not read: {gap.description}." for gap in answer.searched.unread]


def searched(answer: Answer) -> str:
    scope = answer.searched
    within = f" matching {', '.join(scope.within)}" if scope.within else ""
    queries = "; ".join(f"“{query}”" for query in scope.queries) if scope.queries != (answer.question,) else ""
    return f"{scope.documents:,} document{'s' * (scope.documents != 1)}{within}" + f", for {queries}" * bool(queries)


def models(answer: Answer) -> list[str]:
    return [f"{job}: {model}" for job, model in answer.trace.models.items()]


def particulars(answer: Answer) -> str:
    mode = "" if answer.mode == "check" else f"{answer.mode} mode · "
    return f"{answer.id} · {when(answer.created)} · {mode}searched {searched(answer)}"


def markers(answer: Answer) -> dict[Citation, int]:
    """The [n] of each citation in the answer's text. A draft has none."""
    return {} if answer.mode == "check" else {citation: n for n, citation in enumerate(answer.citations, 1)}
