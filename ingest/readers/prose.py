"""Paragraphs of formatted text, as Word, PowerPoint and web pages hold them."""

import re

from ...core.reading import Block
from ..builder import Builder, clean
from .clauses import MARKER, Clauses
from .unwrapping import joined

# Headings that are only made to look like one rank below all real ones.
LOOKALIKE_LEVEL = 10
_POWER_BASE = re.compile(r"(?:(?<![\w.,])(?:10|\d|[a-z])|(?<![^\W\d])(?:[kcdm]?m|mc|ft|yd|mi|R))$")
_MARK = re.compile(r"[\[(]?((?:\d{1,3}|[a-z]|[ivx]{1,4}|[*†‡§]+)(?:[,–-] ?(?:\d{1,3}|[a-z]))*)[\])]?")


def raised(text: str, before: str) -> str:
    """Superscript as plain text that follows `before`: "m²", "10^6", "1st", and " [^1]" for a typed footnote mark."""
    bare, after = text.strip(), text[len(text.rstrip()) :]
    if re.fullmatch(r"[-−+]?\d+|n", bare) and _POWER_BASE.search(before[-4:]):
        return ({"2": "²", "3": "³"}.get(bare, f"^{bare}") if before[-1].isalpha() else f"^{bare}") + after
    mark = _MARK.fullmatch(bare)
    if mark and not (bare in ("e", "o", "a") and re.search(r"(?<![\d,.])\d\d?$", before[-4:])):
        return f" [^{mark[1]}]{after or ' ' * (not before.strip())}"
    return f" {text}" if bare[:1].isdigit() else text


def struck(text: str) -> str:
    """Text with a line through it is on the page, but must not pass for what the page says."""
    return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text)


class Prose:
    """Adds paragraphs, and finds the clauses and headings among them that were typed, not styled."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._clauses = Clauses()

    def heading(self, text: str, level: int, locator: str | None = None) -> Block | None:
        self._clauses.close()
        return self._builder.add("heading", text, level=level, locator=locator)

    def paragraph(self, text: str, *, bold: bool = False, depth: int = 0, locator: str | None = None) -> None:
        """`text` may hold line breaks. `depth` is that of the list that it is in."""
        lines = _lines(text)
        for line in lines:
            marker = MARKER.match(line)
            numbered = marker["number"] if marker else None
            lettered = bool(marker and line[1] == "." and line.isupper() and len(line) > 8)
            stands_out = lettered or (bold and (numbered or not marker)) or (numbered and line.isupper())
            if stands_out and len(lines) == 1 and not depth and _could_be_heading(line):
                rank = (
                    1 + numbered.rstrip(".").count(".") if numbered else 1 if lettered else 0 if line.isupper() else 4
                )
                self.heading(line, LOOKALIKE_LEVEL + rank, locator)
                continue
            level = depth + self._clauses.depth(line)
            words = line[marker.end() :] if marker and marker["bullet"] else line
            self._builder.add("item" if level else "paragraph", words, level=level, locator=locator)


def _lines(text: str) -> list[str]:
    """Split at line breaks, except at those inside a sentence."""
    runs: list[list[str]] = []
    for line in filter(None, map(clean, text.split("\n"))):
        runs_on = runs and (line[0].islower() or runs[-1][-1].endswith((",", "，", "、")))
        if runs_on and not MARKER.match(line):
            runs[-1].append(line)
        else:
            runs.append([line])
    return [joined(run) for run in runs]


def _could_be_heading(line: str) -> bool:
    marker = MARKER.match(line)
    words = line[marker.end() :] if marker else line
    sentence = words.endswith((",", ";", ":", "!", "。")) or (words.endswith(".") and not (marker and len(words) < 40))
    return len(line) <= 100 and not sentence and any(map(str.isalpha, words)) and not re.search(r": \S*\d", words)
