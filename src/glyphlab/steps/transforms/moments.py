"""Normalising a symbol's position, slant and size by the moments of its ink."""

from typing import Annotated, Any

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.rules import POSITIVE, whole, with_parameters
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
        return self.size, self.size

    def emit(self, g: Graph, x: Value) -> Value:
        ink, _ = self._ink(g, x)
        # Interpolation skips pixels when it shrinks much, and thin strokes would break up.
        shape = scaled_shape(self.shape_in_, min(max(self.shape_in_), 3 * self.size // 2))
        ink = resize(ink, self.shape_in_, shape)
        centre_x, centre_y, slant, width, height = _measure(g, ink, shape)
        # A narrow symbol is widened only part of the way, so that a 1 does not become a block.
        longer = g.op("Max", width, height)

        def extent(side: Value) -> Value:
            share = g.op("Sqrt", g.op("Sin", side / longer * (np.pi / 2)))
            return side / share * (self.spread / self.size)

        step_x, step_y = extent(width), extent(height)
        mapping = (centre_x, step_x, slant * step_y, centre_y, step_y)
        return _resample(g, ink, shape, self.shape_out_, mapping)


class Deskew(InkTransform):
    """Centre each symbol and remove its slant, keeping its size and its shades."""

    gives = "images"

    def emit(self, g: Graph, x: Value) -> Value:
        ink, paper = self._ink(g, x)
        centre_x, centre_y, slant, _, _ = _measure(g, ink, self.shape_in_)
        one = slant * 0 + 1
        mapping = (centre_x, one, slant, centre_y, one)
        return _resample(g, x.cast() - paper, self.shape_in_, self.shape_in_, mapping) + paper


def _coordinates(shape: tuple[int, ...]) -> Any:
    """Each pixel's x and y, counted from the middle of the image."""
    rows, columns = np.indices(shape).reshape(2, -1)
    return columns - (shape[1] - 1) / 2, rows - (shape[0] - 1) / 2


def _measure(g: Graph, ink: Value, shape: tuple[int, ...]) -> tuple[Value, ...]:
    """The ink's centre x and y, its slant, and its deviations across and down once upright."""
    x, y = _coordinates(shape)
    sums = ink.reshape(len(x)) @ np.column_stack([x * 0 + 1, x, y, x * x, x * y, y * y])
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
    """With `mapping` (a, b, c, d, e), new pixel (x, y) is old pixel (a + bx + cy, d + ey)."""
    x, y = _coordinates(new)
    basis = np.zeros((5, len(x), 2))
    basis[:3, :, 0] = np.stack([x * 0 + 1, x, y]) * 2 / old[1]  # GridSample counts from -1 to 1.
    basis[3:, :, 1] = np.stack([x * 0 + 1, y]) * 2 / old[0]
    grid = g.op("Concat", *mapping, axis=1) @ basis.reshape(5, -1)
    return g.op("GridSample", images.reshape(1, *old), grid.reshape(*new, 2)).reshape(len(x))
