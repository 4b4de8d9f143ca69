"""Folders of pictures, labelled by their names or by a list."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glyphlab import GlyphlabError, load_data
from glyphlab.data.labels.groups import read_groups

X = np.random.default_rng(0).integers(0, 256, (4, 6, 6), np.uint8)


def pictures(*names, size=(6, 6)):
    for grey, name in enumerate(names, 10):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", size, grey).save(name)


def labels_by_id(data):
    return dict(zip(data.ids.tolist(), data.labels.tolist(), strict=True))


@pytest.mark.parametrize("between", [" ", "   ", "|", ","])
def test_file_names_in_a_list(between):
    pictures("d/e\N{COMBINING ACUTE ACCENT}.png", "d/z 2.png")
    Path("y.txt").write_text(f"z 2.png{between}Ankle boot\né.png{between}Bag\n", "utf-8")
    assert load_data("d", labels="y.txt").labels.tolist() == ["Bag", "Ankle boot"]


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


def test_an_id_that_repeats_on_both_sides_matches_nothing():
    Path("labels.csv").write_text("id,label\n1,a\n1,b\n2,c\n")
    with pytest.raises(GlyphlabError, match='"1" more than once'):
        load_data({"images": X[:3], "id": np.array([1, 1, 2])}, labels="labels.csv")


def test_label_list_matched_by_its_id_column_not_its_labels():
    pictures("d/0.png", "d/1.png")
    Path("d/labels.csv").write_text("label,id\n0,1\n1,0\n")
    assert labels_by_id(load_data("d")) == {"0.png": 1, "1.png": 0}


def test_sizes_of_pictures():
    pictures("d/a.png", "d/b.png", size=(8, 10))
    pictures("d/c.png", "e/big.png", size=(400, 300))
    assert load_data("d").size == (10, 8)
    assert load_data("e").size == (56, 72)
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


@pytest.mark.parametrize(
    "classes",
    [
        ["1", "5", "10", "1,000", "5,000", "10,000"],
        ["1", "1.0", "2"],
        [*"0123456789", "NaN"],
        [*"0123456789", "5b"],
        ["invalid", "valid"],
        ["car", "train"],
    ],
)
def test_each_folder_is_the_class_that_it_names(classes):
    pictures(*(f"d/{name}/a.png" for name in classes))
    data = load_data("d")
    assert (labels_by_id(data), data.test) == ({f"{name}/a.png": name for name in classes}, None)


def test_a_test_folder_beside_a_folder_of_images_is_a_split():
    pictures("d/images/a.png", "d/test/b.png")
    assert load_data("d").test.ids.tolist() == ["test/b.png"]


def test_lists_may_name_the_splits():
    pictures("d/a.png", "d/b.png", "d/c.png")
    Path("d/train.csv").write_text("file,label\na.png,1\nc.png,2\n")
    Path("d/test.csv").write_text("file,label\nb.png,1\n")
    data = load_data("d")
    assert (labels_by_id(data), labels_by_id(data.test)) == ({"a.png": 1, "c.png": 2}, {"b.png": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\na.png,1,000\nb.png,1\n", "line 2 has more cells"),
        ('{"file_name": "a.png", "label": 1}\n{"file_name": \n', "line 2: .* not one JSON object"),
    ],
)
def test_a_list_that_would_be_misread(text, message):
    pictures("d/a.png", "d/b.png")
    Path("y").write_text(text)
    with pytest.raises(GlyphlabError, match=message):
        load_data("d", labels="y")


def test_a_listed_name_may_start_with_a_space():
    pictures("d/ a.png", "d/b.png")
    Path("d/labels.csv").write_text("file,label\n a.png,1\nb.png,2\n")
    assert labels_by_id(load_data("d")) == {" a.png": 1, "b.png": 2}


@pytest.mark.skipif(sys.platform != "linux", reason="needs long paths")
def test_deeply_nested_folders():
    folder = Path("d")
    for _ in range(1100):
        (folder := folder / "a").parent.mkdir()
    pictures(picture := folder.parent / "x.png")
    try:
        assert len(load_data("d")) == 1
    finally:  # pytest's own removal recurses.
        picture.unlink()
        os.removedirs(picture.parent)
