"""A run: what became of each case, and how it is kept in a folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from ...core.atomic import replacing
from ...core.errors import UsageError
from .cases import Subject

RUN_FILE = "run.json"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """`marks` holds a yes or no for each figure that the case counts towards. Only the labels decide them."""

    id: Any
    key: str
    group: str
    kind: str
    text: str
    marks: dict[str, bool]
    seconds: dict[str, float] = field(default_factory=dict)
    # How sure Quoth was. It orders the risk-coverage curve, and is never a figure.
    confidence: float | None = None
    expected: str = ""
    said: str = ""
    evidence: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()
    retrieved: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Run:
    """`setup` is what could make two runs differ: the mode, models, prompt version and settings."""

    format: Literal[1] = 1
    subject: Subject
    file: str
    created: str
    setup: dict[str, Any]
    notes: tuple[str, ...] = ()
    outcomes: tuple[Outcome, ...]


def save_run(run: Run, folder: Path) -> None:
    with replacing(folder / RUN_FILE) as file:
        file.write_text(json.dumps(asdict(run), indent=1), "utf-8")


def load_run(path: Path) -> Run:
    """From a report's folder, or the run's file in it."""
    try:
        return TypeAdapter(Run).validate_python(json.loads((path / RUN_FILE if path.is_dir() else path).read_bytes()))
    except FileNotFoundError, ValueError:
        raise UsageError(f"{path} is not a saved run. Name a folder that `quoth eval -o` wrote.") from None
