"""Reading CSV files and pictures, beside pandas and Pillow. A CSV file is written only once."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.harness import Result, Row

# How a grey level is written, the delimiter, the line end, and what pandas must be told.
STYLES = {
    "clean": (str, ",", "\n", {}),
    "quoted": ('"{}"'.format, ",", "\r\n", {}),
    "point": ("{}.0".format, ",", "\n", {}),
    "fractions": (lambda level: repr(level / 255), ",", "\n", {}),
    "european": (
        lambda level: f"{level / 255:.4f}".replace(".", ","),
        ";",
        "\r\n",
        {"sep": ";", "decimal": ","},
    ),
    "continuous": (str, ",", "\n", {}),  # Ink is blurred by noise, so hardly a value repeats.
}


def csv_file(style, rows, name):
    path = Path(tempfile.gettempdir()) / "glyphlab-benchmarks" / f"{name}-{style}-{rows}.csv"
    if path.exists():
        return path
    write, delimiter, end, _ = STYLES[style]
    cells = np.array([write(level) for level in range(256)], object)
    x, y, *_ = datasets.load(name)
    rng = np.random.default_rng(0)
    path.parent.mkdir(exist_ok=True)
    with path.with_suffix(".partial").open("w", newline="") as file:
        file.write(delimiter.join(["label", *(f"pixel{i}" for i in range(784))]) + end)
        for row in np.arange(rows) % len(x):
            pixels = x[row].ravel()
            if style == "continuous":
                texts = map(repr, (pixels / 255 * rng.uniform(0.9, 1, 784)).tolist())
            else:
                texts = cells[pixels]
            file.write(f"{y[row]}{delimiter}{delimiter.join(texts)}{end}")
    return path.with_suffix(".partial").replace(path)


def ours(style, rows, name, seed):
    from glyphlab import load_data

    path = csv_file(style, rows, name)
    start = time.perf_counter()
    data = load_data(path)
    return Result(time.perf_counter() - start, note=f"{data.images.nbytes / 1e9:.2f} GB of pixels")


def pandas(style, rows, name, seed):
    import pandas as pd

    path = csv_file(style, rows, name)
    start = time.perf_counter()
    pd.read_csv(path, **STYLES[style][3])
    return Result(time.perf_counter() - start)


def pictures(name, seed):
    from glyphlab import load_data

    folder = datasets.folder(name)
    start = time.perf_counter()
    data = load_data(folder)
    return Result(time.perf_counter() - start, note=f"{len(data) + len(data.test):,} files")


def pillow(name, seed):
    from PIL import Image

    folder = datasets.folder(name)
    start = time.perf_counter()
    np.array([np.asarray(Image.open(path)) for path in sorted(folder.rglob("*.jpg"))])
    return Result(time.perf_counter() - start)


def large_images(seed):
    import cv2

    from glyphlab import train

    x, y, *_ = datasets.load_pictures("hand-digits")
    rows = np.random.default_rng(seed).permutation(len(x))[:200]
    large = np.array([cv2.resize(image, (512, 512)) for image in x[rows]])
    start = time.perf_counter()
    run = train((large, y[rows]), seed=seed, verbose=False)
    return Result(time.perf_counter() - start, note=f"learned at {run.model.convention.spec}")


def row(title, style, target, rows=42_000, name="mnist", peer=True):
    peers = {"pandas.read_csv": partial(pandas, style, rows, name)} if peer else {}
    return Row(title, partial(ours, style, rows, name), peers, target, runs=3)


ROWS = [
    row("load-clean", "clean", "2x faster"),
    row("load-clean-fashion", "clean", "2x faster", name="fashion-mnist"),
    *(row(f"load-{style}", style, "no slower") for style in STYLES if style != "clean"),
    row(
        "load-420000",
        "clean",
        "about 10x load-clean; memory under 3x the pixels plus a constant",
        rows=420_000,
        peer=False,
    ),
    Row(
        "load-pictures",
        partial(pictures, "traffic-signs"),
        {"a loop over Pillow": partial(pillow, "traffic-signs")},
        "2x faster",
        runs=3,
    ),
    Row("train-large-images", large_images, target="200 of 512x512 in 10 s"),
]
