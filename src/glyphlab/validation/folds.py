"""Fitting on one side of a split, and scoring the other."""

from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import Split


def fit(estimator: Any, problem: Problem) -> Any:
    """A fitted copy of `estimator`."""
    return estimator.unfitted().fit(
        problem.images, problem.y, sample_weight=problem.weights, groups=problem.groups
    )


def widen(known: np.ndarray, classes: np.ndarray, class_count: int) -> np.ndarray:
    """Scores for every class. One that the training side lacked ranks below all `classes`."""
    if not np.isfinite(known).all():
        raise GlyphlabError("Its class scores overflowed. Lower its rate, or scale the features.")
    scores = np.repeat(known.min(axis=1, keepdims=True) - 1, class_count, axis=1)
    scores[:, classes] = known
    return scores


def run_fold(estimator: Any, problem: Problem, split: Split) -> np.ndarray:
    """The held-out rows' scores, from a copy of `estimator` fitted on the other rows."""
    train, held = split
    fitted = fit(estimator, problem.take(train))
    return widen(fitted.class_scores(problem.images[held]), fitted.classes_, problem.class_count)
