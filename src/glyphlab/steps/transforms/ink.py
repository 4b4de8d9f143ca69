"""Telling ink from paper."""

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.imaging.polarity import has_light_ink
from glyphlab.steps.base import Transform


class InkTransform(Transform):
    """A transform that finds out whether the ink is light or dark."""

    takes = "images"

    def rows_needed(self) -> int:
        return 500

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        mean = x.mean(axis=0)
        paper = mean @ _border_weights(self.shape_in_)
        self.dark_ink_ = not has_light_ink(mean.reshape(self.shape_in_), paper)
        return self.shape_in_

    def _ink(self, g: Graph, x: Value) -> tuple[Value, Value]:
        """How far each pixel stands out from its image's paper, and that paper's level."""
        g.limit_batch(64)
        x = x.cast()
        paper = x @ _border_weights(self.shape_in_)[:, None]
        return g.op("Relu", paper - x if self.dark_ink_ else x - paper), paper


def _border_weights(shape: tuple[int, ...]) -> np.ndarray:
    """(h * w,) weights that average an image's outermost pixels."""
    border = np.ones(shape)
    border[1:-1, 1:-1] = 0
    return border.ravel() / border.sum()
