"""Charts of models and of the search for one."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.formatting import percent
from glyphlab.report import anatomy
from glyphlab.report.charts.kinds import (
    BLUE,
    GREY,
    ORANGE,
    Axis,
    Bar,
    Bars,
    Graph,
    Marks,
    PixelMap,
)
from glyphlab.results.selection import rank
from glyphlab.wording import listed

Rows = Sequence[dict[str, Any]]

_ACCURACY = Axis("Accuracy", "share")
_WIDE = 25  # Values that span more than this factor get a logarithmic axis.
_MOST_TICKS = 8


def history(epochs: Rows, measure: str = "loss") -> Graph:
    if measure not in ("loss", "accuracy"):
        raise GlyphlabError(f'The measure must be "loss" or "accuracy", not {measure!r}.')
    if not any(measure in epoch for epoch in epochs or ()):
        raise GlyphlabError(f'No epoch has a {measure}. Give a network\'s run["model"]["history"].')
    lines, dots = [], []
    for name, key, colour in (
        ("training", measure, BLUE),
        ("validation", f"validation_{measure}", ORANGE),
    ):
        if points := [(epoch["epoch"], epoch[key]) for epoch in epochs if key in epoch]:
            x, y = np.array(points, float).T
            lines.append(Marks("line", x, y, colour, name))
            dots += [Marks("dots", x, y, colour, size=4)] * (len(points) <= 30)
    y_axis = _ACCURACY if measure == "accuracy" else Axis("Loss")
    return Graph(Axis("Epoch", "whole"), y_axis, lines + dots)


def network(estimator: Any, units: int = 12) -> Graph:
    if not (matrices := anatomy.dense_weights(estimator)):
        raise GlyphlabError("Only a fitted network of dense layers, such as mlp, can be drawn.")
    strengths = [abs(matrices[0]).sum(axis=0), *(abs(matrix).sum(axis=1) for matrix in matrices)]
    shown = [np.sort(np.argsort(-strength)[:units]) for strength in strengths]
    heights = [(len(layer) - 1) / 2 - np.arange(len(layer)) for layer in shown]
    marks = []
    for x, matrix in enumerate(matrices):
        weights = matrix[np.ix_(shown[x + 1], shown[x])].ravel()
        ends = np.array([(start, end) for end in heights[x + 1] for start in heights[x]])
        widths = 0.1 + 1.7 * abs(weights) / (abs(weights).max() or 1)
        for own, colour in ((weights > 0, BLUE), (weights <= 0, ORANGE)):
            sides = np.tile([x, x + 1], (own.sum(), 1))
            marks.append(Marks("segments", sides, ends[own], colour, size=widths[own], faint=True))
    marks += [Marks("dots", [x] * len(ys), ys, "#18202b", size=8) for x, ys in enumerate(heights)]
    roles, names = ["inputs", *["hidden"] * (len(matrices) - 1), "outputs"], {}
    for x, (layer, strength) in enumerate(zip(shown, strengths, strict=True)):
        whole = f" of {len(strength):,}" * (len(layer) < len(strength))
        names[float(x)] = f"{len(layer)}{whole}\n{roles[x]}"
    return Graph(Axis(ticks=names), Axis(ticks={}), marks)


def pixel_importance(estimator: Any) -> PixelMap:
    if (values := anatomy.pixel_importance(estimator)) is None:
        raise GlyphlabError(
            "Pixel importance needs a fitted tree model whose features are pixels, as in "
            "nzv | forest."
        )
    return PixelMap(100 * values / (values.sum() or 1), "% of the total importance")


def tuned_parameters(trials: Rows) -> list[str]:
    """The parameters for which the finished trials hold more than one value."""
    values: dict[str, set[str]] = {}
    for trial in _finished(trials):
        for name, value in trial["parameters"].items():
            values.setdefault(name, set()).add(str(value))
    return [name for name, seen in values.items() if len(seen) > 1]


def score_against(trials: Rows, parameter: str) -> Graph | Bars:
    tried = [trial for trial in _finished(trials) if parameter in trial["parameters"]]
    if not tried:
        known = listed(tuned_parameters(trials), 12) or "none"
        raise GlyphlabError(f"No trial has a parameter {parameter}. Those tuned are: {known}.")
    values = [trial["parameters"][parameter] for trial in tried]
    y, best = np.array([trial["accuracy"] for trial in tried]), min(_finished(trials), key=rank)
    winner = [at for at, trial in enumerate(tried) if trial is best]
    if not all(isinstance(v, Real) and not isinstance(v, bool) for v in values):
        return _by_name(np.array(list(map(str, values))), y, winner, parameter)
    axis, x = _placed(values, parameter)
    levels = np.unique(x)
    tops = [y[x == level].max() for level in levels]
    repeated = len(levels) < len(x)
    marks = [
        Marks("line", levels, tops, name="best for the value" * repeated),
        *[Marks("dots", x, y, GREY, "other trials", size=3.5)] * repeated,
        Marks("dots", levels, tops, size=6),
        *(
            Marks("rings", x[[at]], y[[at]], ORANGE, "winner", f"{values[at]:g}", 13)
            for at in winner
        ),
    ]
    return Graph(axis, _ACCURACY, marks)


def _by_name(names: np.ndarray, y: np.ndarray, winner: list[int], parameter: str) -> Bars:
    bars = []
    for name in dict.fromkeys(names.tolist()):
        own, won = y[names == name], name in names[winner]
        title, colour = (f"{name} (winner)", ORANGE) if won else (name, BLUE)
        bars.append(Bar(title, own.max(), percent(own.max()), colour, (own.min(), own.max())))
    return Bars(Axis(f"Accuracy by {parameter}, from worst to best", "share"), bars)


def _placed(values: list[Any], title: str) -> tuple[Axis, np.ndarray]:
    """An axis on which the values do not pile up, and their places on it."""
    x, levels = np.array(values, float), np.unique(values)
    above = levels[levels > 0]
    wide = levels[0] >= 0 and len(above) > 1 and above[-1] > _WIDE * above[0]
    if len(levels) <= _MOST_TICKS:
        places = np.log(levels) if wide and levels[0] else levels
        if (np.diff(places) < np.ptp(places) / 10).any():  # Then only their order is kept.
            ticks = {float(at): f"{level:.3g}" for at, level in enumerate(levels)}
            return Axis(f"{title}, evenly spaced", ticks=ticks), np.searchsorted(levels, x)
        ticks = {float(level): f"{level:.3g}" for level in levels}
        return Axis(title, "log" if wide and levels[0] else "linear", ticks=ticks), x
    if not wide:
        return Axis(title, "whole" if all(isinstance(v, int) for v in values) else "linear"), x
    if levels[0]:
        return Axis(title, "log"), x
    low, high = np.floor(np.log10(above[0])), np.log10(above[-1])
    step = np.ceil((high - low) / 5)
    ticks = {power: f"{power:g}" for power in 10 ** np.arange(low, high + 1e-9, step)}
    zero = 10 ** (low - step)  # It has no logarithm, and stands one step before the rest.
    return Axis(title, "log", ticks={zero: "0"} | ticks), np.where(x, x, zero)


def leaderboard(rows: Rows) -> Bars:
    bars = [
        Bar(
            f"{place}. {row['recipe']}",
            row["accuracy"],
            percent(row["accuracy"]),
            _colour(row),
            row["accuracy_interval"],
        )
        for place, row in enumerate(_finished(rows), 1)
    ]
    return Bars(Axis("Accuracy, with 95% interval", "share"), bars)


def accuracy_against_time(rows: Rows) -> Graph:
    rows = _finished(rows)
    seconds = [max(row["fit_seconds"], 1e-3) for row in rows]
    marks = [
        Marks("dots", [time], [row["accuracy"]], _colour(row), size=6, texts=[str(place)])
        for place, (row, time) in enumerate(zip(rows, seconds, strict=True), 1)
    ]
    # The margins keep the noise in like times from filling the width.
    ends = min(seconds, default=1) / 3, max(seconds, default=1) * 3
    return Graph(Axis("Seconds to train", "log", ends), _ACCURACY, marks)


def _finished(rows: Rows) -> list[dict[str, Any]]:
    return [row for row in rows if row.get("accuracy") is not None]


def _colour(row: dict[str, Any]) -> str:
    return BLUE if row.get("tied_with_best", True) else GREY
