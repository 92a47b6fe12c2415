"""Downloads and loads the models while the user reads the page, so that the first question does not wait."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...core import models
from ...core.errors import ModelError
from ...core.records import Progress
from ...grounding.extractor import Extractor
from ...grounding.profiles import CPU_WRITER, uses_referee, writer_name
from ...grounding.referee import Referee
from ...grounding.writer import Writer
from ...index.reranker import Reranker
from ..library import Library
from .jobs import explained

_QUESTION, _EVIDENCE, _CLAIM = "When does it open?", "The shop opens its doors at nine.", "It opens in the morning."
_BYTES = {CPU_WRITER: 3.4e9, "google/flan-t5-large": 3.1e9}


class Warming:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._role, self._fetching = "models", ""
        self.can_quote = self.finished = False
        self.error = ""

    def start(self) -> None:
        self.finished, self.error = False, ""
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def step(self) -> Progress:
        name = self._fetching
        if not name:
            return Progress(f"Loading the {self._role}")
        done, total = _downloaded(name), _BYTES.get(name, 0)
        amount = f"{done / 1e9:.1f} of {total / 1e9:.1f} GB" if total else f"{done / 1e6:,.0f} MB so far"
        return Progress(f"Downloading the {self._role}, once: {amount}", done, total)

    def _run(self) -> None:
        library, used = self._library, self._library.settings
        try:
            self._warm("embedder", used.embedder, lambda: library.store.embedder.question(_QUESTION))
            reranker, extractor = Reranker(used.reranker, used.device), Extractor(used.extractor, used.device)
            self._warm("reranker", used.reranker, lambda: reranker.scores(_QUESTION, [_EVIDENCE]))
            self._warm("extractor", used.extractor, lambda: extractor.extracts(_QUESTION, [_EVIDENCE]))
            self._warm("checker", used.checker, lambda: library.check_pairs([(_CLAIM, [_EVIDENCE])]))
            self.can_quote = True
            if uses_referee(used):
                with suppress(ModelError):  # Answers then do without it, and say so.
                    referee = Referee(used.referee, used.device)
                    self._warm("referee", used.referee, lambda: referee.odds(_QUESTION, [_EVIDENCE]))
            if not used.server:
                self._warm("writer", writer_name(used), partial(_first_words, Writer(used)))
        except Exception as error:  # The page says so, and offers to try again.
            self.error = explained(error)
        finally:
            self.finished = True

    def _warm(self, role: str, name: str, use: Callable[[], object]) -> None:
        # Fetched first, because a load holds a lock that every other model's load waits for.
        self._role, self._fetching = role, name
        models.fetch(name)
        self._fetching = ""
        use()


def _first_words(writer: Writer) -> None:
    """Writing once reads the weights from disk, and the part of the prompt that every question shares."""
    if writer.identity:
        with suppress(ModelError):  # It has loaded, and what it writes here does not matter.
            writer.write(_QUESTION, [_EVIDENCE], [])


def _downloaded(name: str) -> int:
    from huggingface_hub.constants import HF_HUB_CACHE

    size = 0
    for file in (Path(HF_HUB_CACHE) / f"models--{name.replace('/', '--')}" / "blobs").glob("*"):
        with suppress(OSError):  # A finished file is renamed.
            size += file.stat().st_size
    return size
