"""The default recipe."""

from typing import Annotated, Any

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Examples, Step, Sweep
from glyphlab.steps.chain import ClassifierChain, apply_transforms, fit_transforms
from glyphlab.steps.classifiers.feature_choice import choose
from glyphlab.steps.classifiers.svm.estimator import SVM
from glyphlab.steps.oversampling import with_copies
from glyphlab.steps.rules import FLAG, NONE, POSITIVE, Seed, one_of, whole, with_parameters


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
        self.choice_ = choose(images, examples.y, self.normalise, self.seed)
        self.normalise_ = self.choice_.normalise
        steps: list[Step] = [
            *self.choice_.features(),
            self.choice_.projection(self.components),
            SVM(C=self.C, winner="margin", seed=self.seed, enough=self.enough),
        ]
        chain = ClassifierChain([(type(step).__name__.lower(), step) for step in steps])
        origins, changed = self.choice_.copies(images, self.seed)
        if len(origins):
            examples = with_copies(examples, origins, [changed])
        return chain, examples.x.reshape(-1, *self.shape_in_), examples.y, examples.weights

    def emit(self, g: Graph, x: Value) -> Value:
        return self.chain_.emit(g, x)

    def details(self) -> dict[str, Any]:
        return self.choice_.details() | self.chain_.details()
