"""The data sets that can be asked for by name.

Addresses and checksums are those in the source of torchvision and tensorflow-datasets.
"""

import string
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from glyphlab.data.catalog.download import fetch, find
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import from_array, labelled
from glyphlab.data.formats.binary import read_array
from glyphlab.data.sources import File, in_zip, on_disk
from glyphlab.errors import GlyphlabError

MIRRORS = {
    "mnist": (
        "https://storage.googleapis.com/cvdf-datasets/mnist/",
        "https://ossci-datasets.s3.amazonaws.com/mnist/",
    ),
    "fashion-mnist": (
        "https://storage.googleapis.com/tensorflow/tf-keras-datasets/",
        "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
    ),
    "kmnist": (
        "https://codh.rois.ac.jp/kmnist/dataset/kmnist/",
        "http://codh.rois.ac.jp/kmnist/dataset/kmnist/",
    ),
    "emnist": ("https://biometrics.nist.gov/cs_links/EMNIST/",),
    "usps": ("https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/",),
}
IDX_FILES = (
    "train-images-idx3-ubyte.gz",
    "train-labels-idx1-ubyte.gz",
    "t10k-images-idx3-ubyte.gz",
    "t10k-labels-idx1-ubyte.gz",
)
USPS_FILES = ("usps.bz2", "usps.t.bz2")
CHECKSUMS = {  # In the order of the files above; SHA-256 unless marked.
    "mnist": (
        "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
        "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
        "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
        "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
    ),
    "fashion-mnist": (
        "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
        "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
        "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
        "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
    ),
    "kmnist": (
        "51467d22d8cc72929e2a028a0428f2086b092bb31cfb79c69cc0a90ce135fde4",
        "e38f9ebcd0f3ebcdec7fc8eabdcdaef93bb0df8ea12bee65224341c8183d8e17",
        "edd7a857845ad6bb1d0ba43fe7e794d164fe2dce499a1694695a792adfac43c5",
        "20bb9a0ef54c7db3efc55a92eef5582c109615df22683c380526788f98e42a1c",
    ),
    "emnist": ("fb9bb67e33772a9cc0b895e4ecf36d2cf35be8b709693c3564cea2a019fcda8e",),
    "usps": ("md5:ec16c51db3855ca6c91edd34d0e9b197", "md5:8ea070ee2aca1ac39742fdd1ef5ed118"),
}

DIGIT_SETS = ("mnist", "emnist-digits", "emnist-mnist", "usps")  # Their labels need no names.
_CAPITALS = string.digits + string.ascii_uppercase
# The other small letters look like their capitals.
_MERGED = dict(enumerate(_CAPITALS + "abdefghnqrt"))
_CLASS_NAMES: dict[str, dict[Any, str]] = {
    "fashion-mnist": dict(
        enumerate(
            (
                *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
                *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
            )
        )
    ),
    "kmnist": dict(enumerate(("o", "ki", "su", "tsu", "na", "ha", "ma", "ya", "re", "wo"))),
    "emnist-balanced": _MERGED,
    "emnist-bymerge": _MERGED,
    "emnist-byclass": dict(enumerate(_CAPITALS + string.ascii_lowercase)),
    "emnist-letters": dict(enumerate(string.ascii_uppercase, 1)),
}

Arrays = list[np.ndarray]  # Training images and labels, then test images and labels.


def _files(folder: str, names: tuple[str, ...]) -> list[File]:
    wanted = zip(names, CHECKSUMS[folder], strict=True)
    return [on_disk(fetch(folder, name, checksum, MIRRORS[folder])) for name, checksum in wanted]


def _idx_set(name: str) -> Arrays:
    return [read_array(file) for file in _files(name, IDX_FILES)]


def _emnist(name: str) -> Arrays:
    wanted = [f"{name}-{file.replace('t10k', 'test')}" for file in IDX_FILES]
    loose = [
        find(name, file) or find("emnist", file) or find("emnist/gzip", file) for file in wanted
    ]
    if all(loose):
        arrays = [read_array(on_disk(path)) for path in loose if path]
    else:
        (archive,) = _files("emnist", ("gzip.zip",))
        by_name = {member.parts[-1]: member for member in in_zip(archive)[0]}
        if missing := [file for file in wanted if file not in by_name]:
            raise GlyphlabError(f"{archive.name} lacks {missing[0]}. Remove it, and try again.")
        arrays = [read_array(by_name[file]) for file in wanted]
    return [array.swapaxes(1, 2) if array.ndim == 3 else array for array in arrays]  # Stored so.


def _usps() -> Arrays:
    """LIBSVM's text: a label from 1 to 10, then `position:value` for each value that is not 0."""
    arrays = []
    for file in _files("usps", USPS_FILES):
        with file.open() as stream:
            rows = [line.replace(b":", b" ").split() for line in stream if line.strip()]
        images = np.zeros((len(rows), 256), np.float32)
        try:
            for image, row in zip(images, rows, strict=True):
                image[np.array(row[1::2], int) - 1] = np.array(row[2::2], float)
            arrays += [images.reshape(-1, 16, 16), np.array([row[0] for row in rows], int) - 1]
        except (ValueError, IndexError) as error:
            raise GlyphlabError(
                f"{file.name} is not USPS in LIBSVM's format. Remove it, and try again."
            ) from error
    return arrays


NAMED: dict[str, Callable[[], Arrays]] = {
    **{name: partial(_idx_set, name) for name in ("mnist", "fashion-mnist", "kmnist")},
    **{
        f"emnist-{part}": partial(_emnist, f"emnist-{part}")
        for part in ("balanced", "byclass", "bymerge", "digits", "letters", "mnist")
    },
    "usps": _usps,
}


def read_named(name: str) -> Dataset:
    """The training split of one of `NAMED`, with its test split."""
    images, labels, test_images, test_labels = NAMED[name]()

    def split(source: str, images: np.ndarray, labels: np.ndarray) -> Dataset:
        dataset = labelled(from_array(images, source, LoadContext()), labels, source, LoadContext())
        return replace(dataset, class_names=dict(_CLASS_NAMES.get(name, {})))

    test = split(f"{name} (test split)", test_images, test_labels)
    return replace(split(name, images, labels), test=test)
