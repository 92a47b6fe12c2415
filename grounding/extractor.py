"""An extractive reader: where in a text the answer stands, and how sure it is that there is one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.encoders import encoder

_LONGEST_ANSWER = 40
_CANDIDATES = 20


class Extract(NamedTuple):
    """`margin` is the span's logit less that of "no answer here"."""

    start: int
    end: int
    logit: float
    margin: float


class Extractor:
    def __init__(self, name: str, device: str = "auto") -> None:
        self.name, self._device = name, device

    def extracts(self, question: str, texts: Sequence[str]) -> list[list[Extract]]:
        """For each text, the best span from each of its likeliest starts, best first."""
        model = encoder(self.name, "extractor", self._device)
        windows = model.windows(question, texts)
        found: list[list[Extract]] = [[] for _ in texts]
        for number, (starts, ends) in model.run([window.tokens for window in windows]):
            window = windows[number]
            spans = {place: span for place, span in enumerate(window.offsets) if span}
            for first in sorted(spans, key=lambda place: -starts[place])[:_CANDIDATES]:
                last = first + int(np.argmax(ends[first : min(first + _LONGEST_ANSWER, max(spans) + 1)]))
                logit = float(starts[first] + ends[last])
                margin = logit - float(starts[0] + ends[0])
                found[window.text].append(Extract(spans[first][0], spans[last][1], logit, margin))
        return [sorted(extracts, key=lambda extract: -extract.margin) for extracts in found]
