"""Spells out what "the latter" or a defined term stands for, since models guess at both."""

import re
from collections.abc import Sequence

from .words import stems

_NAME = r"[A-Z][\w&.'’-]*(?:\s(?:&\s)?[A-Z][\w&.'’-]*){0,5}"
_TERM = r"(?P<term>[A-Z][a-z]+(?:\s[A-Z][a-z]+){0,2})"
_DEFINITIONS = [
    re.compile(
        rf"[\"“]{_TERM}[\"”]\s(?:means|shall\smean|is)\s(?P<meaning>(?:[^.;\"“]|\.(?=\d)){{1,60}}?)(?:[.;](?!\d)|$|,?\sand\s)"
    ),
    re.compile(rf"(?P<meaning>{_NAME})\s(?:is|acts\sas)\sthe\s[\"“]?{_TERM}\b"),
    re.compile(rf"(?P<meaning>{_NAME})\s\((?:the\s)?[\"“]{_TERM}[\"”]\)"),
]
_THING = rf"(?:{_NAME}|(?:an?|the)\s[\w-]+(?:\s(?!and|or|with|in|on|of|for|to|at|were|are)[\w-]+){{0,2}})"
_TWO = re.compile(rf"({_THING})\s(?:and|or|with|against|versus)\s({_THING})")
_ONE_OF_TWO = re.compile(
    r"\b[Tt]he\s(?:(?:(?P<first>former)|latter)(?=\s(?:\w+(?:ed|s)|did|had|were)\b|[,.])|latter(?!\s(?:half|part|case)))"
)


def resolved(claim: str, sentences: Sequence[str]) -> list[str]:
    """The sentences, with the references that the claim sees through replaced by what they refer to."""
    defined = [
        (place, found) for place, text in enumerate(sentences) for form in _DEFINITIONS for found in form.finditer(text)
    ]
    if not any(stems(found["meaning"]) & stems(claim) - stems(found["term"]) for _, found in defined):
        defined = []
    results = []
    for place, text in enumerate(sentences):
        for where, found in defined:
            if where != place and not stems(found["term"]) <= stems(claim):
                meaning = found["meaning"].replace("\\", "\\\\")
                text = re.sub(rf"\b[Tt]he\s{found['term']}\b(?!\s[A-Z])", meaning, text)
        pairs = _TWO.findall(sentences[place - 1]) if place and _ONE_OF_TWO.search(text) else []
        if len(pairs) == 1:
            text = _chosen(text, *pairs[0])
        results.append(text)
    return results


def _chosen(text: str, first: str, second: str) -> str:
    return _ONE_OF_TWO.sub(lambda one: (first if one["first"] else second).rstrip("."), text)
