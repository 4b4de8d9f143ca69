"""A projection that also chooses, from the labels, what counts as near."""

from typing import Any, Self

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Transform, sample_rows
from glyphlab.steps.ridge import mistakes
from glyphlab.steps.variance import column_means, leading_axes

_COMPONENTS = 384  # The discriminants are sought among this many, in a large set.
_ROWS = 12_000
_PCA_ROWS = 6000
_TRIAL_ROWS = 1000, 1000  # To learn from, and to score.
_SHRINKAGE = 0.1  # Of the mean variance within classes.


class Metric(Transform):
    """Principal components, up to half whitened; or linear discriminants, if plainly better.

    Where the light and the background vary more than the classes do, they rule an SVM's distances,
    and discriminants leave them out. But they also flatten a class that has several looks. A trial
    on held-out groups decides.

    Attributes
    ----------
    discriminates_ : whether it gives discriminants
    """

    gives = "vectors"

    def __init__(self, components: int) -> None:
        self.components = components

    def rows_needed(self) -> int:
        return _ROWS

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        x = self._start_fit(X)
        self.mean_ = column_means(x)
        names = np.unique(groups)
        # Related images show few new directions, so they do not repay the time to find them.
        sample = sample_rows(x, min(_PCA_ROWS, 4 * max(len(names), self.components))) - self.mean_
        count = min(max(self.components, min(_COMPONENTS, len(names) // 2)), *sample.shape)
        squares, principal = leading_axes(sample, count, rounds=2, seed=0)
        z = x @ principal.T - self.mean_ @ principal.T
        # The more unrelated images there are, the more a weak component can be trusted.
        whitening = 0.5 * min(1, len(names) / _PCA_ROWS)
        scales = (squares / (squares[0] or 1) + 1e-6) ** (-whitening / 2)
        chosen = np.diag(scales.astype(np.float32))[:, : self.components]
        held = np.isin(groups, np.random.default_rng(0).permutation(names)[::4])
        self.discriminates_ = False
        if not held.all():
            known, unseen = map(sample_rows, map(np.flatnonzero, (~held, held)), _TRIAL_ROWS)
            before, after = (
                mistakes(z[known] @ axes, y[known], z[unseen] @ axes, y[unseen])
                for axes in (chosen, _discriminants(z[~held], y[~held]))
            )
            self.discriminates_ = after < before - 2 * before**0.5  # Beyond chance.
        chosen = _discriminants(z, y) if self.discriminates_ else chosen
        self.projection_ = principal.T @ chosen
        self.shape_out_ = (chosen.shape[1],)
        return self

    def emit(self, g: Graph, x: Value) -> Value:
        g.widen_batch(32)
        return (x.cast() - self.mean_) @ self.projection_


def _discriminants(z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(d, classes - 1) directions that part the classes' means, with equal variance within."""
    classes, y = np.unique(y, return_inverse=True)
    members = (y == np.arange(len(classes))[:, None]).astype(np.float32)
    means = members @ z / members.sum(axis=1, keepdims=True)
    deviations = z - means[y]
    variances, axes = np.linalg.eigh((deviations.T @ deviations).astype(float) / len(z))
    whitening = axes / np.sqrt(variances.clip(0) + (_SHRINKAGE * variances.mean() or 1))
    directions = np.linalg.svd((means - means.mean(axis=0)) @ whitening, full_matrices=False)[2]
    return (whitening @ directions[: max(1, len(classes) - 1)].T).astype(np.float32)
