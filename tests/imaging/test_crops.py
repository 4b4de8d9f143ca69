"""Symbols that were cut out tightly, or with the edges of their cell."""

import numpy as np
import pytest
from PIL import Image

import glyphlab
from glyphlab.imaging.measures import trimmed


@pytest.fixture(scope="module")
def model():
    return glyphlab.load_model("digits")


def scaled(image, side):
    return np.asarray(Image.fromarray(image).resize((side, side), Image.Resampling.BILINEAR))


def squared(image):
    spare = max(image.shape) - np.array(image.shape)
    return np.pad(image, np.column_stack([spare // 2, spare - spare // 2]))


@pytest.mark.parametrize(("form", "side"), [(squared, 16), (np.asarray, 16), (squared, 64)])
@pytest.mark.parametrize("negative", [0, 255])
def test_tight_crops(model, digits, form, side, negative):
    x, y = digits[2][:150], digits[3][:150]
    verdicts = model.judge(np.array([scaled(form(trimmed(image)), side) ^ negative for image in x]))
    assert "blank" not in verdicts.status
    assert np.mean(verdicts.labels == y) >= 0.97


@pytest.mark.parametrize("side", [32, 80])
def test_the_edges_of_a_cell_are_no_part_of_its_symbol(model, digits, side):
    rng = np.random.default_rng(0)
    cells = []
    for image in [*digits[2][:30], *np.zeros((10, 28, 28), np.uint8)]:
        cell = 200 - 0.6 * np.pad(scaled(image, side * 3 // 4), side // 8)
        top, bottom, left, right = rng.integers(0, side // 12 + 1, 4)
        cell[:top] = cell[side - bottom :] = cell[:, :left] = cell[:, side - right :] = 50
        cells.append(cell + rng.normal(0, 2, cell.shape))
    verdicts = model.judge(np.uint8(cells))
    assert np.mean(verdicts.labels[:30] == digits[3][:30]) > 0.95
    assert "ok" not in verdicts.status[30:]


def test_a_shadow_in_a_small_picture_is_no_bold_stroke(model, digits):
    shaded = (200 - 0.5 * digits[2][:50, 2:-2, 2:-2]) * np.linspace(0.6, 1, 24)
    assert np.mean(model.predict(np.uint8(shaded)) == digits[3][:50]) > 0.95


def test_a_list_of_crops_may_have_any_widths(model, digits):
    crops = [digits[2][0][:, :width] for width in (25, 26, 28)]
    assert model.predict(crops).tolist() == [digits[3][0]] * 3
