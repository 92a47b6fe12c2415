"""The program that parses files, so that a crash, a hang or a memory spike costs one file and no more."""

import faulthandler
import os
import pickle
import sys
from pathlib import Path
from typing import NamedTuple

from ..core.errors import ReadError
from ..core.reading import Reading
from ..index.documents import Cut

# The exit status of faulthandler's watchdog, which also ends a hang inside native code.
TIMED_OUT = 1


class Job(NamedTuple):
    name: str
    data: bytes
    password: str | None
    # Without one, the file is read but not cut into passages.
    embedder: Path | None
    passage_tokens: int
    seconds: float
    memory: int


class Parsed(NamedTuple):
    reading: Reading
    cuts: list[Cut]


def main() -> None:
    from functools import cache

    from .passages import Cutter
    from .readers.formats import read

    # The pipes join a process to its own child. Nothing pickled is stored, or taken from anyone else.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Libraries that print must not write into the replies.
    cutter = cache(Cutter)

    def still_working() -> None:
        faulthandler.dump_traceback_later(job.seconds, exit=True)

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job: Job = pickle.load(sys.stdin.buffer)
        _limit_memory(job.memory)
        reply: Parsed | str
        try:
            still_working()
            reading = read(job.name, job.data, password=job.password, on_page=still_working)
            still_working()
            cuts = cutter(job.embedder, job.passage_tokens).cut(reading.blocks) if job.embedder else []
            reply = Parsed(reading, cuts)
        except Exception as error:  # Whatever one file provokes is that file's failure.
            reply = _cause(error, job)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, replies)
        replies.flush()


def _cause(error: BaseException, job: Job) -> str:
    if isinstance(error, MemoryError) or isinstance(error.__cause__, MemoryError):
        return f"reading it needs more than the limit of {job.memory / 1e9:g} GB of memory"
    return str(error) if isinstance(error, ReadError) else f"the reader failed: {type(error).__name__}: {error}"


def _limit_memory(most: int) -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (most if hard < 0 else min(most, hard), hard))
