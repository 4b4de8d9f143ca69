"""One budget of threads, shared by every library that would otherwise start its own."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from glyphlab.errors import GlyphlabError

T = TypeVar("T")
R = TypeVar("R")

_budget: ContextVar[int | None] = ContextVar("budget", default=None)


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
        yield
        return
    if jobs < 1:
        raise GlyphlabError(f"jobs must be 1 or more, or -1 for all cores, not {jobs}.")
    from threadpoolctl import threadpool_limits

    token = _budget.set(jobs)
    try:
        with threadpool_limits(jobs):
            yield
    finally:
        _budget.reset(token)


def spread(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Yield `work(item)` in order, computed on threads that divide the budget between them."""
    threads = min(count(), len(items)) if len(items) > 1 else 1
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads, initializer=_budget.set, initargs=(count() // threads,))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C should not wait for queued work.


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
