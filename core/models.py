"""The one place that downloads models, picks their device and precision, and runs them in batches."""

import hashlib
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .errors import ModelError, UsageError
from .privacy import switch_off_telemetry

T = TypeVar("T")

# Safetensors only: the other weight formats are pickles, which run code when they load.
_WANTED: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*", "coreml/*", "runs/*"],
}
# Tokens in a batch, padding included. A CPU gains nothing from batches that overflow its cache.
_BATCH_TOKENS = {"cpu": 1536, "mps": 8192, "cuda": 32768}

_loading = threading.RLock()
_loaded: dict[tuple[str, str, str], "Model"] = {}
_clock = threading.local()


@dataclass(frozen=True)
class Model:
    """A loaded model, shared by the whole process. Hold `lock` to use it: tokenizers are not thread-safe."""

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
    except (OSError, ValueError):
        return None
    return folder if _is_whole(folder) else None


def fetch(name: str) -> Path:
    """The folder that holds a model, after downloading it if need be."""
    if folder := on_disk(name):
        return folder
    from huggingface_hub import snapshot_download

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
def runtime(device: str = "auto") -> tuple[str, Any]:
    """The device, and the fastest precision that it does in hardware."""
    import torch

    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if device == "cuda":
        if not torch.cuda.is_available():
            raise ModelError("The device is set to cuda, but torch sees no GPU. Install a CUDA build, or use cpu.")
        return device, torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device == "mps":
        return device, torch.float16
    return device, torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def load(name: str, kind: str, device: str = "auto") -> Model:
    """Load a model once. `kind` is "SentenceTransformer" or the name of a transformers auto class."""
    key = (name, kind, device)
    if key not in _loaded:
        with loading(), _loading:
            if key not in _loaded:
                _loaded[key] = _load(name, kind, device)
    return _loaded[key]


def _load(name: str, kind: str, device: str) -> Model:
    folder = fetch(name)
    switch_off_telemetry()
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device, dtype = runtime(device)
    options = {"dtype": dtype, "use_safetensors": True}
    module: Any
    try:
        if kind == "SentenceTransformer":
            from sentence_transformers import SentenceTransformer

            module = SentenceTransformer(str(folder), device=device, local_files_only=True, model_kwargs=options)
            tokenizer = module.tokenizer
        else:
            module, report = getattr(transformers, kind).from_pretrained(folder, output_loading_info=True, **options)
            if report["missing_keys"]:
                raise ValueError("it was not trained for this job, and part of it would be random")
            module = module.to(device)
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    except Exception as error:  # Loaders raise many unrelated types for a damaged or unsuitable folder.
        raise ModelError(f"Could not load the model {name}: {error}") from error
    return Model(name, revision_of(folder), module.eval(), tokenizer)


class loading:
    """Marks time spent on importing or loading, which `working_time` leaves out."""

    def __enter__(self) -> None:
        self._began = working_time()

    def __exit__(self, *error: object) -> None:
        _clock.loading = time.perf_counter() - self._began


def working_time() -> float:
    """A clock that stands still while this thread loads a model."""
    return time.perf_counter() - float(getattr(_clock, "loading", 0.0))


def run(
    model: Model,
    inputs: Sequence[Mapping[str, Sequence[int]]],
    forward: Callable[[dict[str, Any]], Sequence[T]],
) -> list[T]:
    """One result for each tokenized input. `forward` gets padded batches of similar length, on the model's device.

    Nothing is truncated here: callers cut long text into windows first.
    """
    import torch

    device = model.module.device
    waiting = sorted(range(len(inputs)), key=lambda i: -len(inputs[i]["input_ids"]))
    budget = _BATCH_TOKENS[device.type]
    results: dict[int, T] = {}
    while len(results) < len(waiting):
        first = len(results)
        width = len(inputs[waiting[first]]["input_ids"])
        batch = waiting[first : first + max(1, budget // width)]
        if device.type == "cpu":  # There, padding costs as much as text.
            batch = [i for i in batch if len(inputs[i]["input_ids"]) >= 0.8 * width - 4]
        tensors = {}
        for key in inputs[batch[0]]:
            pad = model.tokenizer.pad_token_id if key == "input_ids" else 0
            rows = [[*inputs[i][key], *[pad] * (width - len(inputs[i][key]))] for i in batch]
            tensors[key] = torch.tensor(rows, device=device)
        try:
            with model.lock, torch.inference_mode():
                results.update(zip(batch, forward(tensors), strict=True))
        except torch.OutOfMemoryError as error:
            if len(batch) == 1:
                raise ModelError(f"{model.name} ran out of memory on {device}. Free some, or use the cpu.") from error
            budget = len(batch) // 2 * width
    return [results[i] for i in range(len(inputs))]


def tokenize(model: Model, texts: Sequence[str], pairs: Sequence[str] | None = None) -> list[dict[str, list[int]]]:
    """Inputs for `run`, never truncated. A special token's name in the text, such as "[SEP]", stays text."""
    if not texts:
        return []
    with model.lock:
        first, second = ([defused(model, text) for text in side] for side in (texts, pairs or ()))
        encoded = model.tokenizer(first, second or None, truncation=False, verbose=False)
    return [{key: rows[i] for key, rows in encoded.items()} for i in range(len(texts))]


class Window(NamedTuple):
    """A question and part of the text numbered `text`. `offsets` place each token in that text; others have None."""

    text: int
    inputs: dict[str, list[int]]
    offsets: list[tuple[int, int] | None]


def windows(model: Model, question: str, texts: Sequence[str]) -> list[Window]:
    """The question paired with all of each text, in overlapping parts where the text is too long."""
    size = min(512, model.tokenizer.model_max_length)
    if len(tokenize(model, [question])[0]["input_ids"]) > size * 0.7:
        raise UsageError(f"The question is too long for {model.name} to read beside a passage. Shorten it.")
    with model.lock:
        encoded = model.tokenizer(
            [defused(model, question)] * len(texts),
            [defused(model, text) for text in texts],
            truncation="only_second",
            max_length=size,
            stride=size // 8,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
    owners, offsets = encoded.pop("overflow_to_sample_mapping"), encoded.pop("offset_mapping")
    return [
        Window(
            owner,
            {key: rows[i] for key, rows in encoded.items()},
            [span if side == 1 else None for span, side in zip(offsets[i], encoded.sequence_ids(i), strict=True)],
        )
        for i, owner in enumerate(owners)
    ]


def defused(model: Model, text: str) -> str:
    """The text at the same length, with the brackets of any control token's name blanked."""
    if "<" not in text and "[" not in text:
        return text
    for token in model.tokenizer.added_tokens_decoder.values():
        name = token.content
        if name[0] in "<[" and name in text:
            text = text.replace(name, f" {name[1:-1]} ")
    return text
