"""From any source to a Dataset."""

import gzip
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError


def load_data(
    source: Any,
    *more: Any,
    labels: Any = None,
    size: Any = None,
    label_column: str | None = None,
    pixel_range: Any = None,
    class_names: Any = None,
    groups: Any = None,
    expect: tuple[int, int] | None = None,
) -> Dataset:
    """Read images, with their labels if there are any."""
    if isinstance(source, Dataset):
        return source
    if isinstance(source, tuple):
        source, labels = source
    if not isinstance(source, str | Path):
        return _dataset(np.asarray(source), labels, "the array")
    path = Path(source)
    if not path.exists():
        raise GlyphlabError(f"{path} does not exist.")
    if path.is_dir():
        train, test = (
            _dataset(*(_idx(next(path.glob(f"{s}-{k}*"))) for k in ("images", "labels")), str(path))
            for s in ("train", "t10k")
        )
        return replace(train, test=test)
    if path.suffix == ".npz":
        arrays = np.load(path)
        if "x_train" not in arrays:
            return _dataset(arrays["images"], arrays.get("labels"), str(path))
        train, test = (
            _dataset(arrays[f"x_{s}"], arrays[f"y_{s}"], str(path)) for s in ("train", "test")
        )
        return replace(train, test=test)
    table = np.loadtxt(path, np.uint8, delimiter=",", skiprows=1, ndmin=2)
    if np.sqrt(table.shape[1]) % 1:
        return _dataset(table[:, 1:], table[:, 0], str(path))
    return _dataset(table, None, str(path))


def _idx(path: Path) -> np.ndarray:
    content = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(content, ">u4", content[3], 4)
    return np.frombuffer(content, np.uint8, offset=4 + 4 * len(shape)).reshape(shape).copy()


def _dataset(images: np.ndarray, labels: Any, source: str) -> Dataset:
    if images.ndim == 2:
        side = round(images.shape[1] ** 0.5)
        images = images.reshape(-1, side, side)
    if labels is not None:
        labels = np.asarray(labels)
        labels = labels.astype(np.int64) if labels.dtype.kind in "iu" else labels
    return Dataset(np.ascontiguousarray(images, np.uint8), labels, source=source)
