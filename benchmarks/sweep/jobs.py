"""The work of each cell of the sweep. It runs in a folder that holds the files named here."""

import json
import sys
import time

import numpy as np

from benchmarks.harness import GLYPHLAB
from benchmarks.suites.serving import JSON, ask, server

MODEL = "model.onnx"
# The arguments and the options of each function. Its command takes the same.
CALLS = {
    "inspect": (["train.npz"], {"out": "out"}),
    "train": (["train.npz"], {"test": "test.npz", "out": "out"}),
    "evaluate": ([MODEL, "unseen.npz"], {"out": "out"}),
    "predict": ([MODEL, "unseen.npz"], {"output": "answers.csv"}),
    "read": ([MODEL, "rows.npy"], {"output": "readings.csv"}),
    "compare": (["train.npz"], {"models": ["quick", "sgd"], "holdout": 0.5, "out": "out"}),
    "tune": (["train.npz"], {"model": "quick(C=[2, 8])", "holdout": 0.5, "out": "out"}),
}
WITHOUT_DATA = {"demo": ([], {"out": "out"}), "models": ([], {}), "cache": ([], {})}
_FUNCTIONS = {"cache": "cache_info"}
_MOST_SERVED, _IN_A_REQUEST = 10_000, 100


def command(job):
    arguments, options = (CALLS | WITHOUT_DATA)[job]
    words = [GLYPHLAB, job, *arguments]
    for name, value in options.items():
        if name == "models":
            words += [f"--model={recipe}" for recipe in value]
        else:
            words.append(f"--{name}={value}")
    return words


def function(job):
    """Seconds, without importing the function's module."""
    import glyphlab

    arguments, options = (CALLS | WITHOUT_DATA)[job]
    call = getattr(glyphlab, _FUNCTIONS.get(job, job))
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def http():
    """Seconds for the server to answer the images of `predict`, or the first 10,000 of them."""
    images = np.load("unseen.npz")["images"][:_MOST_SERVED]
    parts = np.split(images, range(_IN_A_REQUEST, len(images), _IN_A_REQUEST))
    bodies = [json.dumps({"images": part.tolist()}, separators=(",", ":")) for part in parts]
    with server(MODEL) as (_, connect), connect() as connection:
        start = time.perf_counter()
        for body in bodies:
            status, answer = ask(connection, ("POST", "/predict", body.encode(), JSON))
            assert status == 200, answer
        return time.perf_counter() - start


def peer():
    """The accuracy of the fastest SVM at hand: one fit, with no estimate and no report."""
    from sklearnex.svm import SVC

    from benchmarks.datasets import as_floats

    files = np.load("train.npz"), np.load("test.npz")
    x, y, x_test, y_test = as_floats([file[key] for file in files for key in ("images", "labels")])
    return SVC(C=5).fit(x, y).score(x_test, y_test)


if __name__ == "__main__":
    print({"function": function, "http": http, "peer": peer}[sys.argv[1]](*sys.argv[2:]))
