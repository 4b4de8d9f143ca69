"""Whether probabilities can be believed: calibration, and accuracy among the surest answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.validation.scores import score
from glyphlab.validation.thresholds import ThresholdCurves, threshold_curves

_BINS = 15  # Of equal width, as in Guo et al. 2017, to compare with published figures.
_GUESSES = (1, 2, 3, 5)


@dataclass(frozen=True, eq=False)
class ProbabilityStatistics:
    """What `probability_statistics` returns.

    Attributes
    ----------
    top_k_accuracy : by k, how often the truth is among the k likeliest classes
    calibration_error : the mean gap between confidence and accuracy, over 15 bins of confidence
    bin_images, bin_confidence, bin_accuracy : a value for each bin that holds an image
    coverage : `precision` is the accuracy when the `flagged` surest images are answered
    """

    log_loss: float
    top_k_accuracy: dict[int, float]
    calibration_error: float
    bin_images: np.ndarray
    bin_confidence: np.ndarray
    bin_accuracy: np.ndarray
    coverage: ThresholdCurves


def probability_statistics(probabilities: Any, truth: Any) -> ProbabilityStatistics:
    """Of (n, k) probabilities. `truth` is each image's right column, or -1 if there is none."""
    probabilities, truth = _checked(np.asarray(probabilities), np.asarray(truth))
    n, k = probabilities.shape
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = np.unique(np.ceil(confidence * _BINS).clip(1, _BINS), return_inverse=True)[1]
    images = np.bincount(bins)
    claimed, achieved = np.bincount(bins, confidence), np.bincount(bins, right)
    given = probabilities[np.arange(n), truth, None]
    # Of equally likely classes the first is predicted, so the first also ranks higher.
    ahead = (probabilities > given) | ((probabilities == given) & (np.arange(k) < truth[:, None]))
    rank = np.where(truth >= 0, ahead.sum(axis=1), k)
    return ProbabilityStatistics(
        log_loss=score(probabilities, truth, np.arange(n)).log_loss,
        top_k_accuracy={top: float(np.mean(rank < top)) for top in _GUESSES if top < k},
        calibration_error=float(np.abs(claimed - achieved).sum() / n),
        bin_images=images,
        bin_confidence=claimed / images,
        bin_accuracy=achieved / images,
        coverage=threshold_curves(right, confidence),
    )


def _checked(probabilities: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if probabilities.ndim != 2 or not probabilities.size or truth.shape != probabilities.shape[:1]:
        raise GlyphlabError(
            "Give (n, classes) probabilities and (n,) right columns, not arrays of the shapes "
            f"{probabilities.shape} and {truth.shape}."
        )
    if (
        probabilities.dtype.kind not in "iuf"
        or probabilities.min() < 0
        or not np.allclose(probabilities.sum(axis=1), 1, atol=0.01)
    ):
        raise GlyphlabError("Each row must hold probabilities: none below 0, and 1 in all.")
    last = probabilities.shape[1] - 1
    if truth.dtype.kind not in "biu" or truth.min() < -1 or truth.max() > last:
        raise GlyphlabError(
            f"The truth must be column numbers from 0 to {last}. To get those from labels, use "
            "numpy.searchsorted(classes, labels)."
        )
    return probabilities, truth.astype(np.int64)
