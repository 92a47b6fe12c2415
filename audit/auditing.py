"""Audit: what can be done with a library's saved answers. It is `library.audit`."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from ..core.database import now
from ..core.errors import UsageError
from ..core.records import Citation, Verdict
from ..index.store import Store
from .answers import Answers
from .exports.dossier import Dossier
from .recheck import Recheck, recheck
from .reviews import Agreement, Decision, Queued, Review, Reviews
from .views import View, view


class Format(NamedTuple):
    """`caution` is to be shown to whoever exports it."""

    suffix: str
    mime: str
    description: str
    module: str
    caution: str = ""


_WHOLE_PAGES = "It shows each cited page whole, and the text around each quote."
FORMATS = {
    "csv": Format(".csv", "text/csv", "A row for each claim and citation", "tables"),
    "xlsx": Format(
        ".xlsx",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "The same rows, as a workbook",
        "tables",
    ),
    "json": Format(".json", "application/json", "The complete records", "records"),
    "html": Format(".html", "text/html", "A printable report with page images", "report", _WHOLE_PAGES),
    "pdf": Format(
        ".pdf", "application/pdf", "The cited pages, highlighted", "pages", "It holds each cited page whole."
    ),
    "bundle": Format(
        ".zip",
        "application/zip",
        "Records and cited originals, for `quoth verify`",
        "bundle",
        "It holds every cited document whole, with the text of locked ones unlocked.",
    ),
}


class Audit:
    def __init__(self, store: Store, answers: Answers) -> None:
        self._store, self._answers = store, answers
        self._reviews = Reviews(store.database, answers)

    def review(
        self,
        answer_id: str,
        claim: int,
        decision: Decision,
        *,
        reviewer: str,
        note: str = "",
        verdict: Verdict | None = None,
    ) -> Review:
        """Append a decision on the claim itself, whatever its verdict. `claim` counts from 1, the withheld last.

        `accept`: it can be relied on. `reject`: it cannot. `override`: it should have had `verdict`.
        """
        return self._reviews.add(answer_id, claim, decision, reviewer, note, verdict)

    def reviews(self, answer_id: str | None = None) -> list[Review]:
        """Oldest first. The last for a claim is the one that stands."""
        return self._reviews.listing(answer_id)

    def queue(self, limit: int | None = 50) -> list[Queued]:
        """Unreviewed claims: first the shown ones that failed or are disputed, then by how unsure the checker was."""
        return self._reviews.queue(limit)

    def agreement(self) -> list[Agreement]:
        """One for each verdict, worst first."""
        return self._reviews.agreement()

    def recheck(self, *ids: str) -> list[Recheck]:
        """Compare what these answers, or all, cite with the documents as they were last ingested."""
        with self._store.database.transaction(write=False):
            return recheck(self._store, self._answers.listing(ids))

    def view(self, citation: Citation, password: str | None = None) -> View:
        """The citation in its place, in the version that was cited."""
        return view(self._store, citation, password)

    def export(
        self, format: str, *ids: str, password: str | None = None, on_gap: Callable[[str], None] = lambda _: None
    ) -> bytes:
        """These answers, or all, in one of `FORMATS`. `password` opens the pages of locked PDFs.

        `on_gap` is told what the sender should know: pages that could not be drawn, and edits not yet ingested.
        """
        if format not in FORMATS:
            raise UsageError(f"The format is {format!r}, and must be one of {', '.join(FORMATS)}.")
        write = getattr(import_module(f".exports.{FORMATS[format].module}", __package__), f"write_{format}")
        with self._store.database.transaction(write=False):
            answers = self._answers.listing(ids)
            chosen = {answer.id for answer in answers}
            reviews = [review for review in self.reviews() if review.answer_id in chosen]
            content: bytes = write(Dossier(self._store, answers, reviews, now(), password, on_gap))
        return content
