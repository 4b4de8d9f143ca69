"""What there is to learn."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Problem:
    """Labelled images in the form that fitting and splitting need.

    Attributes
    ----------
    images : (n, h, w) or (n, h, w, 3) uint8
    y : (n,) class numbers, below `class_count`
    groups : (n,) equal for images that must stay on one side of a split
    weights : (n,) how much each image counts in fitting
    copies : (n,) how many augmented copies of each image to learn from as well, if any
    """

    images: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    weights: np.ndarray
    class_count: int
    copies: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "Problem":
        arrays = self.images[rows], self.y[rows], self.groups[rows], self.weights[rows]
        return Problem(
            *arrays, self.class_count, None if self.copies is None else self.copies[rows]
        )
