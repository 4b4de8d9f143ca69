"""Roles of columns, scales of pixels, and what is said about a bad table."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from glyphlab import GlyphlabError, load_data
from glyphlab.data.tables import delimited

PIXELS = [f"pixel{i}" for i in range(784)]


def write(rows, name="a.csv", end="\n"):
    Path(name).write_bytes("".join(",".join(map(str, row)) + end for row in rows).encode())
    return name


@pytest.fixture
def x(digits):
    return digits[0][:20].reshape(20, -1)


@pytest.fixture
def table(x):
    return [["label", *PIXELS], *([i % 4, *row] for i, row in enumerate(x.tolist()))]


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(delimited, "_PIECE_CELLS", 1000)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("cell", ["n/a", "256", "-1", "1e9", "1_0", "1.2.3", "nan", "inf", "1 2"])
def test_bad_cell_is_named(table, cell, end, small_pieces):
    table[12][18] = cell
    table.insert(3, [])
    with pytest.raises(GlyphlabError) as error:
        load_data(write(table, end=end))
    assert (
        str(error.value)
        == f'a.csv, line 14, column pixel17: "{cell}" is not a number from 0 to 255.'
    )


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("", "missing"),
        ("NaN", '"NaN"'),
        ("#N/A", '"#N/A"'),
        ("5?", '"5\\?"'),
        ("x" * 200, "over 128"),
    ],
)
def test_bad_label_is_named(table, label, message):
    table[2][0] = label
    with pytest.raises(GlyphlabError, match=f"line 3, column label: .*{message}"):
        load_data(write(table))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["1.0", "2", "3e+00"], [1, 2, 3]),
        (["007", "7", "1"], ["007", "7", "1"]),
        (["1", '"1,000"', "5"], ["1", "1,000", "5"]),
        (["1.000", "5.000", "10.000"], ["1.000", "5.000", "10.000"]),
        (["0.000", "5.000", "10.000"], [0, 5, 10]),
        (["+", "1", "-"], ["+", "1", "-"]),
        (["NA", "ka", "nan"], ["NA", "ka", "nan"]),
        (['"a,b"', '""""', " c "], ["a,b", '"', "c"]),
        (['"', "a", '"'], ['"', "a", '"']),
        (["-1", "300", "99999999999"], [-1, 300, 99999999999]),
    ],
)
def test_labels_are_the_users_own(table, written, read):
    for row, label in zip(table[1:], written, strict=False):
        row[0] = label
    assert load_data(write(table[:4])).labels.tolist() == read


def test_blank_label_column_means_unlabelled(table):
    assert load_data(write([table[0], *(["", *row[1:]] for row in table[1:])])).labels is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: [*t[:-1], t[-1][:300]], "line 21: .* has 300 cells.*cut short"),
        (lambda t: [*t[:2], [*t[2], 7], *t[3:]], "line 3: .* has 786 cells"),
        (lambda t: [t[1][:300], *t[2:]], "line"),
        (lambda t: [row[:-1] for row in t], "783 columns of pixels.*--size"),
        (lambda t: [row[:-1] for row in t[1:]], "the first looks like a label"),
        (lambda t: [[*row[:-1], ""] for row in t[1:]], "the first looks like a label"),
        (lambda t: [row[:9] + row[10:] for row in t], "lacks pixel columns after pixel7"),
        (lambda t: [row + row[-1:] for row in t], "several columns called pixel783"),
        (lambda t: [row + row[:1] for row in t], "several columns called label"),
        (lambda t: t[:1], "no rows of pixels"),
        (lambda t: [t[1]], "--label-column first or --label-column last"),
        (lambda t: [["ImageId", "Label"], [1, 0]], "0 columns of pixels"),
    ],
)
def test_refusals(table, change, message):
    with pytest.raises(GlyphlabError, match=message):
        load_data(write(change(table)))


def test_label_column_settles_an_ambiguous_row(table, x):
    for choice, row in (("first", [0, *x[0]]), ("last", [*x[0], 0]), ("785", [*x[0], 0])):
        data = load_data(write([row]), label_column=choice)
        assert data.labels.tolist() == [0]
        np.testing.assert_array_equal(data.images.ravel(), x[0])
    with pytest.raises(GlyphlabError, match="Did you mean label"):
        load_data(write(table), label_column="lable")


@pytest.mark.parametrize("choice", ["first", "last", "digit"])
@pytest.mark.parametrize("header", [[], [PIXELS]])
def test_training_files_label_column_does_not_eat_a_pixel(x, choice, header):
    data = load_data(write(header + x.tolist()), label_column=choice, expect=(28, 28))
    assert data.labels is None
    np.testing.assert_array_equal(data.images.reshape(20, -1), x)


def test_label_column_none_ignores_bad_labels(table):
    table[2][0] = "n/a"
    data = load_data(write(table), label_column="none")
    assert (len(data), data.labels, data.extras) == (20, None, {})


def test_sorted_headerless_file_is_judged_whole(x, small_pieces):
    labels = [0] * 1100 + [1, 2] * 10
    small = x.reshape(-1, 28, 28)[:, ::4, ::4].reshape(20, -1).tolist()
    rows = [[*small[i % 20], label] for i, label in enumerate(labels)]
    assert load_data(write(rows)).labels.tolist() == labels


def test_ids_are_kept_and_a_pandas_index_is_not(table):
    rows = [["", "Image_ID", *table[0]], *([i, f"0{i}", *r] for i, r in enumerate(table[1:]))]
    data = load_data(write(rows))
    assert (data.id_name, data.ids[:2].tolist(), data.extras) == ("Image_ID", ["00", "01"], {})
    assert load_data(write([[row[0], *row[2:]] for row in rows])).ids is None
    frame = pd.read_csv(write([row[1:] for row in rows]), index_col="Image_ID")
    assert load_data(frame).ids[-1] == "19"


def test_headerless_ids(x):
    data = load_data(write([[f"img{i}.png", *row] for i, row in enumerate(x.tolist())]))
    assert (data.labels, data.ids[3]) == (None, "img3.png")


@pytest.mark.parametrize("name", ["pixel784", "hand", "class"])
def test_groups_column_is_nothing_else(table, name):
    rows = [[*row[1:], i // 5 if i else name] for i, row in enumerate(table)]
    data = load_data(write(rows), groups=name)
    assert (data.size, data.labels, data.extras[name][-1]) == ((28, 28), None, "4")


def test_expected_size_settles_oblong_rows():
    x = np.random.default_rng(0).integers(0, 256, (30, 35))
    path = write([[i % 3, *row] for i, row in enumerate(x.tolist())])  # 36 columns: also 6x6.
    np.testing.assert_array_equal(load_data(path, expect=(7, 5)).images, x.reshape(30, 7, 5))


def test_another_size_than_expected_is_kept(table):
    assert load_data(write(table), expect=(16, 16)).size == (28, 28)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ([0] * 784, 0),
        ([1] * 3 + [0] * 781, 1),
        ([1] * 80 + [0] * 704, 255),
        ([1, 1, 200] + [0] * 781, 1),
        ([0.2] + [0] * 783, 51),
        ([-1] * 784, 0),
    ],
)
def test_scale_of_a_single_row(row, expected):
    assert load_data(write([PIXELS, row])).images[0, 0, 0] == expected


def test_scale_is_the_whole_files(x, small_pieces):
    x = x.copy()
    x[:5] = x[:5] > 0  # Alone, these would be two-tone images.
    np.testing.assert_array_equal(load_data(write(x.tolist())).images.reshape(20, -1), x)


def test_one_slip_does_not_change_the_scale(x):
    rows = (x / 255).tolist()
    rows[7][3] = 5
    with pytest.raises(GlyphlabError, match='line 8, column 4: "5" is not a number from 0 to 1'):
        load_data(write(rows))


def test_other_scales_need_pixel_range(x):
    path = write((x * 16.0).tolist())
    with pytest.raises(GlyphlabError, match="--pixel-range"):
        load_data(path)
    np.testing.assert_array_equal(load_data(path, pixel_range="0:4080").images.reshape(20, -1), x)


def test_faults_are_collected(table, x):
    table[1][5], table[2][6], table[3][0], table[4] = "x", 999, "", table[4][:50]
    faults = []
    data = load_data(write(table), faults=faults)
    assert sorted(fault.split(":")[0] for fault in faults) == [
        "a.csv, line 2, column pixel4",
        "a.csv, line 3, column pixel5",
        "a.csv, line 4, column label",
        "a.csv, line 5",
    ]
    np.testing.assert_array_equal(data.images.reshape(18, -1), np.delete(x, [2, 3], axis=0))


def test_origins_last_past_bad_rows_merging_and_taking(table, x, small_pieces):
    table[3][0], table[4] = "", table[4][:50]
    table.insert(6, [])
    Path("d/7").mkdir(parents=True)
    Image.fromarray(x[0].reshape(28, 28)).save("d/7/a.png")
    np.savez("b.npz", x=x, y=[1] * 20)
    data = load_data(write(table), "d", "b.npz", faults=[]).take(np.array([20, 18, 17, 3, 2, 0]))
    assert [data.origin(at) for at in range(6)] == [
        "b.npz, image 2",
        str(Path("d/7/a.png")),
        *(f"a.csv, line {line}" for line in (22, 8, 6, 2)),
    ]


@pytest.mark.parametrize(
    "name", ["emnist-letters-train.csv", "emnist-digits-test-images-idx3-ubyte"]
)
def test_emnist_by_path_is_upright(digits, name):
    upright = digits[0][:3]
    stored = upright.swapaxes(1, 2)
    if name.endswith("csv"):
        write([PIXELS, *stored.reshape(3, -1)], name)
    else:
        Path(name).write_bytes(
            b"\0\0\x08\x03" + np.array([3, 28, 28], ">u4").tobytes() + stored.tobytes()
        )
    for source in (name, "."):
        np.testing.assert_array_equal(load_data(source).images, upright)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_refused(table, encoding):
    table[-1][0] = "é"
    Path("b.csv").write_bytes(Path(write(table * 5)).read_text("utf-8").encode(encoding))
    with pytest.raises(GlyphlabError, match="CSV UTF-8"):
        load_data("b.csv")


def test_one_row_from_a_pipe_needs_only_numpy(table):
    code = (
        "import sys, glyphlab; print(glyphlab.load_data('/dev/stdin').labels, "
        "{'PIL', 'scipy', 'requests', 'pyarrow', 'pandas', 'joblib'} & set(sys.modules))"
    )
    text = Path(write([table[0], table[2]])).read_text()
    done = subprocess.run([sys.executable, "-c", code], input=text, capture_output=True, text=True)
    assert done.stdout == "[1] set()\n"
