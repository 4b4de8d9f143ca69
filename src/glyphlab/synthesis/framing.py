"""A row in its frame: margins, ruled lines and the edges of a cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.ink import HEIGHT, Box, Writing, paste, stroke


@dataclass(frozen=True, eq=False)
class Scene:
    """Layers of one size: the `ink`, `clutter` that is not to be read, and a second `ground`."""

    ink: np.ndarray
    clutter: np.ndarray
    ground: np.ndarray
    text: str
    box: Box
    light_ink: float = 0.12
    busy: bool = False  # Whether the ground bears a picture.
    glassy: bool = False  # Whether it may mirror things.
    defocus: float = 0.0  # The blur's standard deviation, in the layers' pixels.


def framed(dice: Dice, writing: Writing, margins: Sequence[float] | None = None) -> Scene:
    """The writing with margins at its left, top, right and bottom, in heights of a digit."""
    if margins is None:
        loose = dice.weighted({0.02: 0.5, 0.1: 2, 0.25: 4, 0.45: 3, 0.8: 1.2, 1.3: 0.3})
        sides = loose * dice.choice([1, 1, 2, 3.5])
        margins = [dice.uniform(-0.04, limit) for limit in (sides, loose, sides, loose)]
    left, top, right, bottom = writing.box
    before, above, after, below = (round(HEIGHT * margin) for margin in margins)
    h, w = round(bottom - top) + above + below, max(round(right - left) + before + after, 12)
    ink, clutter, ground = np.zeros((3, h, w), np.uint8)
    paste(ink, writing.ink, before - left, above - top)
    return Scene(ink, clutter, ground, writing.text, (before, above, w - after, h - below))


def rule(dice: Dice, scene: Scene, kind: str | None = None) -> None:
    """Ruled lines, squared paper, the edges of a cell, and specks."""
    (h, w), (left, top, right, bottom) = scene.ink.shape, scene.box
    lines: list[list[tuple[float, float]]] = []

    def across(y: float) -> None:
        lines.append([(-9, y + dice.gauss(0, 1.5)), (w + 9, y + dice.gauss(0, 1.5))])

    def down(x: float) -> None:
        lines.append([(x + dice.gauss(0, 0.8), -9), (x + dice.gauss(0, 0.8), h + 9)])

    kind = kind or dice.weighted({"plain": 46, "line": 22, "ruled": 6, "squared": 7, "cell": 19})
    if kind == "line":
        across(dice.uniform(bottom - 0.15 * HEIGHT, max(h, bottom)))
        if dice.chance(0.3):
            across(dice.uniform(0, max(top, 2)))
    elif kind in ("ruled", "squared"):
        step = HEIGHT * dice.uniform(0.55 if kind == "squared" else 0.9, 1.7)
        for y in np.arange(dice.uniform(0, step), h, step):
            across(y)
        for x in np.arange(dice.uniform(0, step), w, step) if kind == "squared" else ():
            down(x)
    elif kind == "cell":
        ends = dice.uniform(0, max(top, 1)), dice.uniform(min(bottom - 7, h - 2), h)
        closed = dice.chance(0.5)  # The sides may end at the lines, and not run on.
        if closed and dice.chance(0.5):  # The writing fills its cell.
            ends = max(top - dice.uniform(0, 14), 1), ends[1] - 0.7 * max(ends[1] - bottom, 0)
        for y in ends:
            if closed:
                lines.append([(-9, y), (w + 9, y)])
            elif dice.chance(0.7):
                across(y)
        # Only a side that stands well clear of the digits' height can be told from a 1.
        for x in (dice.uniform(0, max(left - 5, 1)), dice.uniform(min(right + 5, w - 2), w)):
            if closed:
                lines.append([(x, ends[0]), (x, ends[1])])
            elif dice.chance(0.7) and h > 1.25 * (bottom - top):
                down(x)
    if lines:
        width = dice.log_uniform(1, 4.5 if kind == "squared" else 6 if kind == "cell" else 4.5)
        stroke(scene.clutter, lines, width, dice.randint(50, 255))
    for _ in range(dice.randint(1, 5) * dice.chance(0.15)):
        x, y = dice.uniform(0, w), dice.uniform(0, h)
        speck = [(x, y), (x + dice.gauss(0, 1.5), y + dice.gauss(0, 1.5))]
        stroke(scene.clutter, [speck], 1, dice.randint(50, 170))
