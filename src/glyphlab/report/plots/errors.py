"""Plots of mistakes. `answers` is a run's `validation` or `test`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import ListedColormap
from matplotlib.text import Text

from glyphlab.report import galleries
from glyphlab.report.plots import canvas
from glyphlab.validation.answers import Answers
from glyphlab.validation.mistakes import column_of
from glyphlab.validation.statistics import ConfusionStatistics, confusion_statistics

MOST_NUMBERED = 26  # A matrix of more classes has no room for numbers in its cells.


def confusion_matrix(source: Any, *, most: int | None = None, ax: Axes | None = None) -> Axes:
    """Counts, from answers, statistics or a matrix. `most` keeps the most confused classes."""
    found = _statistics(source)
    shown = _chosen(found, most)
    counts = found.matrix[np.ix_(shown, shown)]
    ax = _grid(ax, found, shown)
    # On one scale with the right answers, the mistakes would all look white.
    right = np.eye(len(shown), dtype=bool)
    diagonal = np.ma.masked_where(~right, counts)
    ax.imshow(diagonal, cmap=ListedColormap(["#d5e6f3"]), interpolation="none")
    _shade(ax, np.where(right, 0, counts), "Images", counts, lambda count: f"{count:.0f}")
    return ax


def error_rates(source: Any, *, most: int | None = None, ax: Axes | None = None) -> Axes:
    """The percentage of each true class that is taken for each other, with a blank diagonal."""
    found = _statistics(source)
    shown = _chosen(found, most)
    rates = 100 * found.error_rates[np.ix_(shown, shown)]
    ax = _grid(ax, found, shown)
    _shade(ax, rates, "% of the true class", rates, _percentage)
    return ax


def confused_pairs(
    answers: Answers, pairs: int = 5, count: int = 8, *, ax: Axes | None = None
) -> Axes:
    """Images of the commonest mistakes."""
    return canvas.draw_strips(galleries.confused_pairs(canvas.checked(answers), pairs, count), ax)


def examples(answers: Answers, label: object, count: int = 8, *, ax: Axes | None = None) -> Axes:
    """Wrongly and rightly answered images of the class `label`."""
    column = column_of(canvas.checked(answers), label)
    return canvas.draw_strips(galleries.examples(answers, column, count), ax)


def confident_mistakes(answers: Answers, count: int = 24, *, ax: Axes | None = None) -> Axes:
    """The wrong answers of highest probability."""
    return canvas.draw_tiles(galleries.confident_mistakes(canvas.checked(answers), count), ax)


def suspect_labels(answers: Answers, count: int = 24, *, ax: Axes | None = None) -> Axes:
    """The images whose labels are likeliest to be wrong."""
    return canvas.draw_tiles(galleries.suspects(canvas.checked(answers), count), ax)


def room_for(labels: Sequence[str]) -> float:
    """The inches that long names add to each side of a matrix."""
    return 0.075 * max(0, max(len(canvas.short(label)) for label in labels) - 4)


def _statistics(source: Any) -> ConfusionStatistics:
    if isinstance(source, ConfusionStatistics):
        return source
    return confusion_statistics(canvas.checked(source) if source is None else source)


def _chosen(found: ConfusionStatistics, most: int | None) -> list[int]:
    """The classes of the commonest mistakes, in their own order."""
    everything = range(len(found.labels))
    if most is None:
        return list(everything)
    confused = [place for pair in found.most_confused(most**2) for place in pair]
    return sorted(list(dict.fromkeys([*confused, *everything]))[:most])


def _grid(ax: Axes | None, found: ConfusionStatistics, shown: list[int]) -> Axes:
    names = [found.labels[place] for place in shown]
    side = (5.2 if len(shown) <= 12 else 8) + room_for(names)
    ax = canvas.axes(ax, side, side - 0.4)
    for axis in (ax.xaxis, ax.yaxis):
        canvas.name_ticks(axis, names, MOST_NUMBERED)
    ax.set(xlabel="Predicted", ylabel="True")
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set(visible=True, color="#d0d5dd")
    return ax


def _shade(
    ax: Axes, shades: np.ndarray, meaning: str, numbers: np.ndarray, write: Callable[[float], str]
) -> None:
    k, top = len(shades), shades.max() or 1
    cells = np.ma.masked_equal(shades, 0)
    image = ax.imshow(cells, cmap="Oranges", vmin=-0.15 * top, vmax=top, interpolation="none")
    if k > MOST_NUMBERED:
        ax.figure.colorbar(image, ax=ax, label=meaning, shrink=0.7).ax.set_ylim(0, top)
        return
    edges = np.arange(k - 1) + 0.5
    ax.hlines(edges, -0.5, k - 0.5, color="#eceef2", linewidth=0.6)
    ax.vlines(edges, -0.5, k - 0.5, color="#eceef2", linewidth=0.6)
    for row, column in np.argwhere(numbers):
        text = write(numbers[row, column])
        colour = "white" if shades[row, column] > 0.6 * top else "black"
        ax.add_artist(
            _InCell(column, row, text, ha="center", va="center", color=colour, in_layout=False)
        )


class _InCell(Text):
    """A number that fits its cell, whose size is not known until the figure is laid out."""

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        points = abs(right - left) / renderer.points_to_pixels(1)
        self.set_fontsize(min(12, 1.45 * points / max(len(self.get_text()), 3.5)))
        super().draw(renderer)


def _percentage(value: float) -> str:
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.05 else "<.1"
