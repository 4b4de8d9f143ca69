"""Plots of probabilities and thresholds.

A `source` is a run's `validation` or `test` with the `label` of the positive class, or what
`threshold_curves` returns. A dict of those by name, such as `candidates`, draws them together.
"""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from glyphlab.errors import GlyphlabError
from glyphlab.formatting import decimal
from glyphlab.report.plots import canvas
from glyphlab.validation.answers import Answers
from glyphlab.validation.confidence import ProbabilityStatistics, probability_statistics
from glyphlab.validation.mistakes import curves_of
from glyphlab.validation.statistics import exact_interval
from glyphlab.validation.thresholds import ThresholdCurves

_GUIDE: dict[str, Any] = {"color": canvas.GREY, "linestyle": "--", "linewidth": 1}


def roc(source: Any, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Recall against the false positive rate, with the area."""
    ax, entries = canvas.axes(ax), []
    for name, curves, style in _each(source, label):
        (line,) = ax.plot(np.r_[0, curves.false_positive_rate], np.r_[0, curves.recall], **style)
        entries.append((line, f"{name}area {decimal(curves.roc_auc)}"))
    entries.append((ax.plot([0, 1], [0, 1], **_GUIDE)[0], "guessing"))
    return _finish(ax, "False positive rate", "Recall", entries, "lower right")


def precision_recall(source: Any, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Precision against recall, with the area, which is the average precision."""
    ax, entries = canvas.axes(ax), []
    for name, curves, style in _each(source, label):
        precision = np.r_[curves.precision[0], curves.precision]
        (line,) = ax.step(np.r_[0, curves.recall], precision, **style)
        entries.append((line, f"{name}area {decimal(curves.average_precision)}"))
    entries.append((ax.axhline(1 - curves.always_no, **_GUIDE), "guessing"))
    ax.set_ylim(-0.03, 1.03)
    return _finish(ax, "Recall", "Precision", entries, "lower left")


def thresholds(source: Any, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Precision and recall against the threshold, for one model."""
    ax, curves = canvas.axes(ax), _curves(source, label)
    lines = ("precision", curves.precision, canvas.BLUE), ("recall", curves.recall, canvas.ORANGE)
    entries = [
        (ax.step(curves.thresholds, values, where="post", color=colour)[0], name)
        for name, values, colour in lines
    ]
    canvas.legend(ax, entries, loc="lower center")
    canvas.percent(ax.yaxis)
    ax.set(xlabel="Threshold", ylim=(-0.03, 1.03))
    return ax


def reliability(answers: Answers, *, ax: Axes | None = None) -> Axes:
    """Accuracy against confidence, in 15 bins, with 95% intervals for independent images."""
    found, ax = _statistics(answers), canvas.axes(ax)
    x, y, images = found.bin_confidence, found.bin_accuracy, found.bin_images
    low, high = np.array([exact_interval(a * n, n) for a, n in zip(y, images, strict=True)]).T
    (ideal,) = ax.plot([0, 1], [0, 1], **_GUIDE)
    ax.vlines(x, low, high, color=canvas.BLUE, alpha=0.35)
    dots = ax.scatter(x, y, 12 + 110 * np.sqrt(images / images.sum()), canvas.BLUE, zorder=3)
    entries = [(dots, f"calibration error {found.calibration_error:.2%}"), (ideal, "ideal")]
    return _finish(ax, "Confidence", "Accuracy", entries, "lower right")


def coverage(answers: Answers, *, ax: Axes | None = None) -> Axes:
    """Accuracy against the share of images answered, when the least sure are set aside."""
    curve, ax = _statistics(answers).coverage, canvas.axes(ax)
    shown = curve.flagged >= 0.05  # Among the first few, one mistake would set the scale.
    ax.plot(curve.flagged[shown], curve.precision[shown], color=canvas.BLUE)
    ax.plot(1, curve.precision[-1], "o", color=canvas.BLUE)
    canvas.percent(ax.xaxis, ax.yaxis)
    canvas.end_at_all(ax)
    ax.set(xlabel="Images answered, surest first", ylabel="Accuracy", xlim=(0, 1.03))
    return ax


def _statistics(answers: Answers) -> ProbabilityStatistics:
    return probability_statistics(canvas.checked(answers).probabilities, answers.truth)


def _curves(source: Any, label: object) -> ThresholdCurves:
    if isinstance(source, ThresholdCurves):
        return source
    if not isinstance(source, Answers) or label is None:
        raise GlyphlabError(
            "Give a run's validation or test answers and the positive label, or the result of "
            "threshold_curves."
        )
    return curves_of(source, label)


def _each(source: Any, label: object) -> Iterator[tuple[str, ThresholdCurves, dict[str, Any]]]:
    titled = [("", source)]
    if isinstance(source, Mapping) and source:
        names = canvas.told_apart(list(source), 26)
        titled = [(f"{name}: ", one) for name, one in zip(names, source.values(), strict=True)]
    styles = itertools.cycle(itertools.product(("-", ":", "-."), canvas.COLOURS))
    for (title, one), (dashes, colour) in zip(titled, styles, strict=False):
        yield title, _curves(one, label), {"color": colour, "linestyle": dashes}


def _finish(ax: Axes, x: str, y: str, entries: list[tuple[Any, str]], place: str) -> Axes:
    canvas.legend(ax, entries, loc=place)
    canvas.percent(ax.xaxis, ax.yaxis)
    ax.set(xlabel=x, ylabel=y)
    return ax
