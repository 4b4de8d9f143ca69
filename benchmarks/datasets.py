"""The data sets of the benchmarks, as (x_train, y_train, x_test, y_test) with (n, h, w) bytes."""

import gzip
import os
from pathlib import Path

import numpy as np

DEBIAN_DATA = Path("/usr/share/datasets")  # Where the package dataset-fashion-mnist puts its files.


def folder(name):
    for root in (Path(os.environ.get("GLYPHLAB_DATA", ".")), DEBIAN_DATA):
        if (root / name).is_dir():
            return root / name
    raise SystemExit(f"Put the folder {name} in $GLYPHLAB_DATA; docs/benchmarks.md says how.")


def load(name):
    """`mnist`, `fashion-mnist` or `sign-mnist`. Read here, so that peers use none of glyphlab."""
    if name == "sign-mnist":
        train, test = (np.load(folder(name) / f"{split}.npz") for split in ("train", "test"))
        return train["images"], train["labels"], test["images"], test["labels"]

    def read(file, header):
        content = gzip.decompress((folder(name) / f"{file}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header).copy()

    arrays = []
    for split in ("train", "t10k"):
        arrays.append(read(f"{split}-images-idx3", 16).reshape(-1, 28, 28))
        arrays.append(read(f"{split}-labels-idx1", 8))
    return tuple(arrays)


def load_pictures(name):
    """A set with class folders in `train` and `test`, as (n, h, w, 3) bytes."""
    from PIL import Image

    classes = sorted(path.name for path in (folder(name) / "train").iterdir())
    arrays = []
    for split in ("train", "test"):
        paths = sorted((folder(name) / split).glob("*/*"))
        arrays.append(np.array([np.asarray(Image.open(path).convert("RGB")) for path in paths]))
        arrays.append(np.array([classes.index(path.parent.name) for path in paths]))
    return tuple(arrays)


def draw(data, count, seed):
    """The same data with `count` random training images; with all of them if it is None."""
    if count is None:
        return data
    x, y, *test = data
    chosen = np.random.default_rng(seed).choice(len(x), count, replace=False)
    return x[chosen], y[chosen], *test


def as_floats(data):
    """Flat float32 rows from 0 to 1, the form in which the peers are fastest."""
    x, y, x_test, y_test = data
    x, x_test = (a.reshape(len(a), -1).astype(np.float32) / 255 for a in (x, x_test))
    return x, y, x_test, y_test
