"""Decides whether a hyphen at a line's end is the word's own, from how the document writes its words elsewhere."""

import re
from collections import Counter
from functools import cached_property

from .layout import Sheet, space_between

_WORD = re.compile(r"[^\W\d_]+")
_BROKEN = re.compile(r"([^\W\d_]+)[-‐]$")
_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
# First halves that English hyphenates, and that are not the first syllable of many words.
_PREFIXES = {"non", "self", "well", "cross", "half", "high", "low", "long", "short", "third", "full", "anti", "quasi"}
_SUFFIXES = {
    "able",
    "age",
    "ally",
    "ance",
    "ant",
    "ate",
    "ful",
    "ing",
    "ion",
    "less",
    "ment",
    "ness",
    "ship",
    "ties",
    "ward",
}
_CONJUNCTIONS = {"and", "or", "to", "und", "oder", "bzw"}


class Hyphens:
    def __init__(self, sheets: list[Sheet]) -> None:
        self._sheets = sheets

    def join(self, before: str, after: str) -> tuple[str, str]:
        """`before` as it is stored, and what stands between it and `after`."""
        if before[-1] not in "-‐–—/" or len(before) < 2 or before[-2] == " ":
            return before, space_between(before, after)
        halves = _halves(before, after)
        if halves is None:
            return before, ""
        if halves[1] in _CONJUNCTIONS and not self._words["".join(halves)] and not self._words["-".join(halves)]:
            return before, "" if after.startswith(f"{halves[1]}-") else " "
        # "state-of-the-" and "end-" before "to-end" are broken at a hyphen of their own.
        compound = (
            "-" in before.rpartition(" ")[2][:-1]
            or "-" in after.partition(" ")[0]
            or (after[0].isupper() and not before[-2].isupper())
        )
        return (before if self._keeps(*halves, compound) else before[:-1]), ""

    def _keeps(self, first: str, second: str, compound: bool) -> bool:
        solid, hyphened = self._words[first + second], self._words[f"{first}-{second}"]
        if solid or hyphened:
            return hyphened >= solid
        if compound or len(first) == 1 or not self._breaks_words:
            return True
        if second in _SUFFIXES:
            return False
        return len(second) > 3 and (
            first in _PREFIXES or (len(first) > 3 and self._words[first] > 0 and self._words[second] > 0)
        )

    @cached_property
    def _breaks(self) -> list[tuple[str, str]]:
        found = []
        for sheet in self._sheets:
            for place, run in enumerate(sheet.runs[:-1]):
                if run.text[-1] in "-‐" and (halves := _halves(run.text, sheet.runs[place + 1].text)):
                    found.append(halves)
        return found

    @cached_property
    def _words(self) -> Counter[str]:
        """Words, and the parts and neighbouring pairs of hyphenated ones. The ends of broken words do not count."""
        tokens: Counter[str] = Counter()
        for sheet in self._sheets:
            tokens.update(" ".join([run.text for run in sheet.runs]).lower().split())
        words: Counter[str] = Counter()
        for token, count in tokens.items():
            parts = token.strip(_PUNCTUATION).replace("‐", "-").split("-")
            for place, part in enumerate(parts if parts[-1] else []):
                words[part] += count
                if place:
                    words[f"{parts[place - 1]}-{part}"] += count
        words.subtract(second for _, second in self._breaks)
        return words

    @cached_property
    def _breaks_words(self) -> bool:
        """Word processors and browsers, as usually set, break a line only at a hyphen that was typed."""
        solid = sum(self._words[first + second] > 0 or second in _SUFFIXES for first, second in self._breaks)
        hyphened = sum(self._words[f"{first}-{second}"] > 0 for first, second in self._breaks)
        return hyphened < 3 or 3 * solid > hyphened


def _halves(before: str, after: str) -> tuple[str, str] | None:
    first, second = _BROKEN.search(before[-40:]), _WORD.match(after)
    return (first[1].lower(), second[0].lower()) if first and second else None
