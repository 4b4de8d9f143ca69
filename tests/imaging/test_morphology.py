import numpy as np
import pytest
from scipy import ndimage

from glyphlab.imaging import morphology

SHAPES = [(1, 1), (3, 40), (41, 2), (300, 257)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("window", [1, 3, 11, 95])
def test_filters_are_scipys(shape, window):
    picture = np.random.default_rng(window).normal(size=shape).astype(np.float32).T
    for ours, theirs in (
        (morphology.closed(picture, window), ndimage.grey_closing(picture, window)),
        (morphology.opened(picture, window), ndimage.grey_opening(picture, window)),
        (morphology.dilated(picture, window), ndimage.maximum_filter(picture, window)),
        (
            morphology.dilated(picture > 1, window, 1),
            ndimage.maximum_filter(picture > 1, (window, 1)),
        ),
    ):
        np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize("shape", [(6, 40), (41, 7), (90, 57)])
def test_smoothing_is_scipys(shape):
    picture = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    np.testing.assert_array_equal(
        morphology.medians(picture, 11), ndimage.median_filter(picture, 11)
    )
    for sigma in (0.6, 1.0):
        expected = ndimage.gaussian_filter(picture.astype(np.float32), sigma)
        np.testing.assert_allclose(
            morphology.blurred(picture.astype(np.float32), sigma), expected, 1e-5
        )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_connected_parts_are_scipys(shape, share):
    marked = share > np.random.default_rng(0).random(shape).T
    labels, boxes = morphology.connected_parts(marked)
    expected = ndimage.label(marked, np.ones((3, 3)))[0]
    np.testing.assert_array_equal(labels, expected)
    assert boxes == ndimage.find_objects(expected)
