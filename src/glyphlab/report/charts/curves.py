"""Charts of probabilities and thresholds. `glyphlab.plots` says what a `source` is."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.formatting import decimal
from glyphlab.report.charts.kinds import COLOURS, GREY, ORANGE, Axis, Graph, Marks
from glyphlab.validation.answers import Answers
from glyphlab.validation.confidence import ProbabilityStatistics
from glyphlab.validation.mistakes import curves_of
from glyphlab.validation.statistics import exact_interval
from glyphlab.validation.thresholds import ThresholdCurves

_ALL = -0.03, 1.03


def roc(source: Any, label: object = None) -> Graph:
    lines = [
        Marks("line", np.r_[0, c.false_positive_rate], np.r_[0, c.recall], **style)
        for c, style in _each(source, label, "roc_auc")
    ]
    guess = _guide([0, 1], "guessing")
    return Graph(_share("False positive rate"), _share("Recall"), [*lines, guess])


def precision_recall(source: Any, label: object = None) -> Graph:
    lines = []
    for curves, style in _each(source, label, "average_precision"):
        precision, recall = _steps(curves.precision, curves.recall)
        lines.append(Marks("line", np.r_[0, recall], np.r_[precision[0], precision], **style))
    guess = _guide([1 - curves.always_no] * 2, "guessing")
    return Graph(_share("Recall"), _share("Precision"), [*lines, guess])


def thresholds(source: Any, label: object = None) -> Graph:
    curves = _curves(source, label)
    precision = Marks("line", *_steps(curves.thresholds, curves.precision), name="precision")
    recall = Marks("line", *_steps(curves.thresholds, curves.recall), ORANGE, "recall")
    return Graph(Axis("Threshold"), _share(""), [precision, recall])


def reliability(found: ProbabilityStatistics) -> Graph:
    x, y, images = found.bin_confidence, found.bin_accuracy, found.bin_images
    ends = np.array([exact_interval(a * n, n) for a, n in zip(y, images, strict=True)])
    error = f"calibration error {found.calibration_error:.2%}"
    marks = [
        Marks("segments", np.column_stack([x, x]), ends, faint=True),
        Marks("dots", x, y, figure=error, size=np.sqrt(12 + 110 * np.sqrt(images / images.sum()))),
        _guide([0, 1], "ideal"),
    ]
    return Graph(_share("Confidence"), _share("Accuracy"), marks)


def coverage(found: ProbabilityStatistics) -> Graph:
    curve = found.coverage
    shown = curve.flagged >= 0.05  # Among the first few, one mistake would set the scale.
    marks = [
        Marks("line", curve.flagged[shown], curve.precision[shown]),
        Marks("dots", [1], curve.precision[-1:], size=6),
    ]
    return Graph(_share("Images answered, surest first"), Axis("Accuracy", "share"), marks)


def review_gain(right: np.ndarray, confidence: np.ndarray) -> Graph:
    mended = np.append(0, np.cumsum(~right[np.argsort(confidence, kind="stable")]))
    line = Marks("line", np.linspace(0, 1, len(mended)), right.mean() + mended / len(right))
    return Graph(_share("Rows reviewed"), Axis("Rows right", "share"), [line])


def _share(title: str) -> Axis:
    return Axis(title, "share", _ALL)


def _guide(heights: list[float], name: str) -> Marks:
    return Marks("line", [0, 1], heights, GREY, name, size=1, dashes=(4, 3))


def _steps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of stairs on which `first` moves, and then `second`."""
    return first.repeat(2)[1:], second.repeat(2)[:-1]


def _curves(source: Any, label: object) -> ThresholdCurves:
    if isinstance(source, ThresholdCurves):
        return source
    if not isinstance(source, Answers) or label is None:
        raise GlyphlabError(
            "Give a run's validation or test answers and the positive label, or the result of "
            "threshold_curves."
        )
    return curves_of(source, label)


def _each(source: Any, label: object, area: str) -> Iterator[tuple[ThresholdCurves, Any]]:
    named = source if isinstance(source, Mapping) and source else {"": source}
    styles = itertools.cycle(itertools.product(((), (1, 2), (6, 2, 1, 2)), COLOURS))
    for (name, one), (dashes, colour) in zip(named.items(), styles, strict=False):
        curves = _curves(one, label)
        figure = f"area {decimal(getattr(curves, area))}"
        yield curves, {"colour": colour, "name": str(name), "figure": figure, "dashes": dashes}
