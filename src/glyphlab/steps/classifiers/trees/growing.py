"""Growing classification trees on binned features."""

import math
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from glyphlab import cores
from glyphlab.steps.base import Examples, sample_rows
from glyphlab.steps.classifiers.trees.table import Tree
from glyphlab.steps.rules import NONE, SHARE, one_of, whole

FEATURES = whole(1) | SHARE | one_of("sqrt", "log2") | NONE
_ROWS_FOR_EDGES = 20_000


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
    ) -> None:
        self._columns, self._edges = _binned(examples.x)
        self._by_row = examples.x if examples.x.dtype == np.uint8 else self._columns.T.copy()
        self._y = examples.y.astype(np.uint32)
        self._class_count = int(examples.y.max()) + 1
        n, d = examples.x.shape
        self._limits = int(depth or n), _feature_count(features, d), int(min_leaf), int(min_split)

    def grow(self, weights: np.ndarray, rng: np.random.Generator) -> Grown:
        """Rows of weight 0 are left out."""
        from glyphlab.steps.classifiers.trees.compiled import grow  # Numba is slow to import.

        k, used = self._class_count, np.flatnonzero(weights)
        splits = np.empty((len(used), 4), np.int32)
        gains, leaves = np.zeros(len(self._columns)), np.zeros(len(weights), np.int64)
        rows = used.astype(np.uint32), self._y[used], weights[used]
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


def _binned(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(d, n) bins, and (d, 256) edges: bin b holds the values above edge b - 1, up to edge b."""
    from glyphlab.steps.classifiers.trees.compiled import to_bins

    n, d = x.shape
    columns = np.empty((d, n), np.uint8)
    edges = np.tile(np.arange(256, dtype=np.float32) + 0.5, (d, 1))

    def fill(part: slice) -> None:
        block = columns[part] if x.dtype == np.uint8 else np.empty(columns[part].shape, np.float32)
        for rows in cores.slices(n, 2048):  # Transposing in tiles stays in the cache.
            block[:, rows] = x[rows, part].T
        if x.dtype != np.uint8:
            samples = sample_rows(block.T, _ROWS_FOR_EDGES).T
            for column, sample, feature in zip(block, samples, range(d)[part], strict=True):
                edges[feature] = _edges(np.sort(sample))
                to_bins(column, edges[feature], columns[feature])

    list(cores.thread_map(fill, cores.slices(d, 64)))
    return columns, edges


def _edges(ordered: np.ndarray) -> np.ndarray:
    """Edges between all distinct values if there are few enough, else at quantiles."""
    gaps = np.flatnonzero(ordered[1:] > ordered[:-1])
    if len(gaps) > 255:
        quantiles = np.linspace(gaps[0], gaps[-1], 255)
        gaps = np.unique(gaps[np.searchsorted(gaps, quantiles)])
    low, high = ordered[gaps], ordered[gaps + 1]
    midpoint = low / 2 + high / 2
    edges = np.full(256, np.inf, np.float32)
    edges[: len(gaps)] = np.where(midpoint < high, midpoint, low)  # Adjacent floats have none.
    return edges
