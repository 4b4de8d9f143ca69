"""Merging, sizes, class names, groups, and folders of pictures."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glyphlab import Dataset, GlyphlabError, load_data
from glyphlab.data.groups import read_groups
from glyphlab.data.loose import gather

X = np.random.default_rng(0).integers(0, 256, (4, 6, 6), np.uint8)


def pictures(*names, size=(6, 6)):
    for grey, name in enumerate(names, 10):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", size, grey).save(name)


def labels_by_id(data):
    return dict(zip(data.ids.tolist(), data.labels.tolist(), strict=True))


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


@pytest.mark.parametrize(
    "text", ["a,b,d", "1=a\n2 = b\n4=d", "name\nz\na\nb\nc\nd", "1;a\n2;b\n4;d"]
)
def test_class_names_in_a_file(text):
    Path("names.txt").write_text(text)
    data = load_data((X, [1, 2, 4, 4]), class_names="names.txt")
    assert data.class_names == {1: "a", 2: "b", 4: "d"}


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


@pytest.mark.parametrize(
    ("labels", "names", "expected"),
    [
        ([0, 8, 10, 24], "letters", {0: "A", 8: "I", 10: "K", 24: "Y"}),
        ([1, 2, 26, 26], "letters", {1: "A", 2: "B", 26: "Z"}),
        ([1, 2, 2, 1], "one, two", {1: "one", 2: "two"}),
        ([0, 2, 2, 0], "a,b,c", {0: "a", 2: "c"}),
        ([0, 2, 2, 0], "2=c,0=a", {0: "a", 2: "c"}),
        (["x10", "x2"] * 2, ["first", "second"], {"x2": "first", "x10": "second"}),
        ([0, 1, 1, 0], {0: "+", "1": "="}, {0: "+", 1: "="}),
        ([0, 1, 1, 0], "names.txt", {0: "T-shirt", 1: "Ankle boot"}),
    ],
)
def test_class_names(labels, names, expected):
    Path("names.txt").write_text("T-shirt\nAnkle boot\n")
    data = load_data(((X, labels), (X, labels)), class_names=names)
    assert data.class_names == data.test.class_names == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("a,b", "2 names for 3 labels"),
        ("a,b,c,d", "4 names"),
        ("a,b,a", "several"),
        ("0=a,1=b", "labels: 2"),
    ],
)
def test_wrong_class_names(names, message):
    with pytest.raises(GlyphlabError, match=message):
        load_data((X, [0, 1, 2, 2]), class_names=names)


@pytest.mark.parametrize(
    "text",
    [
        "b\na\nb\nc",
        "who\nb\na\nb\nc\n",
        "Notes\n\nwriter\n7\n3\n7\n1",
        "id,writer\nd,c\nc,b\nb,a\na,b",
    ],
)
def test_groups_from_a_file(text):
    Path("g.csv").write_text(text)
    assert read_groups("g.csv", Dataset(X, ids=np.array(list("abcd")))).tolist() == [0, 1, 0, 2]


def test_groups_from_arrays():
    np.savez("a.npz", train_images=X, train_labels=[0, 1, 0, 1], train_writers=[9, 4, 9, 5])
    np.save("g.npy", ["x", "y", "x", "z"])
    data = load_data("a.npz")
    for spec in ("Writers", "g.npy", Path("g.npy"), [2.5, 1, 2.5, 0]):
        assert read_groups(spec, data).tolist() == [0, 1, 0, 2]
    for spec, message in (
        ("writer", "Did you mean writers"),
        ([1], "1 value"),
        ([1, None, 1, 1], "image 2"),
    ):
        with pytest.raises(GlyphlabError, match=message):
            read_groups(spec, data)


def test_a_label_too_many_is_not_a_header():
    Path("y.txt").write_text("5\n1\n2\n3\n4\n")
    with pytest.raises(GlyphlabError, match="5 rows, but the array has 4 images"):
        load_data(X, labels="y.txt")


def test_a_header_does_not_stand_in_for_a_missing_label():
    Path("y.txt").write_text("Ziffer\n" + "1\n" * 11)
    with pytest.raises(GlyphlabError, match="11 rows, but the array has 12 images"):
        load_data(np.tile(X, (3, 1, 1)), labels="y.txt")


@pytest.mark.parametrize(
    ("ids", "text", "message"),
    [
        ("1234", ",label\n0,7\n1,7\n2,8\n3,9", 'from 0, and has none for the id "4"'),
        ("0123", "id,label\n1,7\n2,7\n3,8\n4,9", 'from 1, and has none for the id "0"'),
        (None, "ImageId,Label\n2,7\n1,7\n4,8\n3,9", "not in the order of ImageId"),
    ],
)
def test_row_numbers_that_would_misplace_labels(ids, text, message):
    Path("y.csv").write_text(text)
    with pytest.raises(GlyphlabError, match=message):
        load_data(Dataset(X, ids=ids and np.array(list(ids))), labels="y.csv")


@pytest.mark.parametrize("choice", ["coarse", "2", "last"])
def test_label_column_is_that_of_the_labels_file(choice):
    np.savetxt("x.csv", X.reshape(4, -1), "%d", ",")
    np.savez("x.npz", X)
    Path("y.csv").write_text("label,coarse\n1,5\n2,5\n3,6\n4,6\n")
    for source in ("x.csv", "x.npz"):
        data = load_data(source, labels="y.csv", label_column=choice)
        assert data.labels.tolist() == [5, 5, 6, 6]
        np.testing.assert_array_equal(data.images, X)


@pytest.mark.parametrize("between", [" ", "   ", "|", ","])
def test_file_names_in_a_list(between):
    pictures("d/e\N{COMBINING ACUTE ACCENT}.png", "d/z 2.png")
    Path("y.txt").write_text(f"z 2.png{between}Ankle boot\né.png{between}Bag\n", "utf-8")
    assert load_data("d", labels="y.txt").labels.tolist() == ["Bag", "Ankle boot"]


def test_an_accent_typed_in_two_ways_is_one_group():
    writers = ["Zoé", "Zoe\N{COMBINING ACUTE ACCENT}", "Zoe", "Zoé"]
    assert read_groups(writers, Dataset(X)).tolist() == [0, 0, 1, 0]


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


def test_a_class_may_have_a_headings_name():
    Path("y.txt").write_text("letter\ndigit\nletter\nletter\n")
    assert load_data(X, labels="y.txt").labels.tolist() == ["letter", "digit", "letter", "letter"]


def test_class_folders_in_natural_order_with_what_was_skipped():
    pictures("d/10/a10.png", "d/10/a9.PNG", "d/2/a.bmp", "d/__MACOSX/a.png", "d/cover.png")
    Path("d/2/again").symlink_to(Path("d").resolve())
    Path("d/notes.md").touch()
    data = load_data("d")
    assert list(labels_by_id(data).items()) == [
        ("2/a.bmp", 2),
        ("10/a9.PNG", 10),
        ("10/a10.png", 10),
    ]
    assert "d: skipped __MACOSX, notes.md." in data.notes
    assert any("left out cover.png" in note for note in data.notes)
    assert len(load_data("d", label_column="none")) == 4


def test_folders_within_folders_need_a_choice():
    pictures("d/ann/0/a.png", "d/ann/1/a.png", "d/bob/0/a.png")
    with pytest.raises(
        GlyphlabError, match=r"folder1 is ann, bob; folder2 is 0, 1.*--label-column"
    ):
        load_data("d")
    for options in ({"label_column": "folder2"}, {"groups": "folder1"}):
        data = load_data("d", **options)
        assert data.labels.tolist() == [0, 1, 0]
        assert data.extras["folder1"].tolist() == ["ann", "ann", "bob"]


def test_labels_given_apart_need_no_choice_of_folders():
    pictures("d/ann/0/a.png", "d/bob/1/b.png", "d/bob/1/c.png")
    Path("d/labels.csv").write_text("file,label\na.png,9\n")
    Path("y.csv").write_text("file,label\nc.png,5\nb.png,6\na.png,7\n")
    data = load_data("d", labels="y.csv", groups="folder1")
    assert data.labels.tolist() == [7, 6, 5]
    assert read_groups("folder1", data).tolist() == [0, 1, 1]


def test_labels_given_apart_leave_the_test_split_its_own():
    pictures("d/train/a.png", "d/train/b.png", "d/test/1/a.png", "d/test/2/b.png")
    data = load_data("d", labels=[2, 1])
    assert (data.labels.tolist(), data.test.labels.tolist()) == ([2, 1], [1, 2])


@pytest.mark.parametrize(
    ("folder", "labels"), [("x", ["x"]), ("+", ["+"]), ("images", None), ("train", None)]
)
def test_a_lone_folder(folder, labels):
    pictures(f"{folder}/a.png")
    found = load_data(".").labels
    assert labels == (None if found is None else found.tolist())


@pytest.mark.parametrize("top", ["", "training_data/"])
def test_a_class_called_train_stays_in_its_split(top):
    pictures(*(f"d/{top}{s}/{k}/a.png" for s in ("train", "test") for k in ("car", "train")))
    data = load_data("d")
    assert labels_by_id(data) == {f"{top}train/{k}/a.png": k for k in ("car", "train")}
    assert labels_by_id(data.test) == {f"{top}test/{k}/a.png": k for k in ("car", "train")}


def test_a_class_called_test_is_no_split():
    pictures("d/train/car/a.png", "d/train/bus/a.png", "d/train/test/a.png")
    assert load_data("d").labels.tolist() == ["bus", "car", "test"]


def test_a_link_to_nothing_is_named():
    pictures("d/a.png")
    Path("d/b.png").symlink_to("gone.png")
    assert "d: skipped b.png." in load_data("d").notes


def test_a_class_called_train():
    pictures("d/train/a.png", "d/car/a.png", "d/bus/a.png")
    assert load_data("d").labels.tolist() == ["bus", "car", "train"]


@pytest.mark.parametrize("test_folder", ["test", "test/unknown"])
def test_unlabelled_test_pictures(test_folder):
    pictures("d/train/0/a.png", "d/train/1/a.png", f"d/{test_folder}/a.png")
    data = load_data("d")
    assert (data.labels.tolist(), len(data.test), data.test.labels) == ([0, 1], 1, None)


@pytest.mark.parametrize(
    ("rows", "test_labels"),
    [("a.png,1\nb.png,2", None), ("train/a.png,1\ntrain/b.png,2\ntest/a.png,3", [3])],
)
def test_test_pictures_do_not_get_their_namesakes_labels(rows, test_labels):
    pictures("d/train/a.png", "d/train/b.png", "d/test/a.png")
    Path("d/index.csv").write_text(f"file,class\n{rows}")
    data = load_data("d")
    assert data.labels.tolist() == [1, 2]
    assert test_labels == (None if data.test.labels is None else data.test.labels.tolist())


def test_label_list_with_gaps_extras_and_repeats():
    pictures("d/1.png", "d/2.png", "d/3.png")
    Path("d/labels.csv").write_text("label;writer;id\n2;ann;1\n1;bob;2\n1;cy;9\n1;di;8\n")
    data = load_data("d")
    assert labels_by_id(data) == {"1.png": 2, "2.png": 1}
    assert data.extras["writer"].tolist() == ["ann", "bob"]
    assert any("left out 1 image" in note and "3.png" in note for note in data.notes)
    Path("d/labels.csv").write_text("file,label\n1.png,1\n2.png,1\n1.png,2\n")
    with pytest.raises(GlyphlabError, match=r'"1\.png" more than once'):
        load_data("d")


def test_label_list_matched_by_its_id_column_not_its_labels():
    pictures("d/0.png", "d/1.png")
    Path("d/labels.csv").write_text("label,id\n0,1\n1,0\n")
    assert labels_by_id(load_data("d")) == {"0.png": 1, "1.png": 0}


def test_sizes_of_pictures():
    pictures("d/a.png", "d/b.png", size=(8, 10))
    pictures("d/c.png", "e/big.png", size=(400, 300))
    assert load_data("d").size == (10, 8)
    assert load_data("e").size == (28, 28)
    assert load_data("d", expect=(5, 5)).size == (5, 5)
    assert load_data("d", size="12x9").images[:, 6, 4].tolist() == [10, 11, 10]


def test_ids_of_several_picture_sources():
    pictures("d/a.png", "e/a.png")
    for sources in (("d", "e"), ("d/a.png", "e/a.png"), ("d", "e/a.png")):
        data = load_data(*sources)
        assert (data.ids.tolist(), data.from_pictures) == (["d/a.png", "e/a.png"], True)


def test_a_bad_picture_is_named():
    pictures("d/0/a.png", "d/1/a.png")
    Path("d/0/0.png").write_text("no")
    with pytest.raises(GlyphlabError, match=r"0\.png is not a picture"):
        load_data("d")
    assert labels_by_id(load_data("d", faults=[])) == {"0/a.png": 0, "1/a.png": 1}


def test_unrelated_files_in_a_folder_are_not_merged():
    Path("d").mkdir()
    for name in ("letters", "digits"):
        np.save(f"d/{name}.npy", X)
    with pytest.raises(GlyphlabError, match=r"several data files: digits\.npy, letters\.npy"):
        load_data("d")
