"""Making a model's confidence match its accuracy, without changing any answer."""

import numpy as np

from glyphlab.validation.softmax import log_softmax, softmax

_WORTH_A_PARAMETER = 3.0  # The gain in log likelihood that a second number must bring.
_NEGLIGIBLE = 1e-6  # A gain in log likelihood that is not worth another step.


def smoothed_targets(truth: np.ndarray, class_count: int) -> np.ndarray:
    """(n, classes). By Laplace's rule: a few images without an error do not prove there is none."""
    doubt = 1 / (len(truth) + 2)
    return np.where(truth[:, None] == np.arange(class_count), 1 - doubt, doubt / (class_count - 1))


def fit_inverse_temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """The factor for held-out (n, classes) scores whose softmax has the lowest log loss."""
    scores = scores.astype(np.float64)
    unit = np.ptp(scores, axis=1).mean() or 1.0
    factors, _ = _fit_factors(scores[None] / unit, truth, [1.0], [np.exp(-4)], [np.exp(8)])
    return float(factors[0] / unit)


def fit_calibration(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The `inverse_temperature` and `boost` for `calibrated` with the lowest held-out log loss.

    Scores that are logarithms of votes have long tails, as a right class may get no vote. One
    factor would have to be timid for their sake, so the boost weighs the shares themselves.
    """
    inverse_temperature = fit_inverse_temperature(scores, truth)
    scores = scores.astype(np.float64)
    terms = np.array([scores * inverse_temperature, softmax(scores)])
    (factor, boost), gain = _fit_factors(terms, truth, [1.0, 0.0], [0.05, 0], [2, 200])
    if gain < _WORTH_A_PARAMETER:
        return inverse_temperature, 0.0
    return float(inverse_temperature * factor), float(boost)


def calibrated(scores: np.ndarray, inverse_temperature: float, boost: float) -> np.ndarray:
    """(n, classes) probabilities, as a saved model computes them."""
    scores = scores.astype(np.float64)
    return softmax(scores * inverse_temperature + softmax(scores) * boost)


def _fit_factors(
    terms: np.ndarray, truth: np.ndarray, start: list[float], low: list[float], high: list[float]
) -> tuple[np.ndarray, float]:
    """The factors for a sum of (terms, n, classes) scores, and their gain in log likelihood.

    The loss is convex, so Newton's method finds its least within the bounds in a few steps.
    """
    # With the images along the last axis, the sums over a few classes are several times faster.
    targets = smoothed_targets(truth, terms.shape[2]).T.copy()
    terms = terms.transpose(0, 2, 1).copy()

    def loss_at(factors: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(factors, terms, 1).T).T
        return -float(np.vdot(targets, logs)), logs

    factors = np.array(start)
    first, logs = loss_at(factors)
    loss = first
    while True:
        shares = np.exp(logs)
        slope = np.tensordot(terms, shares - targets, 2)
        centred = terms - np.einsum("tcn,cn->tn", terms, shares)[:, None]
        curvature = np.einsum("scn,tcn->st", centred, centred * shares)
        free = np.where(slope > 0, factors > low, factors < high)
        step = -np.linalg.pinv(curvature * np.outer(free, free)) @ slope
        while -slope @ step > _NEGLIGIBLE:
            tried = (factors + step).clip(low, high)
            after, logs = loss_at(tried)
            if after < loss:
                factors, loss = tried, after
                break
            step /= 2
        else:
            return factors, first - loss
