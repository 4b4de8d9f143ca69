"""What a benchmark row is, and how one side of it is timed."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

GLYPHLAB = str(Path(sys.executable).with_name("glyphlab"))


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
