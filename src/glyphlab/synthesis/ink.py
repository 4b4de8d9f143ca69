"""Ink on a plain ground: single glyphs, and rows of them. Ink is 255 and the ground is 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

HEIGHT = 40  # Pixels to the height of a digit.
_SUBPIXEL_BITS = 4

Box = tuple[float, ...]  # Left, top, right and bottom.


class Glyph(NamedTuple):
    """`top` is how far the ink starts below the top of a digit."""

    ink: np.ndarray
    top: int = 0


@dataclass(frozen=True, eq=False)
class Writing:
    """A row's `ink`, its `text`, and the `box` of its symbols. The ink may hold more than those."""

    ink: np.ndarray
    text: str
    box: Box


def trimmed(ink: np.ndarray, top: int = 0) -> Glyph:
    x, y, width, height = cv2.boundingRect(ink)
    return Glyph(ink[y : y + max(height, 1), x : x + max(width, 1)], top + y)


def scaled(ink: np.ndarray, across: float, down: float) -> np.ndarray:
    size = max(1, round(ink.shape[1] * across)), max(1, round(ink.shape[0] * down))
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA if down < 0.6 else cv2.INTER_LINEAR)


def paste(canvas: np.ndarray, ink: np.ndarray, left: float, top: float) -> None:
    """Add `ink` to `canvas`, as far as it lies on it."""
    x, y = round(left), round(top)
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    place = canvas[max(y, 0) :, max(x, 0) :][: ink.shape[0], : ink.shape[1]]
    np.maximum(place, ink[: place.shape[0], : place.shape[1]], out=place)


def stroke(canvas: np.ndarray, curves: Sequence[object], width: float, value: int = 255) -> None:
    """Draw lines through each curve's (x, y) points."""
    points = [(np.asarray(curve) * 2**_SUBPIXEL_BITS).astype(np.int32) for curve in curves]
    thickness = max(1, round(width - 0.7))  # Antialiasing adds the rest.
    cv2.polylines(canvas, points, False, value, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def in_a_row(
    glyphs: Sequence[Glyph], gaps: Sequence[float], text: str
) -> tuple[Writing, list[tuple[int, int]]]:
    """The glyphs with a gap before each, and where each one's top left corner lies."""
    margin, right = HEIGHT // 2, 0.0
    lefts: list[int] = []
    for glyph, gap in zip(glyphs, gaps, strict=True):
        lefts.append(round(max(right + gap, lefts[-1] + 3)) if lefts else margin)
        right = max(right, lefts[-1] + glyph.ink.shape[1])
    top = min(0, *(glyph.top for glyph in glyphs))
    bottom = max(HEIGHT, *(glyph.top + len(glyph.ink) for glyph in glyphs))
    ink = np.zeros((bottom - top + 2 * margin, int(right) + margin), np.uint8)
    corners = [(left, glyph.top - top + margin) for left, glyph in zip(lefts, glyphs, strict=True)]
    for glyph, corner in zip(glyphs, corners, strict=True):
        paste(ink, glyph.ink, *corner)
    return Writing(ink, text, (margin, margin, right, bottom - top + margin)), corners


def slanted(writing: Writing, slant: float) -> Writing:
    """Leaning to the right by `slant` pixels for each pixel of height."""
    (h, w), (left, top, right, bottom) = writing.ink.shape, writing.box
    spare, lean = abs(slant) * h / 2, abs(slant) * (bottom - top) * 0.3
    matrix = np.array([[1, -slant, spare + slant * h / 2], [0, 1, 0]])
    ink = cv2.warpAffine(writing.ink, matrix, (w + int(2 * spare), h))
    return Writing(ink, writing.text, (left + spare - lean, top, right + spare + lean, bottom))
