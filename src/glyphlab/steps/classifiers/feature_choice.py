"""Which features `quick` gives its SVM: a trial on a sample of the training images decides."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from glyphlab.data.analysis.duplicates import near_duplicate_groups
from glyphlab.steps.base import Transform
from glyphlab.steps.chain import apply_transforms, fit_transforms
from glyphlab.steps.oversampling import elastic_copies, reframed_copies
from glyphlab.steps.ridge import left_out_errors
from glyphlab.steps.transforms.beside import Beside
from glyphlab.steps.transforms.gradients import Gradients
from glyphlab.steps.transforms.metric import Metric
from glyphlab.steps.transforms.moments import Moments
from glyphlab.steps.transforms.patches import Patches
from glyphlab.steps.transforms.pca import PCA
from glyphlab.steps.transforms.tints import Tints

_TRIAL_IMAGES = 600
_TRIAL_CLASSES = 25  # With more, the trial would see too few images of each.
_PCA_IMAGES = 6000
_ENOUGH_IMAGES = 3000
_MOST_COPIES = 8
_WORTH_PATCHES = 0.02  # They take five times as long, so they must take this off the error.
_HARMLESS = 0.05  # Copies may add this to the squared error, for the tolerance that they bring.


@dataclass(frozen=True)
class Choice:
    """`colour` names the features beside the gradients; `changes`, the copies for a small set."""

    normalise: bool
    colour: Literal["tints", "patches"] | None = None
    changes: Literal["elastic", "reframed"] | None = None

    def features(self) -> list[Transform]:
        """Unfitted steps from images to vectors. None of them sees a label."""
        vectors: Transform = Gradients()
        if self.colour == "patches":
            vectors = Beside((Gradients(), Tints(), Patches()))
        elif self.colour:
            vectors = Beside((Gradients() if self.normalise else Gradients(12, 10), Tints()))
        return [Moments(), vectors] if self.normalise else [vectors]

    def projection(self, components: int) -> Transform:
        """The unfitted step from those vectors to what the SVM sees."""
        return Metric(components) if self.colour else PCA(components, sample=_PCA_IMAGES)

    def copies(self, images: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Which images to learn again, and their changed copies.

        They stand in for the writers, or the ways of holding a camera, that a small set lacks.
        """
        count = _copy_count(len(images)) if self.changes else 0
        origins = np.tile(np.arange(len(images)), count)
        if not count:
            return origins, images[:0]
        if self.changes == "reframed":
            return origins, reframed_copies(images[origins], seed)
        return origins, elastic_copies(images[origins], 10, seed)

    def details(self) -> dict[str, Any]:
        return {"normalised": self.normalise} | ({"colour": self.colour} if self.colour else {})


def choose(
    images: np.ndarray, y: np.ndarray, groups: np.ndarray, normalise: bool | str, seed: int
) -> Choice:
    """`y` holds class numbers from 0. `normalise` is as for `quick`."""
    colour = images.ndim == 4
    tints: Any = "tints" if colour else None
    candidates = [Choice(False, tints), Choice(True, tints, "elastic")]
    candidates += [Choice(False, "patches")] * colour
    candidates = [one for one in candidates if normalise in ("auto", one.normalise)]
    if len(candidates) == 1:
        return candidates[0]
    is_small, rows = _copy_count(len(images)), _trial_rows(images, y, seed)
    images, y, groups = images[rows], y[rows], groups[rows]
    tried = []
    for choice in candidates:
        features = fit_transforms(steps := choice.features(), images)
        error = left_out_errors(features, y, groups).mean()
        charged = error + _WORTH_PATCHES * (choice.colour == "patches")
        tried.append((charged, error, choice, steps, features))
    _, error, choice, steps, features = min(tried, key=lambda entry: entry[0])
    if not colour or choice.normalise or not is_small:
        return choice
    # Where size or place is what tells the classes apart, reframed copies would blur them.
    copies = apply_transforms(steps, reframed_copies(images, seed).reshape(len(y), -1))
    errors = left_out_errors(np.vstack([features, copies]), np.tile(y, 2), np.tile(groups, 2))
    harmless = errors[: len(y)].mean() < error + _HARMLESS
    return replace(choice, changes="reframed") if harmless else choice


def _copy_count(images: int) -> int:
    return int(np.clip(_ENOUGH_IMAGES // images - 1, 0, _MOST_COPIES))


def _trial_rows(images: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.unique(y))[:_TRIAL_CLASSES]
    rows = rng.permutation(np.flatnonzero(np.isin(y, classes)))[:_TRIAL_IMAGES]
    # Left beside its near-copy, any image is easy, and the trial would measure nothing.
    groups = near_duplicate_groups(images[rows], y[rows])
    distinct = rows[np.unique(groups, return_index=True)[1]]
    return distinct if len(distinct) >= 3 * len(classes) else rows
