import numpy as np
import pytest
from scipy import ndimage

from glyphlab.data.analysis.neighbours import find_neighbours, thumbnails
from glyphlab.validation.grouping import find_groups


def copies(digits, count, each, turn=0, shift=0, noise=0):
    """Images, classes and the number of each one's original, with an original's copies together."""
    rng = np.random.default_rng(0)
    rows = np.flatnonzero(digits[1] > 6)[:count]
    originals = np.repeat(np.arange(count), each)
    images = []
    for image in digits[0][rows[originals]].astype(float):
        image = ndimage.rotate(image, rng.uniform(-turn, turn), reshape=False, order=1)
        image = ndimage.shift(image, rng.uniform(-shift, shift, 2), order=1)
        images.append(np.clip(rng.normal(image, noise), 0, 255))
    return np.array(images, np.uint8), digits[1][rows[originals]], originals


@pytest.fixture(scope="module")
def frames(digits):
    return copies(digits, 45, 8, shift=1.5, noise=25)


@pytest.fixture(scope="module")
def turned(digits):
    return copies(digits, 90, 3, turn=25, noise=20)


def shuffled(*arrays):
    order = np.random.default_rng(1).permutation(len(arrays[0]))
    return [array[order] for array in arrays]


def same(values):
    return values[:, None] == values


def assert_recovered(found, originals, reason):
    """Nearly every original is in one group, and most originals stay apart."""
    assert same(found.groups)[same(originals)].mean() > 0.97
    assert len(set(found.groups)) > 0.6 * len(set(originals))
    assert reason in found.reasons[-1] and not found.warnings


@pytest.mark.parametrize("kind", ["frames", "turned"])
def test_relatives_are_found_in_order_and_shuffled(kind, request):
    x, y, originals = request.getfixturevalue(kind)
    assert_recovered(find_groups(x, y), originals, "follow each other")
    x, y, originals = shuffled(x, y, originals)
    assert_recovered(find_groups(x, y), originals, "once aligned")


@pytest.mark.parametrize(
    "form",
    [
        "train/{label}/img{original}_png.rf.{hash}.jpg",
        "{label}/{label}_original_{original}.png_{hash}.png",
        "{label}/aug_{original}_{row}.jpeg",
        "{hash}-scan {original}.png",
        "{label}\\clip{original}\\{row}.png",
        "{label}/p{original}v{row}.png",
    ],
)
def test_names_give_the_originals_exactly(turned, form):
    x, y, originals = shuffled(*turned)
    rng = np.random.default_rng(0)
    names = [
        form.format(label=label, original=original, row=row, hash=rng.bytes(16).hex())
        for row, (label, original) in enumerate(zip(y, originals, strict=True))
    ]
    found = find_groups(x, y, names=np.array(names))
    np.testing.assert_array_equal(same(found.groups), same(originals))
    assert sum(f" {name} " in found.reasons[-1] for name in names) == 2


def test_a_set_followed_by_its_copies(turned):
    x, y, originals = (a[np.arange(270).reshape(90, 3).T.ravel()] for a in turned)
    found = find_groups(x, y)
    np.testing.assert_array_equal(same(found.groups), same(originals))
    assert "every 90 places" in found.reasons[-1]


def test_named_copies_of_frames_are_grouped_by_recording(frames):
    x, y, originals = (np.repeat(a, 2, axis=0) for a in frames)
    x[1::2] = x[1::2, :, ::-1]
    names = np.array([f"frame{row // 2}_{row % 2}.png" for row in range(len(y))])
    found = find_groups(x, y, names=names)
    assert_recovered(found, originals, "follow each other")
    assert "names share" in found.reasons[-2]


def test_a_few_copied_images_among_many_are_found(digits):
    each = np.where(np.arange(150) % 5, 1, 5)
    x, y, originals = shuffled(*copies(digits, 150, each, turn=25, noise=10))
    assert same(find_groups(x, y).groups)[same(originals)].mean() > 0.97


@pytest.mark.parametrize("count", [5, 40, 150, 1000])
@pytest.mark.parametrize("form", ["img_{row:03}.png", "{label}_{row}.png", "{batch}/{rest}.png"])
def test_independent_images_stand_alone(digits, count, form):
    x, y = digits[0][:count], digits[1][:count]
    names = [form.format(row=i, label=y[i], batch=i // 50, rest=i % 50) for i in range(count)]
    found = find_groups(x, y, names=np.array(names))
    assert len(set(found.groups)) >= count - 1 and not found.reasons


def test_kinds_within_a_class_are_not_groups(digits):
    order = np.argsort(digits[1][:600], kind="stable")
    x, kinds = digits[0][order], digits[1][order]
    names = np.array([f"kind{kind}_{row}.png" for row, kind in enumerate(kinds)])
    assert len(set(find_groups(*shuffled(x, kinds % 2), names=shuffled(names)[0]).groups)) >= 599


def test_beside_near_duplicates_pixels_add_copies_but_no_looser_likeness(digits):
    for noise, whole in ((4, True), (60, False)):
        x, y, originals = (np.repeat(a, 2, 0) for a in copies(digits, 30, 5, turn=25, noise=noise))
        x, y, originals, pairs = shuffled(x, y, originals, np.arange(300) // 2)
        expected = originals if whole else pairs
        np.testing.assert_array_equal(same(find_groups(x, y).groups), same(expected))


def test_one_recording_of_each_class_is_scored_in_stretches(digits):
    rng = np.random.default_rng(0)
    drift = ndimage.gaussian_filter(rng.normal(0, 900, (200, 28, 28)), (3, 2, 2))
    y = np.repeat([0, 1], 100)
    x = np.clip(rng.normal(digits[0][y] / 2 + 60 + drift, 12), 0, 255).astype(np.uint8)
    found = find_groups(x, y)
    np.testing.assert_array_equal(same(found.groups), same(np.arange(200) // 20))
    assert "one object or recording" in found.warnings[0]


@pytest.mark.parametrize("shape", [(1, 4, 4), (30, 1, 1), (30, 1, 50), (30, 90, 3)])
@pytest.mark.parametrize("most", [1, 256])
def test_blank_tiny_and_thin_images_get_groups(shape, most):
    x = np.random.default_rng(0).integers(most, size=shape, dtype=np.uint8)
    y = np.arange(len(x), dtype=np.uint8) % 2 * 255
    assert not (same(find_groups(x, y).groups) & ~same(y)).any()


def test_the_nearest_neighbour_is_the_turned_moved_or_mirrored_copy(digits):
    x = digits[0][:200]
    changed = [
        ndimage.rotate(x[0], 25, reshape=False, order=1),
        np.roll(x[1], (3, -2), (0, 1)),
        x[2, :, ::-1],
        np.rot90(x[3]),
        x[4] // 4 * 3,
    ]
    small = thumbnails(np.concatenate([x, changed]))
    found = find_neighbours(small, np.zeros(205, int), np.arange(200, 205))
    assert found.nearest[:, 0].tolist() == [0, 1, 2, 3, 4]


def test_a_class_of_printed_symbols_can_still_be_split(digits):
    noise = np.random.default_rng(0).integers(0, 4, (40, 28, 28), np.uint8)
    y = np.arange(40) % 2
    x = digits[0][y] // 2 + noise
    x[2] = x[0]
    found = find_groups(x, y)
    groups = found.groups
    assert groups[0] == groups[2] and len(set(groups)) == 39
    assert "nearly all alike" in found.warnings[0]


def test_own_groups_are_joined_by_copies(digits):
    x, writers = digits[0][[0, 1, 2, 3, 4, 0]], np.array([0, 0, 1, 2, 3, 3])
    groups = find_groups(x, np.zeros(6, int), writers).groups
    assert [list(groups).index(g) for g in groups] == [0, 0, 2, 3, 0, 0]
