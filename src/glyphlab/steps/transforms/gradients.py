"""Features that say how much edge of each direction lies in each part of an image."""

from typing import Annotated

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Transform
from glyphlab.steps.rules import POSITIVE, whole, with_parameters
from glyphlab.steps.transforms.channels import grey
from glyphlab.steps.transforms.resizing import pooling, resize, scaled_shape

_SIDES = (24, 64)  # Smaller images are enlarged first, and larger ones shrunk.


@with_parameters
class Gradients(Transform):
    """Edge strength by direction and place, as a vector of unit length.

    The features do not change with an image's brightness or contrast. The method follows Liu,
    Nakashima, Sako and Fujisawa's gradient features.

    Parameters
    ----------
    directions : how many directions the full circle is split into
    grid : edges are pooled around grid x grid places
    blur : standard deviation of the pooling, as a share of the distance between places
    """

    takes = "images"
    gives = "vectors"

    directions: Annotated[int, whole(4, 64)] = 16
    grid: Annotated[int, whole(1, 32)] = 7
    blur: Annotated[float, POSITIVE] = 0.55

    def rows_needed(self) -> int:
        return 1

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        return (self.directions * self.grid**2,)

    def emit(self, g: Graph, x: Value) -> Value:
        size = self.shape_in_[:2]
        h, w = scaled_shape(size, int(np.clip(max(size), *_SIDES)))
        g.limit_batch(32 * 28 * 28 // (h * w))
        images = resize(grey(x, self.shape_in_), size, (h, w)).reshape(1, h, w)
        images = g.op("Pad", images, np.array([0, 0, 1, 1, 0, 0, 1, 1]), mode="edge")
        slopes, narrowing = _direction_filters(self.directions)
        edges = g.op("Relu", g.op("Conv", g.op("Relu", g.op("Conv", images, slopes)), narrowing))
        # With the directions last, both poolings are wide matrix products.
        edges = g.op("Transpose", edges, perm=[0, 2, 3, 1]).reshape(h, w * self.directions)
        bands = (pooling(h, self.grid, self.blur) @ edges).reshape(w, self.directions)
        pooled = (pooling(w, self.grid, self.blur) @ bands).reshape(*self.shape_out_)
        return g.op("Sqrt", pooled / g.op("Max", pooled.reduce("Sum", 1), 1e-30))


def _direction_filters(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Two convolutions that, each with a ReLU, share a gradient between the nearest directions.

    The first gives Sobel derivatives. Across the directions, a rectified derivative is half a
    cosine wave, whose second difference is zero but for a narrow peak at either end. The second
    convolution takes that difference, and subtracts the opposite direction to cancel one peak.
    """
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    step = 2 * np.pi / count
    angles = np.arange(count)[:, None, None, None] * step
    slopes = np.cos(angles) * sobel + np.sin(angles) * sobel.T
    same = np.eye(count)
    narrowing = np.roll(same, 1, 1) + np.roll(same, -1, 1) - 2 * np.cos(step) * same
    narrowing -= 2 * np.roll(same, -(count // 4), 1)
    return slopes, narrowing[:, :, None, None]
