import numpy as np
import pytest

import glyphlab


@pytest.mark.parametrize("shade", [lambda x: x, lambda x: 230 - x // 2], ids=["light", "dark"])
def test_ink_is_normalised(digits, shade):
    x, y, x_test, y_test = digits
    model = glyphlab.make("quick").fit(shade(x[:300]), y[:300])
    assert model.choice_.normalise
    assert model.score(shade(x_test), y_test) > 0.96


def test_normalising_is_left_out_where_place_is_the_answer(digits):
    y = np.arange(200) % 2
    x = np.zeros((200, 28, 56), np.uint8)
    x[y == 0, :, :28], x[y == 1, :, 28:] = digits[0][:100], digits[0][100:200]
    assert not glyphlab.make("quick").fit(x, y).choice_.normalise


def test_hands_are_not_normalised(full_data):
    data = np.load(full_data("sign-mnist") / "train.npz")
    assert (
        not glyphlab.make("quick")
        .fit(data["images"][:1500], data["labels"][:1500])
        .choice_.normalise
    )


def test_all_of_mnist(full_data):
    data = glyphlab.load_data(full_data("mnist"))
    model = glyphlab.make("quick").fit(data.images, data.labels)
    assert model.score(data.test.images, data.test.labels) >= 0.9955


def test_rows_that_are_not_square_are_refused():
    with pytest.raises(glyphlab.GlyphlabError, match=r"shape \(n, height, width\)"):
        glyphlab.make("quick").fit(np.zeros((4, 200)), [0, 1, 0, 1])
