"""Charts on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib import axis as rulers
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from glyphlab.report.charts.kinds import (
    BLUES,
    MASKED,
    ORANGES,
    Axis,
    Bars,
    Chart,
    Graph,
    Marks,
    Matrix,
    PixelMap,
)
from glyphlab.report.plots import canvas

_MOST_NUMBERED = 26  # A matrix of more classes has no room for numbers in its cells.
_LETTER, _NAME = 0.07, 0.16  # Inches: the width of a letter, and the height of a name.


def draw(chart: Chart, ax: Axes | None) -> Axes:
    match chart:
        case Graph():
            return _graph(chart, canvas.axes(ax))
        case Bars():
            return _bars(chart, ax)
        case Matrix():
            return _matrix(chart, ax)
        case PixelMap():
            return _pixel_map(chart, canvas.axes(ax))


def _graph(chart: Graph, ax: Axes) -> Axes:
    names = canvas.told_apart([marks.name for marks in chart.marks], 26)
    entries = [(_marks(m, ax), m.legend(name)) for m, name in zip(chart.marks, names, strict=True)]
    if entries := [entry for entry in entries if entry[1]]:
        canvas.legend(ax, entries)
    _rule(ax.xaxis, chart.x)
    _rule(ax.yaxis, chart.y)
    return ax


def _marks(marks: Marks, ax: Axes) -> Any:
    x, y, colour = marks.x, marks.y, marks.colour
    for text, *place in zip(marks.texts, x, y, strict=False):
        ax.annotate(text, (place[0], place[1]), (5, 3), textcoords="offset points", size="small")
    if marks.shape == "line":
        style = (0, marks.dashes) if marks.dashes else "-"
        return ax.plot(x, y, color=colour, linewidth=marks.size, linestyle=style)[0]
    if marks.shape == "segments":
        ends: Any = np.stack([x, y], axis=-1)
        alpha = 0.45 if marks.faint else 1
        return ax.add_collection(LineCollection(ends, color=colour, lw=marks.size, alpha=alpha))
    face = "none" if marks.shape == "rings" else colour
    return ax.scatter(x, y, np.square(marks.size), facecolors=face, edgecolors=colour, zorder=3)


def _rule(ruler: rulers.Axis, axis: Axis) -> None:
    ax, side = ruler.axes, "x" if ruler is ruler.axes.xaxis else "y"
    if axis.scale == "log":
        ax.set(**{f"{side}scale": "log"})
        ruler.set_minor_locator(NullLocator())
    ax.autoscale_view()
    if axis.ticks is not None:
        ruler.set_ticks(list(axis.ticks), list(axis.ticks.values()))
    low, high = axis.ends or axis.capped(*ruler.get_view_interval())
    ax.set(**{f"{side}lim": (low, high)})
    if axis.ticks is None:
        whole = axis.scale == "whole"
        locator: Any = MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
        if axis.scale == "log":
            locator = LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,))
        ruler.set_major_locator(locator)
        ruler.set_major_formatter(lambda value, _: axis.write(value))
    ruler.set_label_text(canvas.short(axis.title, 60), **canvas.LITERAL)


def _bars(chart: Bars, ax: Axes | None) -> Axes:
    bars, names = chart.bars, canvas.told_apart([bar.name for bar in chart.bars], 26)
    height = 1.4 + 1.2 * _NAME * min(len(bars), canvas.MOST_NAMED)
    ax = canvas.axes(ax, 4.6 + _LETTER * max(map(len, names), default=0), max(height, 2.4))
    values, colours = [bar.value for bar in bars], [bar.colour for bar in bars]
    if intervals := [bar.interval for bar in bars if bar.interval]:
        lows, highs = np.transpose(intervals)
        ax.hlines(range(len(bars)), lows, highs, colors=colours)
        ax.scatter(values, range(len(bars)), c=colours, zorder=3)
    else:
        ax.barh(range(len(bars)), values, color=colours)
    if bars:
        canvas.name_ticks(ax.yaxis, names)
        ax.set_ylim(len(bars) - 0.5, -0.5)
    _rule(ax.xaxis, chart.axis)
    return ax


def _matrix(chart: Matrix, ax: Axes | None) -> Axes:
    names, k = canvas.told_apart(chart.names, 24), len(chart.names)
    side = max(5.2 if k <= 12 else 8, 1.5 + _NAME * min(k, canvas.MOST_NAMED))
    side += _LETTER * max(0, max(map(len, names)) - 4)
    ax = canvas.axes(ax, side + 0.8 * (k > _MOST_NUMBERED), side - 0.4)
    ax.imshow(chart.colours(), interpolation="none" if k <= 256 else "auto")
    canvas.name_ticks(ax.xaxis, names, "Predicted")
    canvas.name_ticks(ax.yaxis, names, "True")
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set(visible=True, color="#d0d5dd")
    if k <= canvas.MOST_NAMED:
        for lines in (ax.hlines, ax.vlines):
            lines(np.arange(k - 1) + 0.5, -0.5, k - 0.5, color="#e2e5ea", linewidth=0.6)
    if k > _MOST_NUMBERED:
        scale = ScalarMappable(Normalize(0, chart.top), _ramp(ORANGES))
        ax.figure.colorbar(scale, ax=ax, label=chart.meaning, shrink=0.4)
        return ax
    for (row, column), text in chart.texts.items():
        colour = "white" if chart.is_dark(row, column) else "black"
        ax.add_artist(
            _InCell(column, row, text, ha="center", va="center", color=colour, in_layout=False)
        )
    return ax


class _InCell(Text):
    """A number that fits its cell, whose size is not known until the figure is laid out."""

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        points = abs(right - left) / renderer.points_to_pixels(1)
        self.set_fontsize(min(12, 1.45 * points / max(len(self.get_text()), 3.5)))
        super().draw(renderer)


def _pixel_map(chart: PixelMap, ax: Axes) -> Axes:
    # With "none", a vector file holds every pixel, however many there are.
    resampling = "none" if chart.values.size <= 256**2 else "auto"
    values = chart.values if chart.mask is None else np.ma.masked_where(chart.mask, chart.values)
    shown = ax.imshow(values, _ramp(BLUES), vmin=0, vmax=chart.top, interpolation=resampling)
    ax.figure.colorbar(shown, ax=ax, label=chart.meaning, shrink=0.9)
    ax.set(xticks=[], yticks=[], facecolor=MASKED)  # It shows through the masked pixels.
    ax.spines[:].set_visible(False)
    if chart.masked:
        entry = Patch(color=MASKED), chart.masked
        canvas.legend(ax, [entry], loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)
    return ax


def _ramp(colours: tuple[str, ...]) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("", colours)
