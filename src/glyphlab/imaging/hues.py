"""What colour pictures hold beyond their greys. Each function takes (..., h, w, 3) bytes."""

import math
from collections.abc import Sequence

import numpy as np

from glyphlab.imaging.colour import LUMA, grey_of
from glyphlab.imaging.measures import quantile
from glyphlab.imaging.polarity import paper_of

_SIDE = 96  # So many pixels a side are enough to see a picture's colours.
_NOISE = 8  # Levels of a channel, as a scanner or JPEG adds to grey.


def with_channels(images: np.ndarray, channels: int) -> np.ndarray:
    """A stack as (n, h, w) for one channel, or as (n, h, w, 3)."""
    if channels == 1:
        return grey_of(images)
    return images if images.ndim == 4 else images[..., None].repeat(3, axis=3)


def paper_colour(images: np.ndarray) -> np.ndarray:
    """(..., 3) the colour of the background."""
    return paper_of(np.moveaxis(images, -1, -3)).astype(np.uint8)


def departure(images: np.ndarray) -> np.ndarray:
    """(..., h, w) how far each pixel is from the background. In grey, yellow is lost on white."""
    paper = paper_colour(images)[..., None, None, :]
    red, green, blue = np.moveaxis(np.maximum(images, paper) - np.minimum(images, paper), -1, 0)
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def is_grey(picture: np.ndarray) -> bool:
    return _strongest(_hues(_pixels(picture))) <= _NOISE


def has_one_tint(pictures: Sequence[np.ndarray]) -> bool:
    """Whether a pixel's grey gives its colour in nearly all, as with one ink on one paper."""
    each = [_pixels(picture) for picture in pictures]
    pixels = np.concatenate(each)
    greys, hues = pixels @ LUMA, _hues(pixels)
    greys, hues = greys - greys.mean(), hues - hues.mean(axis=0)
    unexplained = hues - np.outer(greys, greys @ hues / max(greys @ greys, 1))
    parts = np.split(unexplained, np.cumsum(list(map(len, each)))[:-1])
    return bool(np.mean([_strongest(part) > _NOISE for part in parts]) < 0.1)


def tint_of(picture: np.ndarray) -> np.ndarray:
    """(6,) the hues of one picture's paper and ink."""
    away = departure(small := _small(picture))
    ink = small[away >= away.max() / 2].mean(axis=0)
    return _hues(np.array([paper_colour(small), ink], np.float32)).ravel()


def _small(picture: np.ndarray) -> np.ndarray:
    down, across = (math.ceil(side / _SIDE) for side in picture.shape[:2])
    return picture[::down, ::across]


def _pixels(picture: np.ndarray) -> np.ndarray:
    return _small(picture).reshape(-1, 3).astype(np.float32)


def _hues(pixels: np.ndarray) -> np.ndarray:
    return np.asarray(pixels - (pixels @ LUMA)[:, None])


def _strongest(hues: np.ndarray) -> float:
    return quantile(np.abs(hues), 0.999)
