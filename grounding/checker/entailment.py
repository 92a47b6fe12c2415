"""Asks a sequence-classification model whether premises entail claims."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.encoders import Encoder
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


def ask(model: Encoder, queries: Sequence[Query]) -> list[Opinion | None]:
    """None stands for a query that is longer than the model can read."""
    positive, contrary = label_places(model.name, dict(enumerate(model.labels)))
    claims = [query.claim for query in queries]
    inputs, alone = model.tokenize([query.premise for query in queries], claims), model.tokenize(claims)
    readable = [place for place, tokens in enumerate(inputs) if len(tokens.ids) <= model.limit]
    opinions: list[Opinion | None] = [None] * len(queries)
    for number, (logits, *layers) in model.run([inputs[place] for place in readable]):
        place, row = readable[number], logits.tolist()
        end = len(inputs[place].ids)
        claim = slice(end - max(1, len(alone[place].ids) - 1), end)
        state = np.hstack([layer[claim].mean(axis=0) for layer in layers]).astype(np.float32)
        conflict = 0.0 if contrary is None else _odds(row, contrary, positive)
        opinions[place] = Opinion(_odds(row, positive), conflict, state)
    return opinions


def _odds(logits: list[float], place: int, ignored: int | None = None) -> float:
    others = [logit for other, logit in enumerate(logits) if other not in (place, ignored)]
    return logits[place] - float(np.logaddexp.reduce(others or [0.0]))
