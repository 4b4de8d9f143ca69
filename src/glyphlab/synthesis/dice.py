"""Random choices. A picture takes about a hundred, so each must be cheap."""

import math
import random
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class Dice(random.Random):
    """Python's generator for single numbers, and NumPy's as `arrays` for many at once.

    `portable` dice choose only among the fonts that every installation has.
    """

    def __init__(self, seed: int, portable: bool = False) -> None:
        super().__init__(seed)
        self.portable = portable
        self.arrays = np.random.default_rng(seed)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def log_uniform(self, low: float, high: float) -> float:
        return low * (high / low) ** self.random()

    def factor(self, deviation: float) -> float:
        """A log-normal factor around 1."""
        return math.exp(self.gauss(0, deviation))

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]
