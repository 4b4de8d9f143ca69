"""The fold job: fit on one side of a split, and score the other."""

from typing import Any

import numpy as np
from sklearn.base import clone

from glyphlab.validation.splits import Split


def run_fold(
    estimator: Any, images: np.ndarray, y: np.ndarray, groups: np.ndarray, split: Split
) -> np.ndarray:
    """(held-out rows, classes) scores from a fresh copy of `estimator`. `y` holds class numbers."""
    train, held = split
    fitted = clone(estimator).fit(images[train], y[train], groups=groups[train])
    known = fitted.class_scores(images[held])
    # A class that the training side lacks ranks below all others.
    scores = np.repeat(known.min(axis=1, keepdims=True) - 1, y.max() + 1, axis=1)
    scores[:, fitted.classes_] = known
    return scores
