"""Images in rows, each with its caption and where it came from."""

import re
import textwrap

import numpy as np
from matplotlib.axes import Axes

from glyphlab.progress import printable
from glyphlab.report.galleries import Strips, Tile
from glyphlab.report.plots.canvas import LITERAL, axes, short, told_apart
from glyphlab.report.wording import ARROW, left_to_right, pieces, rewrite_names

_LINE = 0.14  # The height of a line of a caption, as a share of a tile's side.
_CAPTION_LETTERS, _SOURCE_LETTERS, _SOURCE_LINES = 15, 18, 3


def draw_tiles(tiles: list[Tile], ax: Axes | None) -> Axes:
    columns = max(6, int(np.ceil(np.sqrt(len(tiles)))))
    return draw_strips([("", tiles[i : i + columns]) for i in range(0, len(tiles), columns)], ax)


def draw_strips(strips: Strips, ax: Axes | None) -> Axes:
    columns = max((len(tiles) for _, tiles in strips), default=0)
    names = list({n for _, own in strips for tile in own for n in tile.caption.split(f" {ARROW} ")})
    brief = dict(zip(names, told_apart(names, _CAPTION_LETTERS), strict=True))
    captions = [[_caption(tile, brief) for tile in tiles] for _, tiles in strips]
    heights = [
        1.05 + 0.35 * bool(title) + _LINE * max(map(len, own), default=0)
        for (title, _), own in zip(strips, captions, strict=True)
    ]
    ax = axes(ax, max(columns, 2) + 0.2, max(sum(heights), 1) + 0.2)
    ax.set_axis_off()
    if not columns:
        ax.text(0.5, 0.5, "none", ha="center", transform=ax.transAxes)
        return ax
    for (title, tiles), own, top in zip(strips, captions, np.cumsum([0, *heights]), strict=False):
        if title:
            line = left_to_right(rewrite_names(title, lambda name: short(name, 30)))
            ax.text(0.05, top + 0.25, line, fontweight="bold", fontsize=9, **LITERAL)
        for column, (tile, lines) in enumerate(zip(tiles, own, strict=True)):
            _draw_tile(ax, tile.image, lines, column + 0.5, top + 0.35 * bool(title) + 0.45)
    ax.set(xlim=(0, columns), ylim=(sum(heights), 0))
    return ax


def _draw_tile(ax: Axes, image: np.ndarray, lines: list[str], x: float, y: float) -> None:
    down, across = 0.45 * np.array(image.shape[:2]) / max(image.shape[:2])
    box = x - across, x + across, y + down, y - down
    ax.imshow(image, cmap="gray", vmin=0, vmax=255, extent=box, interpolation="nearest")
    text = "\n".join(map(left_to_right, lines))
    ax.text(x, y + 0.5, text, ha="center", va="top", fontsize=7, **LITERAL)


def _caption(tile: Tile, brief: dict[str, str]) -> list[str]:
    """A long label and answer get a line each. Of a long path, the end is kept."""
    first, *rest = (brief[name] for name in tile.caption.split(f" {ARROW} "))
    lines = [first, *(f"{ARROW} {name}" for name in rest)]
    if len(tile.caption) <= _CAPTION_LETTERS:
        lines = [" ".join(lines)]
    return list(filter(None, [*lines, tile.detail, *_wrapped(printable(tile.source))]))


def _wrapped(source: str) -> list[str]:
    lines = [""]
    for piece in (piece for word in re.split("(?<=, )", source) for piece in pieces(word)):
        if len(lines[-1] + piece) > _SOURCE_LETTERS:
            lines += textwrap.wrap(piece, _SOURCE_LETTERS, drop_whitespace=False)
        else:
            lines[-1] += piece
    lines = [line.strip() for line in lines if line]
    if len(lines) > _SOURCE_LINES:
        lines[-_SOURCE_LINES] = "\N{HORIZONTAL ELLIPSIS}" + lines[-_SOURCE_LINES]
    return lines[-_SOURCE_LINES:]
