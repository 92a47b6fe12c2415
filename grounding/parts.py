"""Takes apart a question that no one statement can answer: a comparison, a calculation, or two questions in one."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from ..index.names import Naming
from ..index.search import SURE_NAME, Search, without
from ..index.terms import terms, words
from .calculator import THREE_OR_MORE

_COMPARES = re.compile(r"\b(?:and|or|vs|versus|than|both|compared?)\b", re.IGNORECASE)
# Which of two came first is a question about each one's date.
_BY_DATE = {
    r"\bw(?:as|ere) (\w+ed|born|built|written) (?:first|earlier|later|more recently)\b": r"When was {} \1?",
    r"\bwho (?:is|was) (?:older|younger)\b": "When was {} born?",
    r"\bwhich\b.*\b(?:is (?:older|newer|more recent)|came (?:out )?(?:first|later))\b": "What is the date of {}?",
}
_JOINS = frozenset(terms("vs versus compared under"))
_NEXT_QUESTION = re.compile(r"(?:,? and|[;?]) (?=(?:how|what|when|where|which|who|why)\b)", re.IGNORECASE)
_ASKS = re.compile(r"\b(?:how|what|whats|when|where|which|who|why)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:he|she|it|they|his|her|its|their|them|that|those|there)\b", re.IGNORECASE)
_OPERATION = re.compile(
    r"\b(?:combined|(?:put |al)?together|in (?:all|total)|add up|(?:the )?sum of|by(?= how)|total(?=.*\band\b)"
    r"|(?:percent(?:age)? )?(?:difference|gap|change|growth|(?:in|de)crease)(?: (?:in|of))?"
    r"|gr[eo]w|r[io]se|f[ae]ll|drop|go (?:up|down))\b",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r" (?:and|plus|vs\.?|versus|compared (?:to|with)) |(?<=\d) to (?=\S*\s?\S*\d)", re.IGNORECASE)
_LONGEST_OPERAND = 4


class Side(NamedTuple):
    """`is_exact` if the names stand side by side or in clauses of their own, so that they are surely compared."""

    question: str
    search: Search
    is_exact: bool


def sides(question: str, search: Search) -> list[Side]:
    """A question about several named documents, as it would be put to each of them alone."""
    named = [naming for naming in search.named(question) if naming.strength >= SURE_NAME]
    named = [naming for i, naming in enumerate(named) if not any(_overlap(naming, other) for other in named[:i])]
    if len(named) < 2 or not _COMPARES.search(question):
        return []
    every, found = frozenset(word for naming in named for word in naming.words | naming.numbers), []
    for side in named:
        exact = _about(side, every, question)
        asked = exact or without(question, every - side.words - side.numbers)
        found.append(Side(asked, search.only(side.versions), is_exact=bool(exact)))
    return found


def clauses(question: str) -> list[str]:
    """Questions joined by "and", if each can stand alone."""
    found = _NEXT_QUESTION.split(question)
    whole = all(_ASKS.search(clause) and len(terms(clause)) > 1 for clause in found)
    if len(found) < 2 or not whole or any(map(_POINTS_BACK.search, found[1:])):
        return []
    return [clause[:1].upper() + clause[1:].rstrip("?") + "?" if question[0].isupper() else clause for clause in found]


def operands(question: str) -> list[str]:
    """The lookups that a calculation needs: "sales in May" and "sales in June" for "sales in May and June combined"."""
    plain = " ".join(_OPERATION.sub("", question).split())
    if THREE_OR_MORE.search(plain) or not (joints := list(_BETWEEN.finditer(plain))):
        return []
    before, after = plain[: joints[-1].start()].split(), plain[joints[-1].end() :].split()
    left, right = _extent(before, after)
    start = re.sub(r"\b(?:between|from)$", "in", " ".join(before[:-left]))
    ending = re.search(r"\W*$", after[right - 1])
    end = f"{ending[0] if ending else ''} {' '.join(after[right:])}".rstrip()
    return [f"{start} {' '.join(one).rstrip('?.,!')}{end}".strip() for one in (before[-left:], after[:right])]


def _extent(before: list[str], after: list[str]) -> tuple[int, int]:
    """How many words on either side of a conjunction it joins: a repeated pattern, a name, or else one word."""
    for size in range(min(_LONGEST_OPERAND, len(before), len(after)), 1, -1):
        if re.sub(r"\d", "0", before[-size].lower()) == re.sub(r"\d", "0", after[0].lower()) and terms(after[0]):
            return size, size
    if before[-1][0].isdigit() and after[0][0].isalpha() and after[1:] and after[1][0].isdigit():
        return min(2, len(before)), 2  # "May 2024 and June 2025"
    return _name_length(before[::-1]), _name_length(after)


def _name_length(pieces: Sequence[str]) -> int:
    others = (i for i, piece in enumerate(pieces) if not (piece[0].isupper() and (terms(piece) or len(piece) == 1)))
    return max(1, next(others, len(pieces)))


def _overlap(one: Naming, other: Naming) -> bool:
    """Two versions of one document share their words, and are still two sides."""
    return bool(set(one.versions) & set(other.versions) or (one.words & other.words and one.words != other.words))


def _about(side: Naming, every: frozenset[str], question: str) -> str:
    """The question with this side's name in place of all the names, or else the side's own clause, or else ""."""
    own, pieces = side.words | side.numbers, question.split()
    naming = [i for i, piece in enumerate(pieces) if terms(piece) and not without(piece, every)]
    stretch = pieces[naming[0] : naming[-1] + 1] if naming else []
    if stretch and set(terms(without(" ".join(stretch), every))) <= _JOINS:
        mine = (piece.strip(",.?!") for piece in stretch if terms(piece) and not without(piece, own))
        name = " ".join(dict.fromkeys(dropwhile(lambda piece: piece[0].isdigit() and piece in side.numbers, mine)))
        for asks, lookup in _BY_DATE.items():
            if found := re.search(asks, question, re.IGNORECASE):
                return found.expand(lookup).format(name)
        stop = "".join(re.findall(r"[,.?!]$", stretch[-1]))
        return " ".join([*pieces[: naming[0]], name + stop, *pieces[naming[-1] + 1 :]])
    alone = [clause for clause in clauses(question) if side.words <= {*words(clause)}]
    return alone[0] if len(alone) == 1 else ""
