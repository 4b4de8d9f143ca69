"""Telling ink from paper."""

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.imaging.colour import grey_of
from glyphlab.imaging.polarity import has_light_ink
from glyphlab.steps.base import Transform
from glyphlab.steps.transforms.channels import channels_first


class InkTransform(Transform):
    """A transform that finds out whether the ink is light or dark."""

    takes = "images"

    def rows_needed(self) -> int:
        return 500

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        mean = grey_of(x.mean(axis=0).reshape(1, *self.shape_in_)).ravel()
        paper = mean @ _border_weights(self.shape_in_)
        self.dark_ink_ = not has_light_ink(mean.reshape(self.shape_in_[:2]), paper)
        return self.shape_in_

    def _planes(self, g: Graph, x: Value) -> tuple[Value, Value]:
        """Each channel of each image as a row of its own, and the level of that row's paper."""
        g.limit_batch(64)
        weights = _border_weights(self.shape_in_)
        planes = channels_first(x.cast(), self.shape_in_).reshape(len(weights))
        return planes, planes @ weights[:, None]

    def _ink(self, g: Graph, planes: Value, paper: Value) -> Value:
        """How far each value of `_planes` stands out from its paper."""
        if len(self.shape_in_) == 3:  # Red on grey is lighter in one channel and darker in two.
            return g.op("Abs", planes - paper)
        return g.op("Relu", paper - planes if self.dark_ink_ else planes - paper)

    def _strongest(self, ink: Value, pixels: int) -> Value:
        """(n, pixels) each image's ink in the channel that shows it best."""
        if len(self.shape_in_) == 2:
            return ink.reshape(pixels)
        return ink.reshape(3, pixels).reduce("Max", 1, keep=False)


def _border_weights(shape: tuple[int, ...]) -> np.ndarray:
    """(h * w,) weights that average an image's outermost pixels."""
    border = np.ones(shape[:2])
    border[1:-1, 1:-1] = 0
    return border.ravel() / border.sum()
