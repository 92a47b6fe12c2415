import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from quoth.app.evaluation import intervals


def alone(cases):
    return [str(place) for place in range(len(cases))]


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_independent_cases_get_wilsons_interval(marks):
    expected = binomtest(sum(marks), len(marks)).proportion_ci(method="wilson")
    assert intervals.share(marks, alone(marks))[1:] == pytest.approx(expected, abs=1e-9)


def test_copies_within_a_group_add_no_certainty():
    marks = [True] * 14 + [False] * 6
    assert intervals.share(marks * 10, alone(marks) * 10) == pytest.approx(
        intervals.share(marks, alone(marks)), abs=0.01
    )


def test_intervals_hold_the_truth_about_19_times_in_20():
    draw, held = random.Random(0), {"change": 0, "mean": 0, "percentile": 0}
    for _ in range(1000):
        steps = draw.choices((1, -1, 0), (0.15, 0.05, 0.8), k=60)
        halves = [[draw.random() < rate for _ in range(60)] for rate in (0.9, 0.6)]
        found = {
            "change": (0.1, intervals.change(steps, alone(steps))),
            "mean": (0.75, intervals.mean_of([intervals.share(half, alone(half)) for half in halves])),
            "percentile": (0.9, intervals.percentile([draw.random() for _ in range(200)], 0.9)),
        }
        for name, (truth, estimate) in found.items():
            held[name] += estimate.low <= truth <= estimate.high
    assert all(930 <= count <= 985 for count in held.values()), held


def test_too_few_times_leave_a_percentile_unbounded():
    assert intervals.percentile([3, 1, 2], 0.5) == (2, None, None)
