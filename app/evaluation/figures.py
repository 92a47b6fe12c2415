"""The figures of a run, their change since another run, and the thresholds that they must meet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import Literal, NamedTuple

from ...core.errors import UsageError
from . import intervals
from .runs import Outcome, Run

SHARES = {
    "found": "evidence in the top 5, of the questions with labelled evidence",
    "found_all": "evidence from each labelled document in the top 5",
    "right": "answered as labelled, of the answerable",
    "wrong": "answered otherwise, of the answerable",
    "missed": "“I do not know”, of the answerable",
    "declined": "“I do not know”, of the unanswerable",
    "errors": "the model failed, of all questions",
    "balanced_accuracy": "the mean of true claims accepted and false claims refused",
    "true_accepted": "judged supported, of the claims labelled supported",
    "false_accepted": "judged supported, of the other claims",
}
LESS_IS_BETTER = {"wrong", "missed", "errors", "false_accepted"}
_PERCENTILES = (50, 90, 99)


@dataclass(frozen=True)
class Figure:
    """A share from 0 to 1, or seconds. `kind` is empty for the figure over all cases."""

    figure: str
    value: float
    low: float | None
    high: float | None
    cases: int
    kind: str = ""

    @property
    def meaning(self) -> str:
        return SHARES.get(self.figure) or "seconds, without loading the models"

    @property
    def shown(self) -> tuple[str, str]:
        """The value and its interval."""
        style = ".1%" if self.figure in SHARES else ".2f"
        low, high = ("?" if bound is None else format(bound, style) for bound in (self.low, self.high))
        return format(self.value, style), "" if low == high == "?" else f"{low} to {high}"


@dataclass(frozen=True)
class Change:
    """Over the cases that both runs have. `better` and `worse` count the cases that moved."""

    figure: str
    old: float
    new: float
    change: float
    low: float
    high: float
    cases: int
    better: int
    worse: int
    finding: Literal["better", "worse", "no clear change"]

    @property
    def shown(self) -> tuple[str, ...]:
        points = f"{100 * self.change:+.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"
        return f"{self.old:.1%}", f"{self.new:.1%}", points, f"{self.better} better, {self.worse} worse", self.finding


class Threshold(NamedTuple):
    figure: str
    bound: float
    at_least: bool

    @classmethod
    def parse(cls, text: str, *, at_least: bool) -> Threshold:
        name, _, number = (part.strip() for part in text.partition("="))
        try:
            bound = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
        except ValueError:
            raise UsageError(f"The threshold {text!r} should look like right=0.8.") from None
        if not 0 <= bound <= (1 if name in SHARES else float("inf")):
            raise UsageError(f"The threshold {text!r} is out of range. Write a share as 0.8 or 80%.")
        return cls(name, bound, at_least)

    def require_among(self, names: Collection[str]) -> None:
        if self.figure not in names:
            raise UsageError(f"This evaluation has no figure {self.figure!r}. It has: {', '.join(names)}.")

    def failure(self, figures: Sequence[Figure]) -> str | None:
        values = {figure.figure: figure.value for figure in figures if not figure.kind}
        self.require_among(values)
        value = round(values[self.figure], 9)
        if value >= self.bound if self.at_least else value <= self.bound:
            return None
        return f"{self.figure} is {value:.4g}, and must be at {'least' if self.at_least else 'most'} {self.bound:g}."


def timing_names(step: str) -> list[str]:
    """Claims are checked in batches, so only their mean time is known."""
    return ["check_mean"] if step == "check" else [f"{step}_p{part}" for part in _PERCENTILES]


def figures_of(run: Run) -> list[Figure]:
    """The shares over all cases, then the times, then the shares for each kind."""
    found = _shares(run.outcomes, "")
    for step in ("search", "answer", "check"):
        if times := [outcome.seconds[step] for outcome in run.outcomes if step in outcome.seconds]:
            mean = [intervals.Estimate(fmean(times), None, None)]
            estimates = mean if step == "check" else [intervals.percentile(times, part / 100) for part in _PERCENTILES]
            found += [Figure(name, *e, len(times)) for name, e in zip(timing_names(step), estimates, strict=True)]
    for kind in sorted({outcome.kind for outcome in run.outcomes} - {""}):
        found += _shares([outcome for outcome in run.outcomes if outcome.kind == kind], kind)
    return found


def changes_since(old: Run, new: Run) -> list[Change]:
    before, changes = {outcome.key: outcome.marks for outcome in old.outcomes}, []
    for name in SHARES:
        shared = [o for o in new.outcomes if o.marks.keys() & before.get(o.key, {}).keys() & _parts(name).keys()]
        if not (strata := _strata(name, shared)):
            continue
        steps = [[o.marks[part] - before[o.key][part] for o in cases] for part, _, cases in strata]
        steps = [
            [-step if flipped else step for step in own] for own, (_, flipped, _) in zip(steps, strata, strict=True)
        ]
        moved = intervals.mean_of([intervals.change(s, _groups(c)) for s, (*_, c) in zip(steps, strata, strict=True)])
        good = -1 if name in LESS_IS_BETTER else 1
        better, worse = (sum(own.count(sign) for own in steps) for sign in (good, -good))
        finding: Literal["better", "worse", "no clear change"] = "no clear change"
        if moved.low > 0 or moved.high < 0:
            finding = "better" if good * moved.value > 0 else "worse"
        value = _share(strata).value
        changes.append(Change(name, value - moved.value, value, *moved, len(shared), better, worse, finding))
    return changes


def setup_differences(old: Run, new: Run) -> list[str]:
    names = dict.fromkeys([*old.setup, *new.setup])
    return [f"{n}: {old.setup.get(n)} → {new.setup.get(n)}" for n in names if old.setup.get(n) != new.setup.get(n)]


def risk_coverage(run: Run) -> list[tuple[float, float]]:
    """Keeping only the answers, or accepted claims, above each confidence: the share of cases kept, and of bad ones."""
    given = [(o.confidence or 0.0, bad) for o in run.outcomes if (bad := _is_bad(o.marks)) is not None]
    points, kept, failed = [], 0, 0
    for _, tied in groupby(sorted(given, reverse=True), lambda pair: pair[0]):
        marks = [bad for _, bad in tied]
        kept, failed = kept + len(marks), failed + sum(marks)
        points.append((kept / len(run.outcomes), failed / kept))
    return points


def _is_bad(marks: dict[str, bool]) -> bool | None:
    """None if Quoth gave no answer, or did not accept the claim."""
    if marks.get("wrong") or marks.get("false_accepted") or (marks.get("declined") is False and not marks["errors"]):
        return True
    return False if marks.get("right") or marks.get("true_accepted") else None


_Stratum = tuple[str, bool, list[Outcome]]


def _parts(name: str) -> dict[str, bool]:
    """The marks whose shares a figure is the mean of, each with whether its noes are what counts."""
    return {"true_accepted": False, "false_accepted": True} if name == "balanced_accuracy" else {name: False}


def _strata(name: str, outcomes: Sequence[Outcome]) -> list[_Stratum]:
    strata = [(part, flipped, [o for o in outcomes if part in o.marks]) for part, flipped in _parts(name).items()]
    return strata if all(cases for *_, cases in strata) else []


def _groups(outcomes: Sequence[Outcome]) -> list[str]:
    return [outcome.group for outcome in outcomes]


def _share(strata: Sequence[_Stratum]) -> intervals.Share:
    return intervals.mean_of(
        [intervals.share([o.marks[part] != flipped for o in cases], _groups(cases)) for part, flipped, cases in strata]
    )


def _shares(outcomes: Sequence[Outcome], kind: str) -> list[Figure]:
    named = {name: strata for name in SHARES if (strata := _strata(name, outcomes))}
    return [Figure(name, *_share(s), sum(len(cases) for *_, cases in s), kind) for name, s in named.items()]
