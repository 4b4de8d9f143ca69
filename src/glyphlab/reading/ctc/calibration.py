"""Making a row model's confidence the chance that its text is right, on unseen rows."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from glyphlab.model.rows import Calibration

_PRIOR = 2.0  # The weight of the belief that CTC's own probability is about right.
_OK_ACCURACY = 0.992
_THRESHOLDS = 0.7, 0.97


def fit_calibration(probabilities: np.ndarray, right: np.ndarray) -> Calibration:
    odds = logit(np.clip(probabilities, 1e-6, 1 - 1e-6))

    def loss(terms: np.ndarray) -> tuple[float, np.ndarray]:
        scores, away = terms[0] * odds + terms[1], (terms - [1, 0]) * [2, 1]
        errors = expit(scores) - right
        gradient = np.array([errors @ odds, errors.sum()]) + _PRIOR * away * [2, 1]
        return (np.logaddexp(0, scores) - scores * right).sum() + _PRIOR * away @ away / 2, gradient

    slope, intercept = minimize(loss, [1, 0], jac=True, bounds=[(0.05, 4), (-9, 9)]).x
    return Calibration(round(float(slope), 4), round(float(intercept), 4))


def threshold_for(confidence: np.ndarray) -> float:
    """The lowest calibrated confidence above which the readings are right often enough for "ok"."""
    falling = np.sort(confidence)[::-1]
    enough = np.cumsum(falling) >= _OK_ACCURACY * np.arange(1, len(falling) + 1)
    return round(float(np.clip(falling[enough].min(initial=1), *_THRESHOLDS)), 4)
