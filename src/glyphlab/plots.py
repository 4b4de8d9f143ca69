"""Every picture of the report. Each function draws on `ax`, or on new axes, and returns them."""

from glyphlab.report.plots.curves import coverage, precision_recall, reliability, roc, thresholds
from glyphlab.report.plots.data import (
    class_means,
    class_shares,
    pixel_variance,
    predictions,
    samples,
    transforms,
)
from glyphlab.report.plots.errors import (
    confident_mistakes,
    confused_pairs,
    confusion_matrix,
    error_rates,
    examples,
    suspect_labels,
)
from glyphlab.report.plots.models import (
    accuracy_against_time,
    history,
    leaderboard,
    network,
    pixel_importance,
    score_against,
)

__all__ = [
    "accuracy_against_time",
    "class_means",
    "class_shares",
    "confident_mistakes",
    "confused_pairs",
    "confusion_matrix",
    "coverage",
    "error_rates",
    "examples",
    "history",
    "leaderboard",
    "network",
    "pixel_importance",
    "pixel_variance",
    "precision_recall",
    "predictions",
    "reliability",
    "roc",
    "samples",
    "score_against",
    "suspect_labels",
    "thresholds",
    "transforms",
]
