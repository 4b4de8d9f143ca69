"""How a network is to be trained, as plain values that need no PyTorch."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scaling:
    """The network sees `(x - offset) / scale`. `offset` is one number, or one for each column."""

    offset: np.ndarray
    scale: float

    @classmethod
    def around(cls, offset: np.ndarray | float, sample: np.ndarray) -> "Scaling":
        """A typical row's largest value becomes 1, whatever the units and despite outliers."""
        offset = np.asarray(offset, np.float32)
        peaks = np.abs(sample - offset).max(axis=1)
        return cls(offset, float(np.median(peaks[peaks > 0])) if peaks.any() else 1.0)


@dataclass(frozen=True)
class Augmentation:
    """Random changes to training images.

    Attributes
    ----------
    strength : a multiple of the usual amount of each change
    plain : whether the images are figures on a plain background, rather than photographs
    full_after : runs of fewer epochs than this get a smaller share of `strength`
    """

    strength: float
    plain: bool
    full_after: float = 0.0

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
    begun: float = 0.0  # The share of training that an earlier run has done.

    def rate(self, progress: float) -> float:
        """The learning rate when this share of training is done."""
        if self.schedule == "constant":
            return self.learning_rate
        warm_up = 0.05
        return self.learning_rate * max(0, min(progress / warm_up, (1 - progress) / (1 - warm_up)))
