"""Transforms that change each pixel or feature on its own."""

from typing import Annotated

import numpy as np

from glyphlab import cores
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Transform
from glyphlab.steps.rules import POSITIVE, with_parameters


def white_of(x: np.ndarray) -> float:
    """The top of the scale that these pixels are on."""
    return 255.0 if x.max() > 1 else 1.0


@with_parameters
class Contrast(Transform):
    """255 * (x / 255) ** power. Below 1 it thickens light strokes; above 1 it thins them.

    If no training value is above 1, white is taken to be 1 instead of 255.

    Parameters
    ----------
    power : the exponent
    """

    power: Annotated[float, POSITIVE] = 0.5

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        self.white_ = white_of(x)
        return self.shape_in_

    def emit(self, g: Graph, x: Value) -> Value:
        g.limit_batch(128)
        share = g.op("Clip", x.cast() / self.white_, -1.0, 1.0)
        curved = g.op("Pow", g.op("Abs", share), float(self.power))
        return g.op("Sign", share) * curved * self.white_


class _Rescaling(Transform):
    offset_: np.ndarray
    scale_: np.ndarray

    def emit(self, g: Graph, x: Value) -> Value:
        g.limit_batch(128)
        return (x.cast() - self.offset_) / np.where(self.scale_ > 0, self.scale_, 1)


class Standardize(_Rescaling):
    """Give each pixel or feature a mean of 0 and a variance of 1."""

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        self.offset_ = x.mean(axis=0, dtype=np.float64)
        deviations = (x[part] - self.offset_ for part in cores.slices(len(x), 128))
        squares = sum(np.einsum("ij,ij->j", d, d) for d in deviations)
        # A constant column must not be divided by the rounding error of its mean.
        self.scale_ = np.where(np.ptp(x, axis=0) > 0, np.sqrt(squares / len(x)), 0)
        return self.shape_in_


class MinMax(_Rescaling):
    """Bring each pixel or feature to the range from 0 to 1."""

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        self.offset_ = x.min(axis=0).astype(np.float64)
        self.scale_ = x.max(axis=0) - self.offset_
        return self.shape_in_
