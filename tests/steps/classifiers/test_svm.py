import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

import glyphlab
from glyphlab.steps.classifiers.svm import kernels, solver


def noisy(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 6))
    return x, (x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=n) * 0.5 > 0).astype(int)


def margin(model, x):
    """The decision value that scikit-learn gives, for two classes."""
    return model.decision_function(x) / 6


@pytest.mark.parametrize(
    "settings",
    [
        {"C": 5},
        {"C": 0.01},
        {"C": 2, "gamma": 0.5},
        {"C": 1, "kernel": "poly", "degree": 2, "coef0": 1.0, "gamma": "auto"},
        {"C": 1, "kernel": "poly"},
        {"C": 0.3, "kernel": "linear"},
        {"C": 1, "kernel": "sigmoid", "gamma": 0.01},
    ],
)
def test_decision_values_are_scikit_learns(settings):
    x, y = noisy(1500)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    ours = glyphlab.make("svm").set_params(**settings).fit(x, y, sample_weight=weights)
    theirs = SVC(**settings).fit(x, y, sample_weight=weights)
    np.testing.assert_allclose(margin(ours, x), theirs.decision_function(x), atol=0.03)


@pytest.mark.parametrize("scale", [1, 1 / 255])
def test_labels_are_scikit_learns_for_many_classes(digits, scale):
    x, y, x_test, _ = digits
    x, x_test = x[:600].reshape(600, -1) * scale, x_test.reshape(1000, -1) * scale
    ours = glyphlab.make("svm(C=5)").fit(x, y[:600]).predict(x_test)
    assert np.mean(ours == SVC(C=5).fit(x, y[:600]).predict(x_test)) >= 0.998


@pytest.mark.parametrize("seed", range(3))
def test_more_support_vectors_than_the_working_set_holds(monkeypatch, seed):
    monkeypatch.setattr(solver, "WORKING_SET", 64)
    sizes, matrix = [], kernels.KernelValues.matrix
    monkeypatch.setattr(
        kernels.KernelValues,
        "matrix",
        lambda self, rows: sizes.append(len(rows)) or matrix(self, rows),
    )
    x, y = noisy(1200, seed)
    model = glyphlab.make("svm(C=3, gamma=0.2)").fit(x, y)
    assert max(sizes) <= 64 < len(model.support_) / 4

    signs, alpha = 1 - 2 * y, np.zeros(len(y))
    alpha[model.support_] = model.coefs_.sum(axis=1)
    margins = signs * (rbf_kernel(x, gamma=0.2) @ (alpha * signs) + model.biases_[0, 1])
    assert margins[alpha < 3].min() > 1 - 2e-3
    assert margins[alpha > 0].max() < 1 + 2e-3
    assert abs(alpha @ signs) < 1e-3


def test_features_far_from_the_origin():
    x, y = noisy(400)
    near, far = (glyphlab.make("svm(gamma=0.2)").fit(x + offset, y) for offset in (0, 10_000))
    np.testing.assert_allclose(margin(far, x + 10_000), margin(near, x), atol=0.05)


def test_a_sweep_equals_separate_fits(digits):
    x, y = digits[0][:1500], digits[1][:1500] % 3
    values = [4, 0.1, 1]
    for C, scores in zip(values, glyphlab.make("svm").sweep(values, x, y)(digits[2]), strict=True):
        alone = glyphlab.make(f"svm(C={C})").fit(x, y).class_scores(digits[2])
        assert np.quantile(abs(scores - alone), 0.99) < 0.02


def test_carets_gamma():
    x = np.array(
        [[0.0], [1.0], [3.0]] * 1000
    )  # The squared distances 1, 4 and 9 are equally common.
    model = glyphlab.make("svm(gamma='caret')").fit(x, np.arange(3000) % 3)
    assert model.gamma_ == pytest.approx((1 / 1 + 1 / 9) / 2)


def test_overflowing_kernel_values_are_refused(digits):
    with pytest.raises(glyphlab.GlyphlabError, match="Lower C or gamma"):
        glyphlab.make("svm(kernel='poly', gamma=1, degree=9)").fit(digits[0][:50], digits[1][:50])
