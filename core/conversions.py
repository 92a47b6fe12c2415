"""Converts models for OpenVINO, which runs them on an x86 processor, and keeps the results on disk."""

import ctypes
import gc
import hashlib
import json
import mmap
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from . import models

# Makes a model's graph, and the facts about it that are kept beside the graph as JSON.
Convert = Callable[[], tuple[Any, Any]]


def suits(folder: Path, kinds: Collection[str]) -> bool:
    """Tracing can freeze one input's shape into a model without any error, so `kinds` are those with a parity test."""
    if platform.machine() not in ("x86_64", "AMD64"):
        return False
    try:
        return json.loads((folder / "config.json").read_bytes())["model_type"] in kinds
    except OSError, ValueError, KeyError:
        return False  # The torch loader says what is wrong with it.


def openvino() -> Any:
    """Its import reports home, and no variable stops that. Without the reporting package, it uses a silent stub."""
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    import openvino

    return openvino


def return_memory() -> None:
    """glibc keeps freed memory for later, and a conversion frees gigabytes in pieces that it cannot use again."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Converted:
    """`model` is ready to run. `rounded` says that `convert` gives it 8-bit weights."""

    def __init__(self, name: str, job: str, convert: Convert, *, rounded: bool, many_at_once: bool = False) -> None:
        core = openvino().Core()
        graph, self.facts, self._weights = _kept_or_converted(core, name, job, convert)
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        # OpenVINO multiplies 8-bit weights in 8 bits only where the rest is in f32.
        precision = "bf16" if has_bf16 and not rounded else "f32"
        threads = os.environ.get("OMP_NUM_THREADS", "")  # How torch is limited, and how Ray shares out a machine.
        options = {
            "INFERENCE_PRECISION_HINT": precision,
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 32 if job == "writer" else 128,
            "PERFORMANCE_HINT": "THROUGHPUT" if many_at_once else "LATENCY",
            "INFERENCE_NUM_THREADS": int(threads) if threads.isdigit() else 0,
            "ENABLE_CPU_PINNING": False,
        }
        self.model = core.compile_model(graph, "CPU", options)
        self.runtime = f"OpenVINO, {'int8' if rounded else precision}"

    def settle(self) -> None:
        """After a first run, OpenVINO has its own, rearranged weights. What it still needs is read from disk again."""
        if self._weights is not None and sys.platform != "win32":
            self._weights.madvise(mmap.MADV_DONTNEED)
        return_memory()


def _kept_or_converted(core: Any, name: str, job: str, convert: Convert) -> tuple[Any, Any, mmap.mmap | None]:
    """A model has one place in the cache, so a new revision or library version replaces the old conversion."""
    place = hashlib.sha256(os.fsencode(Path(name).resolve() if Path(name).is_dir() else name)).hexdigest()[:16]
    kept, key = platformdirs.user_cache_path("quoth") / "compiled" / f"{job}-{place}", _key(name)

    def read() -> tuple[Any, Any, mmap.mmap]:
        facts = json.loads((kept / f"{key}.json").read_bytes())
        with (kept / f"{key}.bin").open("rb") as file:
            weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)  # OpenVINO wants it writable.
        shared = openvino().Tensor(np.frombuffer(weights, np.uint8), shared_memory=True)
        return core.read_model((kept / f"{key}.xml").read_bytes(), shared), facts, weights

    with suppress(OSError, RuntimeError, ValueError, TypeError):  # It is a cache: what is damaged is made again.
        return read()
    graph, facts = convert()
    with suppress(OSError, RuntimeError):  # With nowhere to keep it, the next start converts it again.
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
            (made := Path(scratch, "made")).mkdir()
            openvino().save_model(graph, made / f"{key}.xml", compress_to_fp16=False)
            (made / f"{key}.json").write_text(json.dumps(facts))
            shutil.rmtree(kept, ignore_errors=True)
            made.rename(kept)
        graph, facts, weights = read()  # Mapped from disk, which frees the memory of the conversion.
        gc.collect()
        return_memory()
        return graph, facts, weights
    return graph, facts, None


def _key(name: str) -> str:
    """Names all that a conversion depends on."""
    folder, code = models.fetch(name), (Path(__file__).with_name(file) for file in ("heads.py", "tracing.py"))
    digest = hashlib.sha256(f"{models.identity(name)} {version('openvino')} {version('transformers')}".encode())
    for path in (*code, *sorted(folder.rglob("*.json")), *sorted(folder.glob("*.txt"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]
