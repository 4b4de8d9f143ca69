"""Counting a symbol's closed loops."""

from typing import Annotated

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.rules import SHARE, with_parameters
from glyphlab.steps.transforms.ink import InkTransform


@with_parameters
class Loops(InkTransform):
    """Add the number of closed loops (two in an 8) as a last feature after the pixels.

    Parameters
    ----------
    threshold : a pixel is ink from this share of its image's strongest ink
    """

    gives = "vectors"

    threshold: Annotated[float, SHARE] = 0.4

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        super()._fit(x)
        return (x.shape[1] + 1,)

    def emit(self, g: Graph, x: Value) -> Value:
        h, w = size = self.shape_in_[:2]
        ink = self._strongest(self._ink(g, *self._planes(g, x)), h * w)
        limit = g.op("Max", ink.reduce("Max", 1) * self.threshold, 1e-30)
        paper = g.op("Less", ink, limit, dtype=bool).cast().reshape(h, w)
        count = _count_enclosed(g, paper, size)
        if x.is_bytes:
            count = g.op("Min", count, 255.0).cast(np.uint8)
        return g.op("Concat", x, count, axis=1)


def _count_enclosed(g: Graph, paper: Value, shape: tuple[int, ...]) -> Value:
    """(n, 1) regions of paper that do not reach the edge.

    Each pixel of paper starts with a number of its own and takes the largest beside it, until each
    region holds one. The Euler number is cheaper, but miscounts a symbol that is in several pieces.
    """
    h, w = shape[0] + 2, shape[1] + 2
    numbers = np.arange(1.0, shape[0] * shape[1] + 1).reshape(shape)
    outside = float(h * w)
    start = np.pad(numbers, 1, constant_values=outside).ravel()
    paper = g.op("Pad", paper, np.array([0, 1, 1, 0, 1, 1]), 1.0).reshape(h * w)

    def inner_rows(x: Value, offset: int) -> Value:
        return g.op("Slice", x, *np.array([[w + offset], [(h - 1) * w + offset], [1]]))

    inner_paper = inner_rows(paper, 0)

    def flood(x: Value) -> Value:
        largest = g.op("Max", *(inner_rows(x, offset) for offset in (0, -1, 1, -w, w)))
        return g.op("Pad", largest * inner_paper, np.array([0, w, 0, w]), outside)

    regions = g.until_stable(flood, paper * start)
    own = np.where(start == outside, -1, start)
    return g.op("Equal", regions, own, dtype=bool).cast().reduce("Sum", 1)
