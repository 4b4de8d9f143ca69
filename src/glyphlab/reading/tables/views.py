"""The picture of a cell as a model gets it, and another view for when that leaves doubt."""

import cv2
import numpy as np

_HEIGHT = 40  # Pixels, to which a cell is brought.
_RADIUS, _ROUNDS = 4, 20
_TALLEST = 60  # Pixels. A row model would search a taller cell for rows, when in doubt.


def first_view(picture: np.ndarray) -> np.ndarray:
    """Several symbols lose most of their margins, which leaves more pixels for their strokes."""
    if picture.shape[1] > 1.4 * len(picture):
        margin = round(0.12 * len(picture))
        picture = picture[margin : len(picture) - margin, margin : picture.shape[1] - margin]
    return _at_height(picture, min(len(picture), _TALLEST))


def second_view(picture: np.ndarray, blurred: bool) -> np.ndarray:
    return _sharpened(picture) if blurred else _thickened(first_view(picture))


def is_blurred(picture: np.ndarray) -> bool:
    """Whether even its steepest edges take about as long to rise as a stroke is wide."""
    depth = _depth(_at_height(picture, _HEIGHT))
    slopes = np.hypot(*np.gradient(depth))
    return bool(_RADIUS * np.quantile(slopes, 0.98) < np.quantile(depth, 0.98))


def _sharpened(picture: np.ndarray) -> np.ndarray:
    """(h, w, 3) bytes, by Richardson-Lucy deconvolution. A lens spreads a point into a disc."""
    y, x = np.mgrid[-7:8, -7:8]
    disc = cv2.GaussianBlur(np.clip(_RADIUS + 0.5 - np.hypot(x, y), 0, 1), None, 1)
    disc /= disc.sum()
    seen = sharp = _depth(_at_height(picture, _HEIGHT)) + 0.5
    for _ in range(_ROUNDS):
        sharp = sharp * cv2.filter2D(seen / cv2.filter2D(sharp, -1, disc), -1, disc)
    return _drawn(sharp / np.quantile(sharp, 0.97))


def _thickened(picture: np.ndarray) -> np.ndarray:
    """Worn print has all but lost the hairlines that tell 8 from 9, and 4 from 1."""
    depth = cv2.dilate(_depth(picture), np.ones((2, 2), np.uint8))
    return _drawn(depth / (0.75 * np.quantile(depth, 0.97) + 1))


def _at_height(picture: np.ndarray, height: int) -> np.ndarray:
    width = max(round(picture.shape[1] * height / len(picture)), 2)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def _depth(picture: np.ndarray) -> np.ndarray:
    """How much darker than the paper each pixel is."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.maximum(np.quantile(grey, 0.7) - grey, 0)


def _drawn(ink: np.ndarray) -> np.ndarray:
    return np.dstack([(230 - 200 * np.minimum(ink, 1.1)).astype(np.uint8)] * 3)
