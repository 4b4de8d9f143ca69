"""Linear classifiers trained by stochastic gradient descent."""

from itertools import combinations
from typing import Annotated

import numpy as np
from scipy.special import expit

from glyphlab import cores, progress
from glyphlab.graph.builder import Graph, Value, check_size
from glyphlab.steps.base import Classifier, Examples
from glyphlab.steps.classifiers.svm.estimator import emit_pairwise_scores
from glyphlab.steps.rules import NONE, POSITIVE, Seed, number, one_of, whole, with_parameters
from glyphlab.steps.variance import column_means, mean_squared_distance

_BATCH = 128
_MOMENTUM = 0.9
_FEWEST_STEPS = 500


@with_parameters
class SGD(Classifier):
    """Two-class linear models, trained together by stochastic gradient descent with momentum.

    The features are centred and brought to a mean squared length of 1 first, so that the settings
    mean the same in any units.

    Parameters
    ----------
    loss : 'hinge' for a linear SVM, 'log' for logistic regression
    strategy : 'ova' sets each class against all others, 'ovo' against each other one
    alpha : weight of the L2 penalty
    epochs : passes over the data; None is 12, or more for a small set
    rate : the first step size, which then falls evenly to 0
    seed : sets the order of the images

    Attributes
    ----------
    coef_ : (d, models) applied to the features less `mean_`
    intercept_ : (models,)
    """

    loss: Annotated[str, one_of("hinge", "log")] = "hinge"
    strategy: Annotated[str, one_of("ova", "ovo")] = "ova"
    alpha: Annotated[float, number(0)] = 1e-6
    epochs: Annotated[int | None, whole(1) | NONE] = None
    rate: Annotated[float, POSITIVE] = 4.0
    seed: Seed = 0

    def _signs(self) -> np.ndarray:
        """(classes, models): 1 or -1 for a class's side in a model, 0 if it has no part in it."""
        k = len(self.classes_)
        same = np.eye(k, dtype=np.float32)
        if self.strategy == "ova":
            return 2 * same - 1
        check_size(2 * k * k * (self.n_features_in_ + k), "All those pairs", "Use strategy='ova'.")
        return np.column_stack([same[a] - same[b] for a, b in combinations(range(k), 2)])

    def _fit(self, examples: Examples) -> None:
        x, signs = examples.x, self._signs()
        self.mean_ = column_means(x)
        scale = np.float32(mean_squared_distance(x, self.mean_) ** -0.5)
        weights = (examples.weights / examples.weights.mean()).astype(np.float32)
        # The last row is the intercept. Its feature is small, or its steps would be too large.
        coef, velocity = np.zeros((2, x.shape[1] + 1, signs.shape[1]), np.float32)
        batch = np.full((_BATCH, x.shape[1] + 1), 0.3 / scale, np.float32)
        parts = cores.slices(len(x), _BATCH)
        epochs = self.epochs or max(12, _FEWEST_STEPS // len(parts))
        rates = iter(np.linspace(self.rate, 0, epochs * len(parts), endpoint=False).tolist())
        rng = np.random.default_rng(self.seed)
        with (
            progress.task("Descending", epochs) as task,
            cores.limit(1 if coef.size < 50_000 else None),  # Threads slow such small products.
            cores.FreeCores().for_blas() as adapt,
        ):
            for _ in range(epochs):
                order = rng.permutation(len(x))
                for part in parts:
                    adapt()
                    rows, rate = order[part], next(rates)
                    inputs, sides = batch[: len(rows)], signs[examples.y[rows]]
                    np.subtract(x[rows], self.mean_, out=inputs[:, :-1])
                    margins = sides * (inputs @ coef) * scale
                    pulls = margins < 1 if self.loss == "hinge" else expit(-margins)
                    velocity *= _MOMENTUM
                    velocity += inputs.T @ (pulls * sides * weights[rows, None] * (scale / _BATCH))
                    coef += rate * velocity
                    coef[:-1] /= 1 + rate * self.alpha / (1 - _MOMENTUM)
                task.advance()
        self.coef_, self.intercept_ = coef[:-1] * scale, coef[-1] * np.float32(0.3)

    def emit(self, g: Graph, x: Value) -> Value:
        g.limit_batch(128)
        k = len(self.classes_)
        margins = (x.cast() - self.mean_) @ self.coef_ + self.intercept_
        if self.strategy == "ovo":
            pair = np.zeros((k, k), np.int64)
            pair[np.triu_indices(k, 1)] = np.arange(len(self.intercept_))
            sides = np.sign(np.arange(k) - np.arange(k)[:, None]).astype(np.float32)
            return emit_pairwise_scores(margins.take(pair + pair.T) * sides, k)
        # With these scores, the probabilities are the models' own, scaled to a sum of 1.
        return 0 - g.op("Softplus", 0 - margins) if self.loss == "log" else margins
