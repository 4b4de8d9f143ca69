"""What all the plots share: axes, colours, and text that is shown as it was typed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from glyphlab.errors import GlyphlabError
from glyphlab.progress import printable
from glyphlab.report.galleries import Strips, Tile
from glyphlab.report.wording import ARROW, left_to_right, rewrite_names
from glyphlab.validation.answers import Answers

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = BLUE, ORANGE, *_ = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
GREY = "#8a919c"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # So that $x^$ is not a formula.

_GAP = "\N{HORIZONTAL ELLIPSIS}"
_CAPTION = 0.6  # The height of a tile's caption, as a share of the tile's.
_CAPTION_LETTERS = 15  # In a line.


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
    return f"{line[: most // 2]}{_GAP}{line[1 - (most + 1) // 2 :]}"


def told_apart(names: Sequence[object], most: int = 18) -> list[str]:
    """Each name made short. Those that would then look alike keep the part where they differ."""
    texts, alike = [short(name, most) for name in names], defaultdict(list)
    for place, text in enumerate(texts):
        alike[text].append(place)
    for places in alike.values():
        whole = [str(names[place]) for place in places]
        if len(set(whole)) > 1:
            shared = [len(set(letters)) > 1 for letters in zip_longest(*whole)].index(True)
            head = texts[places[0]][: most // 3] + _GAP
            for place, name in zip(places, whole, strict=True):
                texts[place] = head + short(name[max(0, shared - 2) :], most - len(head))
    return texts


def name_ticks(axis: Axis, names: Sequence[object], most: int = 30, size: float = 9) -> None:
    """Names at 0, 1, 2 and so on; of more than `most`, only every few."""
    places = range(0, len(names), -(-len(names) // most))
    texts = told_apart([names[place] for place in places])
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
            line = left_to_right(rewrite_names(title, short))
            ax.text(0.05, top + 0.25, line, fontweight="bold", fontsize=9, **LITERAL)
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
    lines = "\n".join(left_to_right(line) for line in (*_lines(tile.caption), tile.detail) if line)
    ax.text(x, y + 0.5, lines, ha="center", va="top", fontsize=7, **LITERAL)


def _lines(caption: str) -> list[str]:
    """A long label and answer get a line each, as shortening them together would lose the arrow."""
    label, arrow, answer = caption.rpartition(f" {ARROW} ")
    if not arrow or len(caption) <= _CAPTION_LETTERS:
        return [short(caption, _CAPTION_LETTERS)]
    label, answer = told_apart([label, answer], _CAPTION_LETTERS - 2)
    return [label, f"{ARROW} {answer}"]


def checked(answers: Any) -> Answers:
    if not isinstance(answers, Answers):
        raise GlyphlabError(
            f"This plot needs a run's validation or test answers, not {type(answers).__name__}. "
            "Give run.validation, or run.test if the run had test images."
        )
    return answers


def needed(value: Any, lack: str) -> Any:
    """`value`, unless it is None."""
    if value is None:
        raise GlyphlabError(lack)
    return value
