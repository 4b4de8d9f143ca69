"""Growing classification trees on binned features."""

import math
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from glyphlab.steps.base import Examples
from glyphlab.steps.classifiers.trees.binning import binned
from glyphlab.steps.classifiers.trees.table import Tree
from glyphlab.steps.rules import NONE, SHARE, one_of, whole

FEATURES = whole(1) | SHARE | one_of("sqrt", "log2") | NONE
THRESHOLDS = whole(1, 256) | NONE


@dataclass(frozen=True)
class Grown:
    """A tree whose leaves hold class shares.

    Attributes
    ----------
    tree : its shared values are the identity matrix, one row for a pure leaf of each class
    gains : (d,) how much impurity each feature removed
    leaves : (n,) for each row that was used, its leaf's row among the shared and own values
    """

    tree: Tree
    gains: np.ndarray
    leaves: np.ndarray


class Grower:
    """Grows trees on the examples, each time with other weights. Safe to share between threads."""

    def __init__(
        self,
        examples: Examples,
        depth: int | None,
        features: int | float | str | None,
        min_leaf: int,
        min_split: int,
        thresholds: int | None,
    ) -> None:
        self._columns, self._edges = binned(examples.x)
        self._by_row = examples.x if examples.x.dtype == np.uint8 else self._columns.T.copy()
        self._y = examples.y.astype(np.uint32)
        self._class_count = int(examples.y.max()) + 1
        n, d = examples.x.shape
        self._order = np.argsort(self._y, kind="stable").astype(np.uint32)
        tried = _feature_count(features, d), int(thresholds or 256)
        self._limits = int(depth or n), *tried, int(min_leaf), int(min_split)

    def grow(self, weights: np.ndarray, rng: np.random.Generator) -> Grown:
        """Rows of weight 0 are left out."""
        from glyphlab.steps.classifiers.trees.gini import grow  # Numba is slow to import.

        k, used = self._class_count, self._order[weights[self._order] > 0]
        splits = np.empty((len(used), 4), np.int32)
        gains, leaves = np.zeros(len(self._columns)), np.zeros(len(weights), np.int64)
        rows = used, self._y, weights
        seed = int(rng.integers(2**63))
        root, count = grow(
            self._columns, self._by_row, *rows, k, self._limits, seed, splits, gains, leaves
        )
        features, bins, children = splits[:count, 0], splits[:count, 1], splits[:count, 2:]

        mixed = np.flatnonzero(leaves >= k)
        shares = np.zeros((max(0, leaves.max() + 1 - k), k))
        np.add.at(shares, (leaves[mixed] - k, self._y[mixed]), weights[mixed])
        shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
        tree = Tree(features.copy(), self._edges[features, bins], children.copy(), shares, root)
        return Grown(tree, gains, leaves)


def importances(gains: np.ndarray) -> np.ndarray:
    """Gains as shares of their sum."""
    return gains / (gains.sum() or 1)


def _feature_count(features: int | float | str | None, d: int) -> int:
    if isinstance(features, str):
        return max(1, int(math.sqrt(d) if features == "sqrt" else math.log2(d)))
    if isinstance(features, Integral):
        return min(int(features), d)
    return max(1, int((features or 1) * d))
