"""Cuts a page into regions that each read from top to bottom, and puts them in reading order.

A gutter between columns looks like a gap in a table. It is told apart by the prose on both sides of it, and by the
order of drawing: a file draws one column after the other, but a table a row at a time.
"""

from collections import Counter
from itertools import pairwise
from operator import attrgetter

from .layout import MARKER, Line, Run, is_right_to_left, lines_of

_MOST_GUTTERS = 6
_DEEPEST_CUT = 12


def regions_of(runs: list[Run], depth: int = 0) -> list[list[Run]]:
    if len(runs) < 4 or depth > _DEEPEST_CUT:
        return [runs] if runs else []
    ranked = sorted(runs, key=attrgetter("top"))
    cuts = [(cut, x) for x in _gutters(runs) for band in _bands(ranked, x) if (cut := _columned(band, x))]
    if not cuts:
        return [runs]
    band, x = max(cuts, key=lambda cut: len(cut[0]))
    inside = set(map(id, band))
    outside = [run for run in ranked if id(run) not in inside]
    sides = list(_sides(band, x))
    if is_right_to_left("".join(run.text for run in band)):
        sides.reverse()
    parts = [
        [run for run in outside if run.top <= band[0].top],
        *sides,
        [run for run in outside if run.top > band[0].top],
    ]
    return [region for part in parts for region in regions_of(part, depth + 1)]


def _is_prose(run: Run | Line) -> bool:
    return run.right - run.left > 9 * run.size and (run.text.count(" ") > 2 or not run.text.isascii())


def _gutters(runs: list[Run]) -> list[float]:
    """Just left of where several long lines start, well inside the region."""
    inner = min(run.left for run in runs) + 60
    starts = sorted(run.left for run in runs if run.left > inner and run.right - run.left > 7 * run.size)
    groups: Counter[float] = Counter()
    first = 0.0
    for start in starts:
        first = start if start > first + 5 else first
        groups[first - 2.5] += 1
    found = [x for x, count in groups.most_common(_MOST_GUTTERS) if count > 1]
    # A list's bullets and numbers hang left of its lines.
    hanging = (
        min(
            (run.left - 2.5 for run in runs if x - 30 < run.left < run.right < x + 2 and MARKER.fullmatch(run.text)),
            default=x,
        )
        for x in found
    )
    return list(dict.fromkeys([*found, *hanging]))


def _bands(ranked: list[Run], x: float) -> list[list[Run]]:
    """The stretches of the page in which nothing crosses x."""
    bands: list[list[Run]] = [[]]
    floor = float("-inf")
    for run in ranked:
        if run.left < x < run.right:
            while bands[-1] and bands[-1][-1].bottom > run.top + 0.5 * run.size:
                bands[-1].pop()
            bands.append([])
            floor = max(floor, run.bottom - 0.5 * run.size)
        elif run.top > floor:
            bands[-1].append(run)
    return [band for band in bands if len(band) > 3]


def _sides(runs: list[Run], x: float) -> tuple[list[Run], list[Run]]:
    return [run for run in runs if run.left < x], [run for run in runs if run.left >= x]


def _columned(band: list[Run], x: float) -> list[Run]:
    """The part of the band that is set in columns at x, if any."""
    strips = _strips(band, x)
    weights = [sum(x <= run.left < x + 40 and _is_prose(run) for run in strip) for strip in strips]
    held = [place for place, weight in enumerate(weights) if weight]
    if not held:
        return []
    core = weights.index(max(weights))
    left, right = _sides(strips[core], x)
    in_order = bool(left) and min(run.order for run in right) > max(run.order for run in left) >= 0
    first, last = (core, core + 1) if in_order else (held[0], held[-1] + 1)
    left, right = _sides([run for strip in strips[first:last] for run in strip], x)
    if not left:
        return []
    # The rest of either column is known by when it was drawn or, failing that, by having nothing beside it.
    right_starts, left_ends = min(run.order for run in right), max(run.order for run in left)
    for above, strip in pairwise(strips[last - 1 :]):
        alone = all(run.left < x for run in strip) and strip[0].top < above[-1].bottom + 2.5 * strip[0].size
        if not (all(run.order < right_starts for run in strip if run.left < x) or (alone and not in_order)):
            break
        last += 1
    while first and all(run.order > left_ends for run in strips[first - 1] if run.left >= x):
        first -= 1
    while all(run.left < x for run in strips[first]):
        first += 1
    band = [run for strip in strips[first:last] for run in strip]
    return band if _are_columns(band, x) else []


def _strips(band: list[Run], x: float) -> list[list[Run]]:
    """The band, cut at white space across it, and at the first thing under the right column that was drawn after it."""
    prose = [run for run in band if run.left >= x and _is_prose(run)]
    if not prose:
        return []
    first_drawn = min(run.order for run in prose)
    after = next((run for run in band if run.left < x and run.order > first_drawn), None)
    strips: list[list[Run]] = []
    floor = float("-inf")
    for run in band:
        if run.top > floor + 1.1 * run.size or (run is after and run.top > prose[-1].bottom):
            strips.append([])
        strips[-1].append(run)
        floor = max(floor, run.bottom)
    return strips


def _are_columns(band: list[Run], x: float) -> bool:
    drawn = sorted((run.order, run.left < x) for run in band if run.order >= 0)
    switches = sum(one[1] != other[1] for one, other in pairwise(drawn))
    left, right = map(lines_of, _sides(band, x))
    fewer, more = sorted((left, right), key=len)
    if len(fewer) < 2:
        return False
    prose = [[run for line in side for run in line.runs if _is_prose(run)] for side in (left, right)]
    # The titles over a table's columns wrap too, but are centred or bold.
    lefts = sorted(run.left for run in prose[1] if not run.bold)
    if (
        3 * sum(b - a < 0.7 for a, b in pairwise(lefts)) < len(prose[1])
        and len(right) < 10
        and not is_right_to_left(right[0].text)
    ):
        return False
    if drawn and switches <= 1 + len(fewer) // 8:
        baselines = {round(line.bottom) + near for line in more for near in (-1, 0, 1)}
        aligned = sum(round(line.bottom) in baselines for line in fewer)
        return min(map(len, prose)) > 1 or aligned < 0.7 * len(fewer)
    if any(len(runs) < max(4, 0.5 * len(side)) for runs, side in zip(prose, (left, right), strict=True)):
        return False
    # Cells that are drawn one by one change sides less often than lines do.
    if drawn and 2 < switches < len(fewer):
        return False
    widths = [sorted(run.right - run.left for run in runs)[3 * len(runs) // 4] for runs in prose]
    return min(widths) > 0.6 * max(widths) and all(
        _flows(runs, width) for runs, width in zip(prose, widths, strict=True)
    )


def _flows(runs: list[Run], width: float) -> bool:
    """Whether lines fill the column and run on, as the cells of a table do not."""
    full = sum(run.right - run.left > 0.8 * width for run in runs)
    return 2 * full > len(runs) and 4 * sum(not run.text[0].isupper() and run.text[0].isalpha() for run in runs) > len(
        runs
    )
