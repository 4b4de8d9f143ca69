"""The call itself: merging, sizes and paths."""

from pathlib import Path

import numpy as np
import pytest

from glyphlab import Dataset, GlyphlabError, load_data
from glyphlab.data.labels.groups import read_groups
from glyphlab.data.picture_inputs import gather

X = np.random.default_rng(0).integers(0, 256, (4, 6, 6), np.uint8)


def test_dataset_is_returned_as_it_is():
    data = Dataset(X)
    assert load_data(data) is data


def test_take():
    data = Dataset(
        X, np.arange(4), np.array(list("abcd")), extras={"w": np.arange(4)}, test=Dataset(X)
    )
    part = data.take(np.array([3, 1]))
    assert (part.labels.tolist(), part.ids.tolist(), part.test) == ([3, 1], ["d", "b"], None)
    assert part.extras["w"].tolist() == [3, 1]
    np.testing.assert_array_equal(part.images, X[[3, 1]])


def test_merge():
    data = load_data(((X, [1, 2, 3, 4]), (X[:1], [2])), (X[:2], ["x", "1"]))
    assert data.labels.tolist() == ["1", "2", "3", "4", "x", "1"]
    assert data.test.labels.tolist() == ["2"]
    np.testing.assert_array_equal(data.images[4:], X[:2])


def test_pairs_unzipped_into_tuples():
    data = load_data((tuple(X), (5, 6, 7, 8)))
    assert (data.labels.tolist(), data.test) == ([5, 6, 7, 8], None)


def test_merged_texts_join_the_classes_that_they_name():
    letters = Dataset(X, np.array([1, 2, 1, 2]), class_names={1: "A", 2: "B"})
    data = load_data(letters, (X[:2], ["B", "A"]))
    assert (data.labels.tolist(), data.name_of(2)) == ([1, 2, 1, 2, 2, 1], "B")
    data = load_data(letters, (X[:2], ["B", "+"]))
    assert [data.name_of(label) for label in data.labels.tolist()] == list("ABABB+")


def test_named_digits_are_not_merged_with_other_classes():
    digits = Dataset(X, np.arange(4), source="mnist")
    with pytest.raises(GlyphlabError, match=r"Label 1 is A in .*, but 1 in an earlier"):
        load_data(digits, Dataset(X, np.ones(4, int), class_names={1: "A"}))
    assert load_data(digits, (X, range(4))).class_names == {}


def test_shards_whose_numbers_only_look_alike_are_all_read():
    Path("d").mkdir()
    for label, shard in enumerate(("1_11", "11_1")):
        np.save(f"d/x_{shard}.npy", X)
        np.save(f"d/y_{shard}.npy", [label] * 4)
    assert load_data("d").labels.tolist() == [0] * 4 + [1] * 4


def test_merge_refusals():
    with pytest.raises(GlyphlabError, match=r"6x6 images, but .* 5x5.*--size"):
        load_data(X, X[:, :5, :5])
    assert load_data(X, X[:, :5, :5], size="6x6").images.shape == (8, 6, 6)
    with pytest.raises(GlyphlabError, match="has none"):
        load_data((X, [1, 2, 3, 4]), X)
    with pytest.raises(GlyphlabError, match="would mix different classes"):
        load_data(*(Dataset(X, np.zeros(4, int), class_names={0: name}) for name in "ab"))


@pytest.mark.parametrize("image", [X[0], X[0].ravel(), np.dstack([X[0]] * 3)])
def test_a_single_image(image):
    np.testing.assert_array_equal(load_data(image, expect=(6, 6)).images, X[:1])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("mnst", {}, "Did you mean mnist"),
        ("sign-mnist", {}, "Kaggle"),
        ("trian.csv", {}, "does not exist. Did you mean train.csv"),
        ("", {}, "not a file"),
        (X, {"size": "28x"}, "--size"),
        (X, {"size": 0}, "--size"),
        (X, {"pixel_range": "1:0"}, "--pixel-range"),
        (X, {"labels": [1, 2]}, "2 values, but the array has 4 images"),
        (X, {"labels": "no.txt"}, "Cannot read no.txt"),
        ([X[0], X[1, :3]], {}, "differ in shape"),
        (None, {}, "Expected numbers"),
        ([], {}, "no images"),
    ],
)
def test_mistakes_in_the_call(source, options, message):
    Path("train.csv").touch()
    with pytest.raises(GlyphlabError, match=message):
        load_data(source, **options)


def test_paths_may_start_at_home(monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(Path.cwd()))
    np.save("a.npy", X)
    Path("y.txt").write_text("0\n1\n1\n0\n")
    Path("n.txt").write_text("no\nyes\n")
    data = load_data("~/a.npy", labels="~/y.txt", class_names="~/n.txt")
    assert (data.labels.tolist(), data.class_names) == ([0, 1, 1, 0], {0: "no", 1: "yes"})
    assert read_groups("~/y.txt", data).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("name", ["a" * 300, "~no-such-user/a"])
def test_impossible_paths(name):
    for call in (
        lambda: load_data(name, name),
        lambda: load_data(X, labels=name),
        lambda: load_data((X, range(4)), class_names=name),
        lambda: read_groups(name, Dataset(X)),
        lambda: gather(name),
    ):
        with pytest.raises(GlyphlabError, match=name[:20]):
            call()


def test_unrelated_files_in_a_folder_are_not_merged():
    Path("d").mkdir()
    for name in ("letters", "digits"):
        np.save(f"d/{name}.npy", X)
    with pytest.raises(GlyphlabError, match=r"several data files: digits\.npy, letters\.npy"):
        load_data("d")
