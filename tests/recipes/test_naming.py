"""Estimators given in place of recipes."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

import glyphlab
from glyphlab import make
from glyphlab.recipes.naming import recipe_of
from glyphlab.recipes.table import STEPS


@pytest.mark.parametrize(
    "recipe",
    [
        *(name for name in STEPS if name not in ("vote", "stack")),
        "contrast(power=0.25) | contrast | pca(components=1) | svm(C=2, kernel='poly')",
        "pca(components=1.0, whiten=True) | mlp(hidden=(32,))",
        "vote(nzv | knn(k=1), augment(recipe=svm(C=3), rotate=5), weights=(2, 1), tiebreak=1)",
        "stack(knn, vote(svm, forest), final=minmax | sgd)",
    ],
)
def test_an_estimator_is_named_by_the_recipe_that_made_it(recipe):
    assert recipe_of(make(recipe)) == recipe


def test_pipelines_are_flattened_and_numpy_values_are_plain():
    svm = make("svm").set_params(C=np.float32(0.5), kernel=np.str_("poly"), degree=np.int64(2))
    steps = [("a", make("deskew | nzv")), ("b", "passthrough"), ("c", make_pipeline(svm))]
    assert recipe_of(Pipeline(steps)) == "deskew | nzv | svm(C=0.5, kernel='poly', degree=2)"


def test_a_searchs_winner_is_trained_and_named(digits):
    x, y = digits[0][:150], digits[1][:150]
    search = GridSearchCV(make("pca | knn(1)"), {"pca__components": np.array([1, 20])}, cv=2)
    search.fit(x, y)
    run = glyphlab.train((x, y), search.best_estimator_, report=False)
    assert run["recipe"] == run.model.manifest["recipe"] == "pca(components=20) | knn(k=1)"
    assert run.model.predict(digits[2]).tolist() == search.predict(digits[2]).tolist()
    with pytest.raises(glyphlab.GlyphlabError, match=r"GridSearchCV is not.*best_estimator_"):
        glyphlab.train((x, y), search)


def test_a_comparison_names_only_our_own_estimators_by_their_recipes(digits):
    models = [make("knn(1)"), "knn(k=1)", make_pipeline(PCA(5), make("knn"))]
    run = glyphlab.compare((digits[0][:100], digits[1][:100]), models, folds=2, report=False)
    assert set(run.candidates) == {"knn(k=1)", "PCA(n_components=5) | KNN()"}


def test_tuning_an_estimator_keeps_what_it_sets(digits):
    run = glyphlab.tune((digits[0][:100], digits[1][:100]), make("knn(3)"), folds=2, report=False)
    assert run["recipe"].startswith("knn(k=3, weights=")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SVC(), "SVC is not one of glyphlab's steps.*glyphlab.make"),
        (SVC, "SVC is not one of glyphlab's steps"),
        (make_pipeline(PCA(), make("svm")), "PCA is not one of glyphlab's steps"),
        (make("augment").set_params(recipe=SVC()), "SVC is not one of glyphlab's steps"),
        (make("svm").set_params(C=-1), "C must be a number above 0"),
        (make("svm").set_params(C=[1, 2]), "is for glyphlab tune"),
        (make("pca"), "must end in a classifier"),
        (Pipeline([]), "has no steps"),
    ],
)
def test_an_estimator_that_cannot_be_saved_is_refused_before_the_data_is_read(model, message):
    with pytest.raises(glyphlab.GlyphlabError, match=message):
        glyphlab.train(([], []), model)
