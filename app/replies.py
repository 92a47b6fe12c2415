"""The records that the servers send, in the shapes that the command line prints with `--json`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core import models
from ..core.records import Answer, Passage
from .library import Library


@dataclass(frozen=True, kw_only=True)
class SavedAnswer(Answer):
    """An answer, or the report on a draft. `answer_id` names it in the library."""

    answer_id: str


@dataclass(frozen=True, kw_only=True)
class Found:
    """The best passages, best first."""

    id: int | str
    question: str
    passages: list[Passage]
    seconds: float
    notes: tuple[str, ...]


def saved(answer: Answer) -> SavedAnswer:
    return SavedAnswer(**vars(answer), answer_id=answer.id)


def found(library: Library, question: str, k: int, within: Sequence[str]) -> Found:
    pending, began = library.store.unembedded(), models.working_time()
    passages = library.search(question, k, within=within)
    seconds = round(models.working_time() - began, 3)
    notes = (f"{pending:,} passages are not embedded yet, and were searched by keyword only.",) if pending else ()
    return Found(id=1, question=question, passages=passages, seconds=seconds, notes=notes)
