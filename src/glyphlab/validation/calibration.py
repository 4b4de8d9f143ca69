"""Temperature scaling: one number that makes a model's confidence match its accuracy."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


def smoothed_targets(truth: np.ndarray, class_count: int) -> np.ndarray:
    """(n, classes). By Laplace's rule: a few images without an error do not prove there is none."""
    doubt = 1 / (len(truth) + 2)
    return np.where(truth[:, None] == np.arange(class_count), 1 - doubt, doubt / (class_count - 1))


def fit_sharpness(scores: np.ndarray, truth: np.ndarray) -> float:
    """The factor for held-out (n, classes) scores whose softmax has the lowest log loss."""
    targets = smoothed_targets(truth, scores.shape[1])
    scores = scores.astype(np.float64)
    unit = np.ptp(scores, axis=1).mean() or 1.0

    def loss(log_factor: float) -> float:
        return -(targets * log_softmax(scores * (np.exp(log_factor) / unit), axis=1)).sum()

    best = minimize_scalar(loss, bounds=(-4, 8), method="bounded", options={"xatol": 1e-3})
    return float(np.exp(best.x) / unit)
