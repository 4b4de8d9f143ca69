"""Rows of solid shapes, and of photos, that stand apart on a plain background."""

import numpy as np
import pytest
from PIL import Image

import glyphlab


def solids(count, seed):
    """A disc, a square, a triangle, and two upright bars with a gap between them."""
    rng = np.random.default_rng(seed)
    kinds, size = np.arange(count) % 4, rng.uniform(8, 10, (count, 1, 1))
    y, x = (np.abs(axis - 11.5) for axis in np.ogrid[:24, :24])
    square = np.maximum(x, y) < size
    forms = [
        np.hypot(x, y) < size,
        square,
        square & (2 * x < np.arange(24)[:, None] - 11.5 + size),
        square & (x > 1),
    ]
    images = np.choose(kinds[:, None, None], forms) * rng.uniform(170, 255, (count, 24, 24))
    return images.astype(np.uint8), kinds


@pytest.fixture(scope="module")
def model():
    model = glyphlab.train(solids(300, 0), groups="none", verbose=False).model
    assert model.convention.kind == "shapes"
    return model


def row(tiles, gap, grey=0):
    return np.hstack([np.pad(t, ((0, 0), (gap, gap)), constant_values=grey) for t in tiles])


def enlarged(picture):
    large = Image.fromarray(picture).resize(3 * np.array(picture.shape[::-1]))
    return np.pad(np.asarray(large), 25, constant_values=picture[0, 0])


@pytest.mark.parametrize(
    "lay_out",
    [
        lambda tiles: row(tiles, 0),
        lambda tiles: row(tiles, 9),
        lambda tiles: 255 - row(tiles, 5),
        lambda tiles: enlarged(row(tiles, 5)),
        lambda tiles: (220 - 0.7 * enlarged(row(tiles, 5))).astype(np.uint8),
        lambda tiles: row(tiles, 5, grey=120),
    ],
    ids=["abutting", "spaced", "inverted", "enlarged", "on paper", "as tiles on grey"],
)
def test_shapes_in_a_row(model, lay_out):
    assert model.read(lay_out(solids(8, 1)[0][[2, 3, 0, 1, 7]])).text == "23013"


def test_the_boxes_are_those_of_the_shapes(model):
    picture = row(solids(2, 1)[0], 6)
    for symbol in model.read(picture).symbols:
        x, y, width, height = symbol.box
        picture[y : y + height, x : x + width] = 0
        assert 16 <= width == height <= 20
    assert model.read(picture).status == "blank"


def test_grainy_photos_on_a_flat_background(wave_model, waves):
    grain = np.random.default_rng(0).normal(0, 20, (3, 20, 24))
    tiles = (waves(3, 1)[0] + grain).clip(0, 255).astype(np.uint8)
    assert wave_model.read(row(tiles, 4)).text == "0 3 11"
