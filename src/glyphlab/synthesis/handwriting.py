"""Handwritten rows, from pen paths, from MNIST's digits and from fonts that imitate a hand."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import cv2
import numpy as np

from glyphlab.model.row_input import OTHER
from glyphlab.synthesis import fonts
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.ink import (
    HEIGHT,
    Glyph,
    Writing,
    in_a_row,
    scaled,
    slanted,
    stroke,
    trimmed,
)
from glyphlab.synthesis.pen_paths import STYLES

_POWERS = np.linspace(0, 1, 5)[:, None] ** np.arange(4)
_CATMULL_ROM = _POWERS @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_SMALL = ".,:"


def smooth(points: np.ndarray) -> np.ndarray:
    """A curve through the points."""
    ends = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    return np.vstack([_CATMULL_ROM @ ends[at : at + 4] for at in range(len(points) - 1)])


@cache
def _strokes(style: str, flowing: bool) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each stroke's points, and the matrix that makes a curve of them."""
    strokes = []
    for words in map(str.split, style.split("|")):
        points = np.array([word.rstrip(";").split(",") for word in words], float) / 100
        corners = [at for at, word in enumerate(words) if word.endswith(";") and not flowing]
        unit, stops = np.eye(len(points)), [0, *corners, len(points) - 1]
        strokes.append((points, np.vstack([smooth(unit[a : b + 1]) for a, b in pairwise(stops)])))
    return strokes


def pen_curves(dice: Dice, style: str, haste: float) -> list[np.ndarray]:
    """One of `STYLES` as a hand might write it once. A digit is about 1 high."""
    noise = dice.arrays.standard_normal
    waves, sway = noise((2, 4)) * 2.6, noise((4, 2)) * (0.033 * haste)
    phases, waist, curves = noise(4) * 9, dice.factor(0.14), []
    for points, matrix in _strokes(style, dice.chance(0.2)):
        tremor = 0.015 * haste * min(1, 4 * np.ptp(points, axis=0).max())
        points = points + noise(points.shape) * tremor + noise(2) * (0.022 * haste)
        points[:, 1] = np.sign(points[:, 1]) * np.abs(points[:, 1]) ** waist
        for end, before in ((0, 1), (-1, -2)):  # The pen stops short, or runs on.
            reach = points[end] - points[before]
            points[end] += reach * (dice.uniform(-0.1, 0.1) * haste / max(math.hypot(*reach), 0.3))
        curve = matrix @ points
        curves.append(curve + np.sin(curve @ waves + phases) @ sway)
    return curves


def _hooked(dice: Dice, curves: list[np.ndarray]) -> list[np.ndarray]:
    """The pen lands early on its way from the left, or lifts late on its way to the right."""
    at, side = dice.choice([(0, -1), (-1, 1), (-1, 1)])
    end = curves[at][at]
    reach = np.array([side * dice.uniform(0.08, 0.3), dice.gauss(0.3 * (0.4 - end[1]), 0.1)])
    middle = end + reach * (0.55, dice.uniform(0, 0.8))
    return [*curves, smooth(np.array([end, middle, end + reach]))]


def drawn(curves: Sequence[np.ndarray], pen: float) -> Glyph:
    """Curves in pixels, with y from the top of a digit."""
    points, margin = np.concatenate(curves), int(pen / 2 + 2)
    low = np.floor(points.min(axis=0)) - margin
    width, height = (points.max(axis=0) - low + margin + 1).astype(int)
    ink = np.zeros((height, width), np.uint8)
    stroke(ink, [curve - low for curve in curves], pen)
    return trimmed(ink, int(low[1]))


def scribble(dice: Dice, pen: float) -> Glyph:
    """Curves that are no symbol."""
    count = dice.randint(1, 3)
    shape = dice.randint(9, 15) // count, 2
    return drawn([smooth(dice.arrays.uniform(0, HEIGHT, shape)) for _ in range(count)], pen)


class Hand:
    """One writer, with a pen, proportions and habits. `mnist` holds the images of each digit."""

    def __init__(self, dice: Dice, mnist: Sequence[np.ndarray]) -> None:
        self._dice, self._mnist = dice, mnist
        self._source = dice.weighted({"paths": 62, "mnist": 32, "font": 6})
        self._font = fonts.choose(dice, "hand")
        self._width = dice.factor(0.22) * 0.98
        self._haste = dice.uniform(0.5, 1.7)
        self._hooks = dice.choice([0.05, 0.05, 0.2, 0.5])
        self._habits: dict[str, str] = {}
        self._pen = min(max(HEIGHT * 0.072 * dice.factor(0.36), 1.7), 7)
        self._as_scanned = self._source == "mnist" and dice.chance(0.3)
        if self._source == "mnist":
            self._pen = 5.0 if self._as_scanned else dice.uniform(2.2, 4)

    def write(self, text: str) -> Writing:
        dice = self._dice
        spacing = dice.weighted({0.02: 3.5, 0.12: 4.5, 0.25: 3, 0.45: 1.2, 0.8: 0.5})
        spacing = min(spacing, 0.25) if " " in text else spacing * dice.factor(0.25)
        around_signs = dice.choice([0.05, 0.1, 0.2, 0.35, 0.8]) if text[-1].isalnum() else 0.1
        zeros = dice.uniform(0.55, 0.95) if dice.chance(0.3) else 1.0
        fading = dice.uniform(0.92, 1) if dice.chance(0.3) and len(text) < 10 else 1.0
        uneven, drift = dice.uniform(0.03, 0.16), 0.0
        climb = dice.gauss(0, 0.06 * HEIGHT) * dice.chance(0.3 * (len(text) < 8))
        glyphs, gaps, last = [], [], ""
        for at, symbol in enumerate(text):
            if symbol != " ":
                size = dice.factor(uneven) * fading**at * (zeros if symbol == "0" else 1)
                glyph = self._glyph(symbol, size, closing=at == len(text) - 1 > 1)
                drift = 0.8 * drift + dice.gauss(0, 0.45 * uneven * HEIGHT)
                glyphs.append(
                    Glyph(glyph.ink, glyph.top + round(drift + climb * (at - len(text) / 2)))
                )
                gaps.append(HEIGHT * self._gap(last, symbol, spacing, around_signs))
            last = symbol
        writing, corners = in_a_row(glyphs, gaps, text)
        if spacing < 0.3 and dice.chance(0.4):
            self._join(writing, glyphs, corners)
        own_slant = self._source != "paths"
        slant = dice.gauss(0.07, 0.17) if own_slant else dice.gauss(0.17, 0.22)
        return slanted(writing, min(max(slant, -0.3), 0.75))

    def _gap(self, before: str, after: str, spacing: float, around_signs: float) -> float:
        dice = self._dice
        if before == " ":
            return dice.uniform(1.3, 2.6)
        gap = dice.gauss(spacing, 0.06 + 0.2 * spacing)
        if before in _SMALL or after in _SMALL:
            return max(0.6 * gap + dice.uniform(-0.16, 0.16), -0.16)
        if not (before + after).isalnum():
            wide = (
                0.4
                if before == "(" or after == ")"
                else dice.uniform(1, 2.6)
                if "=" in before + after
                else 1
            )
            return max(gap, 0) + around_signs * wide * dice.uniform(0.3, 1.3)
        return max(gap, -0.13) + dice.uniform(0.1, 0.4) * dice.chance(0.05)

    def _glyph(self, symbol: str, size: float, closing: bool) -> Glyph:
        dice, width = self._dice, self._width * self._dice.factor(0.14)
        lift = HEIGHT * (1 - size) * dice.uniform(0.4, 1)
        width /= size**0.5 if symbol == "0" else 1  # Small zeros are round, or flat.
        if symbol == OTHER:
            return scribble(dice, self._pen)
        if symbol.isdigit() and self._source == "mnist":
            ink = self._from_mnist(int(symbol))
            return Glyph(scaled(ink, size * width**0.7, size), round(lift + 20 - len(ink) / 2))
        if symbol not in STYLES or (self._source == "font" and symbol.isalnum()):
            glyph = fonts.glyph(self._font, symbol)
            return Glyph(scaled(glyph.ink, size * width, size), round(glyph.top * size + lift))
        if symbol not in self._habits or dice.chance(0.3):
            self._habits[symbol] = dice.choice(STYLES[symbol])
        turn, pen = dice.gauss(0, 0.06), self._pen
        if closing and symbol in "-=":  # The dash that closes an amount may run far, and climb.
            width, turn = width * dice.log_uniform(0.6, 4), dice.gauss(-0.1, 0.13)
            lift += dice.uniform(-0.45 if symbol == "-" else -0.2, 0.35) * HEIGHT
        if symbol in ".:":
            pen = max(pen, 2.4) * dice.uniform(1, 1.7)
        matrix = np.array([[width, width * turn], [dice.gauss(-turn, 0.05), 1]]) * (size * HEIGHT)
        curves = pen_curves(dice, self._habits[symbol], self._haste)
        if symbol.isdigit() and dice.chance(self._hooks):
            curves = _hooked(dice, curves)
        return drawn([curve @ matrix + (0, lift) for curve in curves], pen)

    def _from_mnist(self, digit: int) -> np.ndarray:
        images = self._mnist[digit]
        ink = cv2.resize(images[self._dice.randrange(len(images))], (56, 56))
        if not self._as_scanned:  # Blurred, a stroke peaks along its middle: a finer pen.
            soft = cv2.GaussianBlur(ink, (0, 0), 1.5).astype(np.float32)
            peak = np.maximum(cv2.dilate(soft, np.ones((5, 5), np.uint8)), 110)
            cut = 0.95 - 0.06 * self._pen
            ink = ((soft / peak - cut) * 1500).clip(0, 255).astype(np.uint8)
        return trimmed(ink).ink

    def _join(self, writing: Writing, glyphs: list[Glyph], corners: list[tuple[int, int]]) -> None:
        """The pen goes on to the next digit without lifting, most often between zeros."""
        dice, symbols = self._dice, writing.text.replace(" ", "")
        for at, pair in enumerate(map("".join, pairwise(symbols))):
            if not pair.isdigit() or not dice.chance(
                0.75 if pair == "00" or pair[0] == "5" else 0.2
            ):
                continue
            level = 0.12 if pair[0] in "0589" else 0.88 if pair[0] == "2" else 0.6
            ends = []
            for place, share, side in ((at, level, -1), (at + 1, 0.1, 0)):
                ink, (x, y) = glyphs[place].ink, corners[place]
                row = int(len(ink) * (share + dice.uniform(-0.08, 0.1)))
                if len(columns := np.flatnonzero(ink[row] > 100)):
                    ends.append((x + columns[side], y + row))
            if len(ends) == 2:
                sag = np.mean(ends, axis=0) + np.array([0, dice.gauss(1, 2)])
                curve = smooth(np.array([ends[0], sag, ends[1]]))
                stroke(
                    writing.ink, [curve], self._pen * dice.uniform(0.5, 1), dice.randint(150, 255)
                )
