"""Gradient-boosted trees."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.graph.builder import Graph, Value, check_size
from glyphlab.steps.base import Classifier, Examples
from glyphlab.steps.classifiers.trees.binning import binned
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


@with_parameters
class Boosting(Classifier):
    """Gradient-boosted trees, grown leaf by leaf with settings that suit pixels.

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
    sample : about the most images that choose a tree's splits, drawn by their errors; None for all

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
    sample: Annotated[int | None, whole(1) | NONE] = 20_000

    def _fit(self, examples: Examples) -> None:
        k, (n, d) = len(self.classes_), examples.x.shape
        most_bytes = 36 * min(self.leaves, n) * self.rounds * k
        check_size(most_bytes, "These trees", "Use fewer rounds or fewer leaves.")
        grower, rng = _Grower(self, examples, k), np.random.default_rng(self.seed)
        # For two classes there is one tree a round, which speaks for the second.
        classes, outputs = (range(k), [1.0]) if k > 2 else (range(1, 2), [0.0, 1.0])
        priors = np.log(np.bincount(examples.y, examples.weights))
        priors -= priors[0]
        scores = priors.astype(np.float32)[:, None].repeat(n, axis=1)
        trees, gains = [], np.zeros(d)
        with progress.task("Boosting", self.rounds) as task:
            for done in range(self.rounds):
                grown = grower.grow_round(scores, classes, rng)
                for c, (tree, tree_gains) in zip(classes, grown, strict=True):
                    values = tree.values + (0 if done else priors[c])
                    trees.append(replace(tree, values=values * outputs))
                    np.add.at(gains, tree.features, tree_gains)
                task.advance()
        self.table_ = TreeTable(trees, np.empty((0, len(outputs))))
        self.feature_importances_ = importances(gains)

    def emit(self, g: Graph, x: Value) -> Value:
        return self.table_.emit(g, x, len(self.classes_))

    def details(self) -> dict[str, Any]:
        return {"trees": len(self.table_.roots)}


class _Grower:
    """Grows a round's trees. They are independent, so threads meet only once a round."""

    def __init__(self, settings: Boosting, examples: Examples, k: int) -> None:
        self._settings, (n, d) = settings, examples.x.shape
        self._y, self._weights = examples.y.astype(np.int32), examples.weights.astype(np.float32)
        self._columns, self._edges = binned(examples.x, settings.bins)
        self._edge_counts = np.isfinite(self._edges).sum(axis=1)
        self._varied = (
            np.flatnonzero(self._edge_counts) if self._edge_counts.any() else np.arange(1)
        )
        share = settings.features or max(0.1, _FEWEST_FEATURES / d)
        self._width = int(np.clip(round(share * len(self._varied)), 1, len(self._varied)))
        least = settings.min_leaf or np.clip(n // (5 * k), 1, 20)
        bins = self._edge_counts.max() + 1
        self._limits = tuple(map(int, (min(settings.leaves, n), settings.depth or n, least, bins)))
        self._damping = k / (k - 1) if k > 2 else 1.0  # As in Friedman's multi-class method.

    def grow_round(
        self, scores: np.ndarray, classes: range, rng: np.random.Generator
    ) -> list[tuple[Tree, np.ndarray]]:
        """Add a tree to each of those rows of the (k, n) `scores`. Gives them, with their gains."""
        from glyphlab.steps.classifiers.trees import newton  # Numba is slow to import.

        settings, weights = self._settings, self._weights
        if settings.rows < 1:
            weights = weights * (rng.random(len(weights)) < settings.rows)
        p = scores - scores.max(axis=0)
        np.exp(np.maximum(p, -40, out=p), out=p)  # Tiny floats are slow to multiply.
        p /= p.sum(axis=0)
        order = rng.random((len(scores), len(self._varied))).argpartition(self._width - 1)
        features = np.sort(self._varied[order[:, : self._width]]).astype(np.uint32)
        searches = 2 * self._limits[0] * settings.random_splits
        shares = rng.random((len(scores), searches, self._width))
        allowed = (shares * self._edge_counts[features][:, None]).astype(np.uint8)
        offsets = rng.random(len(scores))
        sample, l2, rate = float(settings.sample or 1e30), float(settings.l2), float(settings.rate)

        def grow(c: int) -> tuple[Tree, np.ndarray]:
            found = newton.draw(p[c], self._y, c, weights, self._damping, sample, offsets[c])
            splits, gains = newton.grow(
                self._columns, features[c], *found[2:], self._limits, l2, allowed[c]
            )
            values, children = newton.take_step(
                self._columns, splits, *found[:2], l2, rate, scores[c]
            )
            used, root = splits[:, 1].copy(), 0 if len(splits) else ~0
            thresholds = self._edges[used, splits[:, 2]]
            return Tree(used, thresholds, children.reshape(-1, 2), values[:, None], root), gains

        return list(cores.thread_map(grow, classes))
