"""Runs encoders on an x86 processor with OpenVINO. Each is converted once, and from then on needs no torch."""

import hashlib
import json
import mmap
import os
import platform
import shutil
import sys
import tempfile
import warnings
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
import platformdirs

from . import models
from .networks import Array, Facts, Job

# Tracing can freeze one input's shape into a model without any error, so only kinds with a parity test are converted.
_TESTED = ("bert", "roberta", "deberta-v2", "t5")
# These jobs come as many short texts, for which a batch on each core beats all cores on one batch.
_MANY_TEXTS = ("embedder", "reranker")
# The referee is large enough for its size to matter. The checker, whose verdicts are the product, is never rounded.
_EIGHT_BITS = ("referee",)


def suits(folder: Path) -> bool:
    if platform.machine() not in ("x86_64", "AMD64"):
        return False
    try:
        return json.loads((folder / "config.json").read_bytes())["model_type"] in _TESTED
    except (OSError, ValueError, KeyError):
        return False  # The torch loader says what is wrong with it.


def _openvino() -> Any:
    """Its import reports home, and no variable stops that. Without the reporting package, it uses a silent stub."""
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    import openvino

    return openvino


class CompiledNetwork:
    device = "cpu"
    batch_tokens = 768

    def __init__(self, name: str, job: Job) -> None:
        core = _openvino().Core()
        graph, self.facts, self._weights = _kept_or_converted(core, name, job)
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        # OpenVINO multiplies 8-bit weights in 8 bits only where the rest is in f32.
        precision = "bf16" if has_bf16 and job not in _EIGHT_BITS else "f32"
        threads = os.environ.get("OMP_NUM_THREADS", "")  # How torch is limited, and how Ray shares out a machine.
        options = {
            "INFERENCE_PRECISION_HINT": precision,
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128,
            "PERFORMANCE_HINT": "THROUGHPUT" if job in _MANY_TEXTS else "LATENCY",
            "INFERENCE_NUM_THREADS": int(threads) if threads.isdigit() else 0,
            "ENABLE_CPU_PINNING": False,
        }
        self._compiled = core.compile_model(graph, "CPU", options)
        self.runtime = f"OpenVINO, {'int8' if job in _EIGHT_BITS else precision}"
        self.streams: int = self._compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        self._idle: SimpleQueue[Any] = SimpleQueue()
        # The bindings set themselves up on first use, and deadlock if two threads get there together.
        self(np.ones((3, 1, 4), np.int64))
        # By now OpenVINO has its own, rearranged copy of the weights. What it still needs is read from disk again.
        if self._weights is not None and sys.platform != "win32":
            self._weights.madvise(mmap.MADV_DONTNEED)

    def __call__(self, batch: Array) -> list[Array]:
        try:
            request = self._idle.get_nowait()
        except Empty:
            request = self._compiled.create_infer_request()
        outputs = list(request.infer(list(batch)).to_tuple())
        self._idle.put(request)
        return outputs


def _kept_or_converted(core: Any, name: str, job: Job) -> tuple[Any, Facts, mmap.mmap | None]:
    """A model has one place in the cache, so a new revision or library version replaces the old conversion."""
    place = hashlib.sha256(os.fsencode(Path(name).resolve() if Path(name).is_dir() else name)).hexdigest()[:16]
    kept, key = platformdirs.user_cache_path("quoth") / "compiled" / f"{job}-{place}", _key(name)

    def read() -> tuple[Any, Facts, mmap.mmap]:
        facts = Facts(*json.loads((kept / f"{key}.json").read_bytes()))
        with (kept / f"{key}.bin").open("rb") as file:
            weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)  # OpenVINO wants it writable.
        shared = _openvino().Tensor(np.frombuffer(weights, np.uint8), shared_memory=True)
        return core.read_model((kept / f"{key}.xml").read_bytes(), shared), facts, weights

    with suppress(OSError, RuntimeError, ValueError, TypeError):  # It is a cache: what is damaged is made again.
        return read()
    graph, facts = _converted(name, job)
    with suppress(OSError, RuntimeError):  # With nowhere to keep it, the next start converts it again.
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
            (made := Path(scratch, "made")).mkdir()
            _openvino().save_model(graph, made / f"{key}.xml", compress_to_fp16=False)
            (made / f"{key}.json").write_text(json.dumps(facts))
            shutil.rmtree(kept, ignore_errors=True)
            made.rename(kept)
        return read()  # Mapped from disk, which frees the memory of the conversion.
    return graph, facts, None


def _key(name: str) -> str:
    """Names all that a conversion depends on."""
    folder, code = models.fetch(name), (Path(__file__), Path(__file__).with_name("heads.py"))
    digest = hashlib.sha256(f"{models.identity(name)} {version('openvino')} {version('transformers')}".encode())
    for path in (*code, *sorted(folder.rglob("*.json")), *sorted(folder.glob("*.txt"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]


def _converted(name: str, job: Job) -> tuple[Any, Facts]:
    import torch

    from .heads import TorchNetwork

    network = TorchNetwork(name, job, "cpu", torch.float32)
    # A padded batch, or the trace would leave the mask out.
    mask = torch.tensor([[1] * 12, [1] * 9 + [0] * 3])
    with warnings.catch_warnings(action="ignore"):
        graph = _openvino().convert_model(network.head, example_input=(mask * 3, mask, mask * 0))
    if job in _EIGHT_BITS:
        _round_weights(graph)
    return graph, network.facts


def _round_weights(graph: Any) -> None:
    """Stores each linear layer as bytes with a scale for each row, in the pattern that OpenVINO has a kernel for."""
    op = _openvino().opset13
    for node in graph.get_ordered_ops():
        if node.get_type_name() != "MatMul" or not node.get_attributes()["transpose_b"]:
            continue
        if (source := node.input_value(1).get_node()).get_type_name() == "Constant":
            scale = np.abs(source.data).max(axis=1, keepdims=True).clip(1e-12) / 127
            stored = (np.round(source.data / scale) + 128).astype(np.uint8), np.full(scale.shape, 128, np.uint8)
            centred = op.subtract(*(op.convert(op.constant(part), "f32") for part in stored))
            node.input(1).replace_source_output(op.multiply(centred, op.constant(scale)).output(0))
