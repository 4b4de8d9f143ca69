import numpy as np
import pytest

from glyphlab.data.analysis.duplicates import image_hashes, near_duplicate_groups
from glyphlab.validation.splits import folds, holdout


@pytest.mark.parametrize("seed", range(20))
def test_groups_stay_whole_and_each_row_is_held_at_most_once(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 200)
    y, groups = rng.integers(rng.integers(2, 9), size=n), rng.integers(rng.integers(1, n), size=n)
    splits = folds(y, groups, 5, seed)
    held = [row for _, rows in splits for row in rows]
    assert len(held) == len(set(held))
    for train, rows in [*splits, holdout(y, groups, 0.3, seed)]:
        assert sorted([*train, *rows]) == list(range(n))
        assert not set(groups[train]) & set(groups[rows])


def test_each_class_is_shared_out_evenly():
    y = np.repeat([0, 1, 2, 3], [500, 50, 5, 1])
    for _, held in [*folds(y, None, 5, 0), holdout(y, None, 0.2, 0)]:
        assert np.bincount(y[held], minlength=4).tolist() == [100, 10, 1, 0]
    assert holdout(y, None, 0.2, 0)[1].tolist() != holdout(y, None, 0.2, 1)[1].tolist()


def test_noisy_brighter_and_moved_copies_are_found_among_many(digits):
    x = np.pad(digits[0][:1500], ((0, 0), (2, 2), (2, 2)))
    noise = np.random.default_rng(0).integers(0, 8, x[:500].shape, np.uint8)
    copies = x[:500] // 2 + 60 + noise, np.roll(x[500:1000], (2, -1), (1, 2)), x[1000:]
    groups = near_duplicate_groups(np.concatenate([x, *copies]))
    assert np.mean(groups[:500] == groups[1500:2000]) > 0.99
    np.testing.assert_array_equal(groups[500:1500], groups[2000:])
    assert len(np.unique(groups[:1500])) >= 1498


def test_groups_stay_within_a_class(digits):
    groups = near_duplicate_groups(digits[0][[0, 0, 0, 1]], np.array(["a", "a", "b", "a"]))
    assert groups[0] == groups[1] and len(set(groups)) == 3


def test_image_hashes_never_change():
    assert image_hashes(np.arange(4, dtype=np.uint8).reshape(1, 2, 2)).tolist() == [
        11009417550903347706
    ]
