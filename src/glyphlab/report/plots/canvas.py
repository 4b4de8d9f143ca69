"""What all the plots share: axes, and text that is shown as it was typed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis

from glyphlab.progress import printable
from glyphlab.report.wording import left_to_right

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # So that $x^$ is not a formula.
MOST_NAMED = 200  # Of more classes, only every few are named.
_GAP = "\N{HORIZONTAL ELLIPSIS}"


def axes(ax: Axes | None, width: float = 5.2, height: float = 3.8) -> Axes:
    """`ax`, or those of a new pyplot figure of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # It chooses a backend, which given axes have no need of.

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
    if len(set(texts)) < len(set(map(str, names))) and most < max(len(str(n)) for n in names):
        return told_apart(names, most + most // 2)
    return texts


def name_ticks(axis: Axis, texts: Sequence[str], title: str = "") -> None:
    """Names at 0, 1, 2 and so on, as large as they can be without touching."""
    every = -(-len(texts) // MOST_NAMED)
    texts, across = list(map(left_to_right, texts[::every])), axis is axis.axes.xaxis
    box, dpi = axis.axes.bbox, axis.axes.figure.dpi
    room = 72 / dpi * (box.width if across else box.height) / len(texts)
    size = max(3, min(9, 0.75 * room))
    turned = across and 0.62 * size * (max(map(len, texts)) + 1) > room
    style: dict[str, Any] = {"rotation": 90, "ha": "right", "va": "center"} if turned else {}
    places = range(0, every * len(texts), every)
    axis.set_ticks(places, texts, fontsize=size, rotation_mode="anchor", **style, **LITERAL)
    axis.set_label_text(title + f" (one in {every} is named)" * (every > 1))


def legend(ax: Axes, entries: Sequence[tuple[Any, str]], **options: Any) -> None:
    """Of (artist, name) pairs. Matplotlib's own list would skip a name that starts with _."""
    artists, names = zip(*entries, strict=True)
    for text in ax.legend(artists, names, fontsize="small", **options).get_texts():
        text.set(**LITERAL)
