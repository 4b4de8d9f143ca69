"""A user's own symbols that are flat, or made of bars."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import glyphlab
from glyphlab.imaging.measures import runs

STROKES = {
    "=": [[(0, 0.3), (1, 0.3)], [(0, 0.7), (1, 0.7)]],
    "-": [[(0, 0.5), (1, 0.5)]],
    "+": [[(0, 0.5), (1, 0.5)], [(0.5, 0), (0.5, 1)]],
    "v": [[(0, 0), (0.5, 1), (1, 0)]],
}


def drawn(text, seed, pen=4):
    rng, picture = np.random.default_rng(seed), Image.new("L", (120 * len(text) + 50, 160), 235)
    for place, symbol in enumerate(text):
        if symbol == ".":
            x, y = rng.uniform(-2, 2, 2) + np.array([80 + 120 * place, 116])
            ImageDraw.Draw(picture).circle((x, y), rng.uniform(3, 5), 30)
        for stroke in STROKES.get(symbol, ()):
            points = 85 * (stroke + rng.uniform(-0.05, 0.05, (len(stroke), 2)))
            ImageDraw.Draw(picture).line(
                (points + np.array([40 + 120 * place, 35])).ravel().tolist(), 30, pen
            )
    return picture


@pytest.mark.parametrize("pen", [1, 2, 4, 6])
def test_neither_bar_of_an_equals_sign_is_taken_for_ruling(pen):
    for seed in range(12):
        middle = glyphlab.prepare(drawn("=", seed, pen))[:, 14:15]
        assert len(runs(middle > 64)[0]) == 2, seed


@pytest.fixture(scope="module")
def model():
    labels = list("=-+v." * 10)
    images = np.array([glyphlab.prepare(drawn(text, seed)) for seed, text in enumerate(labels)])
    return glyphlab.train((images, labels), groups="none", verbose=False).model


@pytest.mark.parametrize("text", ["v=+", "--v+", "+v=--", "=v=v"])
def test_bars_in_a_row(model, text):
    assert [model.read(drawn(text, seed)).text for seed in range(50, 54)] == [text] * 4


@pytest.mark.parametrize("text", ["==", "=-=", "="])
def test_a_row_of_nothing_but_bars(model, text):
    assert [model.read(drawn(text, seed)).text for seed in range(50, 54)] == [text] * 4


@pytest.mark.parametrize("text", ["v.+", "+v.v"])
def test_a_trained_point_is_read(model, text):
    assert [model.read(drawn(text, seed)).text for seed in range(50, 54)] == [text] * 4


def test_a_pattern_limits_a_classifier_too(model):
    assert model.read(drawn("v.+", 50), pattern="[v+]+").text == "v+"
    assert [g.text[1] for g in model.read(drawn("v+", 50), 2, pattern="v[-=]").guesses] in (
        ["-", "="],
        ["=", "-"],
    )
