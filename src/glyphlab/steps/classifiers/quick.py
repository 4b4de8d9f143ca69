"""The default recipe."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from glyphlab import cores
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Examples, Sweep
from glyphlab.steps.chain import ClassifierChain, apply_transforms
from glyphlab.steps.classifiers.feature_choice import choose
from glyphlab.steps.classifiers.shared_features import View, views
from glyphlab.steps.classifiers.svm.estimator import SVM
from glyphlab.steps.rules import FLAG, NONE, POSITIVE, Seed, one_of, whole, with_parameters
from glyphlab.validation.splits import Split

# A fold of this many images has found as good a choice and projection as all of them would.
_ENOUGH_TO_GO_ON = 5000
_TOLERANCE = 0.2


@dataclass(frozen=True, eq=False)
class Fold:
    """A fold's scores for the `classes` that it knows, and the time that its SVM took for them."""

    scores: np.ndarray
    classes: np.ndarray
    seconds: float


@with_parameters
class Quick(Classifier):
    """The default: moments | gradients | pca | svm, without moments where that does not help.

    For colour images, tints and perhaps patches go beside the gradients, and linear discriminants
    may replace the principal components.

    Parameters
    ----------
    normalise : whether to start with moments; 'auto' tries both on a sample of the training images
    components : how many principal components the SVM sees
    C : the SVM's cost of an error
    seed : sets the trial's sample, the changed copies for a small set, and the SVM's seed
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
        self._fit_with_folds(examples, [])

    def fit_with_folds(
        self, X: Any, y: Any, weights: Any, groups: Any, splits: list[Split]
    ) -> list[Fold]:
        """Fit on all images. Also fit on the first rows of each split, and score its second ones.

        The work is shared, but nothing outside a split's first rows reaches its model. No weight
        may be 0.
        """
        with cores.limit(None):
            return self._fit_with_folds(self._examples(X, y, weights, groups), splits)

    def _fit_with_folds(self, examples: Examples, splits: list[Split]) -> list[Fold]:
        sides, folds = [rows for rows, _ in splits], {}
        first = examples.y[sides[0] if sides else []]
        goes_on = len(first) >= _ENOUGH_TO_GO_ON and len(np.unique(first)) == len(self.classes_)
        if not goes_on:
            sides.append(np.arange(len(examples.y)))
        for number, view in self._views(examples, sides):
            svm = final = self._svm()
            learned = view.x, examples.y[view.origins], examples.weights[view.origins]
            if goes_on and number == 0:
                svm = final.fit_by_way_of(view.count, *learned)
            else:
                svm.fit(*(values[: view.count] for values in learned))
            if number == (0 if goes_on else len(splits)):
                self._keep(view, final)
            if number < len(splits):
                start = time.perf_counter()
                scores = svm.class_scores(view.x[view.places[splits[number][1]]])
                folds[number] = Fold(
                    scores, self.classes_[svm.classes_], time.perf_counter() - start
                )
        return [folds[number] for number in range(len(splits))]

    def _sweep(self, values: list[Any], examples: Examples) -> Sweep:
        ((_, view),) = self._views(examples, [np.arange(len(examples.y))])
        y, weights = examples.y[view.origins], examples.weights[view.origins]
        score_all, transforms = self._svm().sweep(values, view.x, y, weights), view.transforms
        return lambda X: score_all(apply_transforms(transforms, self.accept(X)))

    def _views(self, examples: Examples, sides: list[np.ndarray]) -> Iterator[tuple[int, View]]:
        images = examples.x.reshape(-1, *self.shape_in_)
        chooser = partial(choose, normalise=self.normalise, seed=self.seed)
        groups = np.arange(len(images)) if examples.groups is None else examples.groups
        return views(images, examples.y, groups, sides, chooser, self.components, self.seed)

    def _svm(self) -> SVM:
        shortcuts: Any = {"tol": _TOLERANCE, "enough": self.enough, "screen": True}
        return SVM(C=self.C, winner="margin", seed=self.seed, **shortcuts)

    def _keep(self, view: View, svm: SVM) -> None:
        self.choice_ = view.choice
        steps = [*view.transforms, svm]
        self.chain_ = ClassifierChain([(type(step).__name__.lower(), step) for step in steps])

    def emit(self, g: Graph, x: Value) -> Value:
        return self.chain_.emit(g, x)

    def details(self) -> dict[str, Any]:
        return self.choice_.details() | self.chain_.details()
