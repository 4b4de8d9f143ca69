"""Colour inside a graph. A row holds an image's pixels in turn, each with its channels."""

import math

from glyphlab.graph.builder import Value
from glyphlab.imaging.colour import LUMA


def channel_count(shape: tuple[int, ...]) -> int:
    return math.prod(shape[2:])


def grey(x: Value, shape: tuple[int, ...]) -> Value:
    """(n, h * w) floats, from rows of images of this shape."""
    if len(shape) == 2:
        return x.cast()
    return (x.cast().reshape(3) @ LUMA[:, None]).reshape(shape[0] * shape[1])


def channels_first(x: Value, shape: tuple[int, ...]) -> Value:
    """(n, channels, h, w), from rows of images of this shape."""
    if channel_count(shape) == 1:
        return x.reshape(1, *shape[:2])
    return x.graph.op("Transpose", x.reshape(*shape), perm=[0, 3, 1, 2])


def as_rows(x: Value, shape: tuple[int, ...]) -> Value:
    """The reverse of `channels_first`."""
    if channel_count(shape) > 1:
        x = x.graph.op("Transpose", x, perm=[0, 2, 3, 1])
    return x.reshape(math.prod(shape))
