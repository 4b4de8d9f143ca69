"""Pictures for pages."""

import io

import numpy as np
import pytest
from PIL import Image

import glyphlab
from glyphlab.imaging.encode import shrunk
from glyphlab.web.previews import preview


@pytest.mark.parametrize(
    ("shape", "expected"),
    [((2, 300), (1, 56)), ((300, 2, 3), (28, 1, 3)), ((90, 60), (28, 19)), ((9, 5), (9, 5))],
)
def test_shrinking_keeps_the_proportions_and_a_pixel(shape, expected):
    np.testing.assert_array_equal(shrunk(np.full(shape, 7, np.uint8), (56, 28)), 7)
    assert shrunk(np.zeros(shape, np.uint8), (56, 28)).shape == expected


def test_every_page_shows_a_very_narrow_image():
    images = np.random.default_rng(0).integers(256, size=(4, 1, 3000), dtype=np.uint8)
    assert Image.open(io.BytesIO(preview(images[0])[0])).size == (1400, 1)
    assert glyphlab.load_data(images)._repr_html_().count("<img") == 4
    assert "<img" in glyphlab.inspect(images, verbose=False).report()
