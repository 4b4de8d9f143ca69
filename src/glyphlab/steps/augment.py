"""Growing the training set with changed copies, inside `fit` so that none crosses a split."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Examples
from glyphlab.steps.chain import CLASSIFIER, last_step, member_details
from glyphlab.steps.classifiers.svm.estimator import SVM
from glyphlab.steps.distortions import shifted, warped
from glyphlab.steps.oversampling import with_copies
from glyphlab.steps.rules import (
    FLAG,
    NONE,
    POSITIVE,
    Seed,
    number,
    tuple_of,
    whole,
    with_parameters,
)
from glyphlab.steps.transforms.values import Contrast

_ELASTIC_COPIES = 2
_MOST_BYTES = 8e9


@with_parameters
class Augment(Classifier):
    """Train a classifier on the images and on changed copies of them.

    Copies inherit their image's label, weight and group.

    Parameters
    ----------
    recipe : the classifier to train; None is svm
    shift : add four copies, moved this many pixels each way. None is 1 if nothing else is asked for
    rotate : add two copies, turned this many degrees each way
    elastic : add two copies, elastically distorted by about this many pixels
    contrast : add a copy for each of these powers, as the contrast step makes it
    predict_contrast : give the images this power before predicting
    support_only : for an svm, fit once and copy only its support vectors, which is much cheaper
    seed : sets the elastic distortions
    """

    takes = "images"

    recipe: Annotated[Any, CLASSIFIER | NONE] = None
    shift: Annotated[int | None, whole(0, 1000) | NONE] = None
    rotate: Annotated[float, number(0, 180)] = 0
    elastic: Annotated[float, number(0, 1000)] = 0
    contrast: Annotated[float | tuple[float, ...], POSITIVE | tuple_of(POSITIVE)] = ()
    predict_contrast: Annotated[float | None, POSITIVE | NONE] = None
    support_only: Annotated[bool, FLAG] = True
    seed: Seed = 0

    def needs_images(self) -> bool:
        """Contrast alone changes each pixel in its place, so it can follow a step such as nzv."""
        moves = self._shift() or self.rotate or self.elastic
        return bool(moves or (self.recipe is not None and self.recipe.needs_images()))

    def _powers(self) -> tuple[float, ...]:
        return self.contrast if isinstance(self.contrast, tuple) else (self.contrast,)

    def _shift(self) -> int:
        if self.shift is None:
            return 0 if self.rotate or self.elastic or self._powers() else 1
        return self.shift

    def _fit(self, examples: Examples) -> None:
        images, n = examples.x.reshape(-1, *self.shape_in_), len(examples.y)
        self.estimator_ = SVM(seed=self.seed) if self.recipe is None else self.recipe.unfitted()
        self.view_ = self.predict_contrast and Contrast(self.predict_contrast).fit(images)

        chosen = np.arange(n)
        if self.support_only and isinstance(last_step(self.estimator_), SVM):
            self.estimator_.fit(images, examples.y, sample_weight=examples.weights)
            chosen = np.sort(last_step(self.estimator_).support_)
        size = sum(1 for _ in self._copies(images[:1])) * len(chosen) * images[0].nbytes
        if size > _MOST_BYTES:
            raise GlyphlabError(
                f"These copies would take {size / 1e9:.0f} GB, and the limit is "
                f"{_MOST_BYTES / 1e9:.0f} GB. Ask augment for fewer kinds of change."
            )
        copies = list(self._copies(images[chosen]))
        grown = with_copies(examples, np.tile(chosen, len(copies)), copies)
        del copies  # They would double the memory that fitting needs.
        images, self.images_used_ = grown.x.reshape(-1, *self.shape_in_), len(grown.y)
        self.estimator_.fit(images, grown.y, sample_weight=grown.weights, groups=grown.groups)

    def _copies(self, images: np.ndarray) -> Iterator[np.ndarray]:
        rng = np.random.default_rng(self.seed)
        if shift := self._shift():
            for down, right in ((shift, 0), (-shift, 0), (0, shift), (0, -shift)):
                yield shifted(images, down, right)
        if self.rotate:
            for degrees in (self.rotate, -self.rotate):
                yield warped(images, rng, degrees)
        if self.elastic:
            for _ in range(_ELASTIC_COPIES):
                yield warped(images, rng, elastic=self.elastic)
        for power in self._powers():
            copy = Contrast(power).fit(images).transform(images)
            yield copy.round().astype(np.uint8) if images.dtype == np.uint8 else copy

    def emit(self, g: Graph, x: Value) -> Value:
        if self.view_:
            view = self.view_.emit(g, x)
            x = g.op("Round", view).cast(np.uint8) if x.is_bytes else view
        return self.estimator_.emit(g, x)

    def details(self) -> dict[str, Any]:
        own = {"images_with_copies": self.images_used_}
        return own | member_details(self.estimator_, self.classes_)
