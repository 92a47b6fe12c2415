"""Asks a sequence-classification model whether premises entail claims."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core import models
from ...core.errors import ModelError

_POSITIVE = re.compile(r"entail|support|consistent|grounded|factual|faithful|true$|yes$", re.IGNORECASE)
_CONTRARY = re.compile(r"contradict|refute", re.IGNORECASE)


class Query(NamedTuple):
    premise: str
    claim: str


class Opinion(NamedTuple):
    """Log odds of entailment, and of contradiction over neutrality (0 for a model without that label).

    `state` is the model's last layer and the one three quarters of the way up, each averaged over the claim.
    """

    entailment: float
    conflict: float
    state: NDArray[np.float32]


def label_places(name: str, labels: Mapping[int, str]) -> tuple[int, int | None]:
    """Which outputs mean support and contradiction. Of one or two unnamed outputs, the last means support."""
    positive = [place for place, label in labels.items() if _POSITIVE.match(label)]
    contrary = next((place for place, label in labels.items() if _CONTRARY.match(label)), None)
    if len(labels) <= 2 and all(re.fullmatch(r"(LABEL_)?[01]", label) for label in labels.values()):
        return len(labels) - 1, None
    if len(positive) != 1:
        raise ModelError(
            f"{name} cannot check claims: none of its labels ({', '.join(labels.values())}) stands alone for "
            "entailment or support. Name an NLI model, or a fact-checking model with two labels."
        )
    return positive[0], contrary if len(labels) > 2 else None


def ask(model: models.Model, queries: Sequence[Query]) -> list[Opinion | None]:
    """None stands for a query that is longer than the model can read."""
    config = model.module.config
    positive, contrary = label_places(model.name, config.id2label)
    limit = min(model.tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512))
    inputs = models.tokenize(model, [query.premise for query in queries], [query.claim for query in queries])
    for tokens, claim in zip(inputs, models.tokenize(model, [query.claim for query in queries]), strict=True):
        length = max(1, len(claim["input_ids"]) - 1)
        tokens["claim_mask"] = [0] * (len(tokens["input_ids"]) - length) + [1] * length

    def forward(batch: dict[str, Any]) -> list[Opinion]:
        mask = batch.pop("claim_mask")[..., None]
        output = model.module(**batch, output_hidden_states=True)
        layers = output.get("hidden_states") or output["decoder_hidden_states"]
        means = [(layers[place].float() * mask).sum(1) / mask.sum(1) for place in ((len(layers) - 1) * 3 // 4, -1)]
        states = np.hstack([mean.cpu().numpy() for mean in means])
        return [
            Opinion(_odds(row, positive), 0.0 if contrary is None else _odds(row, contrary, positive), state)
            for row, state in zip(output.logits.float().tolist(), states, strict=True)
        ]

    readable = [place for place, tokens in enumerate(inputs) if len(tokens["input_ids"]) <= limit]
    opinions = dict(zip(readable, models.run(model, [inputs[place] for place in readable], forward), strict=True))
    return [opinions.get(place) for place in range(len(queries))]


def _odds(logits: list[float], place: int, ignored: int | None = None) -> float:
    others = [logit for other, logit in enumerate(logits) if other not in (place, ignored)]
    return logits[place] - float(np.logaddexp.reduce(others or [0.0]))
