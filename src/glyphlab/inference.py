"""A trained model, as its file holds it."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab.data.matching import Template
from glyphlab.data.picture_inputs import gather, images_like, is_one_picture, pixels_for, pixels_of
from glyphlab.errors import GlyphlabError, did_you_mean
from glyphlab.files import write_atomically
from glyphlab.imaging.convention import Convention
from glyphlab.model import rows
from glyphlab.model.classifier import Classifier
from glyphlab.model.container import stored_bytes
from glyphlab.model.file import ModelFile
from glyphlab.model.status import Thresholds, Verdicts
from glyphlab.reading.ctc.recognizer import RowRecognizer
from glyphlab.reading.options import Finder, ReadOptions
from glyphlab.reading.recognizer import Recognizer, read_all

BUNDLED = {"digits": rows.BUNDLED / "digits.onnx"}


class Model:
    """A classifier of single symbols, a reader of rows, or both. It needs no training library.

    A classifier's methods take arrays of images or of flat rows, pictures of any size (paths,
    bytes, files, Pillow images or arrays; one or a list), or anything else that `load_data` reads.
    Pictures are brought to its convention, as are arrays whose size or polarity plainly differs.

    Attributes
    ----------
    manifest : the recipe, scores and other facts saved with the model; of both, the classifier's
    rows : the row model, with its own `file.manifest` and `alphabet`; None if there is none
    classes : the classifier's labels, in the order of the probabilities' columns
    class_names : their display names
    image_size : (height, width)
    convention : how the training images show their symbols
    thresholds : where an answer stops being "ok"
    """

    def __init__(self, content: bytes, name: str = "the model") -> None:
        self._file = file = ModelFile.of(content, name)
        self.rows = rows.RowModel(file) if file.manifest.get("task") == "rows" else None
        self.classifies = self.rows is None or bool(file.manifest["classifier"])

    @cached_property
    def classifier(self) -> Classifier:
        file = self._file
        if not self.classifies:
            raise GlyphlabError(f"{file.name} reads rows, and has no classes. Use read with it.")
        if self.rows:
            file = ModelFile.of(stored_bytes(file.content, file.manifest["classifier"]), file.name)
        return Classifier(file)

    @cached_property
    def template(self) -> Template:
        return Template(self.convention, lambda: self.classifier.file.hashes)

    @property
    def manifest(self) -> dict[str, Any]:
        return (self.classifier.file if self.classifies else self._file).manifest

    @property
    def classes(self) -> np.ndarray:
        return self.classifier.classes

    @property
    def class_names(self) -> list[str]:
        return self.classifier.class_names

    @property
    def convention(self) -> Convention:
        return self.classifier.convention

    @property
    def image_size(self) -> tuple[int, int]:
        return self.convention.size

    @property
    def stack_channels(self) -> int:
        """The channels in which a stack of pictures is read."""
        return 1 if self.rows else self.convention.channels

    @property
    def thresholds(self) -> Thresholds:
        return self.classifier.thresholds

    def predict(self, images: Any) -> np.ndarray:
        """(n,) labels."""
        return self.classes[self.predict_proba(images).argmax(axis=1)]

    def predict_proba(self, images: Any) -> np.ndarray:
        """(n, classes) calibrated probabilities."""
        return self.classifier.probabilities(self._images(images))

    def judge(self, images: Any) -> Verdicts:
        """Each image's label, confidence, status and probabilities, and what the model saw."""
        return self.classifier.judge(self._images(images))

    def read(
        self,
        pictures: Any,
        guesses: int = 1,
        *,
        length: int | None = None,
        cells: int | None = None,
        pad: int | None = None,
        names: bool = False,
        finder: Finder = "auto",
        pattern: str | None = None,
        table: bool = False,
    ) -> Any:
        """The `Reading` of a picture with several symbols; a list of them for several pictures.

        Parameters
        ----------
        pictures : a picture; or a list, a folder, an (n, height, width) array or its file
        guesses : how many distinct readings to give
        length : how many symbols there are, if that is known
        cells : cut the picture into so many equal windows, and do not search
        pad : write each label with at least so many characters, led by zeros
        names : write the classes' display names
        finder : "ink" for writing on paper, "tiles" for images on a background, or "auto"
        pattern : a regular expression that each line must match
        table : give each picture's list of `Table`s, largest first, in place of its `Reading`
        """
        reader = self.recognizer(ReadOptions(guesses, length, cells, pad, names, finder, pattern))
        if table:
            from glyphlab.reading.tables.recognition import read_tables  # OpenCV is slow to import.

            if is_one_picture(pictures):
                return read_tables(reader, pixels_of(pictures, 3))
            pages = (page for batch in gather(pictures) for page in batch.pictures)
            return [read_tables(reader, pixels_of(page, 3)) for page in pages]
        if is_one_picture(pictures):
            return reader.read([pixels_of(pictures, reader.channels)])[0]
        return list(_raising(read_all(reader, gather(pictures, self.stack_channels))))

    def recognizer(self, options: ReadOptions) -> Recognizer:
        """Only a classifier finds tiles, so a model that has both leaves those to it."""
        if self.rows and not (options.finder == "tiles" and self.classifies):
            return RowRecognizer(self.rows, options)
        from glyphlab.reading.lattice.recognizer import LatticeRecognizer  # Many slow imports.

        return LatticeRecognizer(self.classifier, options)

    def was_trained_on(self, images: Any) -> np.ndarray:
        """(n,) whether each image, pixel for pixel, was in the training data."""
        return self.template.holds(self._images(images))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the `.onnx` file."""
        write_atomically(Path(path), self._file.content)

    def __repr__(self) -> str:
        if self.rows and not self.classifies:
            return f"<Model of rows: {len(self.rows.alphabet.written)} symbols>"
        recipe, spec = self.manifest.get("recipe"), self.convention.spec
        return f"<Model {recipe}: {len(self.classes)} classes, {spec} images>"

    def __reduce__(self) -> tuple[type, tuple[bytes, str]]:
        return Model, (self._file.content, self._file.name)  # A session cannot be pickled.

    def _images(self, source: Any) -> np.ndarray:
        return images_like(self.template, source)


def _raising(outcomes: Iterator[Any]) -> Iterator[Any]:
    for outcome in outcomes:
        if isinstance(outcome, GlyphlabError):
            raise outcome
        yield outcome


def load_model(source: str | os.PathLike[str] | Model) -> Model:
    """Open a model file, the model of a run folder, or the bundled model "digits"."""
    if isinstance(source, Model):
        return source
    name = os.fspath(source)
    path = Path(source).expanduser()
    path = path / "model.onnx" if path.is_dir() else path
    if name in BUNDLED and not path.exists():  # A folder of pictures may well be called digits.
        path = BUNDLED[name]
    if not path.exists() and (kept := sorted(path.parent.glob("model-so-far*.onnx"))):
        raise GlyphlabError(
            f"There is no {path}. A run that has not ended left its best model so far there. To "
            f"use that, name it: {', '.join(map(str, kept))}"
        )
    if not path.exists() and path.with_name("result.json").exists():
        raise GlyphlabError(f"There is no {path}. Only train, tune and demo save a model.")
    try:
        if path.stat().st_size >= 2**31:
            raise GlyphlabError(f"{path} is not a model file: those end at 2 GB.")
        return Model(path.read_bytes(), str(path))
    except OSError as error:
        hint = did_you_mean(name, BUNDLED)
        raise GlyphlabError(f"Cannot read the model {path}: {error.strerror}.{hint}") from error


def prepare(picture: Any, model: str | os.PathLike[str] | Model | None = None) -> np.ndarray:
    """(h, w) bytes, or (h, w, 3): a picture of one symbol as `model` expects it.

    `picture` is a path, a file's bytes, an open file, a Pillow image or an array. Without a model
    it becomes 28x28, white on black, as the pictures of a folder of writing do for training.
    """
    standard = Template(Convention.standard((28, 28)))
    template = standard if model is None else load_model(model).template
    return pixels_for(template, picture)
