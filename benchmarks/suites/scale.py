"""`train` as a whole process on large made-up alphabets: many classes, and peak memory."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import GLYPHLAB, Result, Row, measure
from benchmarks.sweep.alphabets import draw


def train(count, side, classes, seed):
    with tempfile.TemporaryDirectory() as folder:
        for turn, (name, n) in enumerate({"train": count, "test": 2000}.items()):
            images, labels = draw("strokes", n, side, classes, 2 * seed + turn)
            np.savez(Path(folder, name), images=images, labels=labels)
        command = [GLYPHLAB, "train", "train.npz", "--test", "test.npz", "--out", "out"]
        seconds, peak, _ = measure(command, folder)
        accuracy = json.loads(Path(folder, "out", "result.json").read_text())["test"]["accuracy"]
    note = f"train peaks at {peak / 1e9:.2f} GB for {count * side**2 / 1e9:.2f} GB of pixels"
    return Result(seconds, accuracy, note)


ROWS = [
    Row("scale-101-classes", partial(train, 86_000, 28, 101)),
    Row(
        "scale-600k-100-classes",
        partial(train, 600_000, 28, 100),
        target="97.7% in 70 s",
        by_default=False,
    ),
    Row(
        "scale-600k-memory",
        partial(train, 600_000, 64, 10),
        target="1.5 times the pixels and 0.5 GB, which is 4.2 GB",
        by_default=False,
    ),
]
