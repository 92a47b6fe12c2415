"""Fit a checker model's calibration, and report its error rates on rows and sets that were left out of the fit.

DATA is a folder of JSON Lines files, searched recursively, one a set. A row has `claim`, `evidence` (a list of
strings), `label` (supported or unsupported) and `group`. The project's own minimal pairs are always added.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from checker_sets import FOLDS, Example, Opinions, read_set
from sklearn.linear_model import LogisticRegression

from quoth.core import models
from quoth.grounding.checker.calibration import FILE_NAME, Calibration, features
from quoth.grounding.checker.case import prepare
from quoth.grounding.checker.checker import Checker
from quoth.grounding.checker.claims import parts_of, unmarked
from quoth.grounding.checker.evidence import sentences_of
from quoth.grounding.checker.judge import judge
from quoth.grounding.checker.records import Judgement

OWN_PAIRS = Path(__file__).parents[1] / "data" / "claims.jsonl"
# The weight of each label of a set, so that no set's size or share of true claims is learnt. Minimal pairs get less.
LABEL_WEIGHT, MINIMAL_WEIGHT = 250, 100
# The hidden state has far more numbers than the other features, and is shrunk that much harder.
STATE_SCALE = 0.025

Results = list[tuple[Example, Judgement]]


class Fitter:
    def __init__(self, examples: Sequence[Example], opinions: Opinions) -> None:
        self._opinions = opinions
        cases = {}
        for example in examples:
            parts = parts_of(unmarked(example.pair.claim))
            if example.fittable and len(parts) == 1:  # The label of several sentences does not say which one failed.
                cases[example] = prepare(parts[0], sentences_of(example.pair.sources))
        self._sizes = Counter((example.set, example.supported) for example in cases)
        self._overruled = [example for example, case in cases.items() if case.finding]
        cases = {example: case for example, case in cases.items() if case.chosen and not case.finding}
        replies = opinions.ask([case.query() for case in cases.values()])
        self._rows = [
            (example, features(opinion, case.overlap()), opinion.state)
            for (example, case), opinion in zip(cases.items(), replies, strict=True)
            if opinion
        ]

    def _weight(self, example: Example) -> float:
        return (MINIMAL_WEIGHT if example.kind else LABEL_WEIGHT) / self._sizes[example.set, example.supported]

    def fit(self, without_fold: int | None = None, without_set: str | None = None) -> Calibration:
        def is_kept(example: Example) -> bool:
            return example.fold != without_fold and example.set != without_set

        examples, values, states = zip(*(row for row in self._rows if is_kept(row[0])), strict=True)
        centre, spread = np.mean(states, 0), (np.std(states, 0) + 1e-3) / STATE_SCALE
        table = np.hstack([[list(row.values()) for row in values], (states - centre) / spread])
        regression = LogisticRegression(max_iter=1000)
        regression.fit(table, [e.supported for e in examples], [self._weight(e) for e in examples])
        weights, state = np.split(regression.coef_[0], [len(values[0])])
        overruled = list(filter(is_kept, self._overruled))
        true, total = (sum(self._weight(e) for e in overruled if e.supported >= least) for least in (True, False))
        return Calibration(
            overruled=round((true + 1) / (total + 2), 3),
            bias=round(float(regression.intercept_[0] - state / spread @ centre), 4),
            weights={name: round(float(weight), 4) for name, weight in zip(values[0], weights, strict=True)},
            state=tuple(float(f"{weight:.3g}") for weight in state / spread),
        )

    def judged(self, examples: Sequence[Example], calibration: Calibration) -> Results:
        judgements = judge([example.pair for example in examples], self._opinions.ask, lambda: calibration)
        return list(zip(examples, judgements, strict=True))

    def across_folds(self, examples: Sequence[Example], fits: Sequence[Calibration], threshold: float) -> Results:
        """Each example is judged by the fit that never saw its group."""
        folds = [[example for example in examples if example.fold == fold] for fold in range(FOLDS)]
        return [
            r
            for fold, fit in zip(folds, fits, strict=True)
            for r in self.judged(fold, replace(fit, threshold=threshold))
        ]


def accepted(results: Results, label: bool, threshold: float = 0.0) -> float:
    flags = [j.verdict == "supported" and j.score >= threshold for example, j in results if example.supported == label]
    return fmean(flags) if flags else float("nan")


def grouped(results: Results, key: str) -> dict[str, Results]:
    names = sorted({getattr(example, key) for example, _ in results})
    return {name: [result for result in results if getattr(result[0], key) == name] for name in names}


def lowest_threshold(results: Results, false_accepts: float) -> float:
    """From 0.5 up, the first at which the mean share of false accepts over the natural sets is low enough."""
    sets = grouped([(e, j) for e, j in results if e.fittable and not e.kind] or results, "set").values()
    steps = (step / 200 for step in range(100, 200))
    return next((t for t in steps if fmean(accepted(rows, False, t) for rows in sets) <= false_accepts), 1.0)


def print_rates(title: str, groups: dict[str, Results]) -> None:
    print(f"\n| {title} | Claims | True accepted | False accepted | Balanced accuracy |\n|---|---|---|---|---|")
    rates = {name: (len(rows), accepted(rows, True), accepted(rows, False)) for name, rows in groups.items()}
    if rates:
        counts, trues, falses = zip(*rates.values(), strict=True)
        rates["mean"] = (sum(counts), fmean(trues), fmean(falses))
    for name, (count, true, false) in rates.items():
        print(f"| {name} | {count} | {true:.1%} | {false:.1%} | {(true + 1 - false) / 2:.1%} |")


def print_reliability(results: Results) -> None:
    sizes = Counter((example.set, example.supported) for example, _ in results)
    print("\n| Score | Claims | Share that is true, with sets and labels weighed equally |\n|---|---|---|")
    for step in range(5):
        inside = [example for example, j in results if min(int(j.score * 5), 4) == step]
        if inside:
            share = fmean([e.supported for e in inside], [1 / sizes[e.set, e.supported] for e in inside])
            print(f"| {step / 5:.1f} to {(step + 1) / 5:.1f} | {len(inside)} | {share:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="folders of sets, or single files")
    parser.add_argument("--model", required=True, help="a hub name or a folder")
    parser.add_argument("--test-only", nargs="*", default=["attribution"], help="sets that are never fitted on")
    parser.add_argument("--false-accepts", type=float, default=0.12, help="the share that sets the threshold")
    parser.add_argument("-n", type=int, default=600, help="rows of each label in a set")
    parser.add_argument("--cache", default=":memory:", help="a file that keeps the model's replies between runs")
    parser.add_argument("--output", type=Path, help=f"default: {FILE_NAME} in the model's folder")
    args = parser.parse_args()
    paths = [path for given in args.data for path in (sorted(given.rglob("*.jsonl")) if given.is_dir() else [given])]
    examples = [e for path in (*paths, OWN_PAIRS) for e in read_set(path, args.n, path.stem not in args.test_only)]
    fitter = Fitter(examples, Opinions(Checker(args.model), args.cache))

    fits = [fitter.fit(without_fold=fold) for fold in range(FOLDS)]
    threshold = lowest_threshold(fitter.across_folds(examples, fits, 0.5), args.false_accepts)
    folder, names = models.fetch(args.model), sorted({example.set for example in examples if example.fittable})
    final = replace(
        fitter.fit(),
        model=args.model,
        fingerprint=models.fingerprint(folder),
        fitted_on=", ".join(names),
        threshold=threshold,
    )
    output = args.output or folder / FILE_NAME
    output.write_text(json.dumps(asdict(final)) + "\n")
    print(f"Wrote {output}, with the threshold {threshold}.")

    results = fitter.across_folds([e for e in examples if e.fittable], fits, threshold)
    results += fitter.judged([e for e in examples if not e.fittable], final)
    natural = [result for result in results if not result[0].kind]
    print_rates("Set, groups left out", grouped(natural, "set"))
    unseen = {
        name: fitter.judged([e for e, _ in rows], replace(fitter.fit(without_set=name), threshold=threshold))
        for name, rows in grouped(natural, "set").items()
    }
    print_rates("Set, left out whole", unseen)
    print_rates("Minimal pairs", grouped([result for result in results if result[0].kind], "set"))
    print_rates("Kind, never fitted on", grouped([(e, j) for e, j in results if e.kind and not e.fittable], "kind"))
    print_reliability([result for rows in unseen.values() for result in rows])


if __name__ == "__main__":
    main()
