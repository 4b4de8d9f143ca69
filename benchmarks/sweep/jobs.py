"""The work of each cell of the sweep. It runs in a folder that holds the files named here."""

import json
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks.harness import GLYPHLAB
from benchmarks.suites.review import SCREEN, Page
from benchmarks.suites.serving import JSON, ask, form, server

MODEL = "model.onnx"
_FUNCTIONS = {"cache": "cache_info"}
_MOST_SERVED, _IN_A_REQUEST, _MOST_PIXELS = 10_000, 100, 10**7


@dataclass
class Job:
    """A command with its arguments and options, which its function takes too.

    `served` is the request that does the same over HTTP, if there is one.
    """

    name: str
    arguments: list[str]
    options: dict = field(default_factory=dict)
    served: str = ""

    def command(self):
        words = [GLYPHLAB, self.name, *self.arguments]
        for name, value in self.options.items():
            if name == "models":
                words += [f"--model={recipe}" for recipe in value]
            else:
                flag = f"--{name.replace('_', '-')}"
                words.append(flag if value is True else f"{flag}={value}")
        return words


OUT, LABELLED = {"out": "out"}, {"labels": "labels.csv", "out": "out"}
JOBS = {
    "none": [Job("demo", [], OUT), Job("models", []), Job("cache", [])],
    "arrays": [
        Job("inspect", ["train.npz"], OUT),
        Job("train", ["train.npz"], {"test": "test.npz", **OUT}),
        Job("evaluate", [MODEL, "unseen.npz"], OUT),
        Job("predict", [MODEL, "unseen.npz"], {"output": "answers.csv"}, "/predict"),
        Job("read", [MODEL, "rows.npy"], {"output": "readings.csv"}),
        Job("compare", ["train.npz"], {"models": ["quick", "sgd"], "holdout": 0.5, **OUT}),
        Job("tune", ["train.npz"], {"model": "quick(C=[2, 8])", "holdout": 0.5, **OUT}),
    ],
    "files": [
        Job("inspect", ["pictures"], LABELLED),
        Job("train", ["pictures"], LABELLED),
        Job("predict", [MODEL, "pictures"], {"output": "answers.csv"}, "/predict"),
        Job("review", ["pictures"]),
    ],
    "rows": [
        Job("read", ["digits", "pictures"], {"output": "readings.csv"}, "/read"),
        Job("evaluate", ["digits", "pictures"], LABELLED),
        Job("review", ["digits", "pictures"]),
        Job("train", ["pictures"], {"rows": True, **LABELLED}),
    ],
    "tables": [
        Job(
            "read", ["digits", "pictures"], {"table": True, "output": "t.xlsx"}, "/read?table=true"
        ),
        Job("cut", ["pictures"], {"row_labels": "01234", "output": "out"}),
    ],
}


def function(job):
    """Seconds and CPU seconds, without importing the function's module."""
    import glyphlab

    call = getattr(glyphlab, _FUNCTIONS.get(job.name, job.name))
    start, used = time.perf_counter(), _cpu_seconds(psutil.Process())
    call(*job.arguments, **job.options)
    return time.perf_counter() - start, _cpu_seconds(psutil.Process()) - used


def http(job):
    """Seconds, and the server's CPU seconds, for the command's input or the first 10,000 of it."""
    if job.arguments[1] == "pictures":
        from PIL import Image

        files = sorted(Path("pictures").glob("*.jpg"))[:_MOST_SERVED]
        with Image.open(files[0]) as first:
            size = max(1, min(_IN_A_REQUEST, _MOST_PIXELS // (first.width * first.height)))
        parts = (files[start : start + size] for start in range(0, len(files), size))
        requests = [form(job.served, *map(Path.read_bytes, part)) for part in parts]
        share = len(files) / len([*Path("pictures").glob("*.jpg")])
    else:
        images = np.load(job.arguments[1])["images"]
        starts = range(0, min(len(images), _MOST_SERVED), _IN_A_REQUEST)
        parts = ({"images": images[start : start + _IN_A_REQUEST].tolist()} for start in starts)
        requests = [("POST", job.served, json.dumps(p, separators=(",", ":")), JSON) for p in parts]
        share = min(1, _MOST_SERVED / len(images))
    with server(job.arguments[0]) as (process, connect), connect() as connection:
        start, used = time.perf_counter(), _cpu_seconds(psutil.Process(process.pid))
        for request in requests:
            status, answer = ask(connection, request)
            assert status == 200, answer
        return time.perf_counter() - start, _cpu_seconds(psutil.Process(process.pid)) - used, share


def review(job):
    """From the command's start until every picture has a proposal, and ten screens are saved."""
    start, own = time.perf_counter(), Path("pictures/labels.csv")
    count, side = (1, 1400) if "digits" in job.arguments else (SCREEN, 160)  # As the page asks.
    try:
        with (
            server(*job.arguments, command="review") as (process, connect),
            connect() as connection,
        ):
            page = Page(connection)
            page.wait_for_proposals()
            for _ in range(10):
                for picture in (screen := page.next(count)):
                    page.call(
                        "GET", "/picture?" + urlencode({"file": picture["file"], "side": side})
                    )
                if screen:
                    page.confirm(screen, ["1"] * len(screen))
            return time.perf_counter() - start, _cpu_seconds(psutil.Process(process.pid))
    finally:
        own.unlink(missing_ok=True)


def peer(job):
    """The accuracy of the fastest SVM at hand: one fit, with no estimate and no report."""
    from sklearnex.svm import SVC

    from benchmarks.datasets import as_floats

    files = np.load("train.npz"), np.load("test.npz")
    x, y, x_test, y_test = as_floats([file[key] for file in files for key in ("images", "labels")])
    return SVC(C=5).fit(x, y).score(x_test, y_test)


def _cpu_seconds(process):
    """With those of the worker processes that it has."""
    return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children(recursive=True)))


if __name__ == "__main__":
    how, family, name = sys.argv[1:]
    (chosen,) = (job for job in JOBS[family] if job.name == name)
    ways = {way.__name__: way for way in (function, http, review, peer)}
    print(json.dumps(ways[how](chosen)))
