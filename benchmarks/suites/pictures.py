"""Real pictures and rows of symbols. Models are trained beforehand; that is not timed."""

import csv
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row, time_command
from examples.strips import compose_strips

SIGN_CNN = "cnn(16, epochs=11)"  # As in the row cnn-signs.
STUDY_SVM = "standardize | pca(0.91) | svm(C=5)"
STUDY_FOREST = "standardize | forest"


def trained(name, recipe, seed):
    import glyphlab

    x, y, *_ = datasets.load(name)
    return glyphlab.train((x, y), recipe, seed=seed, report=False, verbose=False).model


def strips(recipe, seed):
    """The whole `glyphlab read` process on 10,000 strips; then the study's 25, in the note."""
    import glyphlab

    model = trained("sign-mnist", recipe, seed)
    images, texts = compose_strips(*datasets.load("sign-mnist")[2:], 10_000, seed)
    with tempfile.TemporaryDirectory() as name:
        saved, array, output = (Path(name) / file for file in ("m.onnx", "s.npy", "out.csv"))
        model.save(saved)
        np.save(array, images)
        options = "--guesses", 5, "--pad", 2, "-o", output
        seconds = time_command(GLYPHLAB, "read", saved, array, *options)
        rows = list(csv.reader(output.read_text().splitlines()))
    first, five = np.mean([(r[0] == t, t in r) for r, t in zip(rows, texts, strict=True)], axis=0)
    folder = datasets.folder("sign-strips")
    study = glyphlab.read(model, folder, pad=2, labels="names", verbose=False).score
    note = f"{five:.2%} in five guesses; {study.accuracy * 25:.0f} of the study's 25 at first guess"
    return Result(seconds, first, note)


def single_digits(name, file, seed):
    import glyphlab

    start = time.perf_counter()
    run = glyphlab.evaluate("digits", datasets.folder(name) / file, report=False, verbose=False)
    return Result(time.perf_counter() - start, run["test"]["accuracy"])


def numbers(name, pattern, seed):
    import glyphlab

    start = time.perf_counter()
    score = glyphlab.read("digits", datasets.folder(name), pattern=pattern, verbose=False).score
    note = f"{score.pictures} pictures; character error rate {score.character_error_rate:.2%}"
    return Result(time.perf_counter() - start, score.accuracy, note)


def strangers(seed):
    """The share flagged of the kind that is flagged least."""
    model, rng = trained("mnist", "quick", seed), np.random.default_rng(seed)
    paper = rng.uniform(120, 250, (300, 1, 1)) - rng.uniform(0, 0.3, (300, 1, 1)) * np.arange(160)
    kinds = {
        "Fashion-MNIST": datasets.load("fashion-mnist")[2],
        "noise": rng.integers(0, 256, (1000, 28, 28), np.uint8),
        "blank pages": (paper + rng.normal(0, 3, (300, 120, 160))).clip(0, 255).astype(np.uint8),
    }
    start = time.perf_counter()
    flagged = {
        name: np.isin(model.judge(images).status, ["unfamiliar", "blank"]).mean()
        for name, images in kinds.items()
    }
    own = np.mean(model.judge(datasets.load("mnist")[2]).status == "unfamiliar")
    note = ", ".join(f"{name} {share:.2%}" for name, share in (flagged | {"MNIST": own}).items())
    return Result(time.perf_counter() - start, min(flagged.values()), note)


ROWS = [
    Row("strips-cnn", partial(strips, SIGN_CNN), target="99%, 99.8% in five, 15 s; 25 of 25"),
    Row("strips-svm", partial(strips, STUDY_SVM), by_default=False),
    Row("strips-forest", partial(strips, STUDY_FOREST), by_default=False),
    Row("digits-cvl", partial(single_digits, "cvl-digits", "valid.npz"), target="97%"),
    Row("digits-drawn", partial(single_digits, "drawn-digits", ""), target="99%"),
    Row("digits-photos", partial(numbers, "number-photos", None), target="14 of 16"),
    Row("digits-cheques", partial(numbers, "cheque-amounts", r"\d+"), target="60%"),
    Row("unfamiliar", strangers, target="95% of each; at most 1% of MNIST"),
]
