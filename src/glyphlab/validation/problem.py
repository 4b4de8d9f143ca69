"""What there is to learn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Problem:
    """Labelled images in the form that fitting and splitting need.

    Attributes
    ----------
    images : (n, h, w) uint8
    y : (n,) class numbers, below `class_count`
    groups : (n,) equal for images that must stay on one side of a split
    weights : (n,) how much each image counts in fitting
    expand : adds copies after the images. It gets only the training side of a split
    """

    images: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    weights: np.ndarray
    class_count: int
    expand: "Callable[[Problem], Problem] | None" = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "Problem":
        arrays = self.images[rows], self.y[rows], self.groups[rows], self.weights[rows]
        return Problem(*arrays, self.class_count, self.expand)

    def for_fitting(self) -> "Problem":
        return self.expand(self) if self.expand else self
