"""The `svm` step: one machine for each pair of classes."""

from copy import copy
from dataclasses import field
from typing import Annotated, Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Examples, Sweep
from glyphlab.steps.classifiers.dot_products import dots, emit_squared_norms, exact, squared_norms
from glyphlab.steps.classifiers.svm.kernels import Kernel, KernelValues
from glyphlab.steps.classifiers.svm.pairs import Machines, Pairs
from glyphlab.steps.classifiers.svm.screening import Screen
from glyphlab.steps.rules import FLAG, NONE, POSITIVE, Seed, number, one_of, whole, with_parameters
from glyphlab.steps.variance import column_means, mean_squared_distance
from glyphlab.wording import counted

_INVERSE_TEMPERATURE = 3.0  # Makes the softmax of margins a fair guess before calibration.
_MARGINS_AT_ONCE = 2**21


@with_parameters
class SVM(Classifier):
    """Kernel support vector machine, one class against one.

    A class's score comes from its margins against the other classes, and is raised for the winner.

    Parameters
    ----------
    C : cost of an error, as in scikit-learn. None is 5; with the linear kernel, whose values
        depend on the data's units, it is 5 times the 'scale' gamma
    kernel : 'rbf', 'poly', 'sigmoid' or 'linear'
    gamma : a number, 'scale' or 'auto' as in scikit-learn, or 'caret' for that package's estimate
    degree : power of the polynomial kernel
    coef0 : constant term of the polynomial and sigmoid kernels
    winner : 'votes' picks the class that beats most others, as scikit-learn does; 'margin', the
        one with the best margins. They differ only where no class beats all others
    tol : how far the optimality conditions may be broken
    seed : sets the order in which rows are met, and the pairs drawn for gamma='caret'
    enough : a pair of classes with more support vectors than this takes in no more images, and is
        solved exactly on the random part that it has. None always uses all
    screen : for each pair of classes, take the images that a linear model finds hardest first, and
        stop once further ones change little. Much faster on large sets, but not exact

    Attributes
    ----------
    support_ : (s,) the training rows that are support vectors, ordered by class
    support_counts_ : (classes,) how many of them each class has
    coefs_ : (s, classes) each one's weight for its own class against each other class
    biases_ : (classes, classes) added to the row's margin against the column
    """

    sweeps = "C"

    C: Annotated[float | None, POSITIVE | NONE] = None
    kernel: Annotated[str, one_of("rbf", "poly", "sigmoid", "linear")] = "rbf"
    gamma: Annotated[float | str, POSITIVE | one_of("scale", "auto", "caret")] = "scale"
    degree: Annotated[int, whole(1, 20)] = 3
    coef0: Annotated[float, number()] = 0.0
    winner: Annotated[str, one_of("votes", "margin")] = "votes"
    tol: Annotated[float, number(1e-5, 1)] = 1e-3
    seed: Seed = 0
    enough: Annotated[int | None, whole(1) | NONE] = None
    screen: Annotated[bool, FLAG] = False
    C_: float = field(init=False)

    def _fit(self, examples: Examples) -> None:
        self._fit_each([self], examples, len(examples.y))

    def _sweep(self, values: list[Any], examples: Examples) -> Sweep:
        models = [copy(self).set_params(C=value) for value in values]
        self._fit_each(models, examples, len(examples.y))
        return lambda X: [model.class_scores(X) for model in models]

    def fit_by_way_of(self, count: int, X: Any, y: Any, sample_weight: Any) -> "SVM":
        """Fit on all rows, going on from a fit on the first `count`, which is returned.

        Those must hold every class. They alone set gamma, and the others do not reach their model.
        """
        with cores.limit(None):
            examples = self._examples(X, y, sample_weight, None)
            self._fit_each([early := copy(self), self], examples, count)
        return early

    def _fit_each(self, models: list["SVM"], examples: Examples, count: int) -> None:
        """Fit models that differ from this one only in C. Each starts from the last's solution.

        The first of them learns only from the first `count` rows.
        """
        x, y = examples.x, examples.y
        rng = np.random.default_rng(self.seed)
        self.gamma_ = self._choose_gamma(x[:count], rng)
        usual = 5 * _scale_gamma(x[:count]) if self.kernel == "linear" else 5
        for model in models:
            model.C_ = float(model.C or usual)
        models = sorted(models, key=lambda model: model.C_)
        self.centre_ = None
        if not exact(x):
            x = x.astype(np.float32, copy=False)
            centre = column_means(x[:count])
            # Distances from dot products are precise only near the origin.
            if self.kernel == "rbf" and self.gamma_ * (centre @ centre) > 1:
                self.centre_, x = centre, x - centre
        order = np.append(rng.permutation(count), count + rng.permutation(len(y) - count))
        order = order[np.argsort(y[order], kind="stable")]
        members = np.split(order, np.bincount(y).cumsum()[:-1])
        costs = np.outer([model.C_ for model in models], examples.weights)
        costs[0, count:] = 0
        screen = Screen(x, y, count) if self.screen else None
        values, enough = KernelValues(self._kernel(), x), self.enough or np.inf
        solved = Pairs(values, members, costs, float(self.tol), enough, screen).solve()
        for model, machines in zip(models, solved, strict=True):
            model.gamma_, model.centre_ = self.gamma_, self.centre_
            model._keep(machines, x, y)
        if sampled := models[-1].sampled_pairs_:
            progress.note(
                f"For {counted(sampled, 'pair')} of classes that overlap and need over "
                f"{self.enough:,} support vectors, a sample of their images was used. With "
                "enough=None in the recipe all are, in a time that grows with their square."
            )

    def _keep(self, machines: Machines, x: np.ndarray, y: np.ndarray) -> None:
        k = len(self.classes_)
        support = np.flatnonzero(np.bincount(machines.rows))
        self.support_ = support[np.argsort(y[support], kind="stable")]
        self.support_vectors_ = x[self.support_]
        self.support_counts_ = np.bincount(y[support], minlength=k)
        place = np.empty(len(x), np.int64)
        place[self.support_] = np.arange(len(support))
        self.coefs_ = np.zeros((len(support), k), np.float32)
        self.coefs_[place[machines.rows], machines.against] = machines.weights
        biases = np.zeros((k, k), np.float32)
        biases[tuple(machines.pairs.T)] = machines.biases
        self.biases_ = biases - biases.T
        self.sampled_pairs_ = int(machines.sampled.sum())

    def emit(self, g: Graph, x: Value) -> Value:
        g.limit_batch(128)
        k = len(self.classes_)
        g.widen_batch(min(128, len(self.support_) // 128 + k, _MARGINS_AT_ONCE // k**2))
        if self.centre_ is not None:
            x = x.cast() - self.centre_
        pulls, norms = [], None
        cuts = self.support_counts_.cumsum()[:-1]
        by_class = np.split(self.support_vectors_, cuts), np.split(self.coefs_, cuts)
        for vectors, coefs in zip(*by_class, strict=True):
            products = dots(g, x, g.constant(vectors.T))
            norms = norms or emit_squared_norms(x, products.dtype)
            own_norms = g.constant(squared_norms(vectors).astype(products.dtype))
            pulls.append(self._kernel().emit(g, products, norms, own_norms) @ coefs)
        pull = g.op("Concat", *pulls, axis=1).reshape(k, k)
        margins = pull - g.op("Transpose", pull, perm=[0, 2, 1])
        margins = margins + self.biases_
        scores = emit_pairwise_scores(margins, k) * _INVERSE_TEMPERATURE
        if self.winner == "margin":
            return scores
        votes = g.op("Greater", margins, 0.0, dtype=bool).cast().reduce("Sum", 2, keep=False)
        return scores + g.op("Hardmax", votes) * (scores.reduce("Max", 1) - scores + 1e-3)

    def details(self) -> dict[str, Any]:
        return {
            "support_vectors": len(self.support_),
            "C": self.C_,
            "gamma": self.gamma_,
            "sampled_pairs": self.sampled_pairs_,
        }

    def _kernel(self) -> Kernel:
        return Kernel(self.kernel, self.gamma_, int(self.degree), float(self.coef0))

    def _choose_gamma(self, x: np.ndarray, rng: np.random.Generator) -> float:
        if self.gamma == "scale":
            return _scale_gamma(x)
        if self.gamma == "caret":
            return _caret_gamma(x, rng)
        return 1 / x.shape[1] if self.gamma == "auto" else float(self.gamma)


def emit_pairwise_scores(margins: Value, k: int) -> Value:
    """(n, k) class scores from the (n, k, k) margins of each class against each other.

    A score is the smallest margin, less half of the class's other losses. Margins level off near
    -1, so without those a close second would look no likelier than a class that loses to all.
    """
    g, margins = margins.graph, margins + np.eye(k) * 1e30
    g.limit_batch(_MARGINS_AT_ONCE // k**2)
    smallest = margins.reduce("Min", 2, keep=False)
    losses = g.op("Min", margins, 0.0).reduce("Sum", 2, keep=False)
    return smallest + (losses - g.op("Min", smallest, 0.0)) * 0.5


def _scale_gamma(x: np.ndarray) -> float:
    return 1 / mean_squared_distance(x, np.float32(x.mean(dtype=np.float64)))


def _caret_gamma(x: np.ndarray, rng: np.random.Generator) -> float:
    """The mean of 1/q(0.9) and 1/q(0.1) of the squared distances of n/2 random pairs."""
    first, second = rng.integers(len(x), size=(2, len(x) // 2))
    distances = squared_norms(x[first].astype(np.float32) - x[second])
    distances = distances[distances > 0]
    return float(np.mean(1 / np.quantile(distances, [0.9, 0.1]))) if len(distances) else 1.0
