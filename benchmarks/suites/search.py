"""Tuning, comparing on several cores, and time budgets."""

import json
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row, time_command

LEVELS, COSTS = [0.75, 0.8, 0.85, 0.9, 0.95], [1, 2, 3, 4, 5, 6]
GRID = f"standardize | pca({LEVELS}) | svm(C={COSTS})"


def tune(x, y):
    import glyphlab

    with tempfile.TemporaryDirectory() as cache:
        os.environ["GLYPHLAB_CACHE"] = cache
        return glyphlab.tune((x, y), GRID, verbose=False)


def grid_scores(accuracies):
    return " ".join(f"{100 * accuracy:.2f}" for accuracy in accuracies)


def our_grid(seed):
    x, y, *_ = datasets.load("sign-mnist")
    start = time.perf_counter()
    trials = sorted(tune(x, y)["trials"], key=lambda trial: list(trial["parameters"].values()))
    accuracies = [trial["accuracy"] for trial in trials]
    return Result(time.perf_counter() - start, max(accuracies), grid_scores(accuracies))


def peer_grid(seed):
    """The same search, on the folds that `glyphlab.tune` makes."""
    from sklearn.decomposition import PCA
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearnex.svm import SVC

    from glyphlab.training.tuning import FINAL_CHECK
    from glyphlab.validation.grouping import find_groups
    from glyphlab.validation.problem import Problem
    from glyphlab.validation.schemes import Scheme

    x, y, *_ = datasets.load("sign-mnist")
    classes, y = np.unique(y, return_inverse=True)
    whole = Problem(x, y, find_groups(x, y).groups, np.ones(len(y)), len(classes))
    part = whole.take(FINAL_CHECK.rounds(whole, 0)[0][0][0])
    (splits,) = Scheme().rounds(part, 0)
    with tempfile.TemporaryDirectory() as cache:
        pipeline = make_pipeline(StandardScaler(), PCA(), SVC(), memory=cache)
        grid = {"pca__n_components": LEVELS, "svc__C": COSTS}
        start = time.perf_counter()
        search = GridSearchCV(pipeline, grid, cv=splits, n_jobs=-1)
        search.fit(part.images.reshape(len(part), -1).astype(np.float32), part.y)
        seconds = time.perf_counter() - start
    by_fold = [search.cv_results_[f"split{i}_test_score"] for i in range(len(splits))]
    accuracies = np.average(by_fold, axis=0, weights=[len(held) for _, held in splits])
    return Result(seconds, float(accuracies.max()), grid_scores(accuracies))


def run(*arguments):
    """The seconds and the result of one command, with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, "GLYPHLAB_CACHE": str(Path(folder, "cache"))}
        seconds = time_command(GLYPHLAB, *arguments, "--out", folder, env=env)
        return seconds, json.loads(Path(folder, "result.json").read_text())


def compare(jobs, seed):
    recipes = [f"--model={recipe}" for recipe in ("quick", "svm", "knn", "forest", "logistic")]
    seconds, result = run(
        "compare", datasets.folder("mnist"), *recipes, "--jobs", jobs, "--folds=4"
    )
    losses = " ".join(f"{row['log_loss']:.6f}" for row in result["leaderboard"])
    return Result(seconds, result["best"]["accuracy"], f"log losses {losses}")


def within(name, budget, seed):
    folder = datasets.folder(name)
    data = [folder / "train.npz", "--test", folder / "test.npz"] if "sign" in name else [folder]
    seconds, result = run("train", *data, "--budget", budget, "--seed", seed)
    note = f"estimate {result['validation']['accuracy']:.2%}; {result['recipe']}"
    return Result(seconds, result["test"]["accuracy"], note)


def budget_row(name, budget, target):
    work = partial(within, name, budget)
    row = f"budget-{budget}-{name.removesuffix('-mnist')}"
    long = budget == "10m"
    return Row(row, work, {}, f"{target}within 110% of the time", 1 + long, by_default=not long)


ROWS = [
    Row(
        "tune-grid", our_grid, {"GridSearchCV, intelex": peer_grid}, "5x, scores within 0.2 points"
    ),
    Row(
        "compare-jobs", partial(compare, 2), {"--jobs 1": partial(compare, 1)}, "1.5x, same results"
    ),
    budget_row("mnist", "30s", ""),
    budget_row("fashion-mnist", "30s", ""),
    budget_row("mnist", "2m", "99.65%, "),
    budget_row("sign-mnist", "2m", "99.9%, "),
    budget_row("fashion-mnist", "2m", "94.0%, "),
    budget_row("mnist", "10m", "99.8%, "),
    budget_row("fashion-mnist", "10m", "95.3%, "),
]
