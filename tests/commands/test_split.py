import numpy as np
import pytest

import glyphlab


def test_each_class_gives_its_share_rounded_up(digits, capsys):
    y = np.repeat(["a", "b", "c", "d"], [100, 41, 5, 1])
    chosen, rest = glyphlab.split((digits[0][:147], y), 0.07)
    assert np.unique(chosen.labels, return_counts=True)[1].tolist() == [7, 3, 1, 1]
    assert len(rest) == 135 and "all in the first part: d." in capsys.readouterr().err
    both = np.concatenate([chosen.images, rest.images])
    assert sorted(map(bytes, both)) == sorted(map(bytes, digits[0][:147]))


def test_the_seed_chooses(digits):
    data = digits[0][:200], digits[1][:200]
    a, b, c = (glyphlab.split(data, 0.5, seed=seed)[0].images for seed in (0, 0, 1))
    assert np.array_equal(a, b) and not np.array_equal(a, c)


def test_copies_and_groups_stay_on_one_side(digits):
    x, y = np.tile(digits[0][:100], (3, 1, 1)), np.tile(digits[1][:100], 3)

    def shared(**options):
        chosen, rest = glyphlab.split((x, y), 0.5, **options)
        return len(set(map(bytes, chosen.images)) & set(map(bytes, rest.images)))

    assert shared() == 0 and shared(groups="none") > 50
    data = {"images": digits[0][:300], "labels": digits[1][:300], "writer": np.arange(300) // 10}
    chosen, rest = glyphlab.split(data, 0.3, groups="writer")
    assert not set(chosen.extras["writer"]) & set(rest.extras["writer"])


@pytest.mark.parametrize(
    ("share", "message"), [(80, "between 0 and 1"), (0, "between 0 and 1"), (0.99, "takes all 50")]
)
def test_a_share_that_leaves_a_side_empty(digits, share, message):
    with pytest.raises(glyphlab.GlyphlabError, match=message):
        glyphlab.split((digits[0][:50], digits[1][:50]), share)


def test_unlabelled_images(digits):
    with pytest.raises(glyphlab.GlyphlabError, match="has no labels"):
        glyphlab.split(digits[0][:50], 0.5)
