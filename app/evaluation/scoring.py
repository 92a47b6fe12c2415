"""Compares what Quoth found or said with a labelled question. The checker has no say here."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ...core.records import Citation
from ...index.terms import CJK, words

# An answer must not win by saying everything.
SCORED_WORDS = 120
_LONGEST_SHORT_ANSWER = 12


@dataclass(frozen=True)
class Gold:
    """Where the answer stands."""

    document: str
    text: str
    page: int | None

    def is_in(self, span: Citation, pages: Collection[int] = ()) -> bool:
        """By page if the label has one (`pages` are those that the span touches), else by shared wording."""
        if self.document not in (span.document, PurePosixPath(span.document).name):
            return False
        if self.page:
            return self.page in (*pages, span.page)
        if " | " in self.text:  # A table row is known by its first two cells.
            return all(says(span.quote, cell) for cell in self.text.split(" | ")[:2])
        ours, theirs = _trigrams(span.quote), _trigrams(self.text)
        return says(span.quote, self.text) or 2 * len(ours & theirs) >= max(1, min(len(ours), len(theirs)))


@dataclass(frozen=True)
class Labelled:
    """A right answer holds one spelling of each of `parts`."""

    id: Any
    question: str
    answerable: bool
    parts: tuple[tuple[str, ...], ...]
    evidence: tuple[Gold, ...]
    group: str

    @classmethod
    def of(cls, row: dict[str, Any]) -> Labelled:
        parts = tuple(tuple(part) for part in row.get("answer_parts") or [row.get("answers", ())] if part)
        evidence = tuple(Gold(gold["doc"], gold.get("text", ""), gold.get("page")) for gold in row.get("evidence", ()))
        answerable = row.get("answerable", bool(parts or evidence))
        return cls(row.get("id"), row["question"], answerable, parts, evidence, row.get("group", row["question"]))

    @property
    def is_long_form(self) -> bool:
        """No wording of a long answer can be expected, so it is judged by what it cites."""
        short = any(len(spelling.split()) <= _LONGEST_SHORT_ANSWER for part in self.parts for spelling in part)
        return bool(self.evidence) and not short

    def is_right(self, text: str, citations: Sequence[Citation]) -> bool:
        if self.is_long_form:
            return any(gold.is_in(span) for gold in self.evidence for span in citations)
        opening = " ".join(re.sub(r"\[\d+\]", " ", text).split()[:SCORED_WORDS])
        return bool(self.parts) and all(any(says(opening, spelling) for spelling in part) for part in self.parts)


def says(text: str, phrase: str) -> bool:
    """Whole words and whole numbers, whatever their case and punctuation."""
    wanted = _plain(phrase)
    return bool(wanted) and f" {wanted} " in f" {_plain(text)} "


def _plain(text: str) -> str:
    return " ".join(word for word in words(text) if len(word) != 2 or not re.match(f"[{CJK}]", word))


def _trigrams(text: str) -> set[tuple[str, ...]]:
    said = _plain(text).split()
    return {tuple(said[start : start + 3]) for start in range(len(said) - 2)}
