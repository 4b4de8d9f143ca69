import lightgbm
import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import glyphlab
from glyphlab import cores
from glyphlab.graph import builder
from glyphlab.graph.runner import Runner
from glyphlab.steps.base import Examples
from glyphlab.steps.classifiers.trees import newton
from glyphlab.steps.classifiers.trees.growing import Grower
from glyphlab.steps.classifiers.trees.table import Tree, TreeTable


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
    recipe = f"forest(1, {depth}, None, {leaf}, {split}, bootstrap=False, thresholds=None)"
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


def test_no_leaf_is_smaller_than_asked_under_very_uneven_weights():
    x, y, weights = blobs(2000, 0)
    examples = Examples(x, y, weights**100, None)
    grown = Grower(examples, None, 2, 7, 2, 4).grow(examples.weights, np.random.default_rng(0))
    mixed = np.bincount(grown.leaves)[3:]
    assert len(mixed) > 50 and mixed.min() == 7


def test_floats_with_many_values_are_cut_at_quantiles():
    x = np.exp(np.random.default_rng(0).normal(size=(5000, 1)) * 8)
    y = x[:, 0] > np.quantile(x, 0.3)
    assert glyphlab.make("forest(3)").fit(x, y).score(x, y) > 0.995


def test_adaboost_is_scikit_learns():
    x, y, _ = blobs(1000, 0)
    recipe = "adaboost(8, depth=2, rate=0.7, features=None, min_leaf=1, thresholds=None)"
    ours = glyphlab.make(recipe).fit(x, y)
    tree = DecisionTreeClassifier(max_depth=2)
    theirs = AdaBoostClassifier(tree, n_estimators=8, learning_rate=0.7).fit(x, y)
    np.testing.assert_array_equal(ours.predict(x), theirs.predict(x))


@pytest.mark.parametrize(("classes", "depth", "rounds"), [(2, None, 5), (4, 2, 5), (20, None, 1)])
@pytest.mark.parametrize("as_floats", [False, True])
def test_boosting_answers_as_lightgbm_does(classes, depth, rounds, as_floats):
    x, y, weights = blobs(600, 1, levels=15, classes=classes)
    if classes == 20:  # Here min_leaf binds, and LightGBM rounds each bin's count of rows.
        weights = 1 + weights / 1000
    x = x.astype(np.float32) / 7 - 11 if as_floats else x
    ours = glyphlab.make(f"boosting({rounds}, leaves=6, depth={depth}, min_leaf=30, sample=None)")
    settings = {"objective": "multiclass", "num_class": classes} if classes > 2 else {}
    settings = {"objective": "binary", **settings, "num_leaves": 6, "max_depth": depth or -1}
    settings |= {"learning_rate": 0.25, "min_data_in_leaf": 30, "min_data_in_bin": 1}
    settings |= {"lambda_l2": 0.1, "max_delta_step": 4, "num_threads": 1, "verbosity": -1}
    theirs = lightgbm.train(settings, lightgbm.Dataset(x, y, weight=weights), rounds).predict(x)
    found = ours.fit(x, y, sample_weight=weights).predict_proba(x)
    np.testing.assert_allclose(found[:, 1 if classes == 2 else slice(None)], theirs, atol=1e-5)


def test_the_rows_that_boosting_draws_stand_for_all():
    rng = np.random.default_rng(0)
    p, y = (
        rng.beta(0.2, 3, 20_000).astype(np.float32),
        rng.integers(30, size=20_000, dtype=np.int32),
    )
    weights = rng.integers(3, size=20_000).astype(np.float32)
    gradients, curvatures, rows, packed, unit = newton.draw(p, y, 0, weights, 1.0, 2000.0, 0.5)
    assert 1000 < len(rows) <= 2000 and weights[rows].all()
    assert set(np.flatnonzero((y == 0) & (weights == 2) & (p < 0.1))) <= set(rows)
    assert (packed.sum() >> 32) * unit == pytest.approx(gradients.sum(), rel=0.01)
    assert packed.sum() % 2**32 * unit == pytest.approx(curvatures.sum(), rel=0.03)


@pytest.mark.parametrize(
    "recipe",
    ["sample=200", "random_splits=True", "rows=0.3", "bins=2", "bins=255, leaves=9999, min_leaf=1"],
)
def test_boosting_learns_with_each_setting(recipe, digits):
    x, y, x_test, y_test = digits
    model = glyphlab.make(f"boosting(15, {recipe})").fit(x[:600], y[:600])
    assert model.score(x_test[:300], y_test[:300]) > 0.75


def test_boosting_is_silent_and_the_same_on_any_number_of_threads(capfd, digits):
    scores = []
    for jobs in (1, 3):
        with cores.limit(jobs):
            model = glyphlab.make("boosting(4, rows=0.8)").fit(digits[0][:200], digits[1][:200])
        scores.append(model.class_scores(digits[2][:50]))
    np.testing.assert_array_equal(*scores)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("rows", [1, 300])
def test_the_graph_walks_trees_of_very_different_depths(rows):
    x = np.arange(rows, dtype=np.uint8)[:, None]
    steps, leaves = np.arange(100), np.arange(101.0)[:, None]
    children = np.column_stack([~steps, np.append(steps[1:], ~100)])
    ladder = Tree(0 * steps, steps + 0.5, children, leaves)
    stump = Tree(steps[:0], steps[:0], children[:0], leaves[7:8], ~0)
    g = builder.Graph()
    table = TreeTable([stump, ladder], np.empty((0, 1)))
    g.output("out", table.emit(g, g.input("x", np.uint8, ("n", 1)), 2))
    (found,) = Runner(g.serialize(), g.batch).run(x, ["out"])
    np.testing.assert_array_equal(found, np.column_stack([np.full(rows, 7), x.clip(0, 100)]))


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
