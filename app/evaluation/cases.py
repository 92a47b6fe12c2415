"""Reads labelled questions or labelled claims, and draws a sample of them."""

import hashlib
import json
import random
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...core.errors import ReadError, UsageError
from ...core.records import Verdict
from ...grounding.recording import tidy_question
from ..lists import json_lines, read_pairs
from .scoring import Labelled

Subject = Literal["questions", "claims"]


@dataclass(frozen=True, kw_only=True)
class Case:
    """`key` pairs a case across runs, and changes with its text or labels. `positive` is answerable, or supported."""

    id: Any
    key: str
    group: str
    kind: str
    text: str
    positive: bool
    labelled: Labelled | None = None
    evidence: tuple[str, ...] = ()


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    group: str | None = None
    kind: str | None = None


class _Gold(BaseModel):
    doc: str
    text: str = ""
    page: int | None = Field(default=None, ge=1)


class _QuestionRow(_Row):
    question: str
    answerable: bool | None = None
    answers: list[str] | None = None
    answer_parts: list[list[str]] | None = None
    evidence: list[_Gold] | None = None


class _ClaimRow(_Row):
    label: Verdict
    title: str | None = None


def read_cases(name: str, data: bytes) -> tuple[Subject, list[Case]]:
    """The first row says which of the two the file holds."""
    try:
        rows = list(json_lines(name, data))
    except ReadError as error:
        raise UsageError(f"Could not read {name}: {error}.") from error
    if not rows:
        raise UsageError(f"{name} holds no questions or claims.")
    pairs = read_pairs(name, data) if "claim" in rows[0][1] else []
    cases = []
    for place, (number, row) in enumerate(rows):
        try:
            cases.append(_claim(row, *pairs[place]) if pairs else _question(row, row.get("id", number)))
        except ValidationError as error:
            fault = error.errors()[0]
            raise UsageError(f'{name}, line {number}: "{".".join(map(str, fault["loc"]))}": {fault["msg"]}.') from None
        except UsageError as error:
            raise UsageError(f"{name}, line {number}: {error}") from None
    return get_args(Subject)[bool(pairs)], cases


def drawn(cases: list[Case], each: int | None) -> list[Case]:
    """Up to `each` of either label, in the file's order. Always the same ones, so that runs can be compared."""
    if each is None:
        return cases
    taken: Counter[bool] = Counter()
    places = []
    for place in random.Random(0).sample(range(len(cases)), len(cases)):
        taken[cases[place].positive] += 1
        if taken[cases[place].positive] <= each:
            places.append(place)
    return [cases[place] for place in sorted(places)]


def _question(row: dict[str, Any], name: Any) -> Case:
    given = _QuestionRow.model_validate(row)
    labelled = Labelled.of(given.model_dump(exclude_none=True))
    if not labelled.parts and not labelled.evidence and given.answerable is not False:
        raise UsageError('The question has no label. Give "answers" or "evidence", or "answerable": false.')
    if any(not gold.text and not gold.page for gold in labelled.evidence):
        raise UsageError('Each piece of evidence needs its "text" or its "page".')
    text = tidy_question(labelled.question)
    key = _key(text, labelled.answerable, labelled.parts, [vars(gold) for gold in labelled.evidence])
    group, kind = given.group or key, given.kind or ""
    return Case(id=name, key=key, group=group, kind=kind, text=text, positive=labelled.answerable, labelled=labelled)


def _claim(row: dict[str, Any], name: Any, claim: str, texts: list[str]) -> Case:
    given = _ClaimRow.model_validate(row)
    evidence = tuple(f"{given.title}: {text}" if given.title else text for text in texts)
    supported = given.label == "supported"
    key = _key(claim, supported, evidence)
    group, kind = given.group or key, given.kind or ""
    return Case(id=name, key=key, group=group, kind=kind, text=claim, positive=supported, evidence=evidence)


def _key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
