"""Steps that hold other steps: chains, augment, vote and stack."""

import numpy as np
import pytest
from scipy import ndimage
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import glyphlab
from glyphlab.steps.base import Classifier
from glyphlab.steps.distortions import shifted, warped
from glyphlab.steps.ensembles import Vote


class Spy(Classifier):
    """Keeps what it was fitted on, and always gives the same scores."""

    def __init__(self, scores=(0.0, 0.0)):
        self.scores = scores

    def _fit(self, examples):
        self.examples_ = examples

    def emit(self, g, x):
        return x.cast().take([0]) * 0 + np.array(self.scores)


def test_a_chain_equals_its_steps_in_turn(digits):
    x, y, x_test = digits[0][:200], digits[1][:200], digits[2][:50]
    parts = ["deskew", "contrast", "nzv", "standardize", "pca(10)", "svm"]
    chain = glyphlab.make(" | ".join(parts)).fit(x, y)
    plain = make_pipeline(*map(glyphlab.make, parts)).fit(x, y)
    np.testing.assert_allclose(chain.predict_proba(x_test), plain.predict_proba(x_test), atol=1e-3)


def test_a_chain_can_be_searched_by_scikit_learn(digits):
    search = GridSearchCV(
        glyphlab.make("pca | knn"), {"pca__components": [1, 20], "knn__k": [1]}, cv=2
    )
    assert search.fit(digits[0][:200], digits[1][:200]).best_params_["pca__components"] == 20


def test_distortions(digits):
    images, rng = digits[0][:5], np.random.default_rng(0)
    np.testing.assert_array_equal(
        shifted(images, 2, -1), ndimage.shift(images, (0, 2, -1), mode="nearest")
    )
    wide = np.pad(images, ((0, 0), (0, 0), (5, 5))).astype(np.float32)
    turned = ndimage.rotate(wide, 20, (2, 1), reshape=False, order=1, mode="nearest")
    np.testing.assert_allclose(warped(wide, rng, 20), turned, atol=0.1)
    assert 0.6 < np.corrcoef(warped(images, rng, elastic=1).ravel(), images.ravel())[0, 1] < 0.99


def test_copies_inherit_label_weight_and_group(digits):
    x = digits[0][:4]
    model = glyphlab.make("augment(knn, shift=1, rotate=5, elastic=1, contrast=(0.5, 3))")
    model.set_params(recipe=Spy()).fit(x, [0, 1, 0, 1], sample_weight=[1, 2, 3, 4])
    seen = model.estimator_.examples_
    assert seen.y.tolist() == [0, 1, 0, 1] * 11
    assert seen.weights.tolist() == [1, 2, 3, 4] * 11
    assert seen.groups.tolist() == [0, 1, 2, 3] * 11
    np.testing.assert_array_equal(seen.x[-4:], np.round(255 * (x.reshape(4, -1) / 255) ** 3))


def test_predicting_on_the_low_copy(digits):
    x, y, x_test = digits[0][:200], digits[1][:200], digits[2][:100]
    low, high, low_test = (
        np.round(255 * (a / 255) ** p) for a, p in ((x, 1 / 3), (x, 3), (x_test, 1 / 3))
    )
    by_hand = glyphlab.make("knn").fit(np.concatenate([x, low, high]), np.tile(y, 3))
    model = glyphlab.make("augment(knn, contrast=(1/3, 3), predict_contrast=1/3)").fit(x, y)
    np.testing.assert_array_equal(model.predict(x_test), by_hand.predict(low_test))


def test_only_an_svms_support_vectors_are_copied(digits):
    x, y, x_test, y_test = digits[0][:1000], digits[1][:1000], *digits[2:]
    plain, grown = (glyphlab.make(recipe).fit(x, y) for recipe in ("svm", "augment(svm)"))
    assert grown.images_used_ == 1000 + 4 * len(plain.support_) < 5000
    assert grown.score(x_test, y_test) > plain.score(x_test, y_test) + 0.01


@pytest.mark.parametrize(
    ("members", "settings", "winner"),
    [
        ([(9, 0, 0), (0, 1, 0), (0, 1, 0)], {}, 1),
        ([(9, 0, 0), (0, 1, 0), (0, 1, 0)], {"tiebreak": 0}, 1),
        ([(9, 0, 0), (0, 1, 0), (0, 1, 0)], {"voting": "soft"}, 0),
        ([(9, 0, 0), (0, 1, 0), (0, 1, 0)], {"weights": (2.5, 1, 1)}, 0),
        ([(9, 0, 0), (0, 1, 0), (0, 0, 1)], {"tiebreak": 2}, 2),
        ([(1, 0, 0), (0, 9, 0), (0, 0, 1)], {}, 1),
        ([(9, 0, 0), (0, 5, 0), (0, 5, 0)], {"voting": "scores"}, 1),
    ],
)
def test_votes(members, settings, winner):
    spies = tuple(Spy(tuple(map(float, scores))) for scores in members)
    assert Vote(spies, **settings).fit(np.eye(3), [0, 1, 2]).predict(np.eye(3)[:1]) == winner


def test_stacking_is_not_fooled_by_a_member_that_remembers_copies(digits):
    x, y = np.tile(digits[0][:200], (3, 1, 1)), np.tile(digits[1][:200], 3)
    model = glyphlab.make("stack(knn(1), svm)").set_params(final=Spy((0.0,) * 10)).fit(x, y)
    answers = model.final_.examples_.x[:, :10].argmax(axis=1)
    assert 0.6 < np.mean(answers == y) < 0.9


def test_stacking_learns_whom_to_trust(digits):
    x, y, x_test, y_test = digits[0][:600], digits[1][:600], *digits[2:]
    model = glyphlab.make("stack(pca(1) | knn(1), pca(2) | knn(1), gradients | svm)").fit(x, y)
    assert model.score(x_test, y_test) > 0.93


def test_contrast_copies_may_follow_a_step_that_gives_vectors(digits):
    x, y, x_test, _ = digits
    x, y, stacked = x[:300], y[:300], "augment(knn, contrast=(1/3, 3), predict_contrast=1/3)"
    kept = glyphlab.make("nzv").fit(x).kept_
    blanked = [a * np.isin(np.arange(784), kept).reshape(28, 28) for a in (x, x_test)]
    after = glyphlab.make(f"nzv | {stacked}").fit(x, y).predict(x_test)
    assert after.tolist() == glyphlab.make(stacked).fit(blanked[0], y).predict(blanked[1]).tolist()
    for recipe in (
        "augment(knn)",
        "augment(knn, rotate=5, contrast=3)",
        "augment(quick, contrast=3)",
    ):
        with pytest.raises(glyphlab.GlyphlabError, match="augment takes images"):
            glyphlab.make(f"nzv | {recipe}")
