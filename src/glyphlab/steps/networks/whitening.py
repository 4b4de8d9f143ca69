"""A fixed first convolution for photos, which decorrelates the pixels of each patch.

Neighbouring pixels and channels are nearly equal, so a network spends its first epochs on learning
to subtract them. With that done for it, it learns several times as fast (D. Page, 2019).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.patch_statistics import random_patches, whitening_filters

_GRID = 16  # About this many patches lie along the shorter side.
_LONGEST_STRIDE = 4
_MOST_UNITS = 32
_MOST_PATCHES = 20_000
_NOISE = 2e-3  # Of a pixel's variance. Weaker components are mostly compression, and stay small.


@dataclass(frozen=True, eq=False)
class Whitening:
    """`filters` is (units, channels, h, w). Patches lie `stride` apart, and overlap."""

    filters: np.ndarray
    stride: int

    @classmethod
    def fit(cls, images: np.ndarray) -> Self:
        """From (n, h, w, channels) floats around 0."""
        stride = int(np.clip(round(min(images.shape[1:3]) / _GRID), 1, _LONGEST_STRIDE))
        side = 2 * stride if stride > 1 else 3
        patches = random_patches(images, side, _MOST_PATCHES, np.random.default_rng(0))
        filters = whitening_filters(patches, _NOISE * stride**2)[:_MOST_UNITS]
        return cls(filters.reshape(len(filters), -1, side, side), stride)

    @property
    def padding(self) -> int:
        return (self.filters.shape[2] - self.stride + 1) // 2

    def output(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        spare = 2 * self.padding - self.filters.shape[2]
        return (*((side + spare) // self.stride + 1 for side in shape[:2]), len(self.filters))

    def emit(self, g: Graph, x: Value) -> Value:
        return g.op("Conv", x, self.filters, pads=[self.padding] * 4, strides=[self.stride] * 2)
