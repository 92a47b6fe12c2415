"""95% confidence intervals for shares, for paired changes in a share, and for percentiles."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil, floor, hypot, sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    """A bound is None where there are too few cases to give one."""

    value: float
    low: float | None
    high: float | None


class Share(NamedTuple):
    value: float
    low: float
    high: float


def share(marks: Sequence[bool], groups: Sequence[str]) -> Share:
    """Wilson's interval, on as many independent cases as the grouped ones are worth."""
    value, size = fmean(marks), len(marks) / _design_effect(marks, groups)
    shrink = 1 + _Z**2 / size
    middle = (value + _Z**2 / (2 * size)) / shrink
    half = _Z * sqrt(value * (1 - value) / size + _Z**2 / (4 * size**2)) / shrink
    return Share(value, max(0.0, min(value, middle - half)), min(1.0, max(value, middle + half)))


def change(steps: Sequence[int], groups: Sequence[str]) -> Share:
    """From each case's step of -1, 0 or 1, by Agresti and Min's interval for matched pairs."""
    effect = _design_effect(steps, groups)
    up, down, size = steps.count(1) / effect + 0.5, steps.count(-1) / effect + 0.5, len(steps) / effect + 2
    middle, half = (up - down) / size, _Z * sqrt(up + down - (up - down) ** 2 / size) / size
    value = fmean(steps)
    return Share(value, max(-1.0, min(value, middle - half)), min(1.0, max(value, middle + half)))


def mean_of(shares: Sequence[Share]) -> Share:
    """The mean of separate estimates, whose margins add as independent errors do."""
    value = fmean(part.value for part in shares)
    below = hypot(*(part.value - part.low for part in shares)) / len(shares)
    above = hypot(*(part.high - part.value for part in shares)) / len(shares)
    return Share(value, value - below, value + above)


def percentile(values: Sequence[float], part: float) -> Estimate:
    """The nearest rank, between the ranks that hold the true percentile."""
    ranked, place = sorted(values), part * len(values)
    half = _Z * sqrt(place * (1 - part))
    first, last = floor(place - half), ceil(place + half) + 1
    low, high = ranked[first - 1] if first >= 1 else None, ranked[last - 1] if last <= len(ranked) else None
    return Estimate(ranked[max(1, ceil(round(place, 9))) - 1], low, high)


def _design_effect(values: Sequence[float], groups: Sequence[str]) -> float:
    """How much the variance grows because the cases of a group, such as one document's, fail together."""
    mean = fmean(values)
    residues: dict[str, float] = defaultdict(float)
    for value, group in zip(values, groups, strict=True):
        residues[group] += value - mean
    alone, count = sum((value - mean) ** 2 for value in values), len(residues)
    if not alone or count < 2:
        return 1.0
    together = sum(residue**2 for residue in residues.values()) * count / (count - 1)
    return max(1.0, together / (alone * len(values) / (len(values) - 1)))
