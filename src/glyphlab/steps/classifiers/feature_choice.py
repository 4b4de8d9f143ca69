"""Which features `quick` gives its SVM: a trial on a sample of the training images decides."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab.data.analysis.duplicates import near_duplicate_groups
from glyphlab.imaging.colour import grey_of
from glyphlab.steps.base import Transform
from glyphlab.steps.chain import fit_transforms
from glyphlab.steps.oversampling import elastic_copies
from glyphlab.steps.transforms.gradients import Gradients
from glyphlab.steps.transforms.moments import Moments
from glyphlab.steps.transforms.pca import PCA

_TRIAL_IMAGES = 600
_TRIAL_CLASSES = 25  # With more, the trial would see too few images of each.
_PCA_IMAGES = 6000
_ENOUGH_IMAGES = 3000
_MOST_COPIES = 8


@dataclass(frozen=True)
class Choice:
    normalise: bool

    def features(self) -> list[Transform]:
        """Unfitted steps from images to vectors. None of them sees a label."""
        return [Moments(), Gradients()] if self.normalise else [Gradients()]

    def projection(self, components: int) -> Transform:
        """The unfitted step from those vectors to what the SVM sees."""
        return PCA(components, sample=_PCA_IMAGES)

    def copies(self, images: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """For a small set, which images to learn again, and their changed copies."""
        # Elastic copies stand in for the writers that a small set of ink symbols lacks.
        count = min(_MOST_COPIES, _ENOUGH_IMAGES // len(images) - 1) if self.normalise else 0
        origins = np.tile(np.arange(len(images)), max(count, 0))
        return origins, elastic_copies(images[origins], 10, seed) if count > 0 else images[:0]

    def details(self) -> dict[str, Any]:
        return {"normalised": self.normalise}


def choose(images: np.ndarray, y: np.ndarray, normalise: bool | str, seed: int) -> Choice:
    """`y` holds class numbers from 0. `normalise` is as for `quick`."""
    if normalise != "auto":
        return Choice(bool(normalise))
    rows = _trial_rows(images, y, seed)
    return min(
        (Choice(False), Choice(True)),
        key=lambda c: _leave_one_out_loss(fit_transforms(c.features(), images[rows]), y[rows]),
    )


def _trial_rows(images: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    classes = rng.permutation(y.max() + 1)[:_TRIAL_CLASSES]
    rows = rng.permutation(np.flatnonzero(np.isin(y, classes)))[:_TRIAL_IMAGES]
    # Left beside its near-copy, any image is easy, and the trial would measure nothing.
    groups = near_duplicate_groups(grey_of(images[rows]), y[rows])
    distinct = rows[np.unique(groups, return_index=True)[1]]
    return distinct if len(distinct) >= 3 * len(classes) else rows


def _leave_one_out_loss(features: np.ndarray, y: np.ndarray) -> float:
    """Of kernel ridge regression, which ranks features as an SVM does but needs only one solve.

    The squared error, unlike a count of mistakes, is steady on a few hundred images.
    """
    centred = (features - features.mean(axis=0)).astype(np.float64)
    products = centred @ centred.T
    norms = products.diagonal()
    kernel = np.exp((2 * products - norms - norms[:, None]) / (2 * norms.mean() or 1))
    inverse = np.linalg.inv(kernel + 0.01 * np.eye(len(y)))
    errors = inverse @ (y[:, None] == np.unique(y)) / inverse.diagonal()[:, None]
    return float(np.mean(errors**2))
