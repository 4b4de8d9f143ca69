"""Gradient boosting, on LightGBM."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from glyphlab import cores, progress
from glyphlab.graph.builder import Graph, Value, check_size
from glyphlab.steps.base import Classifier, Examples
from glyphlab.steps.classifiers.trees.growing import importances
from glyphlab.steps.classifiers.trees.table import Tree, TreeTable
from glyphlab.steps.rules import FLAG, NONE, POSITIVE, SEED, SHARE, number, whole

_FEWEST_FEATURES = 8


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
    rows : the share of the images that each round sees
    features : the share of the features that each tree sees; None is a tenth, but at least 8
    bins : how many levels each feature is cut into
    l2 : penalty on large leaf values
    random_splits : try one random threshold for each feature instead of all
    seed : sets the draws

    Attributes
    ----------
    feature_importances_ : (d,) each feature's share of the loss removed
    """

    rules: ClassVar = {
        "rounds": whole(1, 1_000_000),
        "rate": POSITIVE,
        "leaves": whole(2, 131_072),
        "depth": whole(1, 1000) | NONE,
        "min_leaf": whole(1, 10**9) | NONE,
        "rows": SHARE,
        "features": SHARE | NONE,
        "bins": whole(2, 255),
        "l2": number(0),
        "random_splits": FLAG,
        "seed": SEED,
    }

    def __init__(
        self,
        rounds: int = 100,
        rate: float = 0.25,
        leaves: int = 31,
        depth: int | None = None,
        min_leaf: int | None = None,
        rows: float = 1.0,
        features: float | None = None,
        bins: int = 15,
        l2: float = 0.1,
        random_splits: bool = False,
        seed: int = 0,
    ) -> None:
        self.rounds = rounds
        self.rate = rate
        self.leaves = leaves
        self.depth = depth
        self.min_leaf = min_leaf
        self.rows = rows
        self.features = features
        self.bins = bins
        self.l2 = l2
        self.random_splits = random_splits
        self.seed = seed

    def _fit(self, examples: Examples) -> None:
        import lightgbm  # Slow to import.

        k, (n, d) = len(self.classes_), examples.x.shape
        most_bytes = 36 * min(self.leaves, n) * self.rounds * k
        check_size(most_bytes, "These trees", "Use fewer rounds or fewer leaves.")
        data = lightgbm.Dataset(examples.x, examples.y, weight=examples.weights)
        with progress.task("Boosting", self.rounds) as task:
            booster = lightgbm.train(
                self._settings(n, d, k), data, self.rounds, callbacks=[lambda _: task.advance()]
            )
        # For two classes there is one tree a round, which speaks for the second.
        columns = np.array([0.0, 1.0] if k == 2 else [1.0])
        trees = list(_read_trees(booster.model_to_string(), columns))
        self.table_ = TreeTable(trees, np.empty((0, len(columns))))
        self.feature_importances_ = importances(booster.feature_importance("gain"))

    def _settings(self, n: int, d: int, k: int) -> dict[str, Any]:
        objective = (
            {"objective": "multiclass", "num_class": k} if k > 2 else {"objective": "binary"}
        )
        return {
            **objective,
            "learning_rate": self.rate,
            "num_leaves": self.leaves,
            "max_depth": self.depth or -1,
            "min_data_in_leaf": self.min_leaf or int(np.clip(n // (5 * k), 1, 20)),
            "bagging_fraction": self.rows,
            "bagging_freq": int(self.rows < 1),
            "feature_fraction": self.features or min(1.0, max(0.1, _FEWEST_FEATURES / d)),
            "max_bin": self.bins,
            "min_data_in_bin": 1,
            "bin_construct_sample_cnt": 10_000,
            "feature_pre_filter": False,
            "lambda_l2": self.l2,
            "max_delta_step": 4.0,  # Rare classes would otherwise make the first steps overshoot.
            "extra_trees": self.random_splits,
            "seed": self.seed % 2**31,
            "deterministic": True,
            "force_col_wise": True,  # Left open, it is chosen by a timing, and results would vary.
            "num_threads": cores.count(),
            "verbosity": -1,
        }

    def emit(self, g: Graph, x: Value) -> Value:
        return self.table_.emit(g, x, len(self.classes_))

    def details(self) -> dict[str, Any]:
        return {"trees": len(self.table_.roots)}


def _read_trees(text: str, columns: np.ndarray) -> Iterator[Tree]:
    """The trees of a model in LightGBM's text format, which marks leaves as `Tree` does."""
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
        root = 0 if len(features) else ~0
        yield Tree(features.astype(np.int32), narrow, children, np.outer(values, columns), root)
