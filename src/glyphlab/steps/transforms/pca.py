"""Principal component analysis."""

from contextlib import nullcontext
from copy import copy
from numbers import Integral
from typing import Annotated

import numpy as np

from glyphlab import cores
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Transform
from glyphlab.steps.rules import FLAG, NONE, SHARE, whole, with_parameters
from glyphlab.steps.variance import column_means, leading_axes, mean_squared_distance

_ALWAYS_EXACT = 1500
_SMALL = 1200  # Threads would save such a matrix under 0.1 s, and change its rounding.


@with_parameters
class PCA(Transform):
    """Keep the directions in which the data varies most.

    Parameters
    ----------
    components : an integer is a count (all, if there are fewer); a float, a share of the variance
    whiten : scale each component to unit variance
    sample : estimate the directions, from this many random rows; None uses all

    Attributes
    ----------
    components_ : (count, d), by falling variance
    explained_variance_ratio_ : (count,)
    """

    gives = "vectors"

    components: Annotated[int | float, whole(1) | SHARE] = 0.95
    whiten: Annotated[bool, FLAG] = False
    sample: Annotated[int | None, whole(2) | NONE] = None

    def rows_needed(self) -> int | None:
        return self.sample

    def may_truncate(self, n: int, d: int) -> bool:
        """Whether to seek only the wanted axes, as finding all grows with the cube of the size."""
        if not isinstance(self.components, Integral):
            return False
        count = int(self.components)
        return min(n, d) > (3 * count if self.sample else max(_ALWAYS_EXACT, 5 * count))

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        self.mean_ = column_means(x)
        if self.may_truncate(*x.shape):
            count, centred = int(self.components), x - self.mean_
            squares, axes = leading_axes(centred, count, rounds=3 if self.sample else 6, seed=0)
            variances = squares / (len(x) - 1)
            total = mean_squared_distance(x, self.mean_) * len(x) / (len(x) - 1)
        else:
            variances, axes = _principal_axes(x, self.mean_)
            total = variances.sum() or 1
        largest = axes[np.arange(len(axes)), abs(axes).argmax(axis=1)]
        self.components_ = (axes * np.sign(largest)[:, None]).astype(np.float32)  # Fixes the signs.
        self.explained_variance_, self.explained_variance_ratio_ = variances, variances / total
        return self._cut()

    def keeping(self, components: int | float) -> "PCA":
        """This fitted PCA as if it had been fitted with fewer `components`."""
        fewer = copy(self).set_params(components=components)
        fewer.shape_out_ = fewer._cut()
        return fewer

    def _cut(self) -> tuple[int, ...]:
        if isinstance(self.components, Integral):
            count = int(self.components)
        elif self.components == 1:
            count = len(self.components_)
        else:
            sums = self.explained_variance_ratio_.cumsum()
            count = int(np.searchsorted(sums, self.components, side="right")) + 1
        self.components_ = self.components_[:count].copy()
        self.explained_variance_ = self.explained_variance_[:count]
        self.explained_variance_ratio_ = self.explained_variance_ratio_[:count]
        return (len(self.components_),)

    def emit(self, g: Graph, x: Value) -> Value:
        projection = self.components_.T
        if self.whiten:
            # A component without variance holds only rounding errors, which must stay small.
            floor = self.explained_variance_[0] * 1e-6 or 1
            projection = projection / np.sqrt(np.maximum(self.explained_variance_, floor))
        return (x.cast() - self.mean_) @ projection


def _principal_axes(x: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Falling variances and their axes, from the smaller of the two product matrices."""
    (n, d), free = x.shape, cores.FreeCores()

    def scatter(part: slice) -> np.ndarray:
        centred = x[part] - mean
        return centred.T @ centred

    if n < d:
        centred = (x - mean).astype(np.float64)
        with free.for_blas() if n > _SMALL else nullcontext():
            squares, vectors = np.linalg.eigh(centred @ centred.T)
            axes = vectors.T @ centred
        axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-30)
        axes[squares <= squares[-1] * 1e-12] = 0
    else:
        total = sum(cores.thread_map(scatter, cores.slices(n, 3000)), np.zeros((d, d)))
        with free.for_blas() if d > _SMALL else nullcontext():
            squares, vectors = np.linalg.eigh(total)
        axes = vectors.T
    return np.maximum(squares[::-1], 0) / max(n - 1, 1), axes[::-1]
