"""A trained model, as its file holds it."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.duplicates import image_hashes
from glyphlab.data.load import load_data
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically
from glyphlab.graph.runner import Runner
from glyphlab.model.container import unpack


class Model:
    """A classifier that needs only NumPy and ONNX Runtime.

    Its methods take (n, h, w) or (n, h * w) arrays, one (h, w) image, or anything else that
    `load_data` reads.

    Attributes
    ----------
    manifest : the recipe, scores and other facts saved with the model
    classes : the labels, in the order of the probabilities' columns
    class_names : their display names
    image_size : (height, width)
    """

    def __init__(self, content: bytes, name: str = "the model") -> None:
        self._content, self._name = content, name
        self.manifest, self._training_hashes = unpack(content, name)
        self.classes = np.array(self.manifest["classes"])
        self.class_names: list[str] = self.manifest["class_names"]
        self.image_size: tuple[int, int] = tuple(self.manifest["image_size"])

    def predict(self, images: Any) -> np.ndarray:
        """(n,) labels."""
        return self.classes[self.predict_proba(images).argmax(axis=1)]

    def predict_proba(self, images: Any) -> np.ndarray:
        """(n, classes) calibrated probabilities."""
        return self._runner.run(self._read(images).images, ["probabilities"])[0]

    def was_trained_on(self, images: Any) -> np.ndarray:
        """(n,) whether each image, pixel for pixel, was in the training data."""
        hashes, known = image_hashes(self._read(images).images), self._training_hashes
        return known[np.searchsorted(known, hashes) % len(known)] == hashes

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the `.onnx` file."""
        write_atomically(Path(path), self._content)

    def __repr__(self) -> str:
        h, w = self.image_size
        return f"<Model {self.manifest.get('recipe')}: {len(self.classes)} classes, {h}x{w} images>"

    def __reduce__(self) -> tuple[type, tuple[bytes, str]]:
        return Model, (self._content, self._name)  # A session cannot be sent to another process.

    def _read(self, images: Any) -> Dataset:
        if getattr(images, "shape", None) == self.image_size:
            images = np.asarray(images)[None]
        data = load_data(images, expect=self.image_size)
        check_size(data, self.image_size)
        return data

    @cached_property
    def _runner(self) -> Runner:
        try:
            return Runner(self._content, self.manifest["batch"])
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise GlyphlabError(f"ONNX Runtime cannot open {self._name}: {error}") from error


def load_model(source: str | os.PathLike[str] | Model) -> Model:
    """Open a model file, or the model of a run folder."""
    if isinstance(source, Model):
        return source
    path = Path(source).expanduser()
    path = path / "model.onnx" if path.is_dir() else path
    try:
        if path.stat().st_size >= 2**31:
            raise GlyphlabError(f"{path} is not a model file: those end at 2 GB.")
        return Model(path.read_bytes(), str(path))
    except OSError as error:
        raise GlyphlabError(f"Cannot read the model {path}: {error.strerror}.") from error


def check_size(data: Dataset, size: tuple[int, int]) -> None:
    """Refuse images that a model for `size` cannot take."""
    if data.size != size:
        raise GlyphlabError(
            "The images in {} are {}x{}, but the model takes {}x{}, the size of its training "
            "images. Give images of that size.".format(data.source, *data.size, *size)
        )
