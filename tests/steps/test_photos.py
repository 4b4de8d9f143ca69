"""What `quick` and `cnn` do for colour photos. The photos are digits on coloured clouds."""

import numpy as np
import pytest
from scipy import ndimage

import glyphlab
from glyphlab import cores
from glyphlab.steps.classifiers.feature_choice import choose
from glyphlab.steps.distortions import warped
from glyphlab.steps.networks.mirroring import mirrored_classes
from glyphlab.steps.networks.whitening import Whitening
from glyphlab.steps.oversampling import reframed_copies
from glyphlab.steps.patch_statistics import random_patches
from glyphlab.steps.ridge import gaussian_kernel, left_out_errors, penalised
from glyphlab.steps.transforms.metric import Metric


def photos(ink, colours=(230, 220, 200)):
    rng = np.random.default_rng(0)
    clouds = ndimage.gaussian_filter(rng.normal(90, 250, (*ink.shape, 3)), (0, 3, 3, 0))
    share = ink[..., None] / 255
    image = clouds * (1 - share) + share * np.reshape(colours, (-1, 1, 1, 3))
    return image.clip(0, 255).astype(np.uint8)


def test_quick_needs_both_hue_and_shape(digits):
    rows = np.flatnonzero(digits[1] < 2)[:200]
    hue = np.arange(200) % 2
    x = photos(digits[0][rows], np.array([[250, 60, 60], [40, 130, 250]])[hue])  # Of one grey.
    y = 2 * digits[1][rows] + hue
    assert glyphlab.make("quick").fit(x[:80], y[:80]).score(x[80:], y[80:]) > 0.95


def test_quick_knows_a_small_set_when_it_is_framed_otherwise(digits):
    rows = np.flatnonzero(digits[1] < 4)[:400]
    x, y = photos(digits[0][rows]), digits[1][rows]
    model = glyphlab.make("quick(normalise=False)").fit(x[:120], y[:120])
    assert model.choice_.changes == "reframed"
    assert model.score(reframed_copies(x[120:], 7), y[120:]) > 0.85


def test_no_copies_blur_classes_that_differ_in_size():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    down, across = np.indices((28, 28))[:, None] - rng.uniform(10, 17, (2, 200, 1, 1))
    x = photos(255 * (np.hypot(down, across) < np.where(y, 6, 7.5)[:, None, None]))
    assert choose(x, y, np.arange(200), False, 0).changes is None


@pytest.mark.parametrize("looks", [1, 2])
def test_discriminants_are_chosen_only_where_they_help(looks):
    """Classes differ a little along 4 axes among loud ones, or have two opposite looks each."""
    rng, y = np.random.default_rng(0), np.arange(1200) % 4
    x = rng.normal(size=(1200, 60)).astype(np.float32) * (1.5 if looks == 1 else 0.1)
    x[:, :4] = np.eye(4)[y] * rng.choice([1, -1][:looks], (1200, 1)) + rng.normal(0, 0.1, (1200, 4))
    metric = Metric(20).fit(x, y, np.arange(1200))
    assert (metric.discriminates_, metric.shape_out_) == ((True, (3,)), (False, (20,)))[looks - 1]


def test_left_out_errors_are_those_of_a_fit_without_the_group():
    rng = np.random.default_rng(0)
    x, y, groups = rng.normal(size=(40, 5)), rng.integers(3, size=40), rng.integers(25, size=40)
    kernel, targets, expected = gaussian_kernel(x, x), np.eye(3)[y], []
    for row in range(40):
        rest = groups != groups[row]
        weights = np.linalg.solve(penalised(kernel[np.ix_(rest, rest)]), targets[rest])
        expected.append(np.sum((kernel[row, rest] @ weights - targets[row]) ** 2))
    np.testing.assert_allclose(left_out_errors(x, y, groups), expected, rtol=1e-5)


def test_patches_match_a_loop_over_patches(digits):
    x = photos(np.pad(digits[0][:30], [(0, 0), (2, 2), (2, 2)]))
    step = glyphlab.make("patches(6, grid=1)").fit(x)
    matches = np.zeros((14, 14, 6))
    for down, across in np.ndindex(14, 14):
        patch = x[0, 2 * down :, 2 * across :][:6, :6].transpose(2, 0, 1).astype(float)
        patch = (patch - patch.mean()) / np.sqrt(patch.var() + step.faint_)
        matches[down, across] = np.tensordot(step.filters_, patch, 3) - step.thresholds_
    weights = np.exp(-2 * ((np.arange(14) + 0.5) / 14 - 0.5) ** 2)
    pooled = np.einsum("y,x,yxk->k", weights, weights, matches.clip(0)) / weights.sum() ** 2
    np.testing.assert_allclose(step.transform(x[:1])[0], 3 * np.sqrt(pooled / 6), rtol=1e-3)


def test_warping_zooms_about_the_middle_and_then_moves():
    image = np.zeros((1, 41, 41), np.float32)
    image[0, 9:12, 29:32] = 1
    moved = warped(image, np.random.default_rng(0), zoom=0.5, shift=np.array([[3], [-2]]))
    assert ndimage.center_of_mass(moved[0]) == pytest.approx((15 - 2, 25 + 3), abs=0.01)


def test_whitening_decorrelates(digits):
    x = photos(digits[0][:200]).astype(np.float32) - 100
    filters = Whitening.fit(x).filters[:8].reshape(8, -1)
    responses = random_patches(x, 4, 20_000, np.random.default_rng(1)) @ filters.T
    np.testing.assert_allclose(responses.T @ responses / 20_000, np.eye(8), atol=0.15)


def either_way(digits):
    """A 3 and a 4 that face either way, a 7, and a mirrored 7."""
    rows = np.flatnonzero(np.isin(digits[1], [3, 4, 7]))[:600]
    x, y, turned = digits[0][rows], np.searchsorted([3, 4, 7], digits[1][rows]), rows % 2 == 0
    return np.where(turned[:, None, None], x[..., ::-1], x), y + (turned & (y == 2))


def test_only_classes_that_come_either_way_are_mirrored(digits):
    x, y = either_way(digits)
    assert mirrored_classes(x, y, np.arange(600)).tolist() == [0, 1]
    assert mirrored_classes(x, y, np.arange(30)).tolist() == []
    assert set(mirrored_classes(*digits[:2], np.arange(600))) <= {0, 1, 8}


def test_cnn_mirrors_no_class_into_another(digits):
    pytest.importorskip("torch")
    x, y = either_way(digits)
    x = photos(x)
    with cores.limit(1):
        net = glyphlab.make("cnn(16, depth=4, epochs=6)").fit(x[:480], y[:480])
    assert net.details()["mirrored_classes"] in ([0], [1], [0, 1])
    assert net.score(x[480:], y[480:]) > 0.9


@pytest.mark.parametrize("size", [(12, 12), (13, 70), (100, 64)])
def test_a_photo_network_predicts_as_it_was_trained(size):
    torch = pytest.importorskip("torch")
    from glyphlab.steps.networks.trainable import Trainable

    x = np.random.default_rng(0).integers(256, size=(16, *size, 3), dtype=np.uint8)
    net = glyphlab.make("cnn(4, depth=6, epochs=2, mirror=True, views=1)").fit(x, np.arange(16) % 2)
    rows = torch.tensor(x.reshape(16, -1)).float()
    rows = net.scaling_.apply(
        rows, float(net.scaling_.offset), lambda v: v.mean(1, True), torch.sqrt
    )
    twin = Trainable(net.architecture_, np.random.default_rng(0), "cpu", torch.float32)
    twin.resume(net.weights_, rows)
    expected = twin.logits(rows, blend=1.0).detach()
    np.testing.assert_allclose(net.class_scores(x), expected, atol=2e-3)


def test_photos_are_cropped_at_whole_pixels_until_training_is_long():
    torch = pytest.importorskip("torch")
    from glyphlab.steps.networks.augment import PhotoAugmenter

    image = torch.zeros(32, 40, 3)
    image[16, 20] = 1
    augment = PhotoAugmenter(image.shape, False, torch.Generator().manual_seed(0))

    def sharp(strength):
        images = augment(image.flatten().repeat(200, 1), strength)
        above = images - images.min(1, keepdim=True).values
        return ((above > 1e-3).sum(1) == 3).float().mean()

    assert sharp(0.01) == 1 and 0.05 < sharp(1.0) < 0.3


@pytest.mark.parametrize("recipe", ["vote(knn, {})", "augment({}, contrast=2)"])
def test_a_members_mirrored_classes_have_the_users_labels(digits, recipe):
    pytest.importorskip("torch")
    model = glyphlab.make(recipe.format("cnn(4, epochs=1, mirror=True)"))
    details = model.fit(digits[0][:20], ["cat", "dog"] * 10).details()
    assert details.get("members", [details])[-1]["mirrored_classes"] == ["cat", "dog"]


def test_tints_find_the_scale_of_floats_among_black_photos(digits):
    x = photos(digits[0][:40])
    x[1:] = 0
    large, small = (glyphlab.make("tints").fit_transform((x + 0.5) / unit) for unit in (1, 256))
    np.testing.assert_allclose(large, small, atol=1e-3)


@pytest.mark.filterwarnings("error")
def test_patches_pool_a_strip_around_more_places_than_it_has(digits):
    features = glyphlab.make("patches(4, grid=14)").fit_transform(photos(digits[0][:8, 12:15]))
    assert np.isfinite(features).all()
