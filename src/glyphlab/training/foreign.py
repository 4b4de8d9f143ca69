"""Other libraries' classifiers, which `compare` ranks beside recipes but cannot save."""

import hashlib
import io
import pickle
import re
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from glyphlab import cores
from glyphlab.errors import GlyphlabError
from glyphlab.steps.base import Step
from glyphlab.steps.chain import Chain
from glyphlab.steps.oversampling import oversampled
from glyphlab.validation.problem import Problem

# The cache knows these libraries' versions. Any other code can change under the same name.
_VERSIONED = {"builtins", "collections", "copyreg", "lightgbm", "numpy", "scipy", "sklearn"}
_FLOOR = 1e-5  # A probability of 0 would have no finite score.


@dataclass(frozen=True, eq=False)
class Foreign:
    """An unfitted scikit-learn classifier, and how to give it the data as the user has it.

    Attributes
    ----------
    classes : the user's label for each class number, since a `class_weight` names those
    pixel_range : the values that became 0 and 255, since its settings may suit only those
    """

    estimator: Any
    classes: np.ndarray
    pixel_range: tuple[float, float] | None

    def digest(self) -> str | None:
        """Equal only for equal behaviour; None where code is involved that may have changed."""
        try:
            _VersionedPickler(content := io.BytesIO()).dump([*vars(self).values()])
        except Exception:  # What cannot be pickled raises errors of many kinds.
            return None
        return hashlib.sha256(content.getvalue()).hexdigest()

    def fit(self, train: Problem) -> Any:
        """A fitted copy. It learns from elastic copies only if it can give them less weight."""
        from sklearn.base import clone

        estimator, weighted = clone(self.estimator), {}
        if (keyword := _weight_keyword(estimator)) is not None:
            train = oversampled(train)
            weighted = {keyword: train.weights} if (train.weights != 1).any() else {}
        with threadpool_limits(cores.count(), "openmp"):
            estimator.fit(self._rows(train.images), self.classes[train.y], **weighted)
        return estimator

    def predict(self, fitted: Any, images: np.ndarray) -> np.ndarray:
        """(n,) class numbers."""
        with threadpool_limits(cores.count(), "openmp"):
            return self._numbers(np.ravel(fitted.predict(self._rows(images))))

    def answer(self, fitted: Any, images: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """(n, known) scores, the classes that they are for, and the seconds that `predict` took.

        The highest score is always that of `predict`'s answer, which a tie-break or a tuned
        threshold can set apart from the probabilities.
        """
        start = time.perf_counter()
        answers = self.predict(fitted, images)
        seconds = time.perf_counter() - start
        with threadpool_limits(cores.count(), "openmp"):
            scores = _scores(fitted, self._rows(images))
        if scores is None:
            return np.eye(len(self.classes))[answers], np.arange(len(self.classes)), seconds
        known = self._numbers(fitted.classes_)
        columns = (answers[:, None] == known).argmax(axis=1)
        others = np.flatnonzero(scores.argmax(axis=1) != columns)
        scores[others, columns[others]] = scores[others].max(axis=1) + 1e-3 * (np.ptp(scores) or 1)
        return scores, known, seconds

    def _rows(self, images: np.ndarray) -> np.ndarray:
        low, high = self.pixel_range or (0, 255)
        first = self.estimator[0] if _is_pipeline(self.estimator) else None
        shaped = isinstance(first, Step | Chain) and first.needs_images()
        rows = (images if shaped else images.reshape(len(images), -1)).astype(np.float32)
        return rows * np.float32((high - low) / 255) + np.float32(low)

    def _numbers(self, labels: np.ndarray) -> np.ndarray:
        if len(unknown := np.setdiff1d(labels, self.classes)):
            raise GlyphlabError(f"It answered {unknown[0]}, which is not one of the labels.")
        return np.searchsorted(self.classes, labels)


def prepared(estimator: Any, seed: int) -> Any:
    """An unfitted copy of a classifier, with `seed` for each `random_state` that it leaves open."""
    from sklearn.base import clone, is_regressor

    advice = 'Give a recipe such as "svm(C=5)", or a scikit-learn classifier such as SVC(C=5).'
    if isinstance(estimator, type):
        raise GlyphlabError(f"{estimator.__name__} is a class. Give {estimator.__name__}().")
    if not all(hasattr(estimator, name) for name in ("get_params", "fit", "predict")):
        raise GlyphlabError(f"A {type(estimator).__name__} is not a classifier. {advice}")
    if hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator):
        raise GlyphlabError(f"{name_of(estimator)} is a regressor. {advice}")
    copy = clone(estimator)
    for name, value in copy.get_params().items():
        if name.endswith("random_state") and value is None:
            copy.set_params(**{name: seed})
        elif name.endswith("decision_function_shape"):  # An SVC could give a column for each pair.
            copy.set_params(**{name: "ovr"})
    return copy


def name_of(estimator: Any) -> str:
    """Its repr on one line, and a Pipeline like a recipe: `PCA(n_components=50) | SVC(C=5)`."""
    if _is_pipeline(estimator):
        steps = (step for _, step in estimator.steps if step not in (None, "passthrough"))
        return " | ".join(map(name_of, steps))
    return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(repr(estimator).split()))


def _is_pipeline(estimator: Any) -> bool:
    from sklearn.pipeline import Pipeline

    return isinstance(estimator, Pipeline)


def _weight_keyword(estimator: Any) -> str | None:
    from sklearn.utils.validation import has_fit_parameter

    if _is_pipeline(estimator):
        name, last = estimator.steps[-1]
        return (keyword := _weight_keyword(last)) and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _scores(fitted: Any, rows: np.ndarray) -> np.ndarray | None:
    """(n, known) float64, from the first method that it has."""
    if not hasattr(fitted, "classes_"):
        return None
    if hasattr(fitted, "predict_proba"):
        return np.log(np.asarray(fitted.predict_proba(rows), float) + _FLOOR)
    if not hasattr(fitted, "decision_function"):
        return None
    scores = np.array(fitted.decision_function(rows), float).reshape(len(rows), -1)
    return np.hstack([-scores, scores]) / 2 if scores.shape[1] == 1 else scores


class _VersionedPickler(pickle.Pickler):
    """Refuses the classes and functions of other libraries: a pickle holds only their names."""

    def reducer_override(self, value: Any) -> Any:
        module = getattr(value, "__module__", None) or type(value).__module__
        if module.partition(".")[0] not in _VERSIONED:
            raise pickle.PicklingError(module)
        return NotImplemented
