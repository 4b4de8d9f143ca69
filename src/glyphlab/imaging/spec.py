"""The shape of images, and the only place where an array's shape is interpreted."""

import math
from dataclasses import dataclass, replace

import numpy as np

from glyphlab.wording import shown_size

MOST_SPARE = 2  # Beside its pixels, a row may hold an id and a label.
_CHANNELS = (1, 3, 4)


@dataclass(frozen=True)
class ImageSpec:
    """What every image of a set or a model is like. A grey image has no axis for its channel."""

    height: int
    width: int
    channels: int = 1

    def __str__(self) -> str:
        return shown_size(self.shape)

    @property
    def size(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def shape(self) -> tuple[int, ...]:
        return self.size if self.channels == 1 else (*self.size, self.channels)

    @property
    def values(self) -> int:
        """The length of an image as a flat row."""
        return math.prod(self.shape)


def row_spec(length: int, *expected: ImageSpec | None, spare: int = 0) -> ImageSpec | None:
    """The image in a flat row that has up to `spare` other values.

    It is as `expected`, or of such a size with the other number of channels, or grey and square.
    """
    side, given = math.isqrt(length), list(filter(None, expected))
    others = [replace(spec, channels=4 - spec.channels) for spec in given]
    specs = given + others + [ImageSpec(side, side)] * (side > 1)
    return next((spec for spec in specs if 0 <= length - spec.values <= spare), None)


def is_picture_shape(shape: tuple[int, ...], *expected: ImageSpec) -> bool:
    """Whether an array is one picture. Given a spec, images or rows that may fit it are not."""
    if any(spec.shape == shape or spec.size == shape[1:] for spec in expected):
        return False
    if len(shape) == 2 and expected:
        found = row_spec(shape[1], *expected, spare=MOST_SPARE)
        fits = found and found.size in [spec.size for spec in expected]
        flat = fits or (row_spec(shape[1]) and shape[0] != shape[1])
        return not flat and max(shape) <= 3 * min(shape)
    return len(shape) == 2 or (len(shape) == 3 and shape[2] in _CHANNELS)


def as_stack(array: np.ndarray, *expected: ImageSpec | None) -> np.ndarray:
    """(n, h, w), or (n, h, w, channels) in colour. Rows that hold more than pixels stay flat."""
    sizes = [spec.size for spec in expected if spec]
    alone = array.shape[:2] in sizes and array.shape[1:] not in sizes
    if array.ndim == 1 or (alone and is_picture_shape(array.shape)):
        array = array[None]
    if array.ndim == 4:
        if array.shape[3] not in _CHANNELS:  # PyTorch puts channels first.
            array = np.moveaxis(array, 1, 3)
        return array[..., 0] if array.shape[3] == 1 else array
    if array.ndim == 2 and array.dtype.kind in "biuf":
        spec = row_spec(array.shape[1], *expected, spare=MOST_SPARE)
        if spec and spec.values == array.shape[1]:
            return array.reshape(-1, *spec.shape)
    return array
