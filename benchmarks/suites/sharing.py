"""A shared machine: two fits at once, against one alone."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks import datasets
from benchmarks.harness import Result, Row

RECIPES = {
    "quick": "quick",
    "boosting": "boosting",
    "cnn": "cnn(width=8, epochs=2)",
    "mlp": "mlp(epochs=10)",
    "lenet": "lenet(epochs=3)",
    "sgd": "sgd(strategy='ovo')",
    "logistic": "logistic",
    "forest": "forest",
}


def fit(recipe, seed, start):
    import glyphlab

    x, y, *_ = datasets.draw(datasets.load("sign-mnist"), 4000, seed)
    glyphlab.train((x[:300], y[:300]), recipe, verbose=False)  # So that imports are not counted.
    start.wait()
    began = time.perf_counter()
    glyphlab.train((x, y), recipe, seed=seed, verbose=False)
    return time.perf_counter() - began


def pair(recipe, seed):
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(2, spawn) as pool:

        def slowest(count):
            start = manager.Barrier(count)
            # A seed for each, or one would find the folds of another in the cache.
            fits = [
                pool.submit(fit, recipe, 3 * seed + 2 * (count == 1) + at, start)
                for at in range(count)
            ]
            return max(fit.result() for fit in fits)

        together, alone = slowest(2), slowest(1)
    return Result(together, note=f"{together / alone:.1f} times the {alone:.1f} s of one alone")


ROWS = [
    Row(f"pair-{name}", partial(pair, recipe), target="2.5 times at most")
    for name, recipe in RECIPES.items()
]
