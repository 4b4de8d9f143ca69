"""Pixels that hardly vary, by the rule of R's caret."""

import numpy as np

from glyphlab.cores import slices

_BLOCK_CELLS = 2**17  # Small enough that a block's counting indices stay in the cache.


def near_zero_variance(rows: np.ndarray, ratio: float = 19, distinct: float = 0.1) -> np.ndarray:
    """(d,) bool for (n, d) rows: which columns are constant, or nearly so.

    Nearly so means that the commonest value is more than `ratio` times as frequent as the next,
    and that the distinct values number at most `distinct` of the rows.
    """
    counts = _byte_counts(rows) if rows.dtype == np.uint8 else map(_value_counts, rows.T)
    flagged = np.ones(rows.shape[1], bool)
    for column, count in enumerate(counts):
        seen = np.sort(count[count > 0])
        if len(seen) > 1:
            flagged[column] = seen[-1] / seen[-2] > ratio and len(seen) / len(rows) <= distinct
    return flagged


def _byte_counts(rows: np.ndarray) -> np.ndarray:
    """(d, 256): how often each column holds each value."""
    counts = np.zeros((rows.shape[1], 256), np.int64)
    for columns in slices(rows.shape[1], 64):
        offsets = 256 * np.arange(columns.stop - columns.start)
        for part in slices(len(rows), _BLOCK_CELLS // 64):
            cells = (rows[part, columns] + offsets).ravel()
            counts[columns] += np.bincount(cells, minlength=256 * len(offsets)).reshape(-1, 256)
    return counts


def _value_counts(column: np.ndarray) -> np.ndarray:
    return np.unique(column, return_counts=True)[1]
