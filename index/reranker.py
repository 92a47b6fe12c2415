"""Scores how well a text answers a question, by reading the two together."""

from collections.abc import Sequence

from ..core.encoders import encoder


class Reranker:
    def __init__(self, name: str, device: str = "auto") -> None:
        self.name, self._device = name, device

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits. A text that is too long is read in windows, and gets the score of its best."""
        if not texts:
            return []
        model = encoder(self.name, "reranker", self._device)
        windows = model.windows(question, texts)
        best = [float("-inf")] * len(texts)
        for place, (logits,) in model.run([window.tokens for window in windows]):
            text = windows[place].text
            best[text] = max(best[text], float(logits[-1]))
        return best
