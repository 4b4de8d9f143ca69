"""Plots of models and of the search for one."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from glyphlab.errors import GlyphlabError
from glyphlab.report import anatomy
from glyphlab.report.plots import canvas
from glyphlab.report.plots.data import pixel_map
from glyphlab.wording import listed

Rows = Sequence[dict[str, Any]]


def history(epochs: Rows, measure: str = "loss", *, ax: Axes | None = None) -> Axes:
    """A network's "loss" or "accuracy" by epoch, from `run["model"]["history"]`."""
    if measure not in ("loss", "accuracy"):
        raise GlyphlabError(f'The measure must be "loss" or "accuracy", not {measure!r}.')
    if not any(measure in epoch for epoch in epochs or ()):
        raise GlyphlabError(f'No epoch has a {measure}. Give a network\'s run["model"]["history"].')
    ax, entries = canvas.axes(ax), []
    lines = (
        ("training", measure, canvas.BLUE),
        ("validation", f"validation_{measure}", canvas.ORANGE),
    )
    for name, key, colour in lines:
        if points := [(epoch["epoch"], epoch[key]) for epoch in epochs if key in epoch]:
            marker = "o" if len(points) <= 30 else ""
            (line,) = ax.plot(*np.array(points).T, marker=marker, markersize=4, color=colour)
            entries.append((line, name))
    canvas.legend(ax, entries)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if measure == "accuracy":
        canvas.percent(ax.yaxis)
        canvas.end_at_all(ax)
    ax.set(xlabel="Epoch", ylabel=measure.capitalize())
    return ax


def network(estimator: Any, units: int = 12, *, ax: Axes | None = None) -> Axes:
    """A fitted `mlp` as a diagram, with the `units` most strongly connected units of each layer.

    Blue weights are positive and orange ones negative; larger ones are thicker.
    """
    lack = "Only a fitted network of dense layers, such as mlp, can be drawn."
    matrices = canvas.needed(anatomy.dense_weights(estimator), lack)
    ax = canvas.axes(ax)
    strengths = [abs(matrices[0]).sum(axis=0), *(abs(matrix).sum(axis=1) for matrix in matrices)]
    shown = [np.sort(np.argsort(-strength)[:units]) for strength in strengths]
    heights = [(len(layer) - 1) / 2 - np.arange(len(layer)) for layer in shown]
    for x, matrix in enumerate(matrices):
        weights = matrix[np.ix_(shown[x + 1], shown[x])].ravel()
        links = [[(x, start), (x + 1, end)] for end in heights[x + 1] for start in heights[x]]
        colours = np.where(weights > 0, canvas.BLUE, canvas.ORANGE).tolist()
        widths = 0.1 + 1.7 * abs(weights) / (abs(weights).max() or 1)
        ax.add_collection(LineCollection(links, colors=colours, linewidths=widths, alpha=0.6))
    for x, height in enumerate(heights):
        ax.scatter(np.full(len(height), x), height, 110, "white", edgecolors="black", zorder=3)
    roles = ["inputs", *["hidden"] * (len(matrices) - 1), "outputs"]
    sizes = [
        f"{len(layer)} of {len(strength):,}" if len(layer) < len(strength) else len(layer)
        for layer, strength in zip(shown, strengths, strict=True)
    ]
    ax.set_xticks(range(len(roles)), [f"{n}\n{role}" for n, role in zip(sizes, roles, strict=True)])
    ax.set(yticks=[], frame_on=False)
    ax.tick_params(length=0)
    ax.grid(False)
    ax.margins(0.08)
    return ax


def pixel_importance(estimator: Any, *, ax: Axes | None = None) -> Axes:
    """How much a fitted tree model relies on each pixel."""
    lack = (
        "Pixel importance needs a fitted tree model whose features are pixels, as in nzv | forest."
    )
    values = canvas.needed(anatomy.pixel_importance(estimator), lack)
    ax = canvas.axes(ax)
    pixel_map(ax, 100 * values / (values.sum() or 1), "% of the total importance")
    return ax


def tuned_parameters(trials: Rows) -> list[str]:
    """The parameters for which the finished trials hold more than one value."""
    values: dict[str, set[str]] = {}
    for trial in finished(trials):
        for name, value in trial["parameters"].items():
            values.setdefault(name, set()).add(str(value))
    return [name for name, seen in values.items() if len(seen) > 1]


def score_against(trials: Rows, parameter: str, *, ax: Axes | None = None) -> Axes:
    """The accuracy of each of `run["trials"]` against a parameter such as "knn.k"."""
    tried = [trial for trial in finished(trials) if parameter in trial["parameters"]]
    if not tried:
        known = listed(tuned_parameters(trials), 12) or "none"
        raise GlyphlabError(f"No trial has a parameter {parameter}. Those tuned are: {known}.")
    ax, values = canvas.axes(ax), [trial["parameters"][parameter] for trial in tried]
    numeric = all(isinstance(v, Real) and not isinstance(v, bool) for v in values)
    if not numeric:
        names = list(dict.fromkeys(map(str, values)))
        values = [names.index(str(value)) for value in values]
        canvas.name_ticks(ax.xaxis, names)
        ax.set_xlim(-0.5, len(names) - 0.5)
    elif 0 < 25 * min(values) < max(values):
        _log_scale(ax, values)
    elif all(isinstance(value, int) for value in values):
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    x, y = np.array(values), np.array([trial["accuracy"] for trial in tried])
    levels = np.unique(x)
    if numeric and len(levels) <= 8 and _spaced(ax.xaxis.get_transform().transform(levels)):
        ax.set_xticks(levels, [f"{level:g}" for level in levels])
    best = [y[x == level].max() for level in levels]
    (line,) = ax.plot(levels, best, "o-" if numeric else "o", color=canvas.BLUE, zorder=3)
    if len(levels) < len(x):
        (dots,) = ax.plot(x, y, "o", color=canvas.GREY, markersize=3.5, alpha=0.6)
        canvas.legend(ax, [(line, "best for the value"), (dots, "other trials")])
    canvas.percent(ax.yaxis)
    canvas.end_at_all(ax)
    ax.set_xlabel(canvas.short(parameter, 40), **canvas.LITERAL)
    ax.set_ylabel("Accuracy")
    return ax


def leaderboard(rows: Rows, *, ax: Axes | None = None) -> Axes:
    """The accuracy of each of `run["leaderboard"]`, with its interval."""
    rows = finished(rows)
    ax = canvas.axes(ax, height=1.2 + 0.3 * len(rows))
    for place, row in enumerate(rows):
        ax.plot(row["accuracy_interval"], [place, place], color=_colour(row))
        ax.plot(row["accuracy"], place, "o", color=_colour(row))
    recipes = canvas.told_apart([row["recipe"] for row in rows], 22)
    names = [f"{rank}. {recipe}" for rank, recipe in enumerate(recipes, 1)]
    ax.set_yticks(range(len(rows)), names, fontsize="small", **canvas.LITERAL)
    canvas.percent(ax.xaxis)
    ax.set(xlabel="Accuracy, with 95% interval", ylim=(len(rows) - 0.5, -0.5))
    return ax


def accuracy_against_time(rows: Rows, *, ax: Axes | None = None) -> Axes:
    """Each of `run["leaderboard"]` by its training time, numbered by its rank."""
    ax, rows = canvas.axes(ax), finished(rows)
    seconds = [max(row["fit_seconds"], 1e-3) for row in rows]
    for rank, row in enumerate(rows, 1):
        place = seconds[rank - 1], row["accuracy"]
        ax.plot(*place, "o", color=_colour(row))
        ax.annotate(str(rank), place, (5, 3), textcoords="offset points", fontsize="small")
    _log_scale(ax, seconds)
    canvas.percent(ax.yaxis)
    ax.margins(0.12)
    canvas.end_at_all(ax)
    ax.set(xlabel="Seconds to train", ylabel="Accuracy")
    return ax


def finished(rows: Rows) -> list[dict[str, Any]]:
    return [row for row in rows if row.get("accuracy") is not None]


def _spaced(places: np.ndarray) -> bool:
    """Whether ticks at these rising places leave room for their numbers."""
    return bool((np.diff(places) >= np.ptp(places) / 12).all())


def _colour(row: dict[str, Any]) -> str:
    return canvas.BLUE if row.get("tied_with_best", True) else canvas.GREY


def _log_scale(ax: Axes, values: list[float]) -> None:
    """With plain numbers, which spares the formula typesetter."""
    ax.set_xscale("log")
    narrow = max(values, default=1) < 300 * min(values, default=1)
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if narrow else (1,)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_locator(NullLocator())
