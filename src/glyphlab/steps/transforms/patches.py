"""Features that say how much of each common little pattern lies in each part of a photo."""

from typing import Annotated

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.graph.runner import Runner
from glyphlab.steps.base import Transform
from glyphlab.steps.patch_statistics import random_patches, whitening_filters
from glyphlab.steps.rules import Seed, whole, with_parameters
from glyphlab.steps.transforms.channels import channel_count, channels_first
from glyphlab.steps.transforms.resizing import averaging, pooling, resize, scaled_shape

_SIDE = 32  # Images are brought to this, so that a patch is always a fifth of one.
_PATCH, _STRIDE = 6, 2
_SAMPLED = 80  # Patches for each pattern, but at least enough to whiten.
_FAINT = 3 / 255  # Of the brightest value. A patch with less contrast is not stretched.
_NOISE = 0.1  # Of a pixel's variance. Whitening leaves weaker components small.
_THRESHOLD = 0.5  # In standard deviations of the responses.
_ROUNDS = 4
_LENGTH = 3.0  # Makes these features vary about as much as gradients do.


@with_parameters
class Patches(Transform):
    """Match each patch against patterns that k-means finds, and pool the matches by place.

    Suits photos, in colour or grey. The method follows Coates, Lee and Ng (2011).

    Parameters
    ----------
    count : how many patterns to learn
    grid : matches are pooled around grid x grid places
    seed : sets the patches that are learned from
    """

    takes = "images"
    gives = "vectors"

    count: Annotated[int, whole(1, 4096)] = 128
    grid: Annotated[int, whole(1, 14)] = 4
    seed: Seed = 0

    def rows_needed(self) -> int:
        return 300

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        rng = np.random.default_rng(self.seed)
        self.faint_ = float(_FAINT * np.abs(x).max()) ** 2 or 1.0
        g = Graph()
        g.output("out", self._scaled(g.input("rows", x.dtype, ("n", x.shape[1]))))
        (images,) = Runner(g.serialize(), 32).run(x, ["out"])
        patches = random_patches(
            np.moveaxis(images, 1, 3), _PATCH, _SAMPLED * max(self.count, 64), rng
        )
        patches -= patches.mean(axis=1, keepdims=True)
        patches /= np.sqrt(np.mean(patches**2, axis=1, keepdims=True) + self.faint_)
        mean = patches.mean(axis=0)
        whitening = whitening_filters(patches - mean, _NOISE)
        white = (patches - mean) @ whitening.T
        patterns = _spherical_k_means(white, self.count)
        filters = patterns @ whitening / ((white @ patterns.T).std() or 1)
        filters -= filters.mean(axis=1, keepdims=True)  # So the graph need not centre each patch.
        self.thresholds_ = filters @ mean + np.float32(_THRESHOLD)
        self.filters_ = filters.reshape(self.count, -1, _PATCH, _PATCH)
        return (self.count * self.grid**2,)

    def _size(self) -> tuple[int, int]:
        h, w = scaled_shape(self.shape_in_[:2], _SIDE)
        return max(h, _PATCH), max(w, _PATCH)

    def _scaled(self, x: Value) -> Value:
        planes = resize(channels_first(x.cast(), self.shape_in_), self.shape_in_[:2], self._size())
        return planes.reshape(channel_count(self.shape_in_), *self._size())

    def emit(self, g: Graph, x: Value) -> Value:
        g.limit_batch(512 // self.count)
        images = self._scaled(x)

        def patch_means(values: Value) -> Value:
            window = {"kernel_shape": [_PATCH] * 2, "strides": [_STRIDE] * 2}
            return g.op("AveragePool", values.reduce("Mean", 1), **window)

        mean = patch_means(images)
        variance = g.op("Relu", patch_means(images * images) - mean * mean) + self.faint_
        responses = g.op("Conv", images, self.filters_, strides=[_STRIDE] * 2)
        responses = responses * g.op("Reciprocal", g.op("Sqrt", variance))
        matches = g.op("Relu", responses - self.thresholds_[:, None, None])
        down, across = (pooling((n - _PATCH) // _STRIDE + 1, self.grid, 0.5) for n in self._size())
        places = np.kron(down, across)
        places = np.where(places > 1e-6, averaging(places), 0)
        pooled = (matches.reshape(places.shape[1]) @ places.T).reshape(*self.shape_out_)
        return g.op("Sqrt", pooled * (_LENGTH**2 / self.shape_out_[0]))


def _spherical_k_means(points: np.ndarray, count: int) -> np.ndarray:
    """(count, d) directions of unit length, from points in random order."""
    centres = points[:count].copy()
    for turn in range(_ROUNDS + 1):
        if turn:
            products = points @ centres.T
            centres += (products * (products == products.max(axis=1, keepdims=True))).T @ points
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + np.float32(1e-12)
    return centres
