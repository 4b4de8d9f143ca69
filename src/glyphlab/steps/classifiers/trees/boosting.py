"""Gradient boosting, on LightGBM."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Annotated, Any

import numpy as np
from scipy.special import softmax

from glyphlab import cores, progress
from glyphlab.errors import GlyphlabError
from glyphlab.graph.builder import Graph, Value, check_size
from glyphlab.steps.base import Classifier, Examples
from glyphlab.steps.classifiers.trees.growing import importances
from glyphlab.steps.classifiers.trees.table import Tree, TreeTable
from glyphlab.steps.rules import (
    FLAG,
    NONE,
    POSITIVE,
    SHARE,
    Seed,
    number,
    whole,
    with_parameters,
)

_FEWEST_FEATURES = 8
_MOST_GROWERS = 32


@with_parameters
class Boosting(Classifier):
    """Gradient-boosted trees, grown by LightGBM with settings that suit pixels.

    Neighbouring pixels say much the same and fine shades say little, so each tree sees few
    features, in few bins.

    Parameters
    ----------
    rounds : each adds one tree for each class
    rate : shrinks each tree
    leaves : most leaves in a tree, which is one more than its splits
    depth : most splits from a root to a leaf; None has no limit
    min_leaf : fewest images in a leaf; None is 20, or fewer for a small set
    rows : the share of the images that each tree sees
    features : the share of the features that each tree sees; None is a tenth, but at least 8
    bins : how many levels each feature is cut into
    l2 : penalty on large leaf values
    random_splits : try one random threshold for each feature instead of all
    seed : sets the draws

    Attributes
    ----------
    feature_importances_ : (d,) each feature's share of the loss removed
    """

    rounds: Annotated[int, whole(1, 1_000_000)] = 100
    rate: Annotated[float, POSITIVE] = 0.25
    leaves: Annotated[int, whole(2, 131_072)] = 31
    depth: Annotated[int | None, whole(1, 1000) | NONE] = None
    min_leaf: Annotated[int | None, whole(1, 10**9) | NONE] = None
    rows: Annotated[float, SHARE] = 1.0
    features: Annotated[float | None, SHARE | NONE] = None
    bins: Annotated[int, whole(2, 255)] = 15
    l2: Annotated[float, number(0)] = 0.1
    random_splits: Annotated[bool, FLAG] = False
    seed: Seed = 0

    def _fit(self, examples: Examples) -> None:
        lightgbm = _import_lightgbm()
        k, (n, d) = len(self.classes_), examples.x.shape
        most_bytes = 36 * min(self.leaves, n) * self.rounds * k
        check_size(most_bytes, "These trees", "Use fewer rounds or fewer leaves.")
        settings = self._settings(n, d, k)
        # On macOS, OpenMP's threads crash a process that also holds PyTorch's copy of it.
        binning = {"num_threads": 1 if sys.platform == "darwin" else cores.count()}
        data = lightgbm.Dataset(examples.x, params=settings | binning).construct()
        # For two classes there is one tree a round, which speaks for the second.
        classes, columns = (np.arange(k), [1.0]) if k > 2 else (np.array([1]), [0.0, 1.0])
        # A grower takes megabytes, and time to set up. The count must not depend on the threads.
        count = min(len(classes), _MOST_GROWERS, 2 ** max(1, (n // 2000).bit_length()))
        growers = [
            _Grower(lightgbm.Booster(settings | {"seed": (self.seed + i) % 2**31}, data), own)
            for i, own in enumerate(np.array_split(classes, count))
        ]
        priors = np.log(np.bincount(examples.y, examples.weights))
        priors -= priors[0]
        scores = priors[:, None].repeat(n, axis=1)
        with progress.task("Boosting", self.rounds) as task:
            for _ in range(self.rounds):
                grow = partial(_Grower.grow, examples=examples, p=softmax(scores, 0), scores=scores)
                list(cores.thread_map(grow, growers))
                task.advance()
        by_round = zip(*(own for grower in growers for own in grower.trees(columns)), strict=True)
        trees = list(chain.from_iterable(by_round))
        for i, c in enumerate(classes):
            trees[i] = replace(trees[i], values=trees[i].values + priors[c] * np.array(columns))
        self.table_ = TreeTable(trees, np.empty((0, len(columns))))
        gains = np.sum([grower.booster.feature_importance("gain") for grower in growers], axis=0)
        self.feature_importances_ = importances(gains)

    def _settings(self, n: int, d: int, k: int) -> dict[str, Any]:
        return {
            "objective": "none",
            "metric": "none",
            "learning_rate": self.rate,
            "num_leaves": self.leaves,
            "max_depth": self.depth or -1,
            "min_data_in_leaf": self.min_leaf or int(np.clip(n // (5 * k), 1, 20)),
            "bagging_fraction": self.rows,
            "bagging_freq": int(self.rows < 1),
            "feature_fraction": self.features or min(1.0, max(0.1, _FEWEST_FEATURES / d)),
            "max_bin": self.bins,
            "min_data_in_bin": 1,
            "enable_bundle": False,  # Each grower would build its own copy of the bundles.
            "bin_construct_sample_cnt": 10_000,
            "feature_pre_filter": False,
            "lambda_l2": self.l2,
            "max_delta_step": 4.0,  # Rare classes would otherwise make the first steps overshoot.
            "extra_trees": self.random_splits,
            "deterministic": True,
            "force_col_wise": True,  # Left open, it is chosen by a timing, and results would vary.
            "num_threads": 1,
            "verbosity": -1,
        }

    def emit(self, g: Graph, x: Value) -> Value:
        return self.table_.emit(g, x, len(self.classes_))

    def details(self) -> dict[str, Any]:
        return {"trees": len(self.table_.roots)}


class _Grower:
    """Grows some of the classes' trees, on one thread.

    LightGBM's own threads meet thousands of times a round, which on shared cores takes hundreds of
    times as long. A round's trees are independent, so growers side by side meet only once.
    """

    def __init__(self, booster: Any, classes: np.ndarray) -> None:
        self.booster, self._classes = booster, classes
        self._total: Any = 0.0  # For each image, the sum of all the booster's trees.
        self._grown: list[bool] = []

    def grow(self, examples: Examples, p: np.ndarray, scores: np.ndarray) -> None:
        """Add a tree to each own class's row of `scores`. `p` is their softmax before the round."""
        self.booster.reset_parameter({"verbosity": -1})  # Each thread has its own log level.
        damping = len(p) / (len(p) - 1) if len(p) > 2 else 1  # As in Friedman's multi-class method.
        for c in self._classes:
            gradient = (p[c] - (examples.y == c)) * examples.weights
            hessian = damping * p[c] * (1 - p[c]) * examples.weights
            scores[c] += self._add_tree(gradient, hessian)

    def _add_tree(self, gradient: np.ndarray, hessian: np.ndarray) -> np.ndarray:
        """The new tree's output for each image."""
        self._grown.append(not self.booster.update(fobj=lambda *_: (gradient, hessian)))
        before = self._total
        self._total = self.booster.eval_train(lambda total, _: ("", total.copy(), True))[0][2]
        return self._total - before

    def trees(self, columns: list[float]) -> list[list[Tree]]:
        """Each own class's trees. Where no split was found, a leaf of 0 holds the round's place."""
        found = _read_trees(self.booster.model_to_string(), columns)
        nothing = np.empty(0, np.int32)
        leaf = Tree(nothing, nothing, nothing, np.zeros((1, len(columns))), ~0)
        trees = [next(found) if grown else leaf for grown in self._grown]
        return [trees[i :: len(self._classes)] for i in range(len(self._classes))]


def _import_lightgbm() -> Any:
    try:
        import lightgbm  # Slow to import.
    except OSError as error:
        raise GlyphlabError(
            f"boosting needs the OpenMP library, and LightGBM could not be loaded: {error}. "
            "On macOS, run brew install libomp; on Debian or Ubuntu, apt-get install libgomp1."
        ) from error
    return lightgbm


def _read_trees(text: str, columns: list[float]) -> Iterator[Tree]:
    """The trees with splits in LightGBM's text format, which marks leaves as `Tree` does."""
    for block in text.partition("end of trees")[0].split("\nTree=")[1:]:
        fields = dict(line.split("=") for line in block.splitlines() if "=" in line)
        features, left, right, thresholds, values = (
            np.array(fields[name].split(), float)
            for name in ("split_feature", "left_child", "right_child", "threshold", "leaf_value")
        )
        # Rounded down, a threshold divides float32 values exactly as it did in float64.
        narrow = thresholds.astype(np.float32)
        narrow = np.where(narrow > thresholds, np.nextafter(narrow, np.float32(-np.inf)), narrow)
        children = np.column_stack([left, right]).astype(np.int32)
        if len(features):
            yield Tree(features.astype(np.int32), narrow, children, np.outer(values, columns))
