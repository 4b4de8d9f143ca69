"""One budget of threads, shared by every library that would otherwise start its own."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Event
from typing import TypeVar

from glyphlab.errors import GlyphlabError

T = TypeVar("T")
R = TypeVar("R")

_budget: ContextVar[int | None] = ContextVar("budget", default=None)
_stop: ContextVar[Event | None] = ContextVar("stop", default=None)
_AHEAD = 32  # Items begun for each thread before the oldest is waited for.


@cache
def _available() -> int:
    import joblib  # Slow to import, and a small prediction never asks.

    return int(joblib.cpu_count())  # Unlike os.cpu_count, it knows a container's quota.


def count() -> int:
    """The number of threads that the caller may use."""
    return _budget.get() or _available()


@contextmanager
def limit(jobs: int | None) -> Iterator[None]:
    """Use `jobs` threads inside the block. None or -1 keeps the present budget."""
    if jobs is None or jobs == -1:
        # In a container, BLAS would count the host's cores. All training has imported joblib.
        if "joblib" not in sys.modules or count() == os.cpu_count():
            yield
            return
        jobs = count()
    if jobs < 1:
        raise GlyphlabError(f"jobs must be 1 or more, or -1 for all cores, not {jobs}.")
    from threadpoolctl import threadpool_limits

    token = _budget.set(jobs)
    try:
        with threadpool_limits(jobs):
            yield
    finally:
        _budget.reset(token)


def thread_map(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Yield `work(item)` in order, computed on threads that divide the budget between them."""
    threads = min(count(), len(items)) if len(items) > 1 else 1
    if threads == 1:
        yield from map(work, items)
        return
    stop = Event()

    def begin(share: int) -> None:
        _budget.set(share)
        _stop.set(stop)

    pool = ThreadPoolExecutor(threads, initializer=begin, initargs=(count() // threads,))
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > _AHEAD * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def stop_if_abandoned() -> None:
    """Long work under `thread_map` calls this at times: Ctrl-C reaches only the main thread."""
    if (stop := _stop.get()) and stop.is_set():
        raise CancelledError


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
