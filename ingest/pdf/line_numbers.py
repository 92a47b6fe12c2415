"""Takes off the numbers down the margin of a pleading, a transcript or a bill, which would break every sentence."""

from itertools import pairwise

from .grid import is_figure
from .layout import Sheet, lines_of

_FEWEST = 10


def strip_line_numbers(sheet: Sheet) -> None:
    """They count up by one down most of the page and left of all its text. So may a table's rows."""
    numbers = [run for run in sheet.runs if len(run.text) < 5 and run.text.isdecimal()]
    if len(numbers) < _FEWEST:
        return
    edge = min(run.right for run in numbers)
    numbers = sorted((run for run in numbers if run.left < edge + run.size), key=lambda run: run.top)
    if len(numbers) < _FEWEST or numbers[-1].top - numbers[0].top < 0.5 * sheet.height:
        return
    if sum(int(b.text) == int(a.text) + 1 for a, b in pairwise(numbers)) < 0.85 * len(numbers):
        return
    counted = set(numbers)
    rest = [run for run in sheet.runs if run not in counted]
    beside = lines_of(run for run in rest if numbers[0].top - 3 <= run.top <= numbers[-1].bottom)
    if any(line.left < edge for line in beside) or 4 * sum(is_figure(line.runs[-1].text) for line in beside) > len(
        beside
    ):
        return
    steps = sorted(b.top - a.top for a, b in pairwise(numbers))
    runs_on = 5 * sum(line.text[0].islower() for line in beside) > len(beside)
    # The lines of a row or an item that wraps have no numbers of their own.
    even = steps[-2] < 1.15 * steps[1] and sum(len(line.runs) > 2 for line in beside) < len(beside) / 4
    if (even and len(beside) < len(numbers)) or (runs_on and len(beside) < 1.3 * len(numbers)):
        sheet.runs = rest
