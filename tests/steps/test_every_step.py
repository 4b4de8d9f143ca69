"""What must hold for every step in the table."""

import pickle

import numpy as np
import onnx
import onnxruntime
import pytest
from sklearn.base import clone, is_classifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

import glyphlab
from glyphlab import cores
from glyphlab.recipes.table import STEPS
from glyphlab.training.assemble import assemble

# Small settings, for the steps whose defaults are slow or incomplete.
SMALL = {
    "forest": "forest(10)",
    "bagging": "bagging(5)",
    "adaboost": "adaboost(10)",
    "boosting": "boosting(10)",
    "sgd": "sgd(epochs=20)",
    "quick": "quick(normalise=False)",
    "gradients": "gradients(directions=8, grid=4)",
    "moments": "moments(12)",
    "patches": "patches(8, grid=2)",
    "mlp": "mlp(epochs=10)",
    "lenet": "lenet((4, 8), hidden=32, epochs=8, batch=25)",
    "cnn": "cnn(8, epochs=3)",
    "vote": "vote(knn, svm, voting='soft')",
    "stack": "stack(knn, svm, folds=2)",
}
NOT_PICTURES = "the check's two features are not a picture, so little can be learned from them"
WEIGHTS = "check_sample_weight_equivalence_on_dense_data"
DRAWS = "rows are drawn or batched at random, so a repeated row is not a doubled weight"
EXPECTED_FAILURES = {
    "svm": {WEIGHTS: "gamma='scale' and the tolerance ignore weights, as in scikit-learn"},
    "quick": {WEIGHTS: "its PCA ignores weights", "check_classifiers_train": NOT_PICTURES},
    "knn": {WEIGHTS: "a weight scales a vote, but a repeated row fills several of the k places"},
    "logistic": {WEIGHTS: "the default C comes from the unweighted variance"},
    "augment": {WEIGHTS: "it has the svm's default gamma"},
    "vote": {WEIGHTS: "so it is for its members"},
    "stack": {WEIGHTS: "so it is for its members"},
    **{
        name: {WEIGHTS: DRAWS}
        for name in ("sgd", "forest", "bagging", "adaboost", "boosting", "mlp", "lenet", "cnn")
    },
}


def small(name):
    return SMALL.get(name, name)


def classifier_with(name):
    return small(name) if is_classifier(glyphlab.make(small(name))) else f"{small(name)} | svm"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", STEPS)
def test_scikit_learns_checks(name):
    results = check_estimator(
        glyphlab.make(small(name)), expected_failed_checks=EXPECTED_FAILURES.get(name), on_fail=None
    )
    assert len(results) > 40
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed


@pytest.mark.parametrize(
    "recipe",
    [
        *map(classifier_with, STEPS),
        *(f"pca(20) | {small(n)}" for n in ("knn", "forest", "boosting", "sgd", "logistic", "mlp")),
        "quick",
        "loops | forest(10)",
        "sgd(loss='log', strategy='ovo')",
        "augment(knn, contrast=(1/3, 3), predict_contrast=1/3)",
        "vote(nzv | knn, deskew | svm, forest(5), tiebreak=0)",
    ],
)
def test_the_saved_file_answers_as_the_estimator_does(recipe, digits):
    x, y, x_test, y_test = digits
    x, x_test = x[:300, 2:-2], x_test[:200, 2:-2]  # Not square, so that no axes can be swapped.
    names = np.array(list("abcdefghij"))
    estimator = glyphlab.make(recipe).fit(x, names[y[:300]])
    assemble(estimator, glyphlab.Dataset(x, names[y[:300]])).save("model.onnx")

    onnx.checker.check_model("model.onnx")
    assert {node.domain for node in onnx.load("model.onnx").graph.node} == {""}
    session = onnxruntime.InferenceSession("model.onnx")
    label, probabilities = session.run(["label", "probabilities"], {"images": x_test})
    assert label.tolist() == estimator.predict(x_test).tolist()
    np.testing.assert_allclose(probabilities, estimator.predict_proba(x_test), atol=2e-4)
    assert session.run(["probabilities"], {"images": x_test[:0]})[0].shape == (0, 10)
    assert np.mean(label == names[y_test[:200]]) > 0.3

    flat = x_test.reshape(200, -1).astype(float)
    assert pickle.loads(pickle.dumps(estimator)).predict(flat).tolist() == label.tolist()


@pytest.mark.parametrize("name", STEPS)
def test_pipeline_and_grid_search(name, digits):
    x, y = digits[0][:160].reshape(160, -1), digits[1][:160]
    step = glyphlab.make(small(name))
    steps = [("step", step)] + (
        [] if is_classifier(step) else [("last", RidgeClassifier(solver="lsqr"))]
    )
    grid = {f"step__{key}": values[-2:] for key, values in list(STEPS[name].space.items())[:1]}
    search = GridSearchCV(Pipeline(steps), grid, cv=2, error_score="raise").fit(x, y)
    assert search.best_score_ > 0.15


@pytest.mark.parametrize("name", STEPS)
def test_every_parameter_has_a_rule_and_a_meaning(name):
    described = glyphlab.models(name)[name]
    assert described["summary"].endswith(".")
    assert all(p["meaning"] and p["allowed"] for p in described["parameters"].values())
    for key, values in STEPS[name].space.items():
        assert all(map(STEPS[name].estimator.rules[key].allows, values))


@pytest.mark.parametrize("name", [name for name in STEPS if "seed" in STEPS[name].defaults])
def test_the_same_seed_gives_the_same_model(name, digits):
    x, y = digits[0][:150], digits[1][:150]
    estimator = glyphlab.make(classifier_with(name), seed=3)
    with cores.limit(1):  # On a busy machine, a network would vary its threads.
        first, second = (clone(estimator).fit(x, y).predict_proba(digits[2][:50]) for _ in range(2))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("recipe", ["quick", "deskew | knn(1)", "loops | forest(9)", "augment"])
@pytest.mark.parametrize("size", [(1, 1), (1, 9), (5, 3), (70, 130)])
def test_any_image_size_and_blank_images(recipe, size):
    images = np.zeros((12, *size), np.uint8)
    images[6:, : size[0] // 2 + 1, : size[1] // 3 + 1] = 200
    estimator = glyphlab.make(recipe).fit(images, np.arange(12) // 6)
    probabilities = estimator.predict_proba(images)
    assert np.isfinite(probabilities).all()
    assert size == (1, 1) or probabilities.argmax(axis=1).tolist() == [0] * 6 + [1] * 6
