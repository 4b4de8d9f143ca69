import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

import glyphlab
from glyphlab import progress
from glyphlab.steps.classifiers.svm import kernels, pairs, solver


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
    # At its usual tolerance, scikit-learn is itself up to 0.02 from the optimum.
    theirs = SVC(**settings, tol=1e-5).fit(x, y, sample_weight=weights).decision_function(x)
    for recipe, allowed in ("svm", 0.03), ("svm(tol=1e-5)", 0.003):
        ours = glyphlab.make(recipe).set_params(**settings).fit(x, y, sample_weight=weights)
        np.testing.assert_allclose(margin(ours, x), theirs, atol=allowed)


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


def many_classes(seed):
    """Forty overlapping classes of 1 to 30 rows, and one too large to be solved with the rest."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(41), [*rng.integers(1, 31, 40), pairs.SMALL_CLASS + 1])
    return rng.normal(size=(41, 5))[y] + rng.normal(size=(len(y), 5)) * 0.6, y


@pytest.mark.parametrize(("seed", "kernel"), [(0, "rbf"), (1, "poly"), (2, "linear")])
def test_many_small_classes_give_scikit_learns_margins(seed, kernel):
    x, y = many_classes(seed)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y))
    ours = glyphlab.make(f"svm(C=2, kernel={kernel}, tol=1e-5)").fit(x, y, sample_weight=weights)
    theirs = SVC(C=2, kernel=kernel, tol=1e-5).fit(x, y, sample_weight=weights)
    np.testing.assert_allclose(ours.biases_[np.triu_indices(41, 1)], theirs.intercept_, atol=0.02)
    assert np.mean(ours.predict(x) == theirs.predict(x)) > 0.995


def test_many_small_classes_in_a_sweep_and_when_a_pair_is_hard(monkeypatch):
    x, y = many_classes(3)
    alone = [glyphlab.make(f"svm(C={C}, winner=margin)").fit(x, y).class_scores(x) for C in (9, 1)]
    for steps in (pairs.STEPS_AT_ONCE, 8):
        monkeypatch.setattr(pairs, "STEPS_AT_ONCE", steps)
        swept = glyphlab.make("svm(winner=margin)").sweep([9, 1], x, y)(x)
        assert np.quantile(abs(np.subtract(swept, alone)), 0.99) < 0.1


def test_enough_support_vectors_end_the_intake_of_rows(capsys):
    x, y = noisy(6000)
    with progress.shown():
        whole, part = (glyphlab.make(f"svm(enough={n})").fit(x, y) for n in (None, 300))
    assert (whole.details()["sampled_pairs"], part.details()["sampled_pairs"]) == (0, 1)
    assert capsys.readouterr().err.count("a sample of their images") == 1
    assert 300 < len(part.support_) < len(whole.support_) / 3
    # A quarter of the rows was solved to the end: the free support vectors lie on the margin.
    free = part.support_[part.coefs_.sum(axis=1) < 5]
    np.testing.assert_allclose(abs(margin(part, x[free])), 1, atol=5e-3)
    assert part.score(*noisy(3000, 1)) > whole.score(*noisy(3000, 1)) - 0.03


def blobs(n, seed):
    """Eight classes, of which only neighbours overlap."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 8
    return rng.normal(size=(n, 10)) + 4 * y[:, None] * np.eye(10)[0], y


def test_screening_meets_fewer_rows_and_answers_alike(monkeypatch):
    met, meet = [], solver.TwoClassProblem.meet
    monkeypatch.setattr(
        solver.TwoClassProblem, "meet", lambda s, r, signs: met.append(len(r)) or meet(s, r, signs)
    )
    (x, y), (unseen, _) = blobs(12_000, 0), blobs(3000, 1)
    screened = glyphlab.make("svm(screen=True, tol=0.2)").fit(x, y).predict(unseen)
    assert sum(met) < 7 * len(y) / 2
    assert np.mean(screened == glyphlab.make("svm").fit(x, y).predict(unseen)) > 0.995


@pytest.mark.parametrize("data", [blobs(3000, 0), many_classes(0)], ids=["large", "small"])
def test_going_on_from_some_rows_ends_where_a_fit_on_all_does(data):
    x, y = data
    order = np.argsort(np.arange(len(y)) - np.unique(y, return_index=True)[1][y], kind="stable")
    x, y, count = x[order], y[order], len(y) * 2 // 3
    recipe = "svm(gamma=0.1, winner=margin, tol=1e-4)"
    final = glyphlab.make(recipe)
    early = final.fit_by_way_of(count, x, y, None)
    for model, rows in (early, count), (final, len(y)):
        alone = glyphlab.make(recipe).fit(x[:rows], y[:rows])
        assert np.quantile(abs(model.class_scores(x) - alone.class_scores(x)), 0.99) < 0.05


def test_screening_finds_one_image_among_very_many_blank_ones():
    x = np.zeros((300_000, 4), np.float32)
    x[0] = 3.5
    model = glyphlab.make("svm(screen=True, tol=0.2)").fit(x, x[:, 0] > 0)
    np.testing.assert_allclose(model.class_scores(x[:2]), [[-3, 3], [3, -3]], atol=0.01)
