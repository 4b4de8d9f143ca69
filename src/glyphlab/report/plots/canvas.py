"""What all the plots share: axes, colours, and text that is shown as it was typed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from glyphlab.errors import GlyphlabError
from glyphlab.progress import printable
from glyphlab.report.galleries import Strips, Tile

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = BLUE, ORANGE, *_ = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
GREY = "#8a919c"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # So that $x^$ is not a formula.

_CAPTION = 0.6  # The height of a tile's caption, as a share of the tile's.


def axes(ax: Axes | None, width: float = 5.2, height: float = 3.8) -> Axes:
    """`ax`, or those of a new pyplot figure of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # It chooses a backend, which the page has no need of.

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def short(text: object, most: int = 18) -> str:
    """On one line. A long text loses its middle, since names often differ only at an end."""
    line = printable(text).replace("\n", " ")
    if len(line) <= most:
        return line
    return f"{line[: most // 2]}\N{HORIZONTAL ELLIPSIS}{line[1 - (most + 1) // 2 :]}"


def name_ticks(axis: Axis, names: Sequence[object], most: int = 30, size: float = 9) -> None:
    """Names at 0, 1, 2 and so on; of more than `most`, only every few."""
    places = range(0, len(names), -(-len(names) // most))
    texts = [short(names[place]) for place in places]
    crowded = axis is axis.axes.xaxis and len(texts) * (max(map(len, texts)) + 1) * size > 520
    turned: dict[str, Any] = {"rotation": 90, "ha": "right", "va": "center"} if crowded else {}
    axis.set_ticks(places, texts, fontsize=size, rotation_mode="anchor", **turned, **LITERAL)


def percent(*rulers: Axis) -> None:
    for axis in rulers:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")


def end_at_all(ax: Axes) -> None:
    """Keep the vertical axis from running on past 100%."""
    low, high = ax.get_ylim()
    ax.set_ylim(low, min(high, 1 + 0.05 * (1 - low)))


def legend(ax: Axes, entries: Sequence[tuple[Any, str]], **options: Any) -> None:
    """Of (artist, name) pairs. Matplotlib's own list would skip a name that starts with _."""
    artists, names = zip(*entries, strict=True)
    for text in ax.legend(artists, names, fontsize="small", **options).get_texts():
        text.set(**LITERAL)


def draw_tiles(tiles: list[Tile], ax: Axes | None) -> Axes:
    columns = max(6, int(np.ceil(np.sqrt(len(tiles)))))
    return draw_strips([("", tiles[i : i + columns]) for i in range(0, len(tiles), columns)], ax)


def draw_strips(strips: Strips, ax: Axes | None) -> Axes:
    columns = max((len(tiles) for _, tiles in strips), default=0)
    ax = axes(ax, 0.9 * columns + 1, 1.3 * len(strips) + 0.4)
    ax.set_axis_off()
    if not columns:
        ax.text(0.5, 0.5, "none", ha="center", transform=ax.transAxes)
        return ax
    top = 0.0
    for title, tiles in strips:
        if title:
            ax.text(0.05, top + 0.25, short(title, 60), fontweight="bold", fontsize=9, **LITERAL)
            top += 0.35
        for column, tile in enumerate(tiles):
            _draw_tile(ax, tile, column + 0.5, top + 0.45)
        top += 1 + _CAPTION * any(tile.caption or tile.detail for tile in tiles)
    ax.set(xlim=(0, columns), ylim=(top, 0))
    return ax


def _draw_tile(ax: Axes, tile: Tile, x: float, y: float) -> None:
    down, across = 0.45 * np.array(tile.image.shape) / max(tile.image.shape)
    box = x - across, x + across, y + down, y - down
    ax.imshow(tile.image, cmap="gray", vmin=0, vmax=255, extent=box, interpolation="nearest")
    lines = f"{short(tile.caption, 15)}\n{tile.detail}".strip("\n")
    ax.text(x, y + 0.5, lines, ha="center", va="top", fontsize=7, **LITERAL)


def needed(value: Any, lack: str) -> Any:
    """`value`, unless it is None."""
    if value is None:
        raise GlyphlabError(lack)
    return value
