"""Where fold jobs run: in this process, in one process for each core, or on a Dask cluster."""

import logging
import os
import queue
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import psutil

from glyphlab import cores, progress
from glyphlab.errors import GlyphlabError, require
from glyphlab.training.jobs import FoldResult, Job, run_job
from glyphlab.validation.problem import Problem

Finished = tuple[int, list[FoldResult] | str]  # A job's place in its list, and its outcome.
Workers = Callable[[list[Job]], Iterator[Finished]]

_CRASHED = "Its process died, most likely for lack of memory."
_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 60
_POOL_SECONDS = 1.0  # About what new processes take to import the libraries.
_FEW_PIXELS = 2**20


@contextmanager
def workers(problem: Problem, cluster: str | None) -> Iterator[Workers]:
    """A function that runs jobs on `problem`, and yields each as it ends."""
    if cluster is None:
        yield partial(_run_locally, problem)
    else:
        with _cluster(problem, cluster) as run:
            yield run


def _numbered(number: int, job: Job, problem: Problem) -> Finished:
    return number, run_job(job, problem)


def _end_with(parent: int) -> None:
    """Make this worker exit when its parent does. One that is killed cannot tell it to."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _run_locally(problem: Problem, jobs: list[Job]) -> Iterator[Finished]:
    processes = min(len(jobs), cores.count() // max((job.threads for job in jobs), default=1))
    waiting = dict(enumerate(jobs))
    # On little data, all the jobs may be done here before other processes would have started.
    until = time.monotonic() + _POOL_SECONDS * (problem.images.size <= _FEW_PIXELS)
    for number in range(len(jobs)):
        if processes > 1 and time.monotonic() >= until:
            break
        yield _numbered(number, waiting.pop(number), problem)
    if not waiting:
        return
    from joblib import Parallel, delayed  # Slow to import, and `train` has no workers.

    parallel = partial(Parallel, processes, initializer=_end_with, initargs=(os.getpid(),))
    pool = parallel(batch_size=1, return_as="generator_unordered")
    try:
        calls = [delayed(_numbered)(number, job, problem) for number, job in waiting.items()]
        for number, outcome in pool(calls):
            del waiting[number]
            yield number, outcome
    except BrokenProcessPool:
        for number, job in waiting.items():  # One at a time, so that the one at fault is known.
            try:
                yield from parallel()([delayed(_numbered)(number, job, problem)])
            except BrokenProcessPool:
                yield number, _CRASHED


@contextmanager
def _cluster(problem: Problem, address: str) -> Iterator[Workers]:
    distributed = require("distributed", "cluster", "--cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GlyphlabError(
            f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786."
        ) from error

    def run(jobs: list[Job]) -> Iterator[Finished]:
        ended: queue.Queue[Any] = queue.Queue()
        numbers = {}
        try:
            for number, job in enumerate(jobs):
                # A cluster's workers each run as many jobs as they have threads.
                arguments = replace(job, threads=1), data
                future = client.submit(run_job, *arguments, pure=False, priority=-number)
                numbers[future] = number
                future.add_done_callback(ended.put)
            for _ in jobs:
                future = _next_ended(ended, client, address)
                try:
                    yield numbers[future], future.result()
                except distributed.KilledWorker:
                    yield numbers[future], _CRASHED
        except Exception as error:  # Dask has many kinds for a lost scheduler.
            lost = client.status != "running" or isinstance(error, CancelledError | OSError)
            if not lost and not isinstance(error, ImportError):
                raise
            raise GlyphlabError(
                f"The cluster at {address} failed ({error}). Its scheduler must keep running, and "
                "it and the workers need the same glyphlab as this machine. The same command "
                "resumes."
            ) from error

    log = logging.getLogger("distributed.client")
    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)  # It would add tracebacks to the messages above.
        stack.enter_context(client)
        # Scattered data dies with its workers. As a task, the scheduler can hand it out again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            data = client.submit(_same, problem, pure=False)
        yield run


def _next_ended(ended: queue.Queue[Any], client: Any, address: str) -> Any:
    """The next future that ends. Work waits a while for workers, which may be starting."""
    idle = 0
    while idle < _SECONDS_WITHOUT_WORKERS:
        with suppress(queue.Empty):
            return ended.get(timeout=1)
        idle = 0 if client.nthreads() else idle + 1
        if idle == 1:
            progress.note(f"The cluster has no workers. Waiting for: dask worker {address}")
    raise GlyphlabError(
        f"The cluster at {address} has had no workers for {idle} seconds. Start one with dask "
        f"worker {address}. The same command resumes."
    )


def _same(problem: Problem) -> Problem:
    return problem
