"""Reads the lists that batches run on: questions, and pairs of claim and evidence."""

import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

from ..core.errors import ReadError, UsageError
from ..grounding.recording import tidy_question
from ..ingest.readers.decoding import decode
from ..ingest.readers.formats import read_rows

_QUESTION_HEADERS = ("question", "questions", "query")


class Question(NamedTuple):
    id: Any
    text: str


class GivenPair(NamedTuple):
    id: Any
    claim: str
    evidence: list[str]


def read_questions(name: str, data: bytes) -> list[Question]:
    """From JSON Lines, a CSV or XLSX table, or text with a question a line. A missing id is the line's number."""
    suffix = PurePath(name).suffix.lower()
    try:
        if suffix in (".csv", ".tsv", ".xlsx"):
            found = _from_table(name, read_rows(name, data))
        elif suffix in (".jsonl", ".ndjson", ".json") or decode(data).lstrip().startswith("{"):
            found = [(n, row.get("id", n), _text(name, n, row, "question")) for n, row in json_lines(name, data)]
        else:
            found = [(number, number, line) for number, line in _lines(data)]
    except ReadError as error:
        raise UsageError(f"Could not read {name}: {error}.") from error
    if not found:
        raise UsageError(f"{name} holds no questions.")
    questions = []
    for number, key, text in found:
        try:
            questions.append(Question(key, tidy_question(text)))
        except UsageError as error:
            raise UsageError(f"{name}, line {number}: {error}") from None
    return questions


def read_pairs(name: str, data: bytes) -> list[GivenPair]:
    pairs = []
    for number, row in json_lines(name, data):
        evidence = [row["evidence"]] if isinstance(row.get("evidence"), str) else row.get("evidence")
        if not isinstance(evidence, list) or not all(isinstance(text, str) for text in evidence):
            raise UsageError(f'{name}, line {number}: "evidence" must be a list of strings.')
        pairs.append(GivenPair(row.get("id", number), _text(name, number, row, "claim"), list(map(_whole, evidence))))
    if not pairs:
        raise UsageError(f"{name} holds no pairs.")
    return pairs


def json_lines(name: str, data: bytes) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number."""
    for number, line in _lines(data):
        try:
            row = json.loads(line)
        except ValueError as error:
            raise UsageError(f"{name}, line {number}: not JSON ({error}). Give one object a line.") from None
        if not isinstance(row, dict):
            raise UsageError(f"{name}, line {number}: not a JSON object. Give one object a line.")
        yield number, row


def _lines(data: bytes) -> list[tuple[int, str]]:
    # Not splitlines, which also splits at separators that JSON allows inside a string.
    lines = decode(data).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


def _text(name: str, number: int, row: dict[str, Any], key: str) -> str:
    if not isinstance(text := row.get(key), str):
        raise UsageError(f'{name}, line {number}: "{key}" must be a string.')
    return _whole(text)


def _whole(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no tokenizer takes."""
    return text.encode(errors="replace").decode()


def _from_table(name: str, rows: list[list[str]]) -> list[tuple[int, Any, str]]:
    filled = [(number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1) if "".join(row).strip()]
    for place, (_, row) in enumerate(filled):
        headers = [cell.lower() for cell in row]
        if column := next((header for header in _QUESTION_HEADERS if header in headers), None):
            records = [(number, dict(zip(headers, cells, strict=False))) for number, cells in filled[place + 1 :]]
            if records and len([cell for cell in row if cell]) == 1 and column in map(str.lower, filled[place + 1][1]):
                continue  # A title, above the real header.
            return [(number, record.get("id") or number, record.get(column, "")) for number, record in records]
    if any(sum(map(bool, row)) > 1 for _, row in filled):
        raise UsageError(f'{name} has several columns, and none is headed "question". Add that header.')
    return [(number, number, "".join(row)) for number, row in filled]
