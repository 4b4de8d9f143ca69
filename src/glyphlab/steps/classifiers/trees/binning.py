"""Features as bytes, one for each value's bin, which is all that growing a tree needs."""

import numpy as np

from glyphlab import cores
from glyphlab.steps.base import sample_rows

_ROWS_FOR_EDGES = 20_000
_BYTES = np.arange(256, dtype=np.float32)


def binned(x: np.ndarray, count: int = 256) -> tuple[np.ndarray, np.ndarray]:
    """(d, n) bins, and (d, 256) edges: bin b holds the values above edge b - 1, up to edge b.

    A feature has at most `count` bins, and its further edges are infinite.
    """
    n, d = x.shape
    columns, edges = np.empty((d, n), np.uint8), np.tile(_BYTES + 0.5, (d, 1))
    some = sample_rows(np.arange(n), _ROWS_FOR_EDGES)

    def fill(part: slice) -> None:
        block = columns[part] if x.dtype == np.uint8 else np.empty(columns[part].shape, np.float32)
        for rows in cores.slices(n, 2048):  # Transposing in tiles stays in the cache.
            block[:, rows] = x[rows, part].T
        if x.dtype == np.uint8 and count == 256:
            return
        samples = np.sort(block.take(some, axis=1).astype(np.float32))
        for column, sample, feature in zip(block, samples, range(d)[part], strict=True):
            edges[feature] = _edges(sample, count - 1)
            if x.dtype == np.uint8:
                columns[feature] = edges[feature].searchsorted(_BYTES).astype(np.uint8).take(column)
            else:
                from glyphlab.steps.classifiers.trees.searching import to_bins  # Imports Numba.

                to_bins(column, edges[feature], columns[feature])

    list(cores.thread_map(fill, cores.slices(d, 64)))
    return columns, edges


def _edges(ordered: np.ndarray, most: int) -> np.ndarray:
    """Edges between all distinct values if there are few enough, else at quantiles.

    The quantiles leave out the lowest and the highest value, which are often the paper and the ink.
    """
    gaps = np.flatnonzero(ordered[1:] > ordered[:-1])
    if len(gaps) > most:
        quantiles = gaps[0] + (np.arange(most) + 0.5) * ((gaps[-1] - gaps[0]) / most)
        gaps = np.unique(gaps[np.searchsorted(gaps, quantiles)])
    low, high = ordered[gaps], ordered[gaps + 1]
    midpoint = low / 2 + high / 2
    edges = np.full(256, np.inf, np.float32)
    edges[: len(gaps)] = np.where(midpoint < high, midpoint, low)  # Adjacent floats have none.
    return edges
