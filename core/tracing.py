"""Turns torch models into OpenVINO graphs, by running them once on an example."""

import warnings
from typing import Any

import torch

from . import models
from .conversions import openvino, return_memory
from .heads import TorchNetwork
from .networks import Facts, Job


def traced_encoder(name: str, job: Job, *, rounded: bool) -> tuple[Any, Facts]:
    network = TorchNetwork(name, job, "cpu", torch.float32)
    # A padded batch, or the trace would leave the mask out.
    mask = torch.tensor([[1] * 12, [1] * 9 + [0] * 3])
    head = _in_eight_bits(network.head) if rounded else network.head
    with warnings.catch_warnings(action="ignore"):
        return openvino().convert_model(head, example_input=(mask * 3, mask, mask * 0)), network.facts


def traced_writer(name: str) -> tuple[Any, list[int]]:
    """With the size of what it remembers of one token: tensors, heads, and the width of a head."""
    module = _in_eight_bits(models.load(name, "AutoModelForCausalLM", "cpu", "auto").module)
    config = module.config
    size = [2 * config.num_hidden_layers, config.num_key_value_heads, config.head_dim]
    tokens, earlier = torch.arange(3)[None], torch.zeros(size[0], 5, *size[1:])
    example = tokens, tokens + 5, torch.zeros(1, 1, 3, 8), torch.arange(2), *earlier
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # OpenVINO's own tracing cannot name a varying number of inputs.
        trace = torch.jit.trace(_Step(module).eval(), example, check_trace=False)
        return openvino().convert_model(trace, example_input=example), size


class _Step(torch.nn.Module):
    """Reads tokens after the `earlier` keys and values. Gives the logits at `wanted`, and the new keys and values."""

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.model = module

    def forward(
        self, ids: torch.Tensor, places: torch.Tensor, mask: torch.Tensor, wanted: torch.Tensor, *earlier: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        memory = _Memory(earlier)
        states = self.model.base_model(ids, mask, places, memory).last_hidden_state
        return self.model.lm_head(states[0].index_select(0, wanted)), *memory.added


class _Memory:
    """Stands in for a transformers cache. Tokens are the first axis, so that a caller can drop the latest for free."""

    def __init__(self, earlier: tuple[torch.Tensor, ...]) -> None:
        self._earlier, self.added = earlier, list[torch.Tensor]()

    def update(self, keys: torch.Tensor, values: torch.Tensor, layer: int, **_: Any) -> list[torch.Tensor]:
        self.added += [keys[0].transpose(0, 1), values[0].transpose(0, 1)]
        return [torch.cat([self._earlier[i], self.added[i]]).transpose(0, 1)[None] for i in (2 * layer, 2 * layer + 1)]


def _in_eight_bits(module: Any) -> Any:
    """One layer at a time, so that a large model is never held in full precision."""
    for name in [name for name, part in module.named_modules() if isinstance(part, torch.nn.Linear)]:
        module.set_submodule(name, _RoundedLinear(module.get_submodule(name)))
        return_memory()
    return module.float()


class _RoundedLinear(torch.nn.Module):
    """Bytes with a scale for each row, unpacked in the pattern that OpenVINO has a kernel for."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight, self.bias = linear.weight.detach().float(), linear.bias
        self.scale = torch.nn.Buffer(weight.abs().amax(1, keepdim=True).clamp(1e-12) / 127)
        self.middle = torch.nn.Buffer(torch.full(self.scale.shape, 128, dtype=torch.uint8))
        self.stored = torch.nn.Buffer((weight / self.scale).round_().add_(128).to(torch.uint8))

    @property
    def weight(self) -> torch.Tensor:
        return (self.stored.float() - self.middle.float()) * self.scale

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return_memory()
        return torch.nn.functional.linear(inputs, self.weight, self.bias)
