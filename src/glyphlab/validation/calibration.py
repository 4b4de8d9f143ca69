"""Making a model's confidence match its accuracy, without changing any answer."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, softmax

_WORTH_A_PARAMETER = 3.0  # The gain in log likelihood that a second number must bring.


def smoothed_targets(truth: np.ndarray, class_count: int) -> np.ndarray:
    """(n, classes). By Laplace's rule: a few images without an error do not prove there is none."""
    doubt = 1 / (len(truth) + 2)
    return np.where(truth[:, None] == np.arange(class_count), 1 - doubt, doubt / (class_count - 1))


def fit_inverse_temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """The factor for held-out (n, classes) scores whose softmax has the lowest log loss."""
    targets = smoothed_targets(truth, scores.shape[1])
    scores = scores.astype(np.float64)
    unit = np.ptp(scores, axis=1).mean() or 1.0

    def loss(log_factor: float) -> float:
        return -(targets * log_softmax(scores * (np.exp(log_factor) / unit), axis=1)).sum()

    best = minimize_scalar(loss, bounds=(-4, 8), method="bounded", options={"xatol": 1e-3})
    return float(np.exp(best.x) / unit)


def fit_calibration(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The `inverse_temperature` and `boost` for `calibrated` with the lowest held-out log loss.

    Scores that are logarithms of votes have long tails, as a right class may get no vote. One
    factor would have to be timid for their sake, so the boost weighs the shares themselves.
    """
    inverse_temperature = fit_inverse_temperature(scores, truth)
    targets = smoothed_targets(truth, scores.shape[1])
    scores = scores.astype(np.float64)
    terms = scores * inverse_temperature, softmax(scores, axis=1)

    def loss(factors: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(factors[0] * terms[0] + factors[1] * terms[1], axis=1)
        errors = np.exp(logs) - targets
        return -(targets * logs).sum(), np.array([(errors * term).sum() for term in terms])

    start = np.array([1.0, 0.0])
    best = minimize(loss, start, jac=True, bounds=[(0.05, 2), (0, 200)], tol=1e-5)
    if loss(start)[0] - best.fun < _WORTH_A_PARAMETER:
        return inverse_temperature, 0.0
    return float(inverse_temperature * best.x[0]), float(best.x[1])


def calibrated(scores: np.ndarray, inverse_temperature: float, boost: float) -> np.ndarray:
    """(n, classes) probabilities, as a saved model computes them."""
    scores = scores.astype(np.float64)
    return softmax(scores * inverse_temperature + softmax(scores, axis=1) * boost, axis=1)
