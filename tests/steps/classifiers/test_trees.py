import sys

import lightgbm
import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import glyphlab
from glyphlab import cores
from glyphlab.graph import builder
from glyphlab.steps.classifiers.trees.growing import Grower


def blobs(n, seed, levels=256, classes=3):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=n)
    x = rng.normal(size=(n, 5)) + rng.normal(size=(classes, 5))[y]
    return np.clip((x / 8 + 0.5) * levels, 0, levels - 1).astype(np.uint8), y, rng.uniform(1, 2, n)


@pytest.mark.parametrize("as_floats", [False, True])
@pytest.mark.parametrize(
    ("n", "depth", "leaf", "split"),
    [(2000, 4, 1, 2), (900, None, 30, 2), (500, None, 5, 60), (20, 1, 1, 2)],
)
def test_one_tree_is_scikit_learns(n, depth, leaf, split, as_floats):
    x, y, weights = blobs(n, seed=n)
    x = np.sqrt(x, dtype=np.float32) - 3 if as_floats else x
    recipe = f"forest(1, {depth}, None, {leaf}, {split}, bootstrap=False)"
    ours = glyphlab.make(recipe).fit(x, y, sample_weight=weights)
    theirs = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=leaf, min_samples_split=split)
    theirs.fit(x, y, sample_weight=weights)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-4)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_full_tree_learns_distinct_rows_by_heart(seed):
    x = np.unique(blobs(1500, seed, levels=[4, 16, 256, 256][seed])[0], axis=0)
    y = np.random.default_rng(seed).integers(7, size=len(x))
    assert glyphlab.make("forest(1, bootstrap=False)").fit(x, y).score(x, y) == 1


def test_floats_with_many_values_are_cut_at_quantiles():
    x = np.exp(np.random.default_rng(0).normal(size=(5000, 1)) * 8)
    y = x[:, 0] > np.quantile(x, 0.3)
    assert glyphlab.make("forest(3)").fit(x, y).score(x, y) > 0.995


def test_adaboost_is_scikit_learns():
    x, y, _ = blobs(1000, 0)
    ours = glyphlab.make("adaboost(8, depth=2, rate=0.7, features=None, min_leaf=1)").fit(x, y)
    tree = DecisionTreeClassifier(max_depth=2)
    theirs = AdaBoostClassifier(tree, n_estimators=8, learning_rate=0.7).fit(x, y)
    np.testing.assert_array_equal(ours.predict(x), theirs.predict(x))


@pytest.mark.parametrize("classes", [2, 4, 40])
@pytest.mark.parametrize("as_floats", [False, True])
def test_boosting_answers_as_lightgbm_does(classes, as_floats):
    x, y, weights = blobs(600, 1, classes=classes)
    x = x.astype(np.float32) / 7 - 11 if as_floats else x
    ours = glyphlab.make("boosting(5, leaves=4, min_leaf=30)").fit(x, y, sample_weight=weights)
    goal = {"objective": "multiclass", "num_class": classes, "metric": "none"}
    settings = ours._settings(*x.shape, classes) | (
        goal if classes > 2 else {"objective": "binary"}
    )
    theirs = lightgbm.train(settings, lightgbm.Dataset(x, y, weight=weights), 5).predict(x)
    np.testing.assert_allclose(
        ours.predict_proba(x)[:, 1 if classes == 2 else slice(None)], theirs, atol=1e-5
    )


def test_boosting_is_silent_and_the_same_on_any_number_of_threads(capfd, digits):
    scores = []
    for jobs in (1, 3):
        with cores.limit(jobs):
            model = glyphlab.make("boosting(4, rows=0.8)").fit(digits[0][:200], digits[1][:200])
        scores.append(model.class_scores(digits[2][:50]))
    np.testing.assert_array_equal(*scores)
    assert capfd.readouterr() == ("", "")


def test_boosting_without_openmp_says_how_to_install_it(monkeypatch, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm")
    with pytest.raises(glyphlab.GlyphlabError, match="brew install libomp"):
        glyphlab.make("boosting").fit(*blobs(50, 0)[:2])


@pytest.mark.parametrize("recipe", ["forest(3)", "adaboost(3)", "boosting(3)"])
def test_features_that_never_vary(recipe):
    model = glyphlab.make(recipe).fit(np.ones((40, 3)), [0] * 10 + [1] * 30)
    assert model.predict(np.ones((1, 3))).tolist() == [1]


def test_two_thousand_trees_train_save_and_load(digits):
    x, y, x_test, y_test = digits
    run = glyphlab.train((x[:100], y[:100]), "forest(2000)", out="run", report=False)
    labels = glyphlab.load_model("run").predict(x_test[:100])
    np.testing.assert_array_equal(labels, run.estimator.predict(x_test[:100]))
    assert np.mean(labels == y_test[:100]) > 0.6


def test_too_large_a_forest_is_refused_after_its_first_trees(monkeypatch, digits):
    monkeypatch.setattr(builder, "MAX_BYTES", 10_000_000)
    grown, grow = [], Grower.grow
    monkeypatch.setattr(Grower, "grow", lambda *args: grown.append(1) or grow(*args))
    with pytest.raises(glyphlab.GlyphlabError, match="Use fewer trees"):
        glyphlab.make("forest(5000)").fit(*digits[:2])
    assert len(grown) < 1000
