"""A guess at which rows lie near the boundary between two classes."""

import numpy as np

from glyphlab import cores
from glyphlab.steps.base import sample_rows

_MEAN_ROWS = 1000
_SPREAD_ROWS = 10_000
_ROWS_AT_ONCE = 4096
_SHRINKAGE = 0.01


class Screen:
    """Linear discriminant analysis, learned from the first `count` rows and applied to all."""

    def __init__(self, x: np.ndarray, y: np.ndarray, count: int) -> None:
        k, d = y.max() + 1, x.shape[1]
        members = (sample_rows(np.flatnonzero(y[:count] == c), _MEAN_ROWS) for c in range(k))
        means = np.stack([x[rows].mean(axis=0, dtype=np.float32) for rows in members])
        some = sample_rows(np.arange(count), _SPREAD_ROWS)
        deviations = x[some] - means[y[some]]
        spread = (deviations.T @ deviations).astype(float) / len(some)
        spread += np.eye(d) * (_SHRINKAGE * spread.trace() / d or 1)
        weights = np.linalg.solve(spread, means.T).astype(np.float32)
        offsets = -0.5 * np.einsum("kd,dk->k", means, weights)
        self._leads = np.empty((k, len(x)), np.float16)  # Of each row's class over each other.

        def fill(part: slice) -> None:
            scores = x[part] @ weights + offsets
            own = np.take_along_axis(scores, y[part, None], axis=1)
            self._leads[:, part] = (own - scores).clip(-6e4, 6e4).T

        list(cores.thread_map(fill, cores.slices(len(x), _ROWS_AT_ONCE)))

    def mistakes(self, rows: np.ndarray) -> np.ndarray:
        """For each class, how many of these rows look more like it than like their own."""
        return np.signbit(self._leads[:, rows]).sum(axis=1)

    def places(self, rows: np.ndarray, rival: int) -> np.ndarray:
        """For rows of one class in random order, numbers that are low for those like the rival.

        Chance counts as much as likeness: a machine that knew only the hardest rows would be wrong
        about all the others.
        """
        ranks, counting = np.empty(len(rows)), np.arange(1, len(rows) + 1)
        ranks[self._leads[rival, rows].astype(np.float32).argsort()] = counting
        places = ranks * counting / max(1, len(rows))
        if len(rows):
            places[places.argmin()] = 0  # So the first batch holds both classes, however unequal.
        return places
