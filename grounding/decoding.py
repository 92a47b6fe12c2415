"""Token-by-token decoding under a grammar, with two savings that leave the output as it would be.

The prompt's shared start is read once and kept. And since answers mostly repeat their evidence, the text that
followed the latest words in the prompt is offered as a guess, which one pass of the model confirms or corrects.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import llguidance
import llguidance.hf
import torch
from transformers import (
    LogitsProcessorList,
    RepetitionPenaltyLogitsProcessor,
    TemperatureLogitsWarper,
    TopKLogitsWarper,
    TopPLogitsWarper,
)

from ..core.errors import ModelError
from ..core.predictors import Predictor

Finish = Literal["stop", "length", "loop"]

_COMPACT: Any = {"whitespace_flexible": False, "item_separator": ",", "key_separator": ":"}
# How many tokens to guess after a match of 1, 2 and 3 tokens.
_GUESSES = (6, 12, 24)
_LOOP_TOKENS = 48


@dataclass(frozen=True)
class Sampling:
    max_tokens: int = 256
    temperature: float = 0
    top_p: float = 1
    top_k: int = 0
    repetition_penalty: float = 1
    seed: int = 0


class Decoder:
    def __init__(self, predict: Predictor, *, guessing: bool = True) -> None:
        self._predict, self.model, self.runtime = predict, predict.model, predict.runtime
        self.context: int = getattr(predict.config, "max_position_embeddings", 4096)
        self._vocabulary = llguidance.hf.from_tokenizer(self.model.tokenizer, n_vocab=predict.config.vocab_size)
        self._guessing = guessing
        self._cached = list[int]()

    def generate(self, prompt: list[int], schema: dict[str, Any] | None, sampling: Sampling) -> tuple[str, Finish]:
        if len(prompt) + sampling.max_tokens > self.context:
            raise ModelError(f"The prompt has {len(prompt)} tokens, too many for {self.model.name} to reply to.")
        with self.model.lock:
            try:
                written, finish = self._generate(prompt, self._matcher(schema), sampling)
            except BaseException:
                self._cached = []
                raise
            return self.model.tokenizer.decode(written, skip_special_tokens=True), finish

    def _matcher(self, schema: dict[str, Any] | None) -> llguidance.LLMatcher:
        make = llguidance.LLMatcher
        grammar = make.grammar_from_json_schema(schema, _COMPACT) if schema else make.grammar_from_regex("(?s:.*)")
        return make(self._vocabulary, grammar, log_level=0)

    def _generate(
        self, prompt: list[int], grammar: llguidance.LLMatcher, sampling: Sampling
    ) -> tuple[list[int], Finish]:
        tokens = list(prompt)
        choose = _Chooser(sampling)
        while True:
            forced = grammar.compute_ff_tokens()
            grammar.consume_tokens(forced)
            tokens += forced
            written = tokens[len(prompt) :]
            if grammar.is_error():
                raise ModelError(f"Constrained decoding failed: {grammar.get_error()}")
            if grammar.is_stopped():
                return written, "stop"
            if _is_looping(written):
                return written, "loop"
            if len(written) >= sampling.max_tokens:
                return written, "length"
            guess = _guess(tokens) if self._guessing else []
            guess = guess[: grammar.validate_tokens(guess)][: sampling.max_tokens - len(written) - 1]
            for logits, expected in zip(self._logits(tokens, guess), [*guess, None], strict=True):
                allowed = torch.frombuffer(bytearray(grammar.compute_logit_bias()), dtype=torch.uint8)
                token = choose(logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf), tokens[len(prompt) :])
                grammar.consume_token(token)
                tokens.append(token)
                if token != expected or grammar.is_stopped() or grammar.compute_ff_tokens():
                    break

    def _logits(self, tokens: list[int], guess: list[int]) -> torch.Tensor:
        """What follows the tokens, and what follows each token of the guess."""
        piece = len(tokens)
        while piece:
            with suppress(MemoryError):
                return self._read(tokens, guess, piece)
            self._cached, piece = [], piece // 2
        raise ModelError(f"{self.model.name} ran out of memory. Free some, or choose a smaller model.")

    def _read(self, tokens: list[int], guess: list[int], piece: int) -> torch.Tensor:
        """Reads the tokens that the model does not yet hold, so many at a time."""
        differs = (i for i, pair in enumerate(zip(self._cached, tokens, strict=False)) if pair[0] != pair[1])
        shared = min(next(differs, len(self._cached)), len(tokens) - 1)
        self._cached = tokens + guess
        *earlier, last = range(shared, len(tokens), piece)
        for start in earlier:
            self._predict(start, tokens[start : start + piece], 1)
        return self._predict(last, self._cached[last:], len(guess) + 1)


class _Chooser:
    def __init__(self, sampling: Sampling) -> None:
        self._steps = LogitsProcessorList()
        if sampling.repetition_penalty != 1:
            self._steps.append(RepetitionPenaltyLogitsProcessor(float(sampling.repetition_penalty)))
        self._random = torch.Generator().manual_seed(sampling.seed) if sampling.temperature else None
        if sampling.temperature:
            self._steps.append(TemperatureLogitsWarper(float(sampling.temperature)))
            self._steps += [TopKLogitsWarper(sampling.top_k)] if sampling.top_k else []
            self._steps += [TopPLogitsWarper(sampling.top_p)] if sampling.top_p < 1 else []

    def __call__(self, logits: torch.Tensor, written: list[int]) -> int:
        # Only the reply counts as repetition: copying from the evidence is what we want.
        before: Any = torch.tensor([written], dtype=torch.long)
        batch: Any = logits[None]
        scores = self._steps(before, batch)[0]
        if self._random is None:
            return int(scores.argmax())
        return int(torch.multinomial(scores.softmax(-1), 1, generator=self._random))


def _guess(tokens: Sequence[int]) -> list[int]:
    """What followed the latest earlier occurrence of the last few tokens."""
    for size in range(len(_GUESSES), 0, -1):
        tail = tokens[-size:]
        for end in range(len(tokens) - 1, size - 1, -1):
            if tokens[end - size : end] == tail:
                return list(tokens[end : end + _GUESSES[size - 1]])
    return []


def _is_looping(written: list[int]) -> bool:
    """The reply ends in one stretch of tokens, three times or more and at some length."""
    for period in range(1, len(written) // 3 + 1):
        length = max(3 * period, _LOOP_TOKENS)
        if length <= len(written) and written[-length:-period] == written[period - length :]:
            return True
    return False
