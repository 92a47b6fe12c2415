"""Finds saved answers a screenful at a time, however many the library holds."""

import json
from typing import NamedTuple

from ...core.records import Answer
from ..library import Library

_IS_DRAFT = "json_extract(record, '$.mode') = 'check'"


class Checklist(NamedTuple):
    """One run of a list of questions. `cells` maps the documents asked, then a question's number, to an answer's id."""

    questions: dict[int, str]
    cells: dict[tuple[str, ...], dict[int, str]]


class Saved:
    def __init__(self, library: Library) -> None:
        self._library, self._database = library, library.store.database

    def get(self, *ids: str) -> list[Answer]:
        return self._library.answers(*ids) if ids else []

    def newest_number(self) -> int:
        return int(self._database.value("SELECT coalesce(max(number), 0) FROM answers"))

    def conversation(self, after: int, most: int) -> list[str]:
        """The ids of questions that were asked one by one, newest first."""
        return self._ids(f"number > ? AND batch_key IS NULL AND NOT {_IS_DRAFT}", after, most=most)

    def drafts(self, most: int) -> list[str]:
        return self._ids(f"batch_key IS NULL AND {_IS_DRAFT}", most=most)

    def matching(self, words: str) -> list[str]:
        """The ids of those whose question, answer or draft holds all the words, newest first."""
        if not (wanted := words.casefold().split()):
            return self._ids("true")
        rows = self._database.rows(
            """SELECT id, json_extract(record, '$.question'), json_extract(record, '$.text'),
                      coalesce(json_extract(record, '$.draft'), '')
               FROM answers ORDER BY number DESC"""
        )
        texts = ((row[0], " ".join(row).casefold()) for row in rows)
        return [key for key, text in texts if all(word in text for word in wanted)]

    def checklists(self, most: int) -> dict[str, Answer]:
        """Each batch's first answer, the batch that was added to last coming first."""
        rows = self._database.rows(
            """SELECT batch, id FROM answers JOIN (
                   SELECT json_extract(batch_key, '$[0]') AS batch, min(number) AS first, max(number) AS last
                   FROM answers WHERE batch_key IS NOT NULL GROUP BY batch
               ) ON number = first ORDER BY last DESC LIMIT ?""",
            most,
        )
        return dict(zip((row[0] for row in rows), self.get(*(row[1] for row in rows)), strict=True))

    def batch_of(self, answer_id: str) -> str | None:
        query = "SELECT json_extract(batch_key, '$[0]') FROM answers WHERE id = ?"
        batch: str | None = self._database.value(query, answer_id)
        return batch

    def checklist(self, batch: str) -> Checklist:
        cells: dict[tuple[str, ...], dict[int, str]] = {}
        examples = {}
        for key, answer_id in self._database.rows(
            "SELECT batch_key, id FROM answers WHERE batch_key GLOB ? ORDER BY number", f'[[]"{batch}"*'
        ):
            _, number, scope = json.loads(key)
            cells.setdefault(tuple(scope), {})[number] = examples[number] = answer_id
        questions = {number: self.get(examples[number])[0].question for number in sorted(examples)}
        return Checklist(questions, cells)

    def searchable(self) -> list[str]:
        """The names of the documents that a question can be put to."""
        return [row[0] for row in self._database.rows("SELECT name FROM documents WHERE version NOT NULL ORDER BY 1")]

    def unreadable(self) -> list[str]:
        query = "SELECT name FROM documents WHERE version IS NULL AND state = 'present' ORDER BY name"
        return [row[0] for row in self._database.rows(query)]

    def _ids(self, condition: str, *values: object, most: int = -1) -> list[str]:
        query = f"SELECT id FROM answers WHERE {condition} ORDER BY number DESC LIMIT ?"
        return [row[0] for row in self._database.rows(query, *values, most)]
