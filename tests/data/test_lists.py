"""What is given beside the images: labels, groups and class names."""

from pathlib import Path

import numpy as np
import pytest

from glyphlab import Dataset, GlyphlabError, load_data
from glyphlab.data.labels.groups import read_groups

X = np.random.default_rng(0).integers(0, 256, (4, 6, 6), np.uint8)


@pytest.mark.parametrize(
    "text", ["a,b,d", "1=a\n2 = b\n4=d", "name\nz\na\nb\nc\nd", "1;a\n2;b\n4;d"]
)
def test_class_names_in_a_file(text):
    Path("names.txt").write_text(text)
    data = load_data((X, [1, 2, 4, 4]), class_names="names.txt")
    assert data.class_names == {1: "a", 2: "b", 4: "d"}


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


def test_an_accent_typed_in_two_ways_is_one_group_or_class():
    writers = ["Zoé", "Zoe\N{COMBINING ACUTE ACCENT}", "Zoe", "Zoé"]
    assert read_groups(writers, Dataset(X)).tolist() == [0, 0, 1, 0]
    assert load_data((X, writers)).labels.tolist() == ["Zoé", "Zoé", "Zoe", "Zoé"]


def test_a_class_may_have_a_headings_name():
    Path("y.txt").write_text("letter\ndigit\nletter\nletter\n")
    assert load_data(X, labels="y.txt").labels.tolist() == ["letter", "digit", "letter", "letter"]
