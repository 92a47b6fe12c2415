"""The one place that downloads models, picks their device and precision, and loads them."""

import ctypes
import hashlib
import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .errors import ModelError
from .privacy import switch_off_telemetry

# Safetensors only: the other weight formats are pickles, which run code when they load.
_WANTED: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*", "coreml/*", "runs/*"],
}
_CUDA_DRIVERS = {"linux": "libcuda.so.1", "win32": "nvcuda.dll"}

_loading = threading.RLock()
_loaded: dict[Hashable, Any] = {}
_clock = threading.local()


@dataclass(frozen=True)
class Model:
    """A torch model. Hold `lock` to use it: its tokenizer is not thread-safe."""

    name: str
    revision: str
    module: Any
    tokenizer: Any
    lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.revision}"


def on_disk(name: str) -> Path | None:
    """The folder that holds a model, if it is on this machine. It makes no request."""
    if Path(name).is_dir():
        return Path(name)
    switch_off_telemetry()
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, local_files_only=True, **_WANTED))
    except OSError, ValueError:
        return None
    return folder if _is_whole(folder) else None


def fetch(name: str) -> Path:
    """The folder that holds a model, after downloading it if need be."""
    if folder := on_disk(name):
        return folder
    from huggingface_hub import constants, snapshot_download

    # Some set these to years, to mean "never", but the hub's HTTP client fails on more than 24 days.
    for limit in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        setattr(constants, limit, min(getattr(constants, limit), 86_400))
    try:
        size = sum(file.file_size or 0 for file in snapshot_download(name, dry_run=True, **_WANTED))
        print(f"Downloading {name} ({size / 1e6:,.0f} MB). This happens once.", file=sys.stderr)
        return Path(snapshot_download(name, **_WANTED))
    except Exception as error:  # The hub's errors and its HTTP client's share no base class.
        raise ModelError(
            f"Could not download the model {name}: {error}. Check the name and the network, or name a folder."
        ) from error


def _is_whole(folder: Path) -> bool:
    """A download that was interrupted leaves the small files without the weights, or without some shards."""
    shards = sorted(folder.glob("*.safetensors"))
    if not shards or not (folder / "config.json").exists():
        return False
    _, of, count = shards[0].stem.rpartition("-of-")
    return not of or len(shards) == int(count)


def revision_of(folder: Path) -> str:
    """The hub's commit, which names the folder of a download; for any other folder, a hash of the weights."""
    return folder.name if folder.parent.name == "snapshots" else fingerprint(folder)[:40]


def fingerprint(folder: Path) -> str:
    """Names the weights themselves, so that a copy has the same name and a retrained model another."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@cache
def identity(name: str) -> str:
    """What answers record: "name@revision"."""
    return f"{name}@{revision_of(fetch(name))}"


@cache
def device_for(setting: str) -> str:
    """Importing torch takes seconds, so it is asked only if there may be a GPU."""
    if setting == "cpu" or (setting == "auto" and not _may_have_gpu()):
        return "cpu"
    import torch

    if setting == "auto":
        return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if setting == "cuda" and not torch.cuda.is_available():
        raise ModelError("The device is set to cuda, but torch sees no GPU. Install a CUDA build, or use cpu.")
    return setting


def _may_have_gpu() -> bool:
    """On Linux and Windows, torch reaches a GPU through NVIDIA's driver library or AMD's device file."""
    if sys.platform not in _CUDA_DRIVERS or Path("/dev/kfd").exists():
        return True
    try:
        return bool(ctypes.CDLL(_CUDA_DRIVERS[sys.platform]))
    except OSError:
        return False


def gpu_memory(setting: str) -> int:
    """In bytes, or 0 without CUDA."""
    if device_for(setting) != "cuda":
        return 0
    import torch

    return int(torch.cuda.get_device_properties().total_memory)


def precision(device: str) -> Any:
    """The fastest torch type that the device does in hardware."""
    import torch

    if device == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device == "mps":
        return torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def once[T](key: Hashable, make: Callable[[], T]) -> T:
    """What `make` loads, shared by the whole process."""
    if key not in _loaded:
        with loading(), _loading:
            if key not in _loaded:
                _loaded[key] = make()
    loaded: T = _loaded[key]
    return loaded


def load(name: str, kind: str, device: str, dtype: Any = None) -> Model:
    """`kind` is "SentenceTransformer" or the name of a transformers auto class. "AutoConfig" leaves out the weights."""
    folder = fetch(name)
    switch_off_telemetry()
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = device_for(device)
    options = {"dtype": dtype or precision(device), "use_safetensors": True}
    module: Any
    try:
        if kind == "SentenceTransformer":
            from sentence_transformers import SentenceTransformer

            module = SentenceTransformer(str(folder), device=device, local_files_only=True, model_kwargs=options)
            module, tokenizer = module.eval(), module.tokenizer
        elif kind == "AutoConfig":
            module = transformers.AutoConfig.from_pretrained(folder)
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        else:
            module, report = getattr(transformers, kind).from_pretrained(folder, output_loading_info=True, **options)
            if report["missing_keys"]:
                raise ValueError("it was not trained for this job, and part of it would be random")
            module = module.to(device).eval()
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    except Exception as error:  # Loaders raise many unrelated types for a damaged or unsuitable folder.
        raise ModelError(f"Could not load the model {name}: {error}") from error
    return Model(name, revision_of(folder), module, tokenizer)


class loading:
    """Marks time spent on importing or loading, which `working_time` leaves out."""

    def __enter__(self) -> None:
        self._began = working_time()

    def __exit__(self, *error: object) -> None:
        _clock.loading = time.perf_counter() - self._began


def working_time() -> float:
    """A clock that stands still while this thread loads a model."""
    return time.perf_counter() - float(getattr(_clock, "loading", 0.0))


def defused(tokenizer: Any, text: str) -> str:
    """The text at the same length, with the brackets of any control token's name blanked.

    `tokenizer` is one of the tokenizers library.
    """
    if "<" not in text and "[" not in text:
        return text
    for token in tokenizer.get_added_tokens_decoder().values():
        name = token.content
        if name[0] in "<[" and name in text:
            text = text.replace(name, f" {name[1:-1]} ")
    return text
