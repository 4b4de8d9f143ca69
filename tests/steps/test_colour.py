"""Every step takes (n, h, w, 3) images."""

import numpy as np
import pytest
from PIL import Image

import glyphlab
from glyphlab.imaging.colour import grey_of
from glyphlab.recipes.table import STEPS
from glyphlab.steps.distortions import shifted, warped

RECIPES = {
    **dict.fromkeys(["nzv", "contrast", "deskew", "loops"], "{} | svm"),
    **dict.fromkeys(["standardize", "minmax"], "{} | forest(5)"),
    **dict.fromkeys(["moments", "pca", "tints", "patches"], "{} | svm"),
    **dict.fromkeys(["forest", "bagging", "adaboost", "boosting"], "{}(5)"),
    "mlp": "mlp(epochs=10)",
    "lenet": "lenet((4, 8), hidden=16, epochs=10, batch=20, augment=0.5)",
    "cnn": "cnn(8, epochs=6)",
    "vote": "vote(knn, deskew | svm)",
    "stack": "stack(knn, svm, folds=2)",
    "augment": "augment(rotate=5, shift=1, contrast=2)",
}


@pytest.fixture(scope="module")
def tinted(digits):
    """Any digits, in a red or a green of one grey level. The colour is the class."""
    y = np.arange(160) % 2
    inks = np.array([[255, 0, 0], [0, 130, 0]]) / 255
    return (digits[0][:160, 2:-2, :, None] * inks[y, None, None]).round().astype(np.uint8), y


@pytest.mark.parametrize("name", sorted(set(STEPS) - {"gradients"}))
def test_hue_alone_tells_classes_apart(name, tinted):
    x, y = tinted
    model = glyphlab.make(RECIPES.get(name, "{}").format(name)).fit(x[:100], y[:100])
    assert model.score(x[100:], y[100:]) >= 0.95
    assert model.predict(x[100:].reshape(60, -1)).tolist() == model.predict(x[100:]).tolist()


@pytest.mark.parametrize("name", ["moments", "deskew", "gradients"])
def test_grey_in_three_channels_gives_what_grey_gives(name, digits):
    grey = digits[0][:20, 2:-2].copy()
    grey[:, [0, -1]] = grey[:, :, [0, -1]] = 0
    expected = glyphlab.make(name).fit_transform(grey)
    found = glyphlab.make(name).fit_transform(np.stack([grey] * 3, axis=3))
    expected = expected if name == "gradients" else np.stack([expected] * 3, axis=3)
    np.testing.assert_allclose(found, expected, atol=0.002 * expected.max())


def test_distortions_move_the_channels_together():
    images = np.random.default_rng(0).integers(256, size=(5, 9, 12, 3), dtype=np.uint8)
    for change in (
        lambda x: shifted(x, 1, -2),
        lambda x: warped(x, np.random.default_rng(1), 9, 1),
    ):
        apart = np.stack([change(images[..., channel]) for channel in range(3)], axis=3)
        np.testing.assert_array_equal(change(images), apart)


def test_grey_is_pillows():
    images = np.random.default_rng(0).integers(256, size=(3, 9, 12, 3), dtype=np.uint8)
    expected = [np.asarray(Image.fromarray(image).convert("L")) for image in images]
    np.testing.assert_allclose(grey_of(images), expected, atol=1)


def test_a_grey_model_refuses_colour_by_name(digits, tinted):
    model = glyphlab.make("knn").fit(grey_of(tinted[0]), tinted[1])
    with pytest.raises(glyphlab.GlyphlabError, match=r"24x28x3, but .* on 24x28\."):
        model.predict(tinted[0])
