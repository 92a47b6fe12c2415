"""Saved answers. Each is one JSON record, which holds its quotes and so outlives its sources."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from ..core.database import Database
from ..core.errors import NotFoundError
from ..core.records import Answer, Citation, Claim, answer_text

PURGED = "[purged]"


@cache
def answer_type() -> TypeAdapter[Answer]:
    return TypeAdapter(Answer)


def cited(answer: Answer) -> Iterator[Citation]:
    """Every span that a claim rests on or conflicts with, withheld claims included."""
    for claim in (*answer.claims, *answer.withheld):
        yield from (*claim.citations, *claim.conflicts)


class Answers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, answer: Answer, batch_key: str | None = None) -> Answer:
        """From now on, the versions that it cites are kept. Returns it as saved."""
        with self._database.transaction() as sql:
            seen = {(c.version, c.sha256) for c in (*cited(answer), *answer.trace.evidence, *answer.searched.nearest)}
            held = "SELECT reading FROM versions WHERE id = ?"
            if gone := {sha256 for version, sha256 in seen if self._database.value(held, version) is None}:
                reason = "A document was removed while this was being answered. Ask again."
                answer = replace(_without(answer, gone), status="error", reason=reason, text="", claims=(), withheld=())
            record = answer_type().dump_json(answer).decode()
            sql.execute("INSERT INTO answers VALUES (NULL, ?, ?, ?)", (answer.id, batch_key, record))
            sql.executemany(
                "INSERT OR IGNORE INTO cited VALUES (?, ?)", ((c.version, answer.id) for c in cited(answer))
            )
        return answer

    def get(self, answer_id: str) -> Answer:
        record = self._database.value("SELECT record FROM answers WHERE id = ?", answer_id)
        if record is None:
            raise NotFoundError(f"No saved answer has the id {answer_id!r}. `quoth answers` lists them.")
        return answer_type().validate_json(record)

    def listing(self, ids: Sequence[str] = (), *, last: int | None = None) -> list[Answer]:
        """Those with these ids, or else all, or the last few. Oldest first."""
        if ids:
            return [self.get(answer_id) for answer_id in dict.fromkeys(ids)]
        rows = self._database.rows(
            "SELECT record FROM answers ORDER BY number DESC LIMIT ?", -1 if last is None else last
        )
        return [answer_type().validate_json(row[0]) for row in reversed(rows)]

    def from_batch(self, batch_key: str) -> Answer | None:
        """What an earlier run of the same batch saved, unless it failed."""
        answer_id = self._database.value("SELECT id FROM answers WHERE batch_key = ? ORDER BY number DESC", batch_key)
        answer = self.get(answer_id) if answer_id else None
        return answer if answer and answer.status != "error" else None

    def purge(self, hashes: set[str]) -> None:
        """Take the text of these files, and all that was written from it, out of every answer and review."""
        with self._database.transaction() as sql:
            for sha256 in hashes:
                for row in self._database.rows("SELECT id FROM answers WHERE instr(record, ?)", sha256):
                    before = self.get(row["id"])
                    after = _without(before, hashes)
                    record = answer_type().dump_json(after).decode()
                    sql.execute("UPDATE answers SET record = ?, batch_key = NULL WHERE id = ?", (record, after.id))
                    if after.purged:
                        sql.execute("UPDATE reviews SET note = ? WHERE answer = ? AND note != ''", (PURGED, after.id))


def _without(answer: Answer, hashes: set[str]) -> Answer:
    def citation(span: Citation) -> Citation:
        return replace(span, quote=PURGED, context=(), locator=None) if span.sha256 in hashes else span

    shown = {span.document for span in answer.trace.evidence if span.sha256 in hashes}

    def claim(old: Claim) -> Claim:
        touched = any(span.sha256 in hashes for span in (*old.citations, *old.conflicts))
        # A withheld claim may have been written from any of the evidence, whatever it cites.
        if not touched and not (shown and old in answer.withheld):
            return old
        spans = tuple(map(citation, old.citations)), tuple(map(citation, old.conflicts))
        return replace(old, text=PURGED, reason=PURGED, deciding="", citations=spans[0], conflicts=spans[1])

    claims, withheld = tuple(map(claim, answer.claims)), tuple(map(claim, answer.withheld))
    names = {span.document for span in cited(answer) if span.sha256 in hashes}
    draft = answer.draft
    for new in claims:  # A draft often quotes its source. The same length keeps the other claims' offsets true.
        if draft and new.text == PURGED and new.start is not None and new.end is not None:
            draft = draft[: new.start] + "█" * (new.end - new.start) + draft[new.end :]
    searched = answer.searched
    trace = replace(answer.trace, evidence=tuple(map(citation, answer.trace.evidence)))
    if names or shown:
        # A model's follow-up searches repeat what it read.
        trace, searched = replace(trace, raw_output=()), replace(searched, queries=searched.queries[:1])
    return replace(
        answer,
        claims=claims,
        withheld=withheld,
        text=answer_text(claims) if answer.text and claims else answer.text,
        draft=draft,
        trace=trace,
        searched=replace(searched, nearest=tuple(span for span in searched.nearest if span.sha256 not in hashes)),
        purged=tuple(sorted({*answer.purged, *names})),
    )
