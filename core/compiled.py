"""Runs encoders on an x86 processor with OpenVINO. Each is converted once, and from then on needs no torch."""

from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from .conversions import Converted
from .networks import Array, Facts, Job

KINDS = ("bert", "roberta", "deberta-v2", "t5")
# These jobs come as many short texts, for which a batch on each core beats all cores on one batch.
_MANY_TEXTS = ("embedder", "reranker")
# The referee is large enough for its size to matter. The checker, whose verdicts are the product, is never rounded.
_EIGHT_BITS = ("referee",)


class CompiledNetwork:
    device = "cpu"
    batch_tokens = 768

    def __init__(self, name: str, job: Job) -> None:
        def convert() -> tuple[Any, Facts]:
            from .tracing import traced_encoder

            return traced_encoder(name, job, rounded=job in _EIGHT_BITS)

        self._converted = Converted(name, job, convert, rounded=job in _EIGHT_BITS, many_at_once=job in _MANY_TEXTS)
        self.facts, self.runtime = Facts(*self._converted.facts), self._converted.runtime
        self.streams: int = self._converted.model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        self._idle: SimpleQueue[Any] = SimpleQueue()
        # The bindings set themselves up on first use, and deadlock if two threads get there together.
        self(np.ones((3, 1, 4), np.int64))
        self._converted.settle()

    def __call__(self, batch: Array) -> list[Array]:
        try:
            request = self._idle.get_nowait()
        except Empty:
            request = self._converted.model.create_infer_request()
        outputs = list(request.infer(list(batch)).to_tuple())
        self._idle.put(request)
        return outputs
