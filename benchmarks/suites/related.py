"""The estimate against the score on new images, where the training images are related or not."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row, time_command


def measured(write, seed):
    """`write` puts the training and test images in a folder, and gives their paths."""
    with tempfile.TemporaryDirectory() as name:
        train, test = write(Path(name), np.random.default_rng(seed))
        out = Path(name, "run")
        seconds = time_command(
            GLYPHLAB, "train", train, "--test", test, "--out", out, "--seed", seed
        )
        result = json.loads((out / "result.json").read_text())
    note = f"test {result['test']['accuracy']:.2%}, {result['data']['groups']:,} groups"
    return Result(seconds, result["validation"]["accuracy"], note)


def as_arrays(folder, x, y, x_test, y_test):
    np.savez(folder / "train.npz", images=x, labels=y)
    np.savez(folder / "test.npz", images=x_test, labels=y_test)
    return folder / "train.npz", folder / "test.npz"


def plain(name, folder, rng):
    return as_arrays(folder, *datasets.load(name))


def traffic_signs(form, folder, rng):
    import glyphlab

    paths = [datasets.folder("traffic-signs") / split for split in ("train", "test")]
    if form == "folder":
        return paths
    train, test = map(glyphlab.load_data, paths)
    if form == "shuffled":  # Every third frame of 300 signs.
        signs = np.array([name.rpartition("_")[0] for name in train.ids])
        chosen = np.isin(signs, rng.permutation(np.unique(signs))[:300])
        train = train.take(rng.permutation(np.flatnonzero(chosen)[::3]))
        test = test.take(np.isin(test.labels, train.labels))
    return as_arrays(folder, train.images, train.labels, test.images, test.labels)


def changed(image, rng, turn=0, shift=0, noise=0):
    image = ndimage.rotate(image.astype(float), rng.uniform(-turn, turn), reshape=False, order=1)
    image = ndimage.shift(image, rng.integers(-shift, shift + 1, 2), order=0, mode="nearest")
    return np.clip(rng.normal(image, noise), 0, 255).astype(np.uint8)


def copies(name, each, changes, form, folder, rng):
    """300 originals, each changed several times."""
    x, y, *test = datasets.load(name)
    originals = np.repeat(rng.choice(len(y), 300, replace=False), each)
    if form == "shuffled":
        rng.shuffle(originals)
    images = np.array([changed(x[row], rng, **changes) for row in originals])
    paths = as_arrays(folder, images, y[originals], *test)
    if form != "named":
        return paths
    for image, row in zip(images, originals, strict=True):
        path = folder / f"export/{y[row]}/{row}_png.rf.{rng.bytes(16).hex()}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path, quality=95)
    return folder / "export", paths[1]


def row(name, points, write, *arguments):
    run = partial(measured, partial(write, *arguments))
    return Row(f"estimate-{name}", run, target=f"within {points} points of the test score")


SHAKE, TURN = {"shift": 1, "noise": 6}, {"turn": 15}
ROWS = [
    row("mnist", 0.3, plain, "mnist"),
    row("fashion", 1, plain, "fashion-mnist"),
    row("sign", 5, plain, "sign-mnist"),
    row("traffic-folder", 3, traffic_signs, "folder"),
    row("traffic-array", 3, traffic_signs, "array"),
    row("traffic-shuffled", 8, traffic_signs, "shuffled"),
    *(
        row(f"frames-{name}-{form}", 8, copies, f"{name}-mnist", 10, SHAKE, form)
        for name in ("sign", "fashion")
        for form in ("ordered", "shuffled")
    ),
    *(
        row(f"turned-{name.partition('-')[0]}-{form}", 8, copies, name, 3, TURN, form)
        for name in ("mnist", "fashion-mnist")
        for form in ("named", "shuffled")
    ),
]
