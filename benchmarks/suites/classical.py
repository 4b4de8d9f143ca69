"""The classical classifiers, each beside the fastest libraries that offer it."""

import importlib
import time
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator

from benchmarks import datasets
from benchmarks.harness import Result, Row, fit_and_predict

DATA = {"mnist": ("mnist", None), "sign": ("sign-mnist", None), "2000": ("mnist", 2000)}
FEWER = {"12000": ("mnist", 12_000), "2000": DATA["2000"]}  # For peers that would take minutes.


class FaissNeighbours(BaseEstimator):
    def fit(self, x, y):
        import faiss

        self.index_, self.y_ = faiss.IndexFlatL2(x.shape[1]), y
        self.index_.add(x)
        return self

    def predict(self, x):
        votes = self.y_[self.index_.search(x, 5)[1]]
        return np.eye(self.y_.max() + 1)[votes].sum(axis=1).argmax(axis=1)


def library(path, **settings):
    module, _, name = path.rpartition(".")
    return lambda: getattr(importlib.import_module(module), name)(**settings)


def both(path, **settings):
    """scikit-learn's estimator and scikit-learn-intelex's."""
    names = {"scikit-learn": "sklearn", "intelex": "sklearnex"}
    return {name: library(f"{package}.{path}", **settings) for name, package in names.items()}


def forests(**settings):
    return both("ensemble.RandomForestClassifier", n_jobs=-1, random_state=0, **settings)


def adaboost():
    """With the settings of glyphlab's."""
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(max_depth=12, max_features="sqrt", min_samples_leaf=3)
    return AdaBoostClassifier(tree, n_estimators=100, learning_rate=0.3, random_state=0)


# Each step's recipe and its peers. scikit-learn's own SVC, several times slower than intelex's,
# runs in the row svm-agreement.
STEPS = {
    "knn": (
        "knn(k=5)",
        {**both("neighbors.KNeighborsClassifier", n_jobs=-1), "Faiss": FaissNeighbours},
    ),
    "svm": ("svm(C=5)", {"intelex": library("sklearnex.svm.SVC", C=5)}),
    "forest": ("forest(trees=100)", forests(n_estimators=100)),
    # Their BaggingClassifier grows the same trees, more slowly.
    "bagging": ("bagging(trees=25)", forests(n_estimators=25, max_features=None)),
    "adaboost": ("adaboost", {"scikit-learn": adaboost}),
    "boosting": (
        "boosting",
        {"LightGBM": library("lightgbm.LGBMClassifier", n_jobs=-1, verbosity=-1)},
    ),
    "sgd": (
        "sgd",
        {"scikit-learn": library("sklearn.linear_model.SGDClassifier", n_jobs=-1, random_state=0)},
    ),
    "logistic": ("logistic", both("linear_model.LogisticRegression")),
}


def ours(recipe, name, count, seed):
    import glyphlab

    return fit_and_predict(glyphlab.make(recipe), *datasets.draw(datasets.load(name), count, seed))


def peer(build, name, count, seed):
    data = datasets.draw(datasets.load(name), count, seed)
    return fit_and_predict(build(), *datasets.as_floats(data))


def svm_agreement(seed):
    from sklearn.svm import SVC

    import glyphlab

    x, y, x_test, _ = datasets.as_floats(datasets.load("mnist"))
    start = time.perf_counter()
    theirs = SVC(C=5, cache_size=2000).fit(x, y).predict(x_test)
    seconds = time.perf_counter() - start
    x, y, x_test, _ = datasets.load("mnist")
    same = np.mean(glyphlab.make("svm(C=5)").fit(x, y).predict(x_test) == theirs)
    return Result(seconds, float(same), "the time is scikit-learn's; the share is of equal answers")


ROWS = [
    Row(
        f"{step}-{label}",
        partial(ours, recipe, *data),
        {name: partial(peer, build, *data) for name, build in peers.items()},
        "3x, as accurate",
    )
    for step, (recipe, peers) in STEPS.items()
    for label, data in (FEWER if step in ("bagging", "adaboost") else DATA).items()
] + [Row("svm-agreement", svm_agreement, target="99.8%", by_default=False)]
