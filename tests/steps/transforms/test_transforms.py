import numpy as np
import pytest
from scipy import ndimage
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import glyphlab
from glyphlab.graph.builder import Graph
from glyphlab.graph.runner import Runner
from glyphlab.steps.transforms import moments


@pytest.fixture
def rows(digits):
    return digits[0][:1000].reshape(1000, -1)


@pytest.mark.parametrize(
    ("recipe", "slow"),
    [
        ("standardize", lambda x: StandardScaler().fit_transform(x)),
        ("minmax", lambda x: MinMaxScaler().fit_transform(x)),
        ("contrast(1/3)", lambda x: 255 * (x / 255) ** (1 / 3)),
        ("contrast(1000)", lambda x: 255 * (x / 255) ** 1000),
        ("minmax | contrast(3)", lambda x: MinMaxScaler().fit_transform(x).clip(0, 1) ** 3),
    ],
)
def test_values(recipe, slow, rows):
    np.testing.assert_allclose(glyphlab.make(recipe).fit_transform(rows), slow(rows), atol=1e-3)


def test_contrast_does_not_depend_on_the_batch(rows):
    model = glyphlab.make("contrast(0.5)").fit(rows)
    assert model.transform(np.ones((1, 784)))[0, 0] == pytest.approx(255**0.5)


def test_nzv_keeps_bytes_and_drops_what_hardly_varies():
    x = np.zeros((100, 4), np.uint8)
    x[:4, 1], x[:5, 2], x[:20, 3] = 1, 1, np.arange(1, 21)
    out = glyphlab.make("nzv").fit_transform(x)
    np.testing.assert_array_equal(out, x[:, 2:], strict=True)


@pytest.mark.parametrize("n", [100, 1000])
@pytest.mark.parametrize(("components", "whiten"), [(1, False), (12, True), (0.6, False)])
def test_pca_is_scikit_learns(rows, n, components, whiten):
    ours = glyphlab.make(f"pca({components}, {whiten})").fit_transform(rows[:n])
    theirs = PCA(components, whiten=whiten, svd_solver="full").fit_transform(rows[:n] * 1.0)
    np.testing.assert_allclose(ours, theirs, atol=1e-3 * abs(theirs).max())


def test_pca_of_everything_and_then_of_less(rows):
    whole = glyphlab.make("pca(1.0)").fit(rows)
    assert whole.transform(rows).shape == (1000, 784)
    direct = glyphlab.make("pca(0.8)").fit_transform(rows)
    np.testing.assert_array_equal(whole.keeping(0.8).transform(rows), direct)


def shape_of(images):
    """Each image's centre (y, x) and slant."""
    y, x = np.indices(images.shape[1:])
    ink = images / images.sum(axis=(1, 2), keepdims=True)
    my, mx = ((ink * c).sum(axis=(1, 2), keepdims=True) for c in (y, x))
    slant = (ink * (x - mx) * (y - my)).sum(axis=(1, 2)) / (ink * (y - my) ** 2).sum(axis=(1, 2))
    return my.ravel(), mx.ravel(), slant


@pytest.mark.parametrize(
    ("recipe", "middle"), [("deskew", (19.5, 16.5)), ("moments", (13.5, 13.5))]
)
def test_symbols_come_out_centred_and_upright(recipe, middle, digits):
    images = np.pad(digits[0][:100], ((0, 0), (12, 0), (0, 6)))
    y, x, slant = shape_of(glyphlab.make(recipe).fit_transform(images))
    assert abs(y - middle[0]).mean() < 0.1 and abs(x - middle[1]).mean() < 0.1
    assert abs(slant).mean() < 0.02 < 0.15 < abs(shape_of(images)[2]).mean()


def test_deskew_keeps_dark_ink_dark(digits):
    light = glyphlab.make("deskew").fit_transform(digits[0][:20])
    np.testing.assert_allclose(
        glyphlab.make("deskew").fit_transform(255 - digits[0][:20]), 255 - light, atol=0.1
    )


def test_moments_ignore_size(digits):
    small = digits[0][:20]
    large = small.repeat(4, axis=1).repeat(4, axis=2)
    a, b = (glyphlab.make("moments").fit_transform(x).ravel() for x in (small, large))
    assert np.corrcoef(a, b)[0, 1] > 0.99


@pytest.mark.parametrize("directions", [4, 6, 8, 16])
def test_gradients_against_the_obvious_loop(directions, digits):
    image, step = digits[0][0].astype(float), 2 * np.pi / directions
    dx, dy = (ndimage.sobel(image, axis, mode="nearest") for axis in (1, 0))
    planes = np.zeros((28, 28, directions))
    for (row, column), length in np.ndenumerate(np.hypot(dx, dy)):
        k, beyond = divmod(np.arctan2(dy[row, column], dx[row, column]) - np.pi / 2, step)
        planes[row, column, int(k) % directions] += length * np.sin(step - beyond)
        planes[row, column, int(k + 1) % directions] += length * np.sin(beyond)
    places = (np.arange(28) + 0.5) / 28 * 5 - 0.5
    pooling = np.exp(-((places - np.arange(5)[:, None]) ** 2) / (2 * 0.5**2))
    pooled = np.einsum("ar,bc,rcd->abd", pooling, pooling, planes).ravel()
    ours = glyphlab.make(f"gradients({directions}, 5, 0.5)").fit_transform(digits[0][:1])[0]
    np.testing.assert_allclose(ours, np.sqrt(pooled / pooled.sum()), atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_loops_are_the_enclosed_regions(seed):
    ink = np.pad(
        np.random.default_rng(seed).random((30, 11, 17)) < 0.25 + seed / 10, [(0,), (1,), (1,)]
    )
    images = ink.astype(np.uint8) * 255
    out = glyphlab.make("loops").fit_transform(255 - images if seed % 2 else images)
    assert out[:, -1].tolist() == [ndimage.label(~one)[1] - 1 for one in ink]
    assert out.shape == (30, 13 * 19 + 1)


def test_estimated_components_hold_nearly_as_much_as_the_best(digits):
    rows = digits[0].reshape(len(digits[0]), -1)[:1500]
    best, estimated = (glyphlab.make(r).fit(rows) for r in ("pca(100)", "pca(100, sample=1500)"))
    held = estimated.transform(rows).var(axis=0, ddof=1)
    np.testing.assert_allclose(held, estimated.explained_variance_, 1e-3)
    assert 0.995 < held.sum() / best.explained_variance_.sum() < 1
    np.testing.assert_allclose(
        estimated.components_ @ estimated.components_.T, np.eye(100), 0, 1e-5
    )


@pytest.mark.parametrize("distinct", [1, 5, 100])
def test_estimated_components_of_few_rows(digits, distinct):
    rows = digits[0][np.arange(100) % distinct].reshape(100, -1)
    best, estimated = (glyphlab.make(r).fit(rows) for r in ("pca(8)", "pca(8, sample=100)"))
    np.testing.assert_allclose(estimated.components_[:4], best.components_[:4], atol=0.01)
    products = estimated.components_ @ estimated.components_.T
    np.testing.assert_allclose(products, np.diag(np.arange(8) < distinct - 1), atol=1e-4)
    np.testing.assert_allclose(estimated.explained_variance_, best.explained_variance_, 0.02, 0.1)


def test_a_few_components_of_wide_data(rows, monkeypatch):
    exact = glyphlab.make("pca(8)").fit(rows)
    monkeypatch.setattr("glyphlab.steps.transforms.pca._ALWAYS_EXACT", 100)
    quick = glyphlab.make("pca(8)").fit(rows)
    np.testing.assert_allclose(quick.components_, exact.components_, atol=5e-3)
    np.testing.assert_allclose(
        quick.explained_variance_ratio_, exact.explained_variance_ratio_, 1e-3
    )


@pytest.mark.parametrize("seed", range(3))
def test_resampling_is_bilinear_with_black_all_around(seed):
    from scipy.ndimage import map_coordinates

    rng = np.random.default_rng(seed)
    image, (a, b, c, d, e) = rng.random((9, 13)), rng.uniform(-3, 3, 5)
    g = Graph()
    rows = g.input("rows", np.float32, ("n", image.size))
    mapping = tuple(rows.take([0]) * 0 + float(term) for term in (a, b, c, d, e))
    g.output("out", moments._resample(g, rows, image.shape, (7, 11), mapping))
    (found,) = Runner(g.serialize(), 1).run(image.reshape(1, -1).astype(np.float32), ["out"])
    y, x = np.indices((7, 11)).reshape(2, -1) - [[3], [5]]
    places = [4 + d + e * y, 6 + a + b * x + c * y]
    expected = map_coordinates(image, places, order=1, mode="grid-constant")
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-5)
