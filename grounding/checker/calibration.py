"""Turns a model's opinion and the overlap of words into a probability of support."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...core.errors import ModelError
from ...core.models import fingerprint
from .entailment import Opinion

# Beside a model's weights, this file holds its calibration. Those that ship are the JSON files of this package.
FILE_NAME = "calibration.json"


@dataclass(frozen=True)
class Calibration:
    """A logistic regression, fitted to the weights with this `fingerprint`. By default, the model's own probability.

    `overruled` is the share of true claims among those that a rule rejects.
    """

    model: str = ""
    fingerprint: str = ""
    fitted_on: str = ""
    threshold: float = 0.5
    overruled: float = 0.0
    bias: float = 0.0
    weights: Mapping[str, float] = field(default_factory=lambda: {"entailment": 1.0})
    state: tuple[float, ...] = ()

    def probability(self, opinion: Opinion, overlap: Mapping[str, float]) -> float:
        values = features(opinion, overlap)
        odds = self.bias + sum(weight * values[name] for name, weight in self.weights.items())
        if self.state:
            odds += float(np.dot(self.state, opinion.state))
        return (1 + math.tanh(odds / 2)) / 2


def features(opinion: Opinion, overlap: Mapping[str, float]) -> dict[str, float]:
    odds = opinion.entailment
    return {"entailment": odds, "entailment, capped": math.tanh(odds), "conflict": opinion.conflict, **overlap}


def calibration_for(folder: Path) -> Calibration:
    """The calibration that was fitted to the model in this folder, and never another model's."""
    wanted = fingerprint(folder)
    for path in (folder / FILE_NAME, *sorted(Path(__file__).parent.glob("*.json"))):
        try:
            stored = json.loads(path.read_bytes()) if path.exists() else {}
            if stored.get("fingerprint") == wanted:
                return Calibration(**stored | {"state": tuple(stored["state"])})
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ModelError(f"The calibration in {path} is damaged: {error}. Fit it again, or delete it.") from error
    return Calibration()
