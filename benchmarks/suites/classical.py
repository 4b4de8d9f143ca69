"""The classical classifiers, each beside the fastest libraries that offer it."""

import importlib
import time
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator

from benchmarks import datasets
from benchmarks.harness import Result, Row, fit_and_predict

DATA = {"mnist": ("mnist", None), "sign": ("sign-mnist", None), "2000": ("mnist", 2000)}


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


# Each step's recipe, its target on MNIST, and its peers. scikit-learn's own SVC, several times
# slower than intelex's, runs in the row svm-agreement.
STEPS = {
    "knn": (
        "knn(k=5)",
        "4x",
        {**both("neighbors.KNeighborsClassifier", n_jobs=-1), "Faiss": FaissNeighbours},
    ),
    "svm": ("svm(C=5)", "4x", {"intelex": library("sklearnex.svm.SVC", C=5)}),
    "forest": (
        "forest(trees=100)",
        "3x, within 0.15 points",
        both("ensemble.RandomForestClassifier", n_jobs=-1, random_state=0),
    ),
    "boosting": (
        "boosting",
        "3x, at least as accurate",
        {"LightGBM": library("lightgbm.LGBMClassifier", n_jobs=-1, verbosity=-1)},
    ),
    "sgd": (
        "sgd",
        "2x, within 0.3 points",
        {"scikit-learn": library("sklearn.linear_model.SGDClassifier", n_jobs=-1, random_state=0)},
    ),
    "logistic": ("logistic", "2x", both("linear_model.LogisticRegression")),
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
        target if label == "mnist" else "0.9x",
    )
    for step, (recipe, target, peers) in STEPS.items()
    for label, data in DATA.items()
] + [Row("svm-agreement", svm_agreement, target="99.8%", by_default=False)]
