"""The honest estimate that comes with every trained model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.validation.calibration import calibrated, fit_calibration
from glyphlab.validation.folds import run_fold
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import Split, folds, holdout

_FOLDS = 5
_HOLDOUT_FROM_IMAGES = 3000
_HOLDOUT_FROM_GROUPS = 300  # A fifth of fewer groups gives too wide an interval.
_HOLDOUT_SHARE = 0.2
_HOLDOUT_MOST = 20_000


@dataclass(frozen=True, eq=False)
class Estimate:
    """Held-out `rows` with their probabilities, and the numbers that calibrated those."""

    rows: np.ndarray
    probabilities: np.ndarray
    method: str
    inverse_temperature: float = 1.0
    boost: float = 0.0


def estimate(estimator: Any, problem: Problem, splits: list[Split]) -> Estimate | None:
    """Fit a copy of `estimator` for each split. None if there is no split."""
    if not splits:
        return None
    held = sum(len(rows) for _, rows in splits)
    progress.note(f"Measuring accuracy by {method_name(splits)} on {held:,} images")
    return calibrate([run_fold(estimator, problem, split) for split in splits], problem, splits)


def calibrate(scores: list[np.ndarray], problem: Problem, splits: list[Split]) -> Estimate:
    """The estimate from each split's held-out class scores."""
    rows, joined = np.concatenate([held for _, held in splits]), np.concatenate(scores)
    inverse_temperature, boost = fit_calibration(joined, problem.y[rows])
    return Estimate(
        rows,
        calibrated(joined, inverse_temperature, boost),
        method_name(splits),
        inverse_temperature,
        boost,
    )


def method_name(splits: list[Split]) -> str:
    return "hold-out" if len(splits) == 1 else f"{len(splits)}-fold cross-validation"


def default_splits(problem: Problem, seed: int) -> list[Split]:
    """A hold-out if that scores enough images, else folds."""
    if len(problem) < _HOLDOUT_FROM_IMAGES or len(np.unique(problem.groups)) < _HOLDOUT_FROM_GROUPS:
        return fold_splits(problem, None, seed)
    return holdout_splits(problem, None, seed)


def fold_splits(problem: Problem, count: int | None, seed: int) -> list[Split]:
    """By default five folds, or as many as a typical class has groups, if that is fewer.

    With more, each image would be scored by a model that had seen fewer of its class than of the
    others, and so leans away from the right answer.
    """
    if count is None:
        k = problem.class_count
        group_counts = np.bincount(np.unique(problem.groups * k + problem.y) % k)
        count = int(np.clip(np.median(group_counts[group_counts > 1].tolist() or 2), 2, _FOLDS))
    return _usable(folds(problem.y, problem.groups, count, seed), problem)


def holdout_splits(problem: Problem, share: float | None, seed: int) -> list[Split]:
    share = share or min(_HOLDOUT_SHARE, _HOLDOUT_MOST / len(problem))
    return _usable([holdout(problem.y, problem.groups, share, seed)], problem)


def _usable(splits: list[Split], problem: Problem) -> list[Split]:
    return [s for s in splits if len(s[1]) and len(np.unique(problem.y[s[0]])) > 1]
