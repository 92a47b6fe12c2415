"""What every export is made from, and the wording that the formats share."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple

from ...core.records import Answer, Citation, Claim
from ...index.store import Store
from ..recheck import Change, recheck
from ..reviews import Review, all_claims

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_MADE_BY = {
    "written": "written by a model, judged by the checker",
    "draft": "from the draft, judged by the checker",
    "quoted": "quoted from the source by code",
    "calculated": "calculated from the source by code",
}


class Entry(NamedTuple):
    """A claim as reviews number it."""

    number: int
    claim: Claim
    withheld: bool
    reviews: list[Review]

    @property
    def made_by(self) -> str:
        return _MADE_BY[self.claim.origin]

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

    @property
    def generator(self) -> str:
        return f"Quoth {version('quoth')}"

    def entries(self, answer: Answer) -> Iterator[Entry]:
        for number, claim in enumerate(all_claims(answer), 1):
            yield Entry(number, claim, number > len(answer.claims), self._reviews[answer.id, number])

    @cached_property
    def changes(self) -> dict[Citation, Change]:
        """The citations that no longer hold."""
        return {change.old: change for result in recheck(self.store, self.answers) for change in result.changes}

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
    for gap in answer.searched.unread:
        pages = f"pages {', '.join(map(str, gap.pages))}" if gap.pages else ""
        said.append(f"Not read: {gap.document} ({'; '.join(filter(None, (pages, gap.reason)))}).")
    return said


def searched(answer: Answer) -> str:
    scope = answer.searched
    within = f" matching {', '.join(scope.within)}" if scope.within else ""
    queries = "; ".join(f"“{query}”" for query in scope.queries) if scope.queries != (answer.question,) else ""
    return f"{scope.documents:,} document{'s' * (scope.documents != 1)}{within}" + f", for {queries}" * bool(queries)


def models(answer: Answer) -> list[str]:
    return [f"{job}: {model}" for job, model in answer.trace.models.items()]
