"""Colour photos from folders of pictures, whole process."""

import json
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row, fit_and_predict, time_command


def trained(seed, *arguments):
    with tempfile.TemporaryDirectory() as out:
        seconds = time_command(GLYPHLAB, "train", *arguments, "--seed", seed, "--out", out)
        result = json.loads(Path(out, "result.json").read_text())
    note = f"estimate {result['validation']['accuracy']:.2%}; {result['recipe']}"
    return Result(seconds, result["test"]["accuracy"], note)


def whole(name, *options):
    return lambda seed: trained(seed, datasets.folder(name), *options)


def reframed(image, rng):
    """Shrunk to 70-100% and moved by up to 15% of the side. The edge fills the rest."""
    size = np.array(image.shape[:2])
    step, middle = 1 / rng.uniform(0.7, 1), (size - 1) / 2
    start = middle - step * (middle + rng.uniform(-0.15, 0.15, 2) * size)
    return ndimage.affine_transform(image, [step, step, 1], [*start, 0], order=1, mode="nearest")


def hands(moved, options, seed):
    """50 random training photos of each class."""
    rng, source = np.random.default_rng(seed), datasets.folder("hand-digits")
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(source, copy := Path(name, "hands"))
        for folder in sorted((copy / "train").iterdir()):
            for path in rng.permutation(sorted(folder.iterdir()))[50:]:
                path.unlink()
        for path in sorted(copy.glob("test/*/*")) * moved:
            Image.fromarray(reframed(np.asarray(Image.open(path)), rng)).save(path, quality=95)
        return trained(seed, copy, *options)


def intelex(seed):
    from sklearnex.svm import SVC

    data = datasets.load_pictures("cifar10")
    return fit_and_predict(SVC(C=5), *datasets.as_floats(data))


def resnet(seed):
    from benchmarks.peer_networks import resnet18

    return resnet18(datasets.load_pictures("cifar10"), 600, seed)


ROWS = [
    Row("photos-traffic", whole("traffic-signs"), target="94% in 25 s"),
    Row("photos-traffic-2m", whole("traffic-signs", "--budget", "2m"), target="99.0%"),
    Row(
        "photos-cifar",
        whole("cifar10"),
        {"intelex SVC": intelex},
        "78% in 60 s",
        by_default=False,
    ),
    Row(
        "photos-cifar-10m",
        whole("cifar10", "--budget", "10m"),
        {"ResNet-18": resnet},
        "89%",
        by_default=False,
    ),
    Row("photos-hands", partial(hands, False, []), target="96%", runs=3),
    Row("photos-hands-moved", partial(hands, True, []), runs=3),
    Row("photos-hands-moved-1m", partial(hands, True, ["--budget", "1m"]), target="90%"),
]
