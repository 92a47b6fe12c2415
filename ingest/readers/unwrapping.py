"""Joins lines that were wrapped at a margin, and leaves all other lines apart."""

import re
from collections.abc import Iterable
from itertools import pairwise

from .clauses import MARKER

_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff60"
_CJK = re.compile(f"[{_UNSPACED}]")
_WIDE = re.compile(f"[{_UNSPACED}\uac00-\ud7af]")
_CJK_BREAK = re.compile(f"(?<=[{_UNSPACED}])[ \t]*\n[ \t]*(?=[{_UNSPACED}])")
_CLOSED = re.compile(r"[.!?:;。！？：；؟][\"'”’)\]」』]*$")
_LAST_OF_A_CLAUSE = re.compile(r"(?:,|[,;] (?:and|or|and/or))$")
# How the lines of a log, a form or a transcript start.
_RECORD = re.compile(
    r"\[?(?:\d+[-/:.]\d+[-/:.]\d|\d\d:\d\d|\w{3} +\d+ \d\d:|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)"
    r"|[\w.-]+ ?=|[A-Z][\w-]*(?: [\w-]+){0,2}:\s"
)
NARROWEST, WIDEST = 28, 135


def width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def join_cjk(text: str) -> str:
    """Remove the line breaks inside Chinese and Japanese text, where they do not stand for a space."""
    return text if text.isascii() else _CJK_BREAK.sub("", text)


def joined(lines: Iterable[str]) -> str:
    text = "\n".join(line.strip() for line in lines)
    return join_cjk(re.sub(r"(?<=\w-)\n(?!(?:and|or|to|und|oder)\b)(?=\w)", "", text)).replace("\n", " ")


def margin_of(groups: Iterable[list[str]]) -> int:
    """The column at which the file's lines wrap, if they do."""
    widths = sorted(w for lines in groups for line in lines[:-1] if NARROWEST <= (w := width(line)) <= WIDEST)
    return widths[len(widths) * 3 // 4] if widths else 72


def unwrap(lines: list[str], margin: int) -> list[list[str]]:
    """Split a run of lines without a blank one into paragraphs, each a list of its lines."""
    widths = sorted(map(width, lines))
    if len(lines) > 2:
        margin = max(widths[len(widths) * 3 // 4], min(margin, widths[-1] + 10))
    full = [_is_full(line, following, margin) for line, following in pairwise(lines)]
    prose = any(_CLOSED.search(line[-6:]) for line in lines) or bool(_LAST_OF_A_CLAUSE.search(lines[-1]))
    # A long heading may spill a word or two.
    spills = len(lines) == 2 and len(lines[1].split()) < 3 and bool(MARKER.match(lines[0].lstrip()))
    wrapped = spills or any(
        is_full and not _CLOSED.search(line[-6:]) and (prose or following.lstrip()[0].islower())
        for is_full, (line, following) in zip(full, pairwise(lines), strict=True)
    )
    paragraphs = [[lines[0]]]
    for is_full, following in zip(full, lines[1:], strict=True):
        if _runs_on(paragraphs[-1], following, is_full and wrapped, prose):
            paragraphs[-1].append(following)
        else:
            paragraphs.append([following])
    return paragraphs


def _is_full(line: str, following: str, margin: int) -> bool:
    """Whether the next line's first word had no room on this one. People wrap by eye, so there is some slack."""
    word = following.split(maxsplit=1)[0]
    needed = width(line) + (2 if _CJK.match(word) else 1 + len(word))
    return needed >= max(0.85 * margin, NARROWEST) and width(line) <= WIDEST


def _runs_on(paragraph: list[str], following: str, full: bool, prose: bool) -> bool:
    first, line, text = paragraph[0], paragraph[-1], following.lstrip()
    closed = _CLOSED.search(line[-6:])
    if _RECORD.match(text) and _RECORD.match(first.lstrip()):
        return False
    if marker := MARKER.match(text):
        # "under section / 7. This requirement" only looks like a new clause.
        own = MARKER.match(first.lstrip())
        repeats = own and indent(first) >= indent(following) and own.lastgroup == marker.lastgroup
        return full and not (closed or repeats or marker["bullet"] or _LAST_OF_A_CLAUSE.search(line[-10:]))
    if closed:
        if line.endswith(";") and text[0].islower() and prose and width(line) > 50:
            return True
        return full and (indent(following) <= indent(line) or bool(MARKER.match(line.lstrip())))
    hangs = MARKER.match(first.lstrip()) and indent(following) > indent(first)
    return full or (text[0].islower() and bool(hangs or (prose and (line.endswith(",") or len(line.split()) > 3))))
