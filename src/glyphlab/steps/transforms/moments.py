"""Normalising a symbol's position, slant and size by the moments of its ink."""

import math
from typing import Annotated, Any

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.rules import POSITIVE, whole, with_parameters
from glyphlab.steps.transforms.channels import as_rows, channel_count
from glyphlab.steps.transforms.ink import InkTransform
from glyphlab.steps.transforms.resizing import resize, scaled_shape


@with_parameters
class Moments(InkTransform):
    """Centre each symbol, remove its slant and bring it to a standard size.

    Suits ink on a plain background, light or dark. The result is light on black. The method
    follows Liu, Nakashima, Sako and Fujisawa's moment normalisation.

    Parameters
    ----------
    size : side of the square images that come out
    spread : how many standard deviations of the ink span the image
    """

    gives = "images"

    size: Annotated[int, whole(4, 256)] = 28
    spread: Annotated[float, POSITIVE] = 4.4

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        super()._fit(x)
        return self.size, self.size, *self.shape_in_[2:]

    def emit(self, g: Graph, x: Value) -> Value:
        ink, size = self._ink(g, *self._planes(g, x)), self.shape_in_[:2]
        # Interpolation skips pixels when it shrinks much, and thin strokes would break up.
        shape = scaled_shape(size, min(max(size), 3 * self.size // 2))
        ink = resize(ink, size, shape)
        strongest = self._strongest(ink, math.prod(shape))
        centre_x, centre_y, slant, width, height = _measure(g, strongest, shape)
        # A narrow symbol is widened only part of the way, so that a 1 does not become a block.
        longer = g.op("Max", width, height)

        def extent(side: Value) -> Value:
            share = g.op("Sqrt", g.op("Sin", side / longer * (np.pi / 2)))
            return side / share * (self.spread / self.size)

        step_x, step_y = extent(width), extent(height)
        mapping = (centre_x, step_x, slant * step_y, centre_y, step_y)
        return as_rows(_resample(g, ink, shape, self.shape_out_, mapping), self.shape_out_)


class Deskew(InkTransform):
    """Centre each symbol and remove its slant, keeping its size and its shades."""

    gives = "images"

    def emit(self, g: Graph, x: Value) -> Value:
        (planes, paper), shape = self._planes(g, x), self.shape_in_
        ink = self._strongest(self._ink(g, planes, paper), math.prod(shape[:2]))
        centre_x, centre_y, slant, _, _ = _measure(g, ink, shape[:2])
        one = slant * 0 + 1
        mapping = (centre_x, one, slant, centre_y, one)
        upright = _resample(g, planes - paper, shape[:2], shape, mapping)
        return as_rows(upright + paper.reshape(channel_count(shape), 1, 1), shape)


def _coordinates(shape: tuple[int, ...]) -> Any:
    """Each pixel's x and y, counted from the middle of the image."""
    rows, columns = np.indices(shape).reshape(2, -1)
    return columns - (shape[1] - 1) / 2, rows - (shape[0] - 1) / 2


def _measure(g: Graph, ink: Value, shape: tuple[int, ...]) -> tuple[Value, ...]:
    """The ink's centre x and y, its slant, and its deviations across and down once upright."""
    x, y = _coordinates(shape)
    sums = ink @ np.column_stack([x * 0 + 1, x, y, x * x, x * y, y * y])
    means = sums / g.op("Max", sums.take([0]), 1e-30)  # A blank image has no mass.
    mean_x, mean_y, xx, xy, yy = (means.take([i]) for i in range(1, 6))
    # A pixel is a square, not a point. Its own variance keeps thin lines from vanishing.
    down = yy - mean_y * mean_y + 1 / 12
    shared = xy - mean_x * mean_y
    # Beyond 45 degrees a stroke is not slanted writing but another symbol, such as a dash.
    slant = g.op("Clip", shared / down, -1.0, 1.0)
    across = xx - mean_x * mean_x + 1 / 12 - slant * (shared * 2 - slant * down)
    width, height = (g.op("Sqrt", g.op("Max", v, 1 / 12)) for v in (across, down))
    return mean_x, mean_y, slant, width, height


def _resample(
    g: Graph, images: Value, old: tuple[int, ...], new: tuple[int, ...], mapping: tuple[Value, ...]
) -> Value:
    """With `mapping` (a, b, c, d, e), new pixel (x, y) is old pixel (a + bx + cy, d + ey).

    `images` has a row for each channel, and the result is (n, channels, h, w). It is bilinear, with
    black all around. Rows stay rows, which makes it twice as fast as GridSample: they are blended
    by a product, and only places within them are looked up.
    """
    (a, b, c, d, e), (h, w), channels = mapping, old, channel_count(new)
    new_y, old_y = np.meshgrid(*(np.arange(n) - (n - 1) / 2 for n in (new[0], h)), indexing="ij")
    distances = g.op("Concat", d, e, axis=1) @ np.stack([np.ones(new_y.size), new_y.ravel()])
    weights = g.op("HardSigmoid", g.op("Abs", distances - old_y.ravel()), alpha=-1.0, beta=1.0)
    rows = (weights.reshape(1, new[0], h) @ images.reshape(channels, h, w)).reshape(w)

    # Two black pixels before a row and one after it stand for all that lie outside.
    x, y = np.tile(_coordinates(new[:2]), channels)
    terms = g.op("Concat", a + ((w - 1) / 2 + 2), b, c, axis=1)
    places = (terms @ np.stack([x * 0 + 1, x, y])).reshape(new[1])
    left = g.op("Clip", places.cast(np.int32), 0, w + 2)
    padding = np.eye(w, w + 3, 2)
    values, slopes = (
        g.op("GatherElements", rows @ matrix, left, axis=1)
        for matrix in (padding, np.eye(w, w + 3, 1) - padding)
    )
    return (values + slopes * (places - left.cast())).reshape(channels, *new[:2])
