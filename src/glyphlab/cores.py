"""One budget of threads, shared by every library that would otherwise start its own.

`thread_map`'s threads sleep when they wait, so they share a busy machine well. Those of BLAS and
OpenMP spin, and each of their many barriers then waits for a thread that has no core. So BLAS gets
one thread, and work that needs a library's own threads takes only the `FreeCores`.
"""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from threading import Event
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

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
        jobs = _budget.get()
    elif jobs < 1:
        raise GlyphlabError(f"jobs must be 1 or more, or -1 for all cores, not {jobs}.")
    with ExitStack() as stack:
        stack.callback(_budget.reset, _budget.set(jobs))
        for pool in _blas(len(sys.modules)):
            if pool.num_threads > 1:  # Else another thread may have set it, and will put it back.
                stack.callback(pool.set_num_threads, pool.num_threads)
                pool.set_num_threads(1)
        yield


@lru_cache(maxsize=1)
def _blas(modules: int) -> list[Any]:
    """The loaded libraries. The search takes milliseconds, and only an import adds one."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


class FreeCores:
    """How many threads of the budget other programs have lately left a core for."""

    def __init__(self) -> None:
        self._budget = self._free = count()
        self._cores, others = _use_by_others()
        self._began = time.monotonic()
        self._last = self._began, others

    def count(self) -> int:
        """The whole budget until there is evidence against it. Cheap enough to ask at each step."""
        (then, before), now = self._last, time.monotonic()
        # Each core's time is counted in ticks of 10 ms. The longer work has run, the longer a
        # burst it sits out, since another thread count changes the rounding of sums.
        if now - then > max(0.1 * self._cores**0.5, (now - self._began) / 10):
            self._last = now, (others := _use_by_others()[1])
            taken = (others - before) / (now - then)
            self._free = max(1, min(self._budget, round(self._cores - taken)))
        return self._free

    @contextmanager
    def for_blas(self) -> Iterator[Callable[[], None]]:
        """Let BLAS use the free cores. The function given looks at them anew."""
        pools = _blas(len(sys.modules))

        def adapt() -> None:
            for pool in pools:
                pool.set_num_threads(self.count())

        with ExitStack() as stack:
            for pool in pools:
                stack.callback(pool.set_num_threads, pool.num_threads)
            adapt()
            yield adapt


def _use_by_others() -> tuple[int, float]:
    """How many cores this process may run on, and the seconds that others have spent on them."""
    import psutil  # Slow to import, and predicting never asks.

    times = dict(enumerate(psutil.cpu_times(percpu=True)))
    ours = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else times.keys()
    busy = sum(t.user + t.system + getattr(t, "nice", 0) for i, t in times.items() if i in ours)
    return len(ours), busy - time.process_time()


def thread_map(work: Callable[[T], R], items: Sequence[T]) -> Generator[R, None, None]:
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
