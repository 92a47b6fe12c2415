"""Turns passages and questions into unit vectors."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core import models
from ..core.encoders import Encoder, Tokens, encoder
from .passages import Indexed

if TYPE_CHECKING:
    from .shards import Floats

_CONTEXT_TOKENS = 64


class Embedder:
    def __init__(self, name: str, device: str = "auto") -> None:
        self.name, self.device = name, device
        # The e5 family was trained with these prefixes, and its files do not say so.
        is_e5 = re.search(r"(^|[/-])e5-", name.lower())
        self._prefixes = ("query: ", "passage: ") if is_e5 else ("", "")

    @cached_property
    def folder(self) -> Path:
        with models.loading():
            return models.fetch(self.name)

    @cached_property
    def revision(self) -> str:
        return models.revision_of(self.folder)

    @cached_property
    def _stated(self) -> dict[str, Any]:
        stated: dict[str, Any] = {}
        for name in ("config.json", "tokenizer_config.json", "sentence_bert_config.json"):
            if (self.folder / name).exists():
                stated |= json.loads((self.folder / name).read_bytes())
        return stated

    @property
    def is_multilingual(self) -> bool:
        """Models for many languages have several times the vocabulary of an English one."""
        return bool(self._stated.get("vocab_size", 0) > 100_000)

    @property
    def window(self) -> int:
        """The most tokens that it reads, found without loading it."""
        limits = (self._stated.get(key) for key in ("max_seq_length", "model_max_length", "max_position_embeddings"))
        return int(min(512, *filter(None, limits)))

    @property
    def passage_tokens(self) -> int:
        """The most that a passage may hold, which leaves room for its context."""
        return min(self.window, 256) * 25 // 32

    def passages(self, passages: Sequence[Indexed]) -> Floats:
        """Each passage is read whole. Its context gets the room that is left, innermost first."""
        model = self._model
        bodies = model.tokenize([passage.text for passage in passages])
        contexts = model.tokenize([" / ".join(passage.context)[-1000:] for passage in passages])
        prefix = model.tokenize([self._prefixes[1].strip()])[0].ids[:-1]
        inputs = []
        for body, context in zip(bodies, contexts, strict=True):
            text = body.ids[1:]
            room = min(_CONTEXT_TOKENS, self.window - len(prefix) - len(text))
            inputs.append([*prefix, *(context.ids[1:-1][-room:] if room > 0 else ()), *text])
        return self._embed(inputs)

    def question(self, question: str) -> Floats:
        """The mean over its windows, if it is longer than one."""
        first, *ids, last = self._model.tokenize([self._prefixes[0] + question])[0].ids
        step = self.window - 2
        windows = [[first, *ids[start : start + step], last] for start in range(0, max(1, len(ids)), step)]
        mean: Floats = self._embed(windows).mean(axis=0)
        return mean

    @property
    def _model(self) -> Encoder:
        return encoder(self.name, "embedder", self.device)

    def _embed(self, inputs: list[list[int]]) -> Floats:
        import numpy as np

        found = dict(self._model.run([Tokens(ids) for ids in inputs]))
        vectors = np.stack([found[place][0] for place in range(len(inputs))])
        unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit
