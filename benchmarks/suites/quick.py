"""The main job: the default recipe, in process and as a command."""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row, fit_and_predict, time_command

# What a Kaggle entrant would write with the fastest SVM at hand.
PEER_SCRIPT = """
import sys, numpy, pandas
from sklearnex.svm import SVC
train, test = (pandas.read_csv(path) for path in sys.argv[1:3])
y = train.pop("label")
x, test = (table.to_numpy(numpy.float32) / 255 for table in (train, test))
labels = SVC(C=5).fit(x, y).predict(test)
answers = pandas.DataFrame({"ImageId": range(1, len(test) + 1), "Label": labels})
answers.to_csv(sys.argv[3], index=False)
"""


def quick(name, seed, count=None):
    import glyphlab

    data = datasets.load(name)
    return fit_and_predict(glyphlab.make("quick"), *datasets.draw(data, count, seed))


def intelex(name, seed, count=None):
    from sklearnex.svm import SVC

    data = datasets.draw(datasets.load(name), count, seed)
    return fit_and_predict(SVC(C=5), *datasets.as_floats(data))


def write_table(path, images, labels=None):
    rows = images.reshape(len(images), -1)
    header = [f"pixel{i}" for i in range(rows.shape[1])]
    if labels is not None:
        rows, header = np.column_stack([labels, rows]), ["label", *header]
    np.savetxt(path, rows, "%d", ",", header=",".join(header), comments="")


def kaggle(side, seed, labelled=42_000, unlabelled=28_000):
    """Tables of labelled and unlabelled rows: a seeded draw from all 70,000 MNIST images."""
    x, y, x_test, y_test = datasets.load("mnist")
    order = np.random.default_rng(seed).permutation(70_000)[: labelled + unlabelled]
    x, y = np.concatenate([x, x_test])[order], np.concatenate([y, y_test])[order]
    with tempfile.TemporaryDirectory() as name:
        train, test, out = (
            Path(name, file) for file in ("train.csv", "test.csv", "predictions.csv")
        )
        write_table(train, x[:labelled], y[:labelled])
        write_table(test, x[labelled:])
        if side == "peer":
            seconds = time_command(sys.executable, "-c", PEER_SCRIPT, train, test, out)
        else:
            env = {**os.environ, "NUMBA_CACHE_DIR": str(Path(name, "compiled"))}
            if side == "compiled":
                time_command(GLYPHLAB, "demo", "--out", Path(name, "demo"), env=env)
            seconds = time_command(
                GLYPHLAB, "train", train, "--predict", test, "--out", name, env=env
            )
        labels = np.loadtxt(out, int, delimiter=",", skiprows=1)[:, 1]
    return Result(seconds, float(np.mean(labels == y[labelled:])))


def sign_estimate(seed):
    folder = datasets.folder("sign-mnist")
    with tempfile.TemporaryDirectory() as out:
        command = ["train", folder / "train.npz", "--test", folder / "test.npz", "--out", out]
        seconds = time_command(GLYPHLAB, *command, "--model", "svm(C=5)", "--seed", seed)
        result = json.loads(Path(out, "result.json").read_text())
    note = f"test {result['test']['accuracy']:.2%}"
    return Result(seconds, result["validation"]["accuracy"], note)


def predict_one(seed):
    with tempfile.TemporaryDirectory() as out:
        time_command(GLYPHLAB, "train", datasets.folder("mnist"), "--out", out)
        write_table(Path(out, "one.csv"), datasets.load("mnist")[2][:1])
        return start_up(GLYPHLAB, "predict", Path(out, "model.onnx"), Path(out, "one.csv"))


def start_up(*command):
    return Result(float(np.median([time_command(*command) for _ in range(7)])))


def ten_times(seed):
    import glyphlab

    x, y, x_test, y_test = datasets.load("mnist")
    moves = [(down, right) for down in (0, -1, 1) for right in (0, -1, 1)] + [(0, 2)]
    x = np.concatenate([np.roll(x, move, axis=(1, 2)) for move in moves])
    y = np.tile(y, len(moves))
    small = fit_and_predict(glyphlab.make("quick"), x[:60_000], y[:60_000], x_test, y_test)
    large = fit_and_predict(glyphlab.make("quick"), x, y, x_test, y_test)
    large.note = f"{large.seconds / small.seconds:.1f}x the time of 60,000"
    return large


def beside_intelex(row, name, target, count=None, runs=1):
    ours, peer = (partial(side, name, count=count) for side in (quick, intelex))
    return Row(row, ours, {"intelex SVC": peer}, target, runs)


IMPORT = {"import sklearn.svm": lambda seed: start_up(sys.executable, "-c", "import sklearn.svm")}
ROWS = [
    beside_intelex("quick-mnist", "mnist", "99.6%, 20x"),
    beside_intelex("quick-sign", "sign-mnist", "97.5%, 3x"),
    beside_intelex("quick-fashion", "fashion-mnist", "93.3%, 15x"),
    beside_intelex("quick-300", "mnist", "97.5%, a quarter of the errors", count=300, runs=5),
    Row("quick-600k", ten_times, target="at most 15x the time of 60,000, under 4 GB"),
    Row(
        "train-kaggle",
        partial(kaggle, "compiled"),
        {"pandas, intelex SVC": partial(kaggle, "peer")},
        "99.45%, 8x, under 1.5 GB",
    ),
    Row(
        "train-300",
        partial(kaggle, "compiled", labelled=300, unlabelled=300),
        {"pandas, intelex SVC": partial(kaggle, "peer", labelled=300, unlabelled=300)},
        "1x",
        runs=5,
    ),
    Row("train-first-run", partial(kaggle, "first"), target="at most 10 s more than train-kaggle"),
    Row("train-estimate", sign_estimate, target="within 5 points of the test score", runs=5),
    Row("start-predict", predict_one, IMPORT, "2x"),
    Row("start-help", lambda seed: start_up(GLYPHLAB, "--help"), IMPORT, "2x"),
]
