"""Bounded queues of work."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.exceptions import HTTPException

_RETRY_SECONDS = 5


class Lane:
    """Runs `workers` jobs at once on threads of its own, lets `waiting` more wait their turn, and refuses the rest."""

    def __init__(self, name: str, workers: int, waiting: int) -> None:
        self._threads = ThreadPoolExecutor(workers, f"api-{name}")
        self._places = threading.BoundedSemaphore(workers + waiting)
        self._refusal = f"The queue for {name} is full, with {workers + waiting} requests. Try again shortly."

    def start[T](self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Cancelling drops a job that still waits. One that has begun keeps its place until it ends."""
        if not self._places.acquire(blocking=False):
            raise HTTPException(429, self._refusal, {"Retry-After": str(_RETRY_SECONDS)})
        future = self._threads.submit(work)
        future.add_done_callback(lambda _: self._places.release())
        return asyncio.wrap_future(future)
