"""Steps in a row, run as one graph so that wide intermediate results are never stored."""

from copy import copy
from typing import Any, Self

import numpy as np

from glyphlab import cores
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Scoring, Transform, join, sample_rows
from glyphlab.steps.rules import Rule

_SLAB = 50_000  # Rows whose features are held at once while predicting.


class Chain:
    """Named transforms. `scikit.py` makes them a Pipeline."""

    def __init__(self, steps: list[tuple[str, Any]]) -> None:
        self.steps = steps

    def unfitted(self) -> Self:
        return type(self)([(name, step.unfitted()) for name, step in self.steps])

    def emit(self, g: Graph, x: Value) -> Value:
        for _, step in self.steps:
            x = step.emit(g, x)
        return x

    @property
    def shape_in_(self) -> tuple[int, ...]:
        return self.steps[0][1].shape_in_

    def needs_images(self) -> bool:
        return any(step.needs_images() for _, step in self.steps)

    def accept(self, X: Any) -> np.ndarray:
        return self.steps[0][1].accept(X)


class ClassifierChain(Scoring, Chain):
    """Named transforms, and then a classifier."""

    @property
    def classes_(self) -> np.ndarray:  # type: ignore[override]
        return self.steps[-1][1].classes_

    @property
    def n_features_in_(self) -> int:
        return self.steps[0][1].n_features_in_

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """The weights and groups go to the classifier."""
        features = fit_transforms([step for _, step in self.steps[:-1]], X)
        self.steps[-1][1].fit(features, y, sample_weight=sample_weight, groups=groups)
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        *transforms, classifier = (step for _, step in self.steps)
        classifier.check_fitted()
        rows = self.accept(X)
        slabs = (rows[part] for part in cores.slices(len(rows), _SLAB))
        return np.concatenate(
            [classifier.class_scores(apply_transforms(transforms, s)) for s in slabs]
        )

    def details(self) -> dict[str, Any]:
        return self.steps[-1][1].details()


CLASSIFIER = Rule(
    "a recipe that ends in a classifier",
    lambda v: isinstance(v, Classifier | ClassifierChain),
    takes_recipes=True,
)


def first_step(estimator: Any) -> Any:
    return estimator.steps[0][1] if isinstance(estimator, Chain) else estimator


def last_step(estimator: Any) -> Any:
    """The end of a chain; any other step is its own end."""
    return estimator.steps[-1][1] if isinstance(estimator, Chain) else estimator


def member_details(member: Any, classes: np.ndarray) -> dict[str, Any]:
    """Of a member that learned class numbers, in terms of the `classes` that those stand for."""
    named = copy(last_step(member))
    named.classes_ = classes
    return named.details()


def fit_transforms(transforms: list[Transform], X: Any) -> Any:
    """Fit the transforms in turn, and return what they make of `X`."""
    if not transforms:
        return X
    first, *rest = transforms
    rows, waiting = first.fit(X).accept(X), [first]
    for step in rest:
        if step.rows_needed() is None:
            seen = apply_transforms(waiting, rows)
            rows, waiting = seen.reshape(len(seen), -1), []
        else:
            seen = apply_transforms(waiting, sample_rows(rows, step.rows_needed()))
        waiting.append(step.fit(seen))
    return apply_transforms(waiting, rows)


def apply_transforms(transforms: list[Transform], rows: np.ndarray) -> np.ndarray:
    """What fitted transforms make of (n, d) rows."""
    if not transforms:
        return rows
    (out,) = join(transforms, rows).run(rows, ["out"], "Computing features")
    return out.reshape(len(rows), *transforms[-1].shape_out_)
