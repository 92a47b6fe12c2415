"""Scores how well a text answers a question, by reading the two together."""

from collections.abc import Sequence

from ..core import models


class Reranker:
    def __init__(self, name: str, device: str = "auto") -> None:
        self.name, self._device = name, device

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits. A text that is too long is read in windows, and gets the score of its best."""
        if not texts:
            return []
        model = models.load(self.name, "AutoModelForSequenceClassification", self._device)
        windows = models.windows(model, question, texts)
        logits = models.run(
            model, [window.inputs for window in windows], lambda batch: model.module(**batch).logits[:, -1].tolist()
        )
        best = [float("-inf")] * len(texts)
        for window, logit in zip(windows, logits, strict=True):
            best[window.text] = max(best[window.text], logit)
        return best
