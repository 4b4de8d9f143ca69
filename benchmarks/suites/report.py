"""The report: what it costs, the wrong labels that it finds, and calibration."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row, time_command


def cost(data, seed):
    """How many seconds longer the whole process takes with a report than without."""
    x, y, x_test, y_test = datasets.load(data)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "data.npz"
        np.savez(file, x_train=x, y_train=y, x_test=x_test, y_test=y_test)
        seconds = {}
        for run, flag in (("warm", "--no-report"), ("bare", "--no-report"), ("full", "--report")):
            env = {**os.environ, "GLYPHLAB_CACHE": str(Path(folder, "cache", run))}
            options = flag, "--seed", seed, "--out", Path(folder, run)
            seconds[run] = time_command(GLYPHLAB, "train", file, *options, env=env)
        size = Path(folder, "full", "report.html").stat().st_size
        return Result(seconds["full"] - seconds["bare"], note=f"{size / 1e6:.2f} MB")


def wrong_labels(data, seed):
    import glyphlab

    x, y, *_ = datasets.load(data)
    rng, count = np.random.default_rng(seed), len(y) // 100
    flipped, noisy = rng.choice(len(y), count, replace=False), y.copy()
    noisy[flipped] = (y[flipped] + rng.integers(1, 10, count)) % 10
    run = glyphlab.train((x, noisy), check_labels=True, seed=seed, report=False, verbose=False)
    found = np.isin(glyphlab.suspect_labels(run.validation).rows[:count], flipped).sum()
    return Result(run["seconds"], note=f"{found} of the top {count} are flipped")


def calibration(data, seed):
    import glyphlab

    x, y, *test = datasets.load(data)
    run = glyphlab.train((x, y), test=tuple(test), seed=seed, report=False, verbose=False)
    error = run["test"]["calibration_error"]
    return Result(run["seconds"], run["test"]["accuracy"], f"calibration error {error:.2%}")


ROWS = [
    Row("report-cost", partial(cost, "mnist"), target="4 s and 3 MB at most"),
    Row("report-cost-signs", partial(cost, "sign-mnist")),
    Row("report-wrong-labels", partial(wrong_labels, "mnist"), target="540 of the top 600"),
    Row("report-calibration", partial(calibration, "fashion-mnist"), target="error under 1.5%"),
]
