"""Judges claims against the text that they cite."""

from collections.abc import Sequence
from functools import cached_property

from ...core import models
from ...core.encoders import encoder
from .calibration import Calibration, calibration_for
from .entailment import Opinion, Query, ask
from .judge import judge
from .records import Judgement, Pair

# Pairs judged together: enough to fill the model's batches, while memory stays flat however many there are.
_PAIRS_AT_ONCE = 512


class Checker:
    """`model` names a sequence-classification model, on the hub or in a folder. It is loaded on first need."""

    def __init__(self, model: str, device: str = "auto") -> None:
        self._name, self._device = model, device

    @property
    def identity(self) -> str:
        return models.identity(self._name)

    @cached_property
    def calibration(self) -> Calibration:
        with models.loading():
            return calibration_for(models.fetch(self._name))

    def check(self, pairs: Sequence[Pair]) -> list[Judgement]:
        """One judgement for each pair, in order. Threads may share a checker."""
        batches = (pairs[first : first + _PAIRS_AT_ONCE] for first in range(0, len(pairs), _PAIRS_AT_ONCE))
        return [judgement for batch in batches for judgement in judge(batch, self.ask, lambda: self.calibration)]

    def ask(self, queries: Sequence[Query]) -> list[Opinion | None]:
        return ask(encoder(self._name, "checker", self._device), queries)
