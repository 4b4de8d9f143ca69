"""Where fold jobs run: in this process, in one process for each core, or on a Dask cluster."""

import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from joblib import Parallel, delayed

from glyphlab import cores
from glyphlab.errors import GlyphlabError, require
from glyphlab.training.jobs import FoldResult, Job, run_job
from glyphlab.validation.problem import Problem

Finished = tuple[int, list[FoldResult] | str]  # A job's place in its list, and its outcome.
Workers = Callable[[list[Job]], Iterator[Finished]]

_CRASHED = "Its process died, most likely for lack of memory."
_CONNECT_SECONDS = 10
_POOL_SECONDS = 2.0  # About what new processes take to import the libraries.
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
    pool = Parallel(processes, batch_size=1, return_as="generator_unordered")
    try:
        calls = [delayed(_numbered)(number, job, problem) for number, job in waiting.items()]
        for number, outcome in pool(calls):
            del waiting[number]
            yield number, outcome
    except BrokenProcessPool:
        for number, job in waiting.items():  # One at a time, so that the one at fault is known.
            try:
                yield from Parallel(processes)([delayed(_numbered)(number, job, problem)])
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
        # A cluster's workers each run as many jobs as they have threads.
        futures = {
            client.submit(
                run_job, replace(job, threads=1), data, pure=False, priority=-number
            ): number
            for number, job in enumerate(jobs)
        }
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except distributed.KilledWorker:
                yield futures[future], _CRASHED
            except (CancelledError, ImportError) as error:
                raise GlyphlabError(
                    f"The cluster at {address} failed ({error}). Its scheduler and workers need "
                    "the same glyphlab as this machine. The same command resumes."
                ) from error

    with client:
        # Scattered data dies with its workers. As a task, the scheduler can hand it out again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            data = client.submit(_same, problem, pure=False)
        yield run


def _same(problem: Problem) -> Problem:
    return problem
