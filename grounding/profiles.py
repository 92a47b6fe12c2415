"""What differs between small and large writers. The pipeline is the same."""

import re
from dataclasses import dataclass

from ..core import models
from ..core.settings import Settings

CPU_WRITER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
GPU_WRITER = "Qwen/Qwen3-4B-Instruct-2507"

_LARGE_FROM_BILLIONS = 3
# Bytes that hold the larger writer, the other models and their working memory.
_ROOMY_GPU = 11e9


@dataclass(frozen=True)
class Profile:
    name: str
    passages: int
    # Statements shown to the writer beyond those that the gate picked, and the most characters in all.
    further_statements: int
    evidence_characters: int
    # Below this chance that the evidence answers the question, the writer is not asked.
    gate: float
    # Whether the writer's own choice of evidence stands. If not, a picked statement that it leaves out is quoted.
    trusted: bool
    examples: int
    claims: int
    reply_tokens: int
    drafts: int


SMALL = Profile("small", 10, 0, 900, 0.52, False, examples=3, claims=1, reply_tokens=320, drafts=3)
LARGE = Profile("large", 10, 30, 7000, 0.08, True, examples=5, claims=6, reply_tokens=900, drafts=5)


def writer_name(settings: Settings) -> str:
    with models.loading():
        return settings.model or (GPU_WRITER if models.gpu_memory(settings.device) >= _ROOMY_GPU else CPU_WRITER)


def profile_for(settings: Settings, name: str, *, local: bool) -> Profile:
    """By the size in the model's name. Without one, a served model counts as large and a local one as small."""
    if settings.profile != "auto":
        return LARGE if settings.profile == "large" else SMALL
    sizes = re.findall(r"(?<![\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])", name.lower())
    billions = max((float(size) / (1000 if unit == "m" else 1) for size, unit in sizes), default=None)
    return LARGE if (not local if billions is None else billions >= _LARGE_FROM_BILLIONS) else SMALL


def uses_referee(settings: Settings) -> bool:
    """Whether these settings call for the referee, and so for its download."""
    local = settings.server is None
    return settings.referee != "off" and not profile_for(settings, writer_name(settings), local=local).trusted
