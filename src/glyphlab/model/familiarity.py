"""How much an image resembles the training images, whatever the classifier makes of it.

Softmax only ranks the known classes. This measures the distance to the nearest of a few hundred
prototypes, which lie in the training images' principal subspace.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.imaging.spec import ImageSpec

_SIDE, _COLOUR_SIDE = 32, 20  # Larger images are averaged down to at most this.
_COMPONENTS = 48
_PROTOTYPES = 256
_FITTED, _MEASURED = 2500, 4000  # Images.
_MOST_PIXELS = 2**25  # In each of those samples.
STRANGERS = 0.004  # The share of unseen images that may be called unfamiliar.


@dataclass(frozen=True)
class Familiarity:
    """`limit` is the squared distance at which familiarity is one half."""

    mean: np.ndarray
    scale: np.ndarray
    axes: np.ndarray
    prototypes: np.ndarray
    limit: float

    @classmethod
    def fit(cls, images: np.ndarray, unseen: np.ndarray) -> Self:
        """Learn from `images[~unseen]`, and set the limit on the rest."""
        rng = np.random.default_rng(0)
        most = max(64, _MOST_PIXELS // images[0].size)
        known, others = (
            _features(images[np.sort(rng.permutation(np.flatnonzero(rows))[: min(count, most)])])
            for rows, count in ((~unseen, _FITTED), (unseen, _MEASURED))
        )
        mean, spread = known.mean(axis=0), known.std(axis=0)
        # Ink where the training images never have any counts for more.
        scale = 1 / (spread + 0.3 * spread.max() + 0.3)
        known, others = (known - mean) * scale, (others - mean) * scale
        axes = known[: max(1, min(_COMPONENTS, len(known) // 4, known.shape[1] // 2))].T
        for _ in range(3):  # Subspace iteration.
            axes = np.linalg.qr(known.T @ (known @ axes))[0]
        prototypes = _centres(known @ axes, rng)
        distances = (others**2).sum(axis=1) + _gaps(others @ axes, prototypes).min(axis=1)
        # The largest of a few distances says little about the largest of many.
        slack = 1 + 4 / math.sqrt(len(others)) * (len(others) * STRANGERS < 1)
        limit = float(np.quantile(distances, 1 - STRANGERS)) * slack
        return cls(mean, scale, axes, prototypes, max(limit, 1.0))

    def emit(self, g: Graph, images: Value, spec: ImageSpec) -> Value:
        """(n,) from 1 for a typical image down to 0, for images as flat bytes."""
        x, block = images.cast(), _block(spec)
        if spec.channels > 1:
            x = g.op("Transpose", x.reshape(*spec.shape), perm=(0, 3, 1, 2))
        if block != (1, 1):
            planes = x.reshape(spec.channels, *spec.size)
            x = g.op("AveragePool", planes, kernel_shape=block, strides=block)
        x = (g.op("Sqrt", x.reshape(len(self.mean))) - self.mean) * self.scale
        gaps = x @ self.axes @ (-2 * self.prototypes.T) + (self.prototypes**2).sum(axis=1)
        distance = x.reduce("SumSquare", 1, keep=False) + gaps.reduce("Min", 1, keep=False)
        return g.op("Reciprocal", g.op("Pow", distance / self.limit, 4.0) + 1.0)


def _block(spec: ImageSpec) -> tuple[int, int]:
    side = _SIDE if spec.channels == 1 else _COLOUR_SIDE
    return math.ceil(spec.height / side), math.ceil(spec.width / side)


def _features(images: np.ndarray) -> np.ndarray:
    """Square roots, so that a dim shape is as far from black as a bright one, nearly."""
    spec = ImageSpec(*images.shape[1:])
    (h, w), (down, across) = spec.size, _block(spec)
    images = images[:, : h - h % down, : w - w % across]
    bands = images.reshape(len(images), h // down, down, -1, across * spec.channels)
    rows = bands.sum(axis=2, dtype=np.float32).reshape(-1, across, spec.channels)
    sums = sum(rows[:, at] for at in range(across))
    planes = np.moveaxis(np.reshape(sums, (len(images), -1, spec.channels)), 2, 1)
    return np.sqrt(planes.reshape(len(images), -1) / np.float32(down * across))


def _gaps(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Squared distances, less each point's own squared length."""
    return (centres**2).sum(axis=1) - 2 * points @ centres.T


def _centres(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A few rounds of k-means."""
    centres = rng.permutation(points)[: min(_PROTOTYPES, max(1, len(points) // 4))]
    for _ in range(3):
        members = _gaps(points, centres).argmin(axis=1) == np.arange(len(centres))[:, None]
        members = members[members.any(axis=1)].astype(np.float32)
        centres = members @ points / members.sum(axis=1, keepdims=True)
    return centres
