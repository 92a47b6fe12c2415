"""Fits the weights in grounding/gate.json, and reports how they do on groups of questions left out of the fit.

    python benchmarks/fit_gate.py SET... [-n 200] [--libraries DIR]

Each SET is a folder with docs/ and questions.jsonl, in the format of `quoth eval`.
"""

import json
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled_sets import for_each_set, searching
from scipy.optimize import minimize
from scipy.special import expit

from quoth.app.evaluation.scoring import Labelled
from quoth.core.settings import Settings
from quoth.grounding import gate
from quoth.grounding.extractor import Extractor
from quoth.grounding.profiles import SMALL
from quoth.grounding.referee import Referee
from quoth.grounding.signals import Candidate, Signals

Weights = dict[str, dict[str, Signals]]

FOLDS = 5
RANKING_PENALTY = 8.0
GATE_PENALTY = 6.0
# What a signal may only count for, or only against, whatever a small sample suggests.
FOR = """relevance relevance_gap passage_relevance passage_gap fused named covered covered_in_context covered_by_passage
    cell_asked defines margin span_logit best_margin lead list_as_asked meaning_as_asked margin_if_echoing
    margin_if_reworded plainly_stated referee best_referee"""
AGAINST = "rarest_missing name_missing number_missing is_heading figure_lacking negation_lacking"
# These say more about who wrote a set's questions than about whether there is an answer.
UNUSED = "is_keywords is_informal is_negated negates lists"


class Case(NamedTuple):
    source: str
    label: Labelled
    candidates: Sequence[Candidate]
    # The best few again, with the referee's opinion.
    refereed: Sequence[Candidate] = ()

    def is_right(self, picks: Sequence[Candidate]) -> bool:
        said = [pick.evidence.with_list or pick.evidence for pick in picks]
        text = " ".join(evidence.statement for evidence in said)
        return self.label.answerable and self.label.is_right(text, [evidence.citation for evidence in said])


def collect(folder: Path, libraries: Path, each: int) -> list[Case]:
    """The referee sees the statements that the present weights rank best, so fit twice after a large change."""
    extractor, referee, cases = Extractor(Settings().extractor), Referee(Settings().referee), []
    with searching(folder, libraries, each) as (search, chosen):
        for label in chosen:
            decision = gate.decide_on(label.question, search.find(label.question, SMALL.passages), search, extractor)
            if decision.english and decision.ranked:
                cases.append(
                    Case(folder.name, label, decision.ranked, gate.with_referee(label.question, decision, referee))
                )
    return cases


def balanced(cases: Sequence[Case]) -> np.ndarray:
    """A large set counts for more than a small one, but not in proportion."""
    sizes = Counter((case.source, case.label.answerable) for case in cases)
    weights = np.array([sizes[case.source, case.label.answerable] ** -0.5 for case in cases])
    return weights / weights.mean()


def minimised(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], names: list[str], scale: np.ndarray) -> Signals:
    bounds = [(0 if name in FOR.split() else None, 0 if name in AGAINST.split() else None) for name in names]
    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x / scale
    return {name: weight for name, weight in zip(names, fitted.round(4).tolist(), strict=True) if weight}


def fit_ranking(cases: Sequence[Case]) -> Signals:
    """Softmax over each question's statements, raising the share of those that hold the answer."""
    marked = [(case, np.array([case.is_right([one]) for one in case.candidates])) for case in cases]
    marked = [(case, right) for case, right in marked if right.any()]
    signals = [gate.ranking_signals(case.label.question, case.candidates) for case, _ in marked]
    names = [name for name in signals[0][0] if name not in UNUSED.split()]
    rows = np.array([[one[name] for name in names] for question in signals for one in question])
    scale = rows.std(axis=0) + 1e-9
    rows, right = rows / scale, np.concatenate([right for _, right in marked])
    owner = np.repeat(np.arange(len(marked)), [len(question) for question in signals])
    importance = balanced([case for case, _ in marked])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(rows @ weights)
        of_all, of_right = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = importance[owner] * odds * (1 / of_all[owner] - right / of_right[owner])
        penalty = RANKING_PENALTY * weights
        return importance @ np.log(of_all / of_right) + penalty @ weights / 2, slope @ rows + penalty

    return minimised(loss, names, scale)


def fit_look(cases: Sequence[Case]) -> dict[str, Signals]:
    ranking = fit_ranking(cases)
    decisions = [gate.judged(case.label.question, case.candidates, {"ranking": ranking, "gate": {}}) for case in cases]
    signals = [gate.gate_signals(case.label.question, d.ranked) for case, d in zip(cases, decisions, strict=True)]
    names = [name for name in signals[0] if name not in UNUSED.split()]
    rows = np.array([[one[name] for name in names] for one in signals])
    right = np.array([case.is_right(decision.picks) for case, decision in zip(cases, decisions, strict=True)])
    scale = np.where(rows.std(axis=0) > 0, rows.std(axis=0), 0.05)  # So the bias is all but free of the penalty.
    rows, importance = rows / scale, balanced(cases)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, penalty = rows @ weights, GATE_PENALTY * weights
        errors = importance @ (np.logaddexp(0, logits) - right * logits)
        return errors + penalty @ weights / 2, importance * (expit(logits) - right) @ rows + penalty

    return {"ranking": ranking, "gate": minimised(loss, names, scale)}


def fit(cases: Sequence[Case]) -> Weights:
    return {"first": fit_look(cases), "second": fit_look([case._replace(candidates=case.refereed) for case in cases])}


def held_out(cases: Sequence[Case]) -> dict[str, list[tuple[Case, gate.Decision]]]:
    """Each case, judged by weights that saw none of its group: at first look, and with the referee where in doubt."""
    judged: dict[str, list[tuple[Case, gate.Decision]]] = {"first": [], "second": []}
    for fold in range(FOLDS):
        left_out = [zlib.crc32(case.label.group.encode()) % FOLDS == fold for case in cases]
        weights = fit([case for case, out in zip(cases, left_out, strict=True) if not out])
        for case in compress(cases, left_out):
            first = gate.judged(case.label.question, case.candidates, weights["first"])
            second = gate.judged(case.label.question, case.refereed, weights["second"])
            judged["first"].append((case, first))
            judged["second"].append((case, second if first.chance < gate.SURE else first))
    return judged


def report(judged: Sequence[tuple[Case, gate.Decision]], threshold: float = SMALL.gate) -> None:
    for source in sorted({case.source for case, _ in judged}):
        own = [(case, decision.passes(threshold), case.is_right(decision.picks)) for case, decision in judged]
        answerable = [(given, right) for case, given, right in own if case.source == source and case.label.answerable]
        declined = [not given for case, given, _ in own if case.source == source and not case.label.answerable]
        right, wrong = (np.mean([given and ok == kind for given, ok in answerable]) for kind in (True, False))
        refusals = f"declined {np.mean(declined):.0%} of {len(declined)}" if declined else ""
        print(f"{source:10} right {right:.0%}, wrong {wrong:.0%} of {len(answerable)}; {refusals}")


def write(cases: Sequence[Case], path: Path) -> None:
    models = {job: Settings.model_fields[job].default for job in ("reranker", "extractor", "referee")}
    fitted = {"models": models, "questions": Counter(case.source for case in cases), "weights": fit(cases)}
    path.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    collected = [case for cases in for_each_set(__doc__, collect, each=200) for case in cases]
    tested = held_out(collected)
    for heading, look, least in (
        ("Without the gate", "second", 0.0),
        ("At first look, as in quote mode", "first", SMALL.gate),
        ("With the referee, as in write mode", "second", SMALL.gate),
    ):
        print(heading)
        report(tested[look], least)
    write(collected, Path(gate.__file__).with_name("gate.json"))
