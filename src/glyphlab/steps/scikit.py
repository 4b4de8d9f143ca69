"""The steps as scikit-learn estimators, for `make` and `run.estimator`.

Importing scikit-learn takes longer than a small run, so the steps themselves are plain classes.
Here each gets a subclass that adds scikit-learn's base classes and its checks of foreign input.
"""

from functools import cache
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from glyphlab.errors import GlyphlabError
from glyphlab.steps import base, chain


def as_estimator(value: Any) -> Any:
    """A step or chain, fitted or not, as an estimator; and so the steps that it holds.

    It is a copy that shares the arrays. Any other value stays as it is.
    """
    if type(value) in (list, tuple):
        return type(value)(map(as_estimator, value))
    if isinstance(value, BaseEstimator) or not isinstance(value, base.Step | chain.Chain):
        return value
    if isinstance(value, chain.Chain):
        kind = ClassifierChain if isinstance(value, chain.ClassifierChain) else Chain
        return kind(as_estimator(value.steps))
    estimator = _blank(type(value))
    vars(estimator).update({name: as_estimator(held) for name, held in vars(value).items()})
    return estimator


class Chain(Pipeline, chain.Chain):
    """A Pipeline of glyphlab transforms."""


class ClassifierChain(chain.ClassifierChain, Chain):
    """A Pipeline of glyphlab transforms that ends in a glyphlab classifier."""


class _Estimator(BaseEstimator, base.Step):
    plain: ClassVar[type[base.Step]]

    def check_fitted(self) -> None:
        check_is_fitted(self)

    def _rows(self, X: Any, fitting: bool) -> np.ndarray:
        return validate_data(self, X, dtype="numeric", reset=fitting)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self.plain,), self.__getstate__()  # Its own class has no name to import.


class _Transformer(TransformerMixin, _Estimator, base.Transform):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class _Classifier(ClassifierMixin, _Estimator, base.Classifier):
    def _targets(self, x: np.ndarray, y: Any, weights: Any, groups: Any) -> tuple[Any, Any]:
        if y is None:
            raise GlyphlabError("A classifier requires y to be passed, but the target y is None.")
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        if y.dtype.kind not in "biuU":  # Of those it would only warn, if classes have few images.
            check_classification_targets(y)
        if weights is not None:
            weights = check_array(weights, ensure_2d=False, dtype=float, input_name="sample_weight")
        check_consistent_length(x, y, groups)
        return y, weights


@cache
def _estimator_class(plain: type[base.Step]) -> type:
    role = _Classifier if issubclass(plain, base.Classifier) else _Transformer
    return type(plain.__name__, (plain, role), {"plain": plain, "__doc__": plain.__doc__})


def _blank(plain: type) -> Any:
    return object.__new__(_estimator_class(plain))
