"""What a benchmark row is, and how one side of it is timed."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

GLYPHLAB = str(Path(sys.executable).with_name("glyphlab"))

# These variables hold OpenBLAS to an older kernel, which would slow the peers most.
_UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
# A process starts with its parent's peak, so a small parent stands between.
_WATCH = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(json.dumps([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)[2]]))
sys.exit(status)
"""


@dataclass
class Result:
    seconds: float
    accuracy: float | None = None
    note: str = ""


@dataclass
class Row:
    """One comparison. Each side runs in a process of its own, once for each seed in `range(runs)`.

    `target` is printed beside the figures. A row that is not `by_default` (it is slow, or needs a
    GPU) runs only when it is named exactly.
    """

    name: str
    ours: Callable[[int], Result]
    peers: dict[str, Callable[[int], Result]] = field(default_factory=dict)
    target: str = ""
    runs: int = 1
    by_default: bool = True


def fit_and_predict(estimator, x_train, y_train, x_test, y_test) -> Result:
    """Time one fit and one predict. A tiny fit comes first, so that imports are not counted."""
    from sklearn.base import clone

    few = np.concatenate([np.flatnonzero(y_train == c)[:20] for c in np.unique(y_train)])
    clone(estimator).fit(x_train[few], y_train[few]).predict(x_test[:10])
    start = time.perf_counter()
    predicted = estimator.fit(x_train, y_train).predict(x_test)
    return Result(time.perf_counter() - start, float(np.mean(predicted == y_test)))


def time_command(*command, env=None) -> float:
    """Seconds for a whole process."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start


def measure(command, folder=None, env=None) -> tuple[float, int, str]:
    """A whole process's seconds, its or its largest child's peak bytes, and its last line."""
    env = {k: v for k, v in os.environ.items() if k not in _UNSET} | (env or {})
    watched = [sys.executable, "-c", _WATCH, *command]
    done = subprocess.run(watched, cwd=folder, env=env, capture_output=True, text=True, check=True)
    *_, printed, figures = ["", *done.stdout.splitlines()]
    seconds, peak = json.loads(figures)
    return seconds, peak * (1 if sys.platform == "darwin" else 1024), printed
