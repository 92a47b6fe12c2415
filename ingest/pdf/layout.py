"""The records that pass from extraction to layout. Lengths are points, on a page turned to make its text level."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from ...core.reading import BlockKind

CJK = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
BULLETS = "•◦▪▫■□●○‣⁃∙·◆◇❖➢➤►▶✓✔"
# What opens a list item or a numbered clause.
MARKER = re.compile(
    rf"[{BULLETS}]|(?:[-–—*o]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{2,5}}|[IVX]{{2,5}})[.)]|\d{{1,2}}(?:\.\d{{1,2}})+\.?|\[\w{{1,3}}\])"
    r"(?= |$)"
)
_UNSPACED = re.compile(f"[{CJK}\u0e00-\u0e7f]")


class Run(NamedTuple):
    """Words side by side, with no wide gap. `box` is where they are displayed, in shares of the page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool
    # The place in the order in which the file draws its text; -1 where that is not known, as on a scan.
    order: int
    page: int
    box: tuple[float, ...]
    # Empty where it has several, or none that is known.
    font: str = ""


class Rule(NamedTuple):
    """A line drawn on the page: level at y = `at`, or upright at x = `at`."""

    at: float
    start: float
    end: float


@dataclass
class Sheet:
    """What one page shows. `asides` run in another direction than the rest, like a stamp in the margin.

    `rules` are level and `borders` upright, each sorted by place.
    """

    number: int
    label: str = ""
    height: float = 1
    runs: list[Run] = field(default_factory=list)
    asides: list[Run] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    borders: list[Rule] = field(default_factory=list)
    ocr: bool = False
    unread: bool = False
    unread_picture: bool = False
    struck: bool = False
    commented: bool = False


class Line:
    """Runs on one baseline, from left to right."""

    __slots__ = ("bold", "bottom", "left", "right", "runs", "size", "text", "top")

    def __init__(self, runs: list[Run]) -> None:
        main = runs[0]
        self.runs, self.text, self.bold, self.right = runs, main.text, main.bold, main.right
        if len(runs) > 1:
            self.runs = runs = _joined(sorted(runs, key=attrgetter("left")))
            main = max(runs, key=lambda run: run.right - run.left)
            self.text = " ".join(run.text for run in in_reading_order(runs))
            self.bold = main.bold and all(run.bold or len(run.text) < 5 for run in runs)
            self.right = max(run.right for run in runs)
        self.left, self.top, self.bottom, self.size = runs[0].left, main.top, main.bottom, main.size


@dataclass
class Paragraph:
    """`margin` is the right edge of the column that its last line is in."""

    lines: list[Line]
    margin: float
    kind: BlockKind = "paragraph"
    level: int = 0


# A cell is its lines of text.
Row = list[list[Run]]


@dataclass
class Table:
    """`columns` holds each column's left and right edge. A row's label, if any, is the index of an earlier row."""

    columns: list[tuple[float, float]]
    header: Row | None
    rows: list[Row]
    labels: list[int | None]


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def in_reading_order(runs: list[Run]) -> list[Run]:
    return runs[::-1] if is_right_to_left("".join(run.text for run in runs)) else runs


def space_between(before: str, after: str) -> str:
    """Chinese, Japanese and Thai wrap without a space."""
    return "" if _UNSPACED.match(before[-1]) and _UNSPACED.match(after) else " "


def box_around(runs: list[Run]) -> tuple[float, ...]:
    if len(runs) == 1:
        return runs[0].box
    left, top, right, bottom = zip(*(run.box for run in runs), strict=True)
    return min(left), min(top), max(right), max(bottom)


def merged(first: Run, second: Run, space: str = " ") -> Run:
    """Two neighbours, the left one first, as one run."""
    main = first if first.right - first.left >= second.right - second.left else second
    before, after = in_reading_order([first, second])
    text, right, box = before.text + space + after.text, max(first.right, second.right), box_around([first, second])
    return Run(
        text, first.left, main.top, right, main.bottom, main.size, main.bold, main.order, main.page, box, main.font
    )


def _joined(runs: list[Run]) -> list[Run]:
    """Mends words that the file draws in separate strokes, and drops text struck twice to look bold."""
    kept = [runs[0]]
    for run in runs[1:]:
        last = kept[-1]
        gap = (run.left - last.right) / run.size
        if gap > 0.08:
            kept.append(run)
        elif run.text == last.text and run.left - last.left < 0.15 * run.size:
            continue
        elif gap > -0.2 and run.order >= 0 and abs(run.size - last.size) < 0.1 and _one_word(last.text, run.text):
            kept[-1] = merged(last, run, "")
        else:
            kept.append(run)
    return kept


def _one_word(before: str, after: str) -> bool:
    return (before[-1].isalpha() and after[0].islower()) or after[0] in ".,;:" or not space_between(before, after)


def lines_of(runs: Iterable[Run]) -> list[Line]:
    """From top to bottom."""
    groups: list[list[Run]] = []
    top = bottom = 0.0
    for run in sorted(runs, key=attrgetter("bottom")):
        low, high = sorted((bottom - top, run.bottom - run.top))
        if groups and bottom - max(top, run.top) > max(0.55 * low, 0.25 * high):
            groups[-1].append(run)
            if run.bottom - run.top > 1.15 * (bottom - top):
                top, bottom = run.top, run.bottom
        else:
            groups.append([run])
            top, bottom = run.top, run.bottom
    return [Line(group) for group in groups]
