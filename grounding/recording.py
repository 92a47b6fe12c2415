"""The parts of a saved answer that say how it was made."""

import secrets
from collections.abc import Sequence

from ..core import models
from ..core.errors import UsageError
from ..core.records import Searched, Unread
from ..core.settings import Settings
from ..index.documents import matching
from ..index.search import Search

LONGEST_QUESTION = 1000


def new_id() -> str:
    return "a" + secrets.token_hex(5)


def tidy_question(question: str) -> str:
    question = " ".join(question.encode(errors="replace").decode().split())
    if not question:
        raise UsageError("The question is empty.")
    if len(question) > LONGEST_QUESTION:
        raise UsageError(f"The question has {len(question):,} characters, and the limit is {LONGEST_QUESTION:,}.")
    return question


def identities(settings: Settings, *jobs: str) -> dict[str, str]:
    with models.loading():
        return {job: models.identity(getattr(settings, job)) for job in jobs}


def searched(search: Search, queries: Sequence[str]) -> Searched:
    """What was searched, and what in it could not be read."""
    incomplete = search.store.documents.listing(incomplete=True)
    names = {d.document for d in incomplete} | {version.document for version in search.versions}
    chosen = set[str]().union(*(matching(names, pattern) for pattern in search.within))
    unread = [
        Unread(document=d.document, pages=d.unread_pages, reason="; ".join(filter(None, (d.error, *d.warnings))))
        for d in incomplete
        if not search.within or d.document in chosen
    ]
    return Searched(documents=len(search.versions), queries=tuple(queries), within=search.within, unread=tuple(unread))


def index_notes(search: Search) -> list[str]:
    pending = search.store.unembedded()
    return [f"{pending:,} passages were not embedded yet, and were searched by keyword only."] if pending else []
