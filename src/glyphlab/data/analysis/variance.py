"""Pixels that hardly vary, by the rule of R's caret."""

from collections.abc import Iterator

import numpy as np

from glyphlab import cores

_BLOCK_ROWS, _BLOCK_COLUMNS = 2048, 64  # A block's counting indices stay in the cache.
_STRIDE = 264  # At 256, every column's count of black would fall on the same few cache lines.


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


def _byte_counts(rows: np.ndarray) -> Iterator[np.ndarray]:
    """How often each column holds each value."""

    def count(columns: slice) -> np.ndarray:
        offsets = _STRIDE * np.arange(columns.stop - columns.start)
        counts = np.zeros(_STRIDE * len(offsets), np.int64)
        for part in cores.slices(len(rows), _BLOCK_ROWS):
            counts += np.bincount((rows[part, columns] + offsets).ravel(), minlength=len(counts))
        return counts.reshape(-1, _STRIDE)

    for counts in cores.thread_map(count, cores.slices(rows.shape[1], _BLOCK_COLUMNS)):
        yield from counts


def _value_counts(column: np.ndarray) -> np.ndarray:
    return np.unique(column, return_counts=True)[1]
