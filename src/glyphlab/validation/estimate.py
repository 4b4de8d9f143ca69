"""The honest estimate that comes with every trained model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from glyphlab import progress
from glyphlab.validation.calibration import fit_sharpness
from glyphlab.validation.folds import run_fold
from glyphlab.validation.scores import Score, score
from glyphlab.validation.splits import Split, folds, holdout

_FOLDS = 5
_HOLDOUT_FROM_IMAGES = 3000
_HOLDOUT_FROM_GROUPS = 300  # A fifth of fewer groups gives too wide an interval.
_HOLDOUT_SHARE = 0.2
_HOLDOUT_MOST = 20_000


@dataclass(frozen=True)
class Estimate:
    """A score, how it was found, and the factor that calibrates the class scores."""

    score: Score
    method: str
    sharpness: float
    unscored_classes: np.ndarray


def estimate(
    estimator: Any, images: np.ndarray, y: np.ndarray, groups: np.ndarray, seed: int
) -> Estimate | None:
    """Fit copies of `estimator` and score them on unseen groups. None if no split is possible."""
    splits = [s for s in _splits(y, groups, seed) if len(s[1]) and len(np.unique(y[s[0]])) > 1]
    if not splits:
        return None
    held = np.concatenate([rows for _, rows in splits])
    method = "hold-out" if len(splits) == 1 else f"{len(splits)}-fold cross-validation"
    progress.note(f"Measuring accuracy by {method} on {len(held):,} images")
    scores = np.concatenate([run_fold(estimator, images, y, groups, split) for split in splits])
    sharpness = fit_sharpness(scores, y[held])
    probabilities = softmax(scores.astype(np.float64) * sharpness, axis=1)
    return Estimate(
        score(probabilities, y[held], groups[held]), method, sharpness, np.setdiff1d(y, y[held])
    )


def _splits(y: np.ndarray, groups: np.ndarray, seed: int) -> list[Split]:
    if len(y) < _HOLDOUT_FROM_IMAGES or len(np.unique(groups)) < _HOLDOUT_FROM_GROUPS:
        return folds(y, groups, _FOLDS, seed)
    return [holdout(y, groups, min(_HOLDOUT_SHARE, _HOLDOUT_MOST / len(y)), seed)]
