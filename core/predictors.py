"""Models that write: each reads tokens, remembers them, and scores what may follow."""

from contextlib import suppress
from typing import Any, Protocol

import numpy as np
import torch
from transformers import DynamicCache

from . import conversions, models

_KINDS = ("llama", "qwen3")


class Predictor(Protocol):
    """For one thread at a time."""

    model: models.Model
    config: Any
    runtime: str

    def __call__(self, kept: int, tokens: list[int], wanted: int) -> torch.Tensor:
        """Forgets all but the first `kept` tokens and reads these. Gives the logits after each of the last `wanted`.

        If they are too many, it forgets everything and raises MemoryError.
        """


def predictor(name: str, device: str) -> Predictor:
    """On the fastest runtime that suits the model and the device."""
    if models.device_for(device) == "cpu" and conversions.suits(models.fetch(name), _KINDS):
        with suppress(Exception):  # What OpenVINO cannot convert runs on torch. Its errors share no base class.
            return CompiledPredictor(name)
    return TorchPredictor(name, device)


class TorchPredictor:
    def __init__(self, name: str, device: str, dtype: Any = None) -> None:
        self.model = models.load(name, "AutoModelForCausalLM", device, dtype)
        self.config = self.model.module.config.get_text_config()
        self.runtime = f"torch, {str(self.model.module.dtype).removeprefix('torch.')}"
        self._cache = DynamicCache()

    def __call__(self, kept: int, tokens: list[int], wanted: int) -> torch.Tensor:
        if not kept:
            self._cache = DynamicCache()
        elif surplus := self._cache.get_seq_length() - kept:
            self._cache.crop(-surplus)
        module = self.model.module
        try:
            with torch.inference_mode():
                unread = torch.tensor([tokens], device=module.device)
                output = module(input_ids=unread, cache=self._cache, use_cache=True, logits_to_keep=wanted)
                logits: torch.Tensor = output.logits[0, -wanted:].float().cpu()
        except torch.OutOfMemoryError:
            self._cache = DynamicCache()
            raise MemoryError from None
        return logits


class CompiledPredictor:
    """With 8-bit weights: writing is bound by how fast they come from memory."""

    def __init__(self, name: str) -> None:
        def convert() -> tuple[Any, list[int]]:
            from .tracing import traced_writer

            return traced_writer(name)

        self.model = models.load(name, "AutoConfig", "cpu")
        self._converted = conversions.Converted(name, "writer", convert, rounded=True)
        self.config, self.runtime = self.model.module, self._converted.runtime
        self._request = self._converted.model.create_infer_request()
        tensors, *size = self._converted.facts
        self._memory = np.zeros((tensors, 0, *size), np.float32)
        self(0, [0, 0], 1)
        self._converted.settle()

    def __call__(self, kept: int, tokens: list[int], wanted: int) -> torch.Tensor:
        end = kept + len(tokens)
        if end > self._memory.shape[1]:
            self._memory = np.pad(self._memory[:, :kept], [(0, 0), (0, len(tokens) + 256), (0, 0), (0, 0)])
        places = np.arange(kept, end)
        mask = np.where(np.arange(end) > places[:, None], -np.inf, 0).astype(np.float32)
        inputs = [np.array([tokens]), places[None], mask[None, None], places[-wanted:] - kept, *self._memory[:, :kept]]
        logits, *added = self._request.infer(inputs, share_inputs=True).to_tuple()
        self._memory[:, kept:end] = added
        return torch.from_numpy(logits)
