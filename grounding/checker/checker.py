"""Judges claims against the text that they cite."""

from collections.abc import Sequence
from functools import cached_property

from ...core import models
from .language import is_english
from .records import Judgement, Pair
from .rows import is_row, spell_row


class Checker:
    def __init__(self, model: str, device: str = "auto") -> None:
        self._name, self._device = model, device

    @cached_property
    def identity(self) -> str:
        return f"{self._name}@{models.revision_of(models.fetch(self._name))}"

    def check(self, pairs: Sequence[Pair]) -> list[Judgement]:
        return [self._judge(pair) for pair in pairs]

    def _judge(self, pair: Pair) -> Judgement:
        used = tuple((i, 0, len(source.text)) for i, source in enumerate(pair.sources))
        texts = []
        for source in pair.sources:
            headers = [text for role, text in source.context if role == "header"]
            body = spell_row(source.text, headers) if is_row(source.text) else source.text
            texts.append(" ".join([*(t for role, t in source.context if role in ("lead_in", "antecedent")), body]))
            if pair.claim in (source.text, body, texts[-1]):
                return Judgement("supported", 1.0, "the claim quotes the source", source.text, used)
        if not is_english(pair.claim):
            return Judgement("unchecked", 0.0, "the checker knows only English")
        model = models.load(self._name, "AutoModelForSequenceClassification", self._device)
        inputs = models.tokenize(model, [" ".join(texts)], [pair.claim])
        [shares] = models.run(model, inputs, lambda batch: model.module(**batch).logits.float().softmax(-1).tolist())
        score = shares[model.module.config.label2id["entailment"]]
        if score > 0.5:
            return Judgement("supported", score, "the source states this", texts[0], used)
        return Judgement("unsupported", score, "the source does not say this")
