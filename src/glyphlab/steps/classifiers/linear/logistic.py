"""Multinomial logistic regression."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from scipy.optimize import minimize

from glyphlab import cores, progress
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Examples, sample_rows
from glyphlab.steps.rules import NONE, POSITIVE, Seed, whole, with_parameters
from glyphlab.steps.variance import column_means, leading_axes, mean_squared_distance

_AXES = 128
_TYPICAL_CURVATURE = 0.02  # Of the log loss at a well-fitted image.


@with_parameters
class Logistic(Classifier):
    """Multinomial logistic regression with an L2 penalty, by L-BFGS.

    Parameters
    ----------
    C : cost of an error against the penalty, as in scikit-learn. None suits any units: 10 over the
        features' total variance
    tol : stop when an iteration lowers the loss by less than this share
    iterations : stop after this many in any case
    seed : sets the start of the search for the data's main axes, which only speed up the solver

    Attributes
    ----------
    coef_ : (d, classes) applied to the features less `mean_`
    intercept_ : (classes,)
    """

    C: Annotated[float | None, POSITIVE | NONE] = None
    tol: Annotated[float, POSITIVE] = 1e-4
    iterations: Annotated[int, whole(1)] = 1000
    seed: Seed = 0

    def _fit(self, examples: Examples) -> None:
        x, k = examples.x, len(self.classes_)
        self.mean_ = column_means(x)
        self.C_ = float(self.C or 10 / mean_squared_distance(x, self.mean_))
        weights = (examples.weights / examples.weights.sum()).astype(np.float32)
        # Two softmax columns share one model's weights, which halves their penalty.
        penalty = (2 if k == 2 else 1) / (self.C_ * examples.weights.sum())
        # Bytes are converted a part at a time, which is as fast as reading a copy in floats.
        rows, offset = (x, self.mean_) if x.dtype == np.uint8 else (x - self.mean_, 0 * self.mean_)
        stretch = _preconditioner(sample_rows(x, 2000) - self.mean_, penalty, self.seed)

        def unpack(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            table = flat.reshape(-1, k)
            return stretch(table[:-1]).astype(np.float32), table[-1].astype(np.float32)

        def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
            coef, intercept = unpack(flat)
            intercept -= offset @ coef

            def of_part(part: slice) -> tuple[float, np.ndarray, np.ndarray]:
                inputs = rows[part].astype(np.float32, copy=False)
                # With the classes as rows, the softmax is several times faster.
                scores = np.add((inputs @ coef).T, intercept[:, None], order="C")
                scores -= scores.max(axis=0)
                errors = np.exp(np.maximum(scores, -30))  # Tiny floats are slow to multiply.
                totals, truth = errors.sum(axis=0), (examples.y[part], np.arange(len(inputs)))
                errors *= weights[part] / totals
                errors[truth] -= weights[part]
                loss = (np.log(totals) - scores[truth]) @ weights[part]
                return float(loss), inputs.T @ errors.T, errors.sum(axis=1)

            results = zip(*cores.thread_map(of_part, cores.slices(len(x), 1024)), strict=True)
            loss, slope, level = (np.sum(terms, axis=0, dtype=float) for terms in results)
            slope -= np.outer(offset, level)
            loss += penalty / 2 * np.sum(coef * coef, dtype=float)
            return loss, np.append(stretch(slope + penalty * coef), level)

        losses = [np.inf]

        def watch(intermediate_result: Any) -> None:
            task.advance()
            losses.append(intermediate_result.fun)
            if losses[-2] - losses[-1] < self.tol * losses[-1]:
                raise StopIteration

        with progress.task("Descending", self.iterations) as task:
            options = {"maxiter": self.iterations, "ftol": 0, "gtol": 0}
            start = np.zeros((x.shape[1] + 1) * k)
            best = minimize(
                loss_and_gradient,
                start,
                method="L-BFGS-B",
                jac=True,
                callback=watch,
                options=options,
            )
        self.coef_, self.intercept_ = unpack(best.x)
        self.n_iter_ = int(best.nit)

    def emit(self, g: Graph, x: Value) -> Value:
        g.limit_batch(128)
        return (x.cast() - self.mean_) @ self.coef_ + self.intercept_

    def details(self) -> dict[str, Any]:
        return {"C": self.C_, "iterations": self.n_iter_}


def _preconditioner(
    sample: np.ndarray, penalty: float, seed: int
) -> Callable[[np.ndarray], np.ndarray]:
    """A symmetric map of weights, after which the loss curves about equally in all directions.

    Pixels are so correlated that the solver would otherwise need several times the iterations.
    """
    count = min(_AXES, *sample.shape)
    squares, axes = leading_axes(sample, count, rounds=2, seed=seed)
    factors = (squares / len(sample) + penalty / _TYPICAL_CURVATURE) ** -0.5
    extra = (factors - factors[-1])[:, None]
    return lambda weights: factors[-1] * weights + axes.T @ (extra * (axes @ weights))
