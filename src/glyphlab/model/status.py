"""Whether an answer can be relied on: ok, unsure, unfamiliar or blank."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

STATUSES = np.array(["ok", "unsure", "unfamiliar", "blank"])

_ERRORS_LET_THROUGH = 1 / 3
_CONFIDENCE_RANGE = (0.6, 0.99)
_WITHOUT_ERRORS = 0.9
_FEWEST_ERRORS = 5


@dataclass(frozen=True)
class Thresholds:
    """An answer is blank below `contrast` grey levels, else unfamiliar or unsure below the rest."""

    contrast: int
    confidence: float
    familiarity: float = 0.5

    @classmethod
    def fit(cls, images: np.ndarray, mistaken: np.ndarray) -> Self:
        """Doubt as many answers as it takes to catch two thirds of the wrong ones.

        `mistaken` holds the confidence of each wrong validation answer.
        """
        sample = images[:: 1 + images.size // 2**22]
        contrast = np.quantile(_contrast(sample), 0.01, method="lower")
        confidence = _WITHOUT_ERRORS
        if len(mistaken) >= _FEWEST_ERRORS:
            # A few errors place the quantile only roughly, so it is raised by its standard error.
            share = 1 - _ERRORS_LET_THROUGH
            share += (share * _ERRORS_LET_THROUGH / len(mistaken)) ** 0.5
            confidence = np.clip(np.quantile(mistaken, share), *_CONFIDENCE_RANGE)
        return cls(int(np.ceil(contrast / 8)), round(float(confidence), 4))

    @classmethod
    def from_dict(cls, given: dict[str, Any]) -> Self:
        """From a manifest, to which a later release may have added fields."""
        return cls(**{f.name: given[f.name] for f in fields(cls) if f.name in given})

    def judge(
        self, images: np.ndarray, confidence: np.ndarray, familiarity: np.ndarray
    ) -> np.ndarray:
        """(n,) statuses."""
        codes = (confidence < self.confidence).astype(np.intp)
        codes[familiarity < self.familiarity] = 2
        codes[_contrast(images) < self.contrast] = 3
        return STATUSES[codes]


def _contrast(images: np.ndarray) -> np.ndarray:
    """(n,) the widest span of any channel. A plain red is as blank as a plain grey."""
    planes = [images] if images.ndim == 3 else np.moveaxis(images, 3, 0)
    return np.max([np.ptp(np.ascontiguousarray(plane), axis=(1, 2)) for plane in planes], axis=0)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What a model makes of some images.

    Attributes
    ----------
    labels : (n,)
    confidence : (n,) each label's probability
    status : (n,) "ok", "unsure", "unfamiliar" or "blank"
    probabilities : (n, classes)
    familiarity : (n,) from 0 to 1; low for an image unlike the training images
    images : (n, h, w) or (n, h, w, 3) what the model saw
    """

    labels: np.ndarray
    confidence: np.ndarray
    status: np.ndarray
    probabilities: np.ndarray
    familiarity: np.ndarray
    images: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<Verdicts for {len(self):,} images: {self.labels} {self.status}>"
