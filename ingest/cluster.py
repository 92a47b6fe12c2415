"""Parses and embeds on a Ray cluster. Its tasks only compute: the program that sends them writes the library."""

import logging
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from ..core.errors import ClusterError, QuothError, UsageError
from ..core.privacy import switch_off_telemetry
from ..index.embedder import Embedder
from ..index.passages import Indexed
from .readers.formats import reader_version
from .worker import Job, Parsed
from .workers import Workers

if TYPE_CHECKING:
    from ..index.shards import Floats

_RETRIES = 5
_CONNECT_SECONDS = 10


class _Setup(NamedTuple):
    """What a node must share with the sender, for its results to be the sender's."""

    quoth: str
    embedder: str
    revision: str
    device: str


class Cluster:
    """Does what `Workers` and the embedder do locally. Ray runs a lost worker's tasks again elsewhere."""

    def __init__(self, address: str, embedder: Embedder) -> None:
        switch_off_telemetry()
        try:
            import ray
        except ImportError:
            raise UsageError("Ray is not installed. Install Quoth with its `ray` extra, on every node.") from None
        self._ray, self._address = ray, address
        self._ours, self._closed = not ray.is_initialized(), False
        if self._ours:
            self._connect()
        elif address != "auto":
            raise UsageError(f"This program is already connected to a Ray cluster. Name 'auto', not {address!r}.")
        resources = ray.cluster_resources()
        self.size = max(1, int(resources.get("CPU", 0)))
        self._gpus = int(embedder.device != "cpu" and resources.get("GPU", 0) >= 1)
        self._setup = _Setup(version("quoth"), embedder.name, embedder.revision, "cuda" if self._gpus else "cpu")
        # max_calls=0 keeps a worker alive with its model loaded, which Ray would not do on a GPU.
        self._task = ray.remote(max_retries=_RETRIES, max_calls=0)(_attempt)
        self._threads = ThreadPoolExecutor(2 * self.size)

    def submit(self, job: Job) -> Future[Parsed]:
        return self._threads.submit(self._run, 0, _parse, job, reader_version(job.name))

    def embed(self, passages: Sequence[Indexed]) -> Future[Floats]:
        return self._threads.submit(self._run, self._gpus, _embed, passages)

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(cancel_futures=True)
        if self._ours:
            self._ray.shutdown()

    def _connect(self) -> None:
        try:
            if self._address != "auto":  # Ray itself tries a dead address for many minutes.
                parts = urlsplit(self._address if "://" in self._address else f"//{self._address}")
                if not parts.hostname or not parts.port:
                    raise ValueError("an address is HOST:PORT, ray://HOST:PORT or auto")
                socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
            self._ray.init(self._address, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError, self._ray.exceptions.RayError) as error:
            raise ClusterError(f"Could not join the Ray cluster at {self._address!r}: {error}") from error

    def _run(self, gpus: int, work: Callable[..., Any], *arguments: Any) -> Any:
        ray = self._ray
        try:
            task = self._task.options(num_gpus=gpus).remote(work, self._setup, *arguments)
            while not ray.wait([task], timeout=0.5)[0]:
                if self._closed:
                    ray.cancel(task, force=True)
                    raise ClusterError("The ingest was stopped.")
            result = ray.get(task)
        except (ray.exceptions.RayError, ConnectionError) as error:
            raise ClusterError(
                f"The Ray cluster at {self._address!r} failed: {error}\nWhat was saved is kept. Ingest again to go on."
            ) from error
        if isinstance(result, QuothError):
            raise result
        return result


def _attempt(work: Callable[..., Any], setup: _Setup, *arguments: Any) -> Any:
    """Runs on a node. An error is returned, since Ray would bury a raised one's message in a traceback."""
    try:
        return work(_embedder(setup), *arguments)
    except QuothError as error:
        return error


@cache
def _embedder(setup: _Setup) -> Embedder:
    embedder = Embedder(setup.embedder, setup.device)
    if version("quoth") != setup.quoth:
        raise ClusterError(f"{socket.gethostname()} has Quoth {version('quoth')}, not {setup.quoth}. Install that.")
    if embedder.revision != setup.revision:
        raise ClusterError(
            f"{socket.gethostname()} has another revision of {setup.embedder}. Give every node the same."
        )
    return embedder


_workers = cache(Workers)


def _parse(embedder: Embedder, job: Job, reader: str) -> Parsed:
    if reader_version(job.name) != reader:
        raise ClusterError(f"{socket.gethostname()} reads files differently. Install the same Quoth on every node.")
    return _workers().submit(job._replace(embedder=embedder.folder)).result()


def _embed(embedder: Embedder, passages: Sequence[Indexed]) -> Floats:
    return embedder.passages(passages)
