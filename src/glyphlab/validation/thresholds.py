"""One class against the rest: what each threshold on a score finds, and what it flags wrongly."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.formatting import decimal
from glyphlab.validation.statistics import ratio


@dataclass(frozen=True)
class Cut:
    """Saying yes to the scores of at least `threshold`. `flagged` is their share of all images."""

    threshold: float
    precision: float
    recall: float
    flagged: float


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdCurves:
    """What `threshold_curves` returns. An undefined value is NaN.

    Attributes
    ----------
    thresholds : the distinct scores, falling; the other arrays have a value for each
    hits, false_alarms : how many positives, and how many negatives, score at least that
    """

    thresholds: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray

    @property
    def precision(self) -> np.ndarray:
        return self.hits / (self.hits + self.false_alarms)

    @property
    def recall(self) -> np.ndarray:
        return ratio(self.hits, self.hits[-1])

    @property
    def false_positive_rate(self) -> np.ndarray:
        return ratio(self.false_alarms, self.false_alarms[-1])

    @property
    def flagged(self) -> np.ndarray:
        counts = self.hits + self.false_alarms
        return counts / counts[-1]

    @property
    def roc_auc(self) -> float:
        return float(np.trapezoid(np.r_[0, self.recall], np.r_[0, self.false_positive_rate]))

    @property
    def average_precision(self) -> float:
        """The area under the precision-recall curve, drawn in steps."""
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    @property
    def always_no(self) -> float:
        """The accuracy of never saying yes."""
        return float(1 - self.precision[-1])

    def at(self, threshold: float) -> Cut:
        """What a threshold that was chosen elsewhere does here."""
        passed = np.count_nonzero(self.thresholds >= threshold)
        if not passed:
            return Cut(threshold, np.nan, float(ratio(0, self.hits[-1])), 0.0)
        curves = self.precision, self.recall, self.flagged
        return Cut(threshold, *(float(curve[passed - 1]) for curve in curves))

    def clear_of_scores(self, threshold: float) -> float:
        """The same cut, half way down to the next score, where rounding cannot move ties."""
        below = self.thresholds[self.thresholds < threshold]
        middle = (threshold + (below[0] if len(below) else 0)) / 2
        return min(threshold, float(np.float32(middle)))  # A saved model answers in float32.

    def for_precision(self, wanted: float) -> Cut | None:
        """The cut of highest recall with at least this precision. None if there is none."""
        return self._best(self.precision >= _share(wanted), self.recall)

    def for_recall(self, wanted: float) -> Cut | None:
        """The cut of highest precision with at least this recall. None without positives."""
        return self._best(self.recall >= _share(wanted), self.precision)

    def _best(self, allowed: np.ndarray, merit: np.ndarray) -> Cut | None:
        if not allowed.any():
            return None
        return self.at(float(self.thresholds[allowed][merit[allowed].argmax()]))

    def __repr__(self) -> str:
        areas = decimal(self.roc_auc), decimal(self.average_precision)
        return "<ThresholdCurves: ROC area {}, average precision {}>".format(*areas)


def threshold_curves(positive: Any, scores: Any) -> ThresholdCurves:
    """The curves of (n,) `scores`, which should be high where (n,) `positive` is true."""
    positive, scores = np.asarray(positive), np.asarray(scores)
    if positive.ndim != 1 or not len(positive) or positive.shape != scores.shape:
        raise GlyphlabError(
            "Give one truth and one score for each image, not arrays of the shapes "
            f"{positive.shape} and {scores.shape}."
        )
    if not np.isin(positive, (0, 1)).all():
        raise GlyphlabError("The truth must be True or False for each image, as in labels == 5.")
    if scores.dtype.kind not in "biuf" or not np.isfinite(scores).all():
        raise GlyphlabError("Every score must be a finite number.")
    falling, places = np.unique(-scores.astype(float), return_inverse=True)
    hits = np.bincount(places[positive == 1], minlength=len(falling)).cumsum()
    return ThresholdCurves(-falling, hits, np.bincount(places).cumsum() - hits)


def _share(wanted: float) -> float:
    if not 0 <= wanted <= 1:
        raise GlyphlabError(f"A precision or recall is a share from 0 to 1, not {wanted}.")
    return wanted
