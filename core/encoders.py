"""Models that read text and write none: tokenizing for them, and running them in batches."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from . import models
from .errors import ModelError, UsageError
from .networks import Array, Job, Network
from .overlap import in_order

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class Tokens(NamedTuple):
    """`types` tell the second text of a pair from the first."""

    ids: Sequence[int]
    types: Sequence[int] = ()


class Window(NamedTuple):
    """A question and part of the text numbered `text`. `offsets` place each token in that text; others have None."""

    text: int
    tokens: Tokens
    offsets: list[tuple[int, int] | None]


def encoder(name: str, job: Job, device: str = "auto") -> Encoder:
    """Loaded once, on the fastest runtime that suits the model and the device."""

    def load() -> Encoder:
        from . import compiled, conversions

        if models.device_for(device) == "cpu" and conversions.suits(models.fetch(name), compiled.KINDS):
            with suppress(Exception):  # What OpenVINO cannot convert runs on torch. Its errors share no base class.
                return Encoder(name, compiled.CompiledNetwork(name, job))
        from .heads import TorchNetwork

        return Encoder(name, TorchNetwork(name, job, device))

    return models.once((name, job, device), load)


class Encoder:
    """Threads may share one. A control token's name in a text, such as "[SEP]", stays text."""

    def __init__(self, name: str, network: Network) -> None:
        self.name, self.network = name, network
        self.limit, self.labels = network.facts.limit, network.facts.labels
        self._whole = self._tokenizer()

    def tokenize(self, texts: Sequence[str], pairs: Sequence[str] | None = None) -> list[Tokens]:
        """Never truncated."""
        return [Tokens(found.ids, found.type_ids) for found in self._whole.encode_batch_fast(self._safe(texts, pairs))]

    def windows(self, question: str, texts: Sequence[str]) -> list[Window]:
        """The question paired with all of each text, in overlapping parts where the text is too long."""
        if len(self.tokenize([question])[0].ids) > min(512, self.limit) * 0.7:
            raise UsageError(f"The question is too long for {self.name} to read beside a passage. Shorten it.")
        return [
            Window(
                number,
                Tokens(part.ids, part.type_ids),
                [span if side == 1 else None for span, side in zip(part.offsets, part.sequence_ids, strict=True)],
            )
            for number, first in enumerate(self._windowed.encode_batch(self._safe([question] * len(texts), texts)))
            for part in (first, *first.overflowing)
        ]

    def run(self, inputs: Sequence[Tokens]) -> Iterator[tuple[int, list[Array]]]:
        """Each input's place with its outputs, longest first. An output for each token may end in padding.

        Nothing is truncated here: callers cut long text into windows first.
        """
        streams = self.network.streams
        with ThreadPoolExecutor(streams) as threads:

            def start(places: list[int]) -> Future[list[list[Array]]]:
                return threads.submit(self._outputs, [inputs[place] for place in places])

            for places, outputs in in_order(start, self._batches(inputs), 2 * streams):
                yield from zip(places, outputs, strict=True)

    def _batches(self, inputs: Sequence[Tokens]) -> Iterator[list[int]]:
        """Places of inputs of similar length."""
        lengths = [len(tokens.ids) for tokens in inputs]
        batch: list[int] = []
        for place in sorted(range(len(inputs)), key=lambda place: -lengths[place]):
            width = lengths[batch[0]] if batch else 0
            wasteful = self.network.device == "cpu" and lengths[place] < 0.8 * width - 4  # Padding costs as text does.
            if wasteful or (len(batch) + 1) * width > self.network.batch_tokens:
                yield batch
                batch = []
            batch.append(place)
        if batch:
            yield batch

    def _outputs(self, inputs: Sequence[Tokens]) -> list[list[Array]]:
        import numpy as np

        # Runtimes prepare kernels and buffers for each width that they meet, so fewer widths save time and memory.
        longest = len(inputs[0].ids)
        batch = np.zeros((3, len(inputs), max(longest, min(longest + -longest % 8, self.limit))), np.int64)
        batch[0] = self.network.facts.padding
        for row, (ids, types) in enumerate(inputs):
            batch[0, row, : len(ids)], batch[1, row, : len(ids)], batch[2, row, : len(types)] = ids, 1, types
        try:
            return [list(row) for row in zip(*self.network(batch), strict=True)]
        except MemoryError:
            pass  # The error holds the failed batch's memory, so the halves are tried only once it is gone.
        if len(inputs) == 1:
            raise ModelError(f"{self.name} ran out of memory on {self.network.device}. Free some, or use the cpu.")
        half = len(inputs) // 2
        return self._outputs(inputs[:half]) + self._outputs(inputs[half:])

    def _safe(self, texts: Sequence[str], pairs: Sequence[str] | None) -> list[Any]:
        first, second = ([models.defused(self._whole, text) for text in side] for side in (texts, pairs or ()))
        return first if pairs is None else list(zip(first, second, strict=True))

    @cached_property
    def _windowed(self) -> Tokenizer:
        with models.loading():
            tokenizer, size = self._tokenizer(), min(512, self.limit)
        tokenizer.enable_truncation(size, stride=size // 8, strategy="only_second")
        return tokenizer

    def _tokenizer(self) -> Tokenizer:
        from tokenizers import Tokenizer

        tokenizer: Tokenizer = Tokenizer.from_str(self.network.facts.tokenizer)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer
