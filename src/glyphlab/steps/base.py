"""What all steps share: checking input, and predicting by running the step's graph fragment."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self
from weakref import WeakKeyDictionary

import numpy as np

from glyphlab import cores
from glyphlab.errors import GlyphlabError
from glyphlab.graph.builder import Graph, Value
from glyphlab.graph.runner import Runner
from glyphlab.imaging.spec import as_stack, row_spec
from glyphlab.steps.rules import Rule
from glyphlab.validation.softmax import softmax
from glyphlab.wording import shown_size

Sweep = Callable[[Any], list[np.ndarray]]

# Sessions are slow to open and cannot be pickled, so they live beside their step, not on it.
_runners: WeakKeyDictionary["Step", dict[np.dtype, Runner]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Examples:
    """What a classifier learns from.

    Attributes
    ----------
    x : (n, d) uint8 or float32
    y : (n,) int64, positions in `classes_`; every class occurs
    weights : (n,) float64, all above 0
    groups : (n,) int64 or None; rows of one group must stay on one side of any inner split
    """

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None


class Step:
    """A part of a model, whose forward pass is stated once, in `emit`.

    It takes NumPy arrays. `scikit.py` makes it an estimator that takes all that scikit-learn does.

    Attributes
    ----------
    takes : "images" if the step needs to know which pixels are neighbours
    rules : what each parameter may be
    shape_in_ : (h, w) if fitted on grey images, (h, w, 3) if on colour ones, else (d,)
    pixel_range_ : the scale of input that is to become bytes, as the training images did
    convention_ : what `train` brought large images to, if it did
    """

    takes: ClassVar[Literal["images", "anything"]] = "anything"
    rules: ClassVar[dict[str, Rule]] = {}

    def emit(self, g: Graph, x: Value) -> Value:
        """Add the fitted forward pass to `g`. `x` is (n, d), uint8 or float32; so is the result."""
        raise NotImplementedError

    def needs_images(self) -> bool:
        return self.takes == "images"

    def problems(self) -> list[str]:
        """A sentence for each parameter that is not allowed."""
        return [
            f"{name} must be {rule.text}, not {getattr(self, name)!r}."
            for name, rule in self.rules.items()
            if not rule.allows(getattr(self, name))
        ]

    def get_params(self, deep: bool = False) -> dict[str, Any]:
        """Its own parameters. Only as an estimator does it look `deep` into its members'."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **values: Any) -> Self:
        vars(self).update(values)
        return self

    def unfitted(self) -> Self:
        """A new step with the same parameters. Steps copy their members before fitting them."""
        return type(self)(**self.get_params(deep=False))

    def check_fitted(self) -> None:
        if not hasattr(self, "shape_in_"):
            raise GlyphlabError(f"This {type(self).__name__} has not been fitted.")

    def _rows(self, X: Any, fitting: bool) -> np.ndarray:
        """`X` as an (n, d) array of finite numbers, as wide as the one that it was fitted on."""
        rows = np.asarray(X)
        if fitting:
            self.n_features_in_: int = rows.shape[1]
        if rows.shape[1:] != (self.n_features_in_,):
            raise GlyphlabError(f"Rows of {self.n_features_in_} were expected, not {rows.shape}.")
        if rows.dtype.kind == "f" and not np.isfinite([rows.min(), rows.max()]).all():
            name = type(self).__name__
            raise GlyphlabError(f"The steps before {name} overflowed. Scale the features first.")
        return rows

    def _start_fit(self, X: Any) -> np.ndarray:
        if problems := self.problems():
            raise GlyphlabError(f"{type(self).__name__}: {' '.join(problems)}")
        _runners.pop(self, None)
        self.pixel_range_: tuple[float, float] | None = None
        X, shape = _flatten(X)
        rows = _compact(self._rows(X, fitting=True))
        d = rows.shape[1]
        self.shape_in_: tuple[int, ...] = shape or (
            _image_shape(d) if self.needs_images() else (d,)
        )
        return rows

    def accept(self, X: Any) -> np.ndarray:
        """`X` as the (n, d) uint8 or float32 rows that this fitted step's graph takes."""
        self.check_fitted()
        X, shape = _flatten(X)
        if (own := getattr(self, "convention_", None)) and np.shape(X)[1] != own.spec.values:
            X, shape = _at_working_size(np.reshape(X, (len(X), *(shape or [-1]))), own, self), None
        if shape and len(self.shape_in_) > 1 and shape != self.shape_in_:
            raise GlyphlabError(
                f"The images are {shown_size(shape)}, but the model was fitted on "
                f"{shown_size(self.shape_in_)}."
            )
        rows = self._rows(X, fitting=False)
        if ends := getattr(self, "pixel_range_", None):
            low, high = ends
            if rows.dtype != np.uint8 or rows.max() <= high < 255:  # Else it is scaled already.
                rows = np.rint((rows.astype(np.float32) - low) * (255 / (high - low))).clip(0, 255)
        return _compact(rows)

    def _forward(self, rows: np.ndarray) -> np.ndarray:
        runners = _runners.setdefault(self, {})
        if rows.dtype not in runners:
            runners[rows.dtype] = join([self], rows)
        return runners[rows.dtype].run(rows, ["out"])[0]


def _at_working_size(images: np.ndarray, convention: Any, step: Step) -> np.ndarray:
    """Flat bytes, from images as large as those that `train` was given."""
    from glyphlab.data.load import load_data
    from glyphlab.data.matching import Template

    like = Template(convention)
    data = load_data(images, like=like, label_column="none", pixel_range=step.pixel_range_)
    return like.match(data).images.reshape(len(data), -1)


def join(steps: Sequence[Step], rows: np.ndarray) -> Runner:
    """A runner for fitted steps in turn, on input like `rows`. Its output is named "out"."""
    g = Graph()
    x = g.input("rows", rows.dtype, ("n", rows.shape[1]))
    for step in steps:
        x = step.emit(g, x)
    g.output("out", x)
    return Runner(g.serialize(), g.batch)


class Transform(Step):
    """A step from rows to rows. Subclasses write `_fit` and `emit`.

    Attributes
    ----------
    gives : "same" if each pixel or feature stays in its place
    shape_out_ : (h, w), (h, w, 3) or (d,)
    """

    gives: ClassVar[Literal["images", "vectors", "same"]] = "same"

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        """Learn from (n, d) rows, and return the shape of one output."""
        raise NotImplementedError

    def rows_needed(self) -> int | None:
        """How many random rows are enough to fit on; None for all."""
        return None

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn from (n, d) rows, or from (n, h, w) or (n, h, w, 3) images."""
        rows = self._start_fit(X)
        with cores.limit(None):
            self.shape_out_ = self._fit(sample_rows(rows, self.rows_needed()))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Images come back as (n, h, w) if they came in so; all else as (n, d)."""
        X, shape = _flatten(X)
        out = self._forward(self.accept(X.reshape(-1, *shape) if shape else X))
        return out.reshape(-1, *self.shape_out_) if shape else out


class Scoring:
    """Labels and probabilities, from `class_scores` and `classes_`."""

    classes_: np.ndarray

    def class_scores(self, X: Any) -> np.ndarray:
        """(n, classes) float32. The highest wins, and their softmax is the probabilities."""
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """(n, classes), not calibrated. `glyphlab.train` calibrates the model that it saves."""
        return softmax(self.class_scores(X).astype(np.float64))

    def decision_function(self, X: Any) -> np.ndarray:
        """(n, classes) scores; for two classes, (n,) scores in favour of the second."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


class Classifier(Scoring, Step):
    """A step from rows to class scores. Subclasses write `_fit` and `emit`.

    Attributes
    ----------
    sweeps : a parameter whose values can share the work of fitting or predicting, in `_sweep`
    """

    sweeps: ClassVar[str | None] = None

    def _fit(self, examples: Examples) -> None:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from (n, d) rows, or grey or colour images. Rows of weight 0 are left out."""
        with cores.limit(None):
            self._fit(self._examples(X, y, sample_weight, groups))
        return self

    def sweep(
        self, values: list[Any], X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Sweep:
        """Fit for each value of the parameter `sweeps`. The result gives each one's scores."""
        with cores.limit(None):
            return self._sweep(values, self._examples(X, y, sample_weight, groups))

    def _sweep(self, values: list[Any], examples: Examples) -> Sweep:
        raise NotImplementedError

    def _examples(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Examples:
        x = self._start_fit(X)
        y, weights = self._targets(x, y, sample_weight, groups)
        weights = _weights(weights, len(x))
        if groups is not None:
            groups = np.unique(groups, return_inverse=True)[1]
        if not (kept := weights > 0).all():
            x, y, weights = x[kept], y[kept], weights[kept]
            groups = None if groups is None else groups[kept]
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise GlyphlabError(f"There is only one class ({y[0]}); a classifier needs two.")
        return Examples(x, codes, weights, groups)

    def _targets(self, x: np.ndarray, y: Any, weights: Any, groups: Any) -> tuple[Any, Any]:
        """The labels as an (n,) array, and the weights."""
        return np.asarray(y), weights

    def class_scores(self, X: Any) -> np.ndarray:
        return self._forward(self.accept(X))

    def details(self) -> dict[str, Any]:
        """What fitting found or decided, as plain JSON values for `result.json`."""
        return {}


def sample_rows(rows: np.ndarray, count: int | None) -> np.ndarray:
    """At most `count` rows, the same ones every time. Random, since data may be sorted."""
    if count is None or len(rows) <= count:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False))]


def _flatten(X: Any) -> tuple[Any, tuple[int, ...] | None]:
    if isinstance(X, list | tuple) or getattr(X, "ndim", 2) > 2:
        X = np.asarray(X)
        X = as_stack(X) if X.ndim > 2 else X
        if X.ndim == 3 or X.shape[3:] == (3,):
            return X.reshape(len(X), math.prod(X.shape[1:])), X.shape[1:]
    return X, None


def _compact(rows: np.ndarray) -> np.ndarray:
    """Bytes where that changes no value, since byte arithmetic is exact and fast; else float32."""
    if rows.dtype != np.uint8:
        with np.errstate(invalid="ignore"):
            whole = all(
                np.array_equal(rows[part].astype(np.uint8), rows[part])
                for part in cores.slices(len(rows), 256)
            )
        rows = rows.astype(np.uint8 if whole else np.float32, order="C", copy=False)
    return np.ascontiguousarray(rows)


def _image_shape(d: int) -> tuple[int, int]:
    if spec := row_spec(d):
        return spec.size
    if d > 64:
        raise GlyphlabError(
            f"Rows of {d} values are not square images. Pass an array of shape (n, height, width),"
            " or (n, height, width, 3) in colour."
        )
    return 1, d  # Too few values for a picture: scikit-learn's checks send such rows.


def _weights(sample_weight: Any, n: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n)
    weights = np.asarray(sample_weight, float)
    if weights.shape != (n,) or weights.min() < 0:
        raise GlyphlabError(f"sample_weight must be {n} numbers of 0 or more, one for each image.")
    if not weights.any():
        raise GlyphlabError("Every sample weight is zero, so there is nothing to learn from.")
    return weights
