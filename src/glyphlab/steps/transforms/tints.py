"""Features that say what colour each part of an image has."""

from typing import Annotated

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Transform
from glyphlab.steps.rules import whole, with_parameters
from glyphlab.steps.transforms.channels import channel_count, channels_first
from glyphlab.steps.transforms.resizing import averaging, pooling
from glyphlab.steps.transforms.values import white_of

_DARK = 0.1  # Of the brightest value. The hue of a darker part is mostly noise.
_BRIGHTNESS = 0.25  # Its weight beside hue. It changes more with the light.


@with_parameters
class Tints(Transform):
    """The mean colour around each of a few places: its share of each channel, and its brightness.

    Parameters
    ----------
    grid : colours are pooled around grid x grid places
    """

    takes = "images"
    gives = "vectors"

    grid: Annotated[int, whole(1, 32)] = 6

    def rows_needed(self) -> int:
        return 300

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        self.white_ = white_of(x)
        return (channel_count(self.shape_in_) * self.grid**2,)

    def emit(self, g: Graph, x: Value) -> Value:
        (h, w), channels = self.shape_in_[:2], channel_count(self.shape_in_)
        g.limit_batch(2**16 // (h * w))
        down, across = (averaging(pooling(side, self.grid, 0.4)) for side in (h, w))
        planes = channels_first(x.cast(), self.shape_in_).reshape(h, w)
        means = (down @ (planes @ (across.T / self.white_))).reshape(channels, self.grid**2)
        level = means.reduce("Mean", 1)
        hues = (means - level) / (g.op("Abs", level) + _DARK)
        tints = hues + level * _BRIGHTNESS if channels > 1 else level
        return tints.reshape(*self.shape_out_) / (1.5 * self.grid)
