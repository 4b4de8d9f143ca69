"""How a network is to be trained, as plain values that need no PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T", bound=Any)
_FAINT = 0.1  # Less contrast than this is stretched no further.


@dataclass(frozen=True)
class Scaling:
    """The network sees `(x - offset) / scale`. `offset` is one number, or one for each column.

    With `levelled`, each image's contrast is then brought half way to a standard one.
    """

    offset: np.ndarray
    scale: float
    levelled: bool = False

    @classmethod
    def around(cls, offset: np.ndarray | float, sample: np.ndarray) -> "Scaling":
        """A typical row's largest value becomes 1, whatever the units and despite outliers."""
        offset = np.asarray(offset, np.float32)
        peaks = np.abs(sample - offset).max(axis=1)
        return cls(offset, float(np.median(peaks[peaks > 0])) if peaks.any() else 1.0)

    def apply(self, x: T, offset: Any, mean: Callable[[T], T], root: Callable[[T], T]) -> T:
        """For rows of floats in any library, given its `offset`, row means and square root."""
        x = (x - offset) / self.scale
        if not self.levelled:
            return x
        level = mean(x)
        x = x - level
        return x / root(root(mean(x * x) * 4.0 + _FAINT**2)) + level


@dataclass(frozen=True)
class Augmentation:
    """Random changes to training images.

    Attributes
    ----------
    strength : a multiple of the usual amount of each change
    plain : whether the images are figures on a plain background, rather than photographs
    full_after : runs of fewer epochs than this get a smaller share of `strength`
    mirrored : the classes whose images may be mirrored
    """

    strength: float
    plain: bool
    full_after: float = 0.0
    mirrored: tuple[int, ...] = ()

    def strength_for(self, epochs: float) -> float:
        """Nothing for a single epoch, in which no image comes twice, rising to `strength`."""
        if epochs >= self.full_after:
            return self.strength
        return self.strength * (max(epochs - 1, 0) / (self.full_after - 1)) ** 0.5


@dataclass(frozen=True)
class Plan:
    """Training ends after `epochs` or `seconds`, whichever comes first; either may be infinite."""

    optimizer: str
    learning_rate: float
    batch: int
    epochs: float
    seconds: float = np.inf
    schedule: str = "constant"
    momentum: float = 0.9
    weight_decay: float = 0.0
    threshold: float = 0.0
    output: str = "softmax"
    loss: str = "cross_entropy"
    smoothing: float = 0.0
    augmentation: Augmentation | None = None
    patience: int | None = None
    restarts: int = 1
    adam_share: float = 0.2  # Of the rate, for the parameters that Muon leaves to Adam.
    label_noise: float = 0.0  # A text that is less likely than this is taken for a wrong label.
    rejoin: float = np.inf  # The share of training after which held-out rows are learned too.
    begun: float = 0.0  # The share of training that an earlier run has done.

    def rate(self, progress: float) -> float:
        """The learning rate when this share of training is done."""
        if self.schedule == "constant":
            return self.learning_rate
        warm_up = 0.05
        return self.learning_rate * max(0, min(progress / warm_up, (1 - progress) / (1 - warm_up)))
