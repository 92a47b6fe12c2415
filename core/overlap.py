"""Keeps a few jobs running ahead of the code that takes their results."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future


def in_order[A, B](start: Callable[[A], Future[B]], items: Iterable[A], ahead: int) -> Iterator[tuple[A, B]]:
    """Each item with its result. Unlike `Executor.map`, it takes items only as it needs them, so memory stays flat."""
    running: deque[tuple[A, Future[B]]] = deque()
    for item in items:
        running.append((item, start(item)))
        if len(running) > ahead:
            first, future = running.popleft()
            yield first, future.result()
    for item, future in running:
        yield item, future.result()
