import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

import glyphlab


@pytest.mark.parametrize("classes", [2, 4])
def test_logistic_finds_the_penalised_optimum(classes):
    rng = np.random.default_rng(classes)
    y = rng.integers(classes, size=300)
    x = (rng.normal(size=(300, 4)) + rng.normal(size=(classes, 4))[y]) * [1, 3, 0.2, 1]
    weights, free = rng.uniform(0.5, 2, 300), classes if classes > 2 else 1

    def scores(flat):
        table = np.pad(flat.reshape(5, free), ((0, 0), (classes - free, 0)))
        return x @ table[:4] + table[4]

    def loss(flat):
        errors = -log_softmax(scores(flat), axis=1)[np.arange(300), y]
        return 0.05 * weights @ errors + np.sum(flat[: 4 * free] ** 2) / 2

    wanted = softmax(scores(minimize(loss, np.zeros(5 * free)).x), axis=1)
    model = glyphlab.make("logistic(C=0.05, tol=1e-7)").fit(x, y, sample_weight=weights)
    np.testing.assert_allclose(model.predict_proba(x), wanted, atol=3e-3)


@pytest.mark.parametrize(
    "recipe",
    ["logistic", "sgd", "sgd(log)", "sgd(strategy=ovo)", "sgd(log, ovo)", "svm(kernel=linear)"],
)
def test_defaults_suit_any_units(recipe, digits):
    x, y, x_test, y_test = digits
    plain = glyphlab.make(recipe).fit(x[:1000], y[:1000]).predict(x_test)
    scaled = glyphlab.make(recipe).fit(x[:1000] / 999, y[:1000]).predict(x_test / 999)
    assert np.mean(plain == y_test) > 0.82
    assert np.mean(plain == scaled) > 0.97


def test_one_against_one_trains_a_model_for_each_pair(digits):
    model = glyphlab.make("sgd(strategy=ovo, epochs=1)").fit(digits[0][:200], digits[1][:200])
    assert model.coef_.shape == (784, 45)
    assert model.decision_function(digits[2][:3]).shape == (3, 10)
