"""The default recipe."""

from typing import Annotated, Any

import numpy as np

from glyphlab.data.analysis.duplicates import near_duplicate_groups
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Examples, Step, Sweep, Transform
from glyphlab.steps.chain import ClassifierChain, apply_transforms, fit_transforms
from glyphlab.steps.classifiers.svm.estimator import SVM
from glyphlab.steps.oversampling import elastic_copies, with_copies
from glyphlab.steps.rules import FLAG, NONE, POSITIVE, Seed, one_of, whole, with_parameters
from glyphlab.steps.transforms.gradients import Gradients
from glyphlab.steps.transforms.moments import Moments
from glyphlab.steps.transforms.pca import PCA

_TRIAL_IMAGES = 600
_TRIAL_CLASSES = 25  # With more, the trial would see too few images of each.
_PCA_IMAGES = 6000
_ENOUGH_IMAGES = 3000
_MOST_COPIES = 8


@with_parameters
class Quick(Classifier):
    """The default: moments | gradients | pca | svm, without moments where that does not help.

    Parameters
    ----------
    normalise : whether to start with moments; 'auto' tries both on a sample of the training images
    components : how many principal components the SVM sees
    C : the SVM's cost of an error
    seed : sets the trial's sample, the elastic copies for a small set, and the SVM's seed
    enough : as for svm. It keeps the time in bounds on large sets whose classes overlap
    """

    takes = "images"
    sweeps = "C"

    normalise: Annotated[bool | str, FLAG | one_of("auto")] = "auto"
    components: Annotated[int, whole(1)] = 192
    C: Annotated[float, POSITIVE] = 8.0
    seed: Seed = 0
    enough: Annotated[int | None, whole(1) | NONE] = 5000

    def _fit(self, examples: Examples) -> None:
        self.chain_, images, y, weights = self._prepare(examples)
        self.chain_.fit(images, y, sample_weight=weights)

    def _sweep(self, values: list[Any], examples: Examples) -> Sweep:
        chain, images, y, weights = self._prepare(examples)
        *transforms, svm = (step for _, step in chain.steps)
        score_all = svm.sweep(values, fit_transforms(transforms, images), y, weights)
        return lambda X: score_all(apply_transforms(transforms, self.accept(X)))

    def _prepare(
        self, examples: Examples
    ) -> tuple[ClassifierChain, np.ndarray, np.ndarray, np.ndarray]:
        """The unfitted chain, and the images, classes and weights to fit it on."""
        images = examples.x.reshape(-1, *self.shape_in_)
        if self.normalise == "auto":
            self.normalise_ = _normalising_helps(images, examples, self.seed)
        else:
            self.normalise_ = bool(self.normalise)
        steps: list[Step] = [
            *_features(self.normalise_),
            PCA(self.components, sample=_PCA_IMAGES),
            SVM(C=self.C, winner="margin", seed=self.seed, enough=self.enough),
        ]
        chain = ClassifierChain([(type(step).__name__.lower(), step) for step in steps])
        # Elastic copies stand in for the writers that a small set of ink symbols lacks.
        copies = min(_MOST_COPIES, _ENOUGH_IMAGES // len(images) - 1) if self.normalise_ else 0
        if copies > 0:
            origins = np.tile(np.arange(len(images)), copies)
            changed = elastic_copies(images[origins], 10, self.seed)
            examples = with_copies(examples, origins, [changed])
        return chain, examples.x.reshape(-1, *self.shape_in_), examples.y, examples.weights

    def emit(self, g: Graph, x: Value) -> Value:
        return self.chain_.emit(g, x)

    def details(self) -> dict[str, Any]:
        return {"normalised": self.normalise_, **self.chain_.details()}


def _features(normalise: bool) -> list[Transform]:
    return [Moments(), Gradients()] if normalise else [Gradients()]


def _normalising_helps(images: np.ndarray, examples: Examples, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    classes = rng.permutation(examples.y.max() + 1)[:_TRIAL_CLASSES]
    rows = rng.permutation(np.flatnonzero(np.isin(examples.y, classes)))[:_TRIAL_IMAGES]
    # Left beside its near-copy, any image is easy, and the trial would measure nothing.
    groups = near_duplicate_groups(images[rows], examples.y[rows])
    distinct = rows[np.unique(groups, return_index=True)[1]]
    rows = distinct if len(distinct) >= 3 * len(classes) else rows
    with_moments, without = (
        _leave_one_out_loss(fit_transforms(_features(choice), images[rows]), examples.y[rows])
        for choice in (True, False)
    )
    return with_moments < without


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
