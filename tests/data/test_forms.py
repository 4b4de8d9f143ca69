"""Every form of the same images gives the same Dataset."""

import bz2
import gzip
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from glyphlab import load_data


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def pixel_names(x, start=0):
    return [f"pixel{i + start}" for i in range(x[0].size)]


def rows(x, y, value=str):
    return [[str(k), *map(value, im.ravel().tolist())] for im, k in zip(x, y, strict=True)]


def kaggle(x, y, value=str):
    return [["label", *pixel_names(x)], *rows(x, y, value)]


def text(table, between=",", end="\n"):
    return "".join(between.join(row) + end for row in table)


def csv(table, between=",", end="\n"):
    return save("data.csv", text(table, between, end))


def quoted(table):
    return [['"' + cell.replace('"', '""') + '"' for cell in row] for row in table]


def label_last(table):
    return [[*row[1:], row[0]] for row in table]


def indexed(table, heading):
    return [[str(i - 1) if i else heading, *row] for i, row in enumerate(table)]


def zipped(files, name="data.zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for inner, content in files.items():
            archive.writestr(inner, content)
    return name


def folder(files):
    for name, content in files.items():
        save(f"data/{name}", content)
    return "data"


def idx(array):
    array = np.asarray(array, np.uint8)
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def npz(**arrays):
    np.savez_compressed("data.npz", **arrays)
    return "data.npz"


def png(image):
    Image.fromarray(image).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def by_class(x, y, top=""):
    return {f"{top}{k}/{i}.png": png(im) for i, (im, k) in enumerate(zip(x, y, strict=True))}


def with_list(x, y, header="file,label\n", entry="{}.png"):
    lines = [f"{entry.format(i)},{k}\n" for i, k in enumerate(y)]
    pictures = {f"images/{i}.png": png(image) for i, image in enumerate(x)}
    return {**pictures, "labels.csv": header + "".join(reversed(lines))}


def frame(x, y):
    pixels = pd.DataFrame(x.reshape(len(x), -1), columns=pixel_names(x))
    return pd.concat([pd.Series(y, name="label"), pixels], axis=1)


def hugging_face(x, y, name="data.parquet", names=None):
    table = pa.table({"image": [{"bytes": png(image), "path": None} for image in x], "label": y})
    about = {"info": {"features": {"label": {"names": names, "_type": "ClassLabel"}}}}
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table.replace_schema_metadata({"huggingface": json.dumps(about)}), name)
    return name


def parquet(table):
    pq.write_table(pa.table(table), "data.parquet")
    return "data.parquet"


def savetxt(x, y, **options):
    np.savetxt("data.txt", np.column_stack([y, x.reshape(len(x), -1)]), **options)
    return "data.txt"


def grid_names(x, form):
    return ["label", *(form.format(r + 1, c + 1) for r, c in np.ndindex(x[0].shape))]


def idx_pair(x, y, stem="train", pack=bytes, end=""):
    return {
        f"{stem}-images-idx3-ubyte{end}": pack(idx(x)),
        f"{stem}-labels-idx1-ubyte{end}": pack(idx(y)),
    }


# These hold labels of any kind.
FORMS = {
    "kaggle": lambda x, y: csv(kaggle(x, y)),
    "pixels from 1": lambda x, y: csv([["label", *pixel_names(x, 1)], *rows(x, y)]),
    "grid names": lambda x, y: csv([grid_names(x, "{}x{}"), *rows(x, y)]),
    "grid names, x first": lambda x, y: csv([grid_names(x, "x{1}_y{0}"), *rows(x, y)]),
    "no header": lambda x, y: csv(rows(x, y)),
    "label last": lambda x, y: csv(label_last(kaggle(x, y))),
    "label last, no header": lambda x, y: csv(label_last(rows(x, y))),
    "class": lambda x, y: csv(label_last([["class", *pixel_names(x, 1)], *rows(x, y)])),
    "unknown label name": lambda x, y: csv([["Ziffer", *pixel_names(x)], *rows(x, y)]),
    "pandas index": lambda x, y: csv(indexed(kaggle(x, y), "")),
    "pandas index read again": lambda x, y: csv(indexed(kaggle(x, y), "Unnamed: 0")),
    "index, no header": lambda x, y: csv(indexed(kaggle(x, y), "")[1:]),
    "id column": lambda x, y: csv(indexed(kaggle(x, y), "Id")),
    "numbered columns": lambda x, y: csv([list(map(str, range(x[0].size + 1))), *rows(x, y)]),
    "R names": lambda x, y: csv([[f'"V{i + 1}"' for i in range(x[0].size + 1)], *rows(x, y)]),
    "R row names": lambda x, y: csv(quoted([kaggle(x, y)[0], *indexed(kaggle(x, y), "")[1:]])),
    "columns reversed": lambda x, y: csv([row[::-1] for row in kaggle(x, y)]),
    "columns sorted as text": lambda x, y: csv(
        zip(*sorted(zip(*kaggle(x, y), strict=True)), strict=True)
    ),
    "capitals": lambda x, y: csv([[n.upper() for n in kaggle(x, y)[0]], *rows(x, y)]),
    "semicolons": lambda x, y: csv(kaggle(x, y), ";"),
    "tabs": lambda x, y: csv(kaggle(x, y), "\t"),
    "comma and space": lambda x, y: csv(kaggle(x, y), ", "),
    "aligned with spaces": lambda x, y: csv(rows(x, y, "{:4}".format), " "),
    "closing delimiter": lambda x, y: csv(kaggle(x, y), ",", ",\n"),
    "closing delimiter, no header": lambda x, y: csv(rows(x, y), ",", ",\n"),
    "closing delimiter in rows": lambda x, y: csv(
        [kaggle(x, y)[0], *([*r, ""] for r in rows(x, y))]
    ),
    "quoted": lambda x, y: csv(quoted(kaggle(x, y))),
    "crlf": lambda x, y: csv(kaggle(x, y), ",", "\r\n"),
    "cr": lambda x, y: csv(kaggle(x, y), ",", "\r"),
    "byte-order mark": lambda x, y: save("data.csv", "\ufeff" + text(kaggle(x, y)).rstrip()),
    "blank rows": lambda x, y: csv(kaggle(x, y), ",", "\n\n , ,\n"),
    "title": lambda x, y: csv([["Digits", " scanned in 2024"], [], ["by", "me"], *kaggle(x, y)]),
    "joined files": lambda x, y: csv(kaggle(x[:3], y[:3]) + kaggle(x[3:], y[3:])),
    "12.0": lambda x, y: csv(kaggle(x, y, "{:.1f}".format)),
    "0 to 1": lambda x, y: csv(kaggle(x, y, lambda v: repr(v / 255))),
    "-1 to 1": lambda x, y: csv(kaggle(x, y, lambda v: f"{v / 127.5 - 1:.4f}")),
    "decimal commas": lambda x, y: csv(
        kaggle(x, y, lambda v: f"{v / 255:.4f}".replace(".", ",")), ";"
    ),
    "quoted decimal commas": lambda x, y: csv(quoted(kaggle(x, y, "{},0".format))),
    "csv.gz": lambda x, y: save("data.csv.gz", gzip.compress(text(kaggle(x, y)).encode())),
    "csv.bz2": lambda x, y: save("data.csv.bz2", bz2.compress(text(kaggle(x, y)).encode())),
    "csv.zip": lambda x, y: zipped({"a.csv": text(kaggle(x, y)), "__MACOSX/._a.csv": "junk"}),
    "npz": lambda x, y: npz(images=x, labels=y),
    "npz, Keras": lambda x, y: npz(x_train=x, y_train=y),
    "npz, train_data": lambda x, y: npz(train_data=x.reshape(len(x), -1), train_label=y[:, None]),
    "npz, unnamed": lambda x, y: npz(arr_0=x[..., None] / 255, arr_1=y),
    "npy pair": lambda x, y: (
        folder({"x.npy": npy(np.asfortranarray(x)), "y.npy": npy(y)}) + "/x.npy"
    ),
    "npy and a list": lambda x, y: (save("a.npy", npy(x)), save("b.txt", "\n".join(map(str, y)))),
    "npy and a CSV": lambda x, y: (
        save("a.npy", npy(x)),
        csv(indexed([r[:1] for r in kaggle(x, y)], "")),
    ),
    "two npz": lambda x, y: (np.savez("a.npz", x) or "a.npz", npz(arr_0=y)),
    "CSV pair": lambda x, y: folder(
        {
            "xTrain.csv": text(r[1:] for r in rows(x, y)),
            "yTrain.csv": text(r[:1] for r in rows(x, y)),
        }
    ),
    "Parquet, Hugging Face": hugging_face,
    "Parquet, wide": lambda x, y: parquet(frame(x, y)),
    "Parquet, lists": lambda x, y: parquet({"image": x.tolist(), "label": y}),
    "class folders": lambda x, y: folder({**by_class(x, y), ".ipynb_checkpoints/0.png": png(x[0])}),
    "class folders, zipped": lambda x, y: zipped({**by_class(x, y, "top/"), "top/README.md": "Hi"}),
    "labels.csv": lambda x, y: folder(with_list(x, y)),
    "labels.csv, no header": lambda x, y: zipped(with_list(x, y, "", "images\\{}.png")),
    "labels.csv, no suffixes": lambda x, y: folder(with_list(x, y, "ID,Class\n", "{}")),
    "arrays": lambda x, y: (x, y),
    "lists": lambda x, y: (x.tolist(), y.tolist()),
    "channels first": lambda x, y: (np.stack([x] * 3, axis=1).astype(np.float32) / 255, y),
    "channels last": lambda x, y: (np.stack([x] * 3, axis=3), y),
    "PIL images": lambda x, y: ([Image.fromarray(image) for image in x], y),
    "dict": lambda x, y: {"data": x.reshape(len(x), -1), "target": y, "DESCR": "Digits"},
    "DataFrame": frame,
    "DataFrame of text": lambda x, y: frame(x, y).astype(str),
    "DataFrame and Series": lambda x, y: (frame(x, y).iloc[:, 1:], frame(x, y).label),
    "DataFrame of arrays": lambda x, y: pd.DataFrame({"image": list(x), "label": y}),
}
NUMBERED_FORMS = {
    "savetxt": savetxt,
    "savetxt with a header": lambda x, y: savetxt(
        x, y, delimiter=",", header=",".join(kaggle(x, y)[0])
    ),
    "idx folder": lambda x, y: folder(idx_pair(x, y)),
    "idx file": lambda x, y: (
        folder(idx_pair(x, y, "t10k", gzip.compress, ".gz")) + "/t10k-images-idx3-ubyte.gz"
    ),
    "idx twice": lambda x, y: zipped(
        idx_pair(x, y) | idx_pair(x, y, "train", gzip.compress, ".gz")
    ),
    "one array": lambda x, y: np.column_stack([y, x.reshape(len(x), -1)]),
    "float labels": lambda x, y: (x, y.astype(float)),
}
ALL_FORMS = FORMS | NUMBERED_FORMS


def assert_holds(data, x, y):
    order = np.arange(len(x))
    if data.from_pictures:  # Folders sort the pictures; each is named by its position.
        order = np.array([int(Path(name).stem) for name in data.ids])
    assert data.images.dtype == np.uint8
    assert len(data) == len(x)
    np.testing.assert_array_equal(data.images, x[order])
    assert data.labels.tolist() == y[order].tolist()
    assert data.labels.dtype.kind == ("U" if y.dtype.kind == "U" else "i")


@pytest.mark.parametrize("form", ALL_FORMS)
def test_digits_in_each_form(form, digits):
    x, y = digits[0][::97][:12], digits[1][::97][:12]
    assert_holds(load_data(ALL_FORMS[form](x, y)), x, y)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", ALL_FORMS)
def test_random_dataset_is_read_back(form, seed):
    rng = np.random.default_rng([seed, *form.encode()])
    shape = tuple(rng.integers(5, 13, 2).tolist()) if seed else (8, 8)
    x = rng.integers(0, 256, (rng.integers(30, 60), *shape), np.uint8)
    words = ["007", "7", "+", "ä", "क", "数", "na", "Z"]
    classes = words if seed == 2 and form in FORMS else rng.choice(25, 6, replace=False)
    y = rng.permutation(np.resize(classes, len(x)))
    assert_holds(load_data(ALL_FORMS[form](x, y), size=shape if seed else None), x, y)


def test_tensors(digits):
    torch = pytest.importorskip("torch")
    x, y = digits[0][:5], digits[1][:5]
    images = torch.tensor(x[:, None] / 255, requires_grad=True)
    assert_holds(load_data(images, labels=torch.tensor(y)), x, y)


def test_one_hot_labels(digits):
    x, y = digits[0][:20], digits[1][:20]
    assert_holds(load_data((x, np.eye(10)[y])), x, y)


TWO_SPLITS = {
    "idx": lambda a, b: folder(idx_pair(*a) | idx_pair(*b, "t10k")),
    "npz": lambda a, b: npz(x_train=a[0], y_train=a[1], x_test=b[0], y_test=b[1]),
    "Keras's tuples": lambda a, b: (a, b),
    "validation only": lambda a, b: npz(x_train=a[0], y_train=a[1], x_val=b[0], y_val=b[1]),
    "Sign Language zip": lambda a, b: zipped(
        {
            "amer_sign2.png": png(a[0][0]),
            "sign_train.csv": text(kaggle(*a)),
            "sign_train/sign_train.csv": text(kaggle(*a)),
            "sign_test.csv": text(kaggle(*b)),
            "sign_test/sign_test.csv": text(kaggle(*b)),
        }
    ),
    "two formats": lambda a, b: zipped(
        idx_pair(*a) | idx_pair(*b, "t10k") | {"train.csv": text(kaggle(*a))}
    ),
    "pictures": lambda a, b: folder(by_class(*a, "training/") | by_class(*b, "testing/")),
    "Parquet shards": lambda a, b: [
        hugging_face(a[0][:9], a[1][:9], "data/train-00000-of-00002-9f1c.parquet"),
        hugging_face(a[0][9:], a[1][9:], "data/train-00001-of-00002-e07a.parquet"),
        hugging_face(*b, "data/test-00000-of-00001.parquet"),
        "data",
    ][-1],
}


@pytest.mark.parametrize("form", TWO_SPLITS)
def test_second_split(form, digits):
    train, test = (digits[0][::50], digits[1][::50]), (digits[2][::40], digits[3][::40])
    data = load_data(TWO_SPLITS[form](train, test))
    assert_holds(data, *train)
    assert_holds(data.test, *test)


def test_kaggle_zip_has_an_unlabelled_split(digits):
    x, y = digits[0][:8], digits[1][:8]
    files = {
        "train.csv": text(kaggle(x, y)),
        "test.csv": text(row[1:] for row in kaggle(x[::-1], y)),
        "sample_submission.csv": "ImageId,Label\n1,0\n2,0\n",
    }
    data = load_data(zipped(files), label_column="first")
    assert_holds(data, x, y)
    assert data.test.labels is None
    np.testing.assert_array_equal(data.test.images, x[::-1])
    assert "data.zip: skipped sample_submission.csv." in data.notes


def test_hugging_face_class_names_and_withheld_labels(digits):
    x = digits[0][:2]
    assert load_data(hugging_face(x, [1, 0], names=["a", "b"])).class_names == {0: "a", 1: "b"}
    assert load_data(hugging_face(x, [-1, -1])).labels is None
