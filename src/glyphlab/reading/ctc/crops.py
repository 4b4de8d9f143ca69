"""The part of a picture that holds one row, and where its symbols lie in the picture."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from glyphlab.model.row_input import HEIGHT, input_size
from glyphlab.reading.results import Box

_DETAIL = (
    3 * HEIGHT
)  # A taller crop is reduced first: averaging is faster than the graph's resizing.


@dataclass(frozen=True, eq=False)
class Crop:
    """(h, w, 3) `pixels`, and the (2, 3) matrix that takes their x and y into the picture."""

    pixels: np.ndarray
    matrix: np.ndarray
    bounds: tuple[int, int]  # The picture's height and width.

    @classmethod
    def of(cls, picture: np.ndarray, left: int = 0, right: int | None = None) -> "Crop":
        """The picture's columns from `left` to `right`."""
        pixels, factor = picture[:, left:right], max(1, len(picture) // _DETAIL)
        if factor > 1:
            pixels = np.asarray(Image.fromarray(pixels).reduce(factor))
        matrix = np.array([[factor, 0, left], [0, factor, 0]], float)
        return cls(pixels, matrix, (picture.shape[0], picture.shape[1]))

    def seen(self) -> np.ndarray:
        """As the model sees it."""
        size = input_size(*self.pixels.shape[:2])[::-1]
        return np.asarray(Image.fromarray(self.pixels).resize(size, Image.Resampling.BILINEAR))

    def in_picture(self, box: Box) -> Box:
        x, y, width, height = box
        corners = self.matrix @ [[x, x, x + width, x + width], [y, y + height] * 2, [1] * 4]
        left, top = (max(math.floor(low + 1e-6), 0) for low in corners.min(axis=1))
        right, bottom = np.minimum(np.ceil(corners.max(axis=1) - 1e-6), self.bounds[::-1])
        return left, top, max(int(right) - left, 1), max(int(bottom) - top, 1)

    def boxes(self, middles: list[float]) -> list[Box]:
        """The box of the ink around each of these rising shares of the width, in the crop."""
        if not middles:
            return []
        ink = _ink(self.pixels)
        h, w = ink.shape
        weight, places = ink.sum(axis=0), [min(int(share * w), w - 1) for share in middles]
        cuts = [max(places[0] - h, 0), *(_gap(weight, *ends) for ends in pairwise(places))]
        cuts.append(min(places[-1] + h, w))
        return [_bounds(ink, left, max(right, left + 1)) for left, right in pairwise(cuts)]


def _ink(pixels: np.ndarray) -> np.ndarray:
    """What stands out from the paper around it, less the lines that run across the crop."""
    import cv2  # Reading texts alone does not wait for this import.

    window = min(len(pixels) // 2 * 2 + 1, 255)
    paper = cv2.medianBlur(np.ascontiguousarray(pixels), max(window, 3))
    depth = cv2.absdiff(pixels, paper).max(axis=2)
    ink = depth > 0.6 * cv2.threshold(depth, 0, 1, cv2.THRESH_OTSU)[0]
    if ink.shape[1] > 1.5 * len(ink):
        ink[ink.mean(axis=1) > 0.8] = False
    ink[:, ink.mean(axis=0) > 0.97] = False
    return ink


def _gap(weight: np.ndarray, left: int, right: int) -> int:
    """The column with the least ink between two symbols; of several, the nearest to half way."""
    between = np.arange(left, right + 1)
    away = np.abs(between - (left + right) / 2) / len(between)
    return int(between[np.argmin(weight[between] + away * (1 + weight[between].mean()))])


def _bounds(ink: np.ndarray, left: int, right: int) -> Box:
    rows, columns = (np.flatnonzero(ink[:, left:right].any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return left, 0, right - left, len(ink)
    return left + int(columns[0]), int(rows[0]), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1
