"""Plain steps, and the scikit-learn estimators that are made of them."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline

import glyphlab
from glyphlab.recipes.build import build

RECIPE = "nzv | vote(pca(20) | knn(1), svm)"


def test_a_runs_estimator_is_scikit_learns_all_the_way_down(digits):
    x, y, x_test, y_test = digits
    run = glyphlab.train((x[:150], y[:150] + 10), RECIPE, report=False)
    estimator, expected = run.estimator, run.model.predict(x_test)
    assert estimator is run.estimator
    assert isinstance(estimator, Pipeline) and is_classifier(estimator)
    member = estimator["vote"].members_[0]
    assert isinstance(member, Pipeline) and isinstance(member["pca"], BaseEstimator)
    assert repr(member["pca"]) == "PCA(components=20)"
    assert estimator.score(x_test, y_test + 10) == np.mean(expected == y_test + 10) > 0.6
    with pytest.raises(NotFittedError):
        clone(estimator).predict(x_test)

    estimator.fit(x[:20], y[:20])
    assert run.fitted.predict(x_test).tolist() == expected.tolist()


def test_a_pickle_opens_as_an_estimator_in_a_fresh_process(digits):
    estimator = glyphlab.make("knn(1)").fit(digits[0][:20], digits[1][:20])
    Path("knn").write_bytes(pickle.dumps((estimator, digits[0][:20], digits[1][:20])))
    code = "import pickle; e, x, y = pickle.load(open('knn', 'rb')); print(e, e.score(x, y))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "KNN(k=1) 1.0\n"


def test_a_plain_step_refuses_what_its_graph_cannot_take():
    step, x = build("knn(1)"), np.eye(3)
    with pytest.raises(glyphlab.GlyphlabError, match="KNN has not been fitted"):
        step.predict(x)
    with pytest.raises(glyphlab.GlyphlabError, match="Rows of 3 were expected"):
        step.fit(x, [0, 1, 2]).predict(x[:, :2])
    for bad in (np.nan, np.inf, -np.inf):
        with pytest.raises(glyphlab.GlyphlabError, match="before KNN overflowed"):
            step.predict(np.where(x, bad, 0))
