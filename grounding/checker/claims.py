"""Prepares a claim for checking: its markers go, and it is cut into the parts that must each hold."""

import re

from ...core.sentences import sentence_spans
from .evidence import BULLET
from .words import stems

_REFERENCE = r"\[\^?\d{1,3}(?:\s?[,–-]\s?\d{1,3})*\]"
_NUMBER = rf"(?:\d{{1,2}}\b|{_REFERENCE})"
_SOURCE = rf"(?:passage|context|source)s?\s{_NUMBER}(?:(?:,|,?\sand|\s&)\s(?:passage\s)?{_NUMBER})*"
_MARKER = re.compile(
    rf"""\s?\(\s?(?:see\s|from\s)?{_SOURCE}\s?\)
    | \b(?:according\sto|as\s\w+\sin|based\son)\s(?:the\s)?
        (?:{_SOURCE}|(?:(?:given|provided)\s)?(?:passages?|contexts?)(?=,)),?
    | \b{_SOURCE}\s(?:also\s)?\w+\sthat\b
    | \s?{_REFERENCE}""",
    re.IGNORECASE | re.VERBOSE,
)


def unmarked(text: str) -> str:
    """The text without citation markers such as [3] and "(passage 2)", its bullet or its spare space."""
    text = " ".join(text.split())
    if bullet := BULLET.match(text):
        text = text[bullet.end() :]
    return " ".join(_MARKER.sub("", text).split())


def parts_of(claim: str) -> list[str]:
    """The claim's sentences. One too short to stand alone, such as "Yes.", stays with its neighbour."""
    parts: list[str] = []
    for start, end in sentence_spans(claim):
        sentence = claim[start:end]
        if parts and min(len(stems(sentence)), len(stems(parts[-1]))) < 2:
            parts[-1] += " " + sentence
        else:
            parts.append(sentence)
    return parts
