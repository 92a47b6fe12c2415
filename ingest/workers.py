"""A pool of parsing processes."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue

from ..core.errors import ReadError
from ..core.privacy import SWITCHES
from .worker import TIMED_OUT, Job, Parsed

# Not multiprocessing, which would run the user's own script again in each child. -P keeps the working folder,
# which may be a folder of strangers' files, off the import path.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import main; main()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Workers:
    """Processes start when they are first needed, and one that dies is replaced."""

    def __init__(self) -> None:
        self.size = min(8, os.cpu_count() or 1)
        self._threads = ThreadPoolExecutor(self.size)
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []

    def submit(self, job: Job) -> Future[Parsed]:
        return self._threads.submit(self._parse, job)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._started:
            process.kill()
        self._threads.shutdown()
        for process in self._started:
            with suppress(OSError), process:  # Closes its pipes, and waits.
                process.kill()

    def _parse(self, job: Job) -> Parsed:
        process = self._take()
        assert process.stdin and process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            reply: Parsed | str = pickle.load(process.stdout)
        except EOFError, OSError, pickle.UnpicklingError:
            if (status := process.wait()) == TIMED_OUT:
                raise ReadError(f"the reader stopped, or made no progress within {job.seconds:g} seconds") from None
            raise ReadError(f"the reader crashed or ran out of memory (exit status {status})") from None
        self._idle.put(process)
        if isinstance(reply, str):
            raise ReadError(reply)
        return reply

    def _take(self) -> subprocess.Popen[bytes]:
        with suppress(Empty):
            return self._idle.get_nowait()
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *filter(None, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | SWITCHES | _ONE_THREAD,
        )
        self._started.append(process)
        return process
