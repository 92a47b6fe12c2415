"""Times and memory, for the scripts beside it."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import psutil

QUOTH = [sys.executable, "-P", "-c", "from quoth.app.cli.main import main; main()"]


class Finished(NamedTuple):
    """`gigabytes` is the peak resident memory of a program and its children together, mapped files included."""

    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{shown(self.seconds)}, {self.gigabytes:.2f} GB"


def run(*command: object, statuses: Sequence[int] = (0,)) -> Finished:
    with tempfile.TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.02 if time.perf_counter() - began < 3 else 0.2)
        seconds = time.perf_counter() - began
        if process.returncode not in statuses:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return Finished(seconds, peak / 1e9, output.read())


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds:.3g} s" if seconds < 100 else f"{seconds:.0f} s"


def percentiles(seconds: Sequence[float]) -> str:
    """The median, and the 95th percentile."""
    return " / ".join(shown(float(np.percentile(seconds, share))) for share in (50, 95)) if seconds else "–"


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """As Markdown. The first row is the header."""
    for number, row in enumerate(rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
        if not number:
            print("|---" * len(row) + "|")
