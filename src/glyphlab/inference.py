"""A trained model, as its file holds it."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from glyphlab.data.matching import Template
from glyphlab.data.picture_inputs import gather, grey_of, images_like, is_one_picture
from glyphlab.errors import GlyphlabError, did_you_mean
from glyphlab.files import write_atomically
from glyphlab.graph.runner import Runner
from glyphlab.imaging.convention import DETAIL, Convention
from glyphlab.model.container import unpack
from glyphlab.model.status import Thresholds, Verdicts

if TYPE_CHECKING:
    from glyphlab.reading.lattice.recognizer import Finder

BUNDLED = {"digits": Path(__file__).parent / "bundled" / "digits.onnx"}


class Model:
    """A classifier that needs no training library.

    Its methods take (n, h, w) or (n, h * w) arrays, pictures of any size (paths, bytes, files,
    Pillow images or arrays; one or a list), or anything else that `load_data` reads. Pictures are
    brought to the model's convention, and so are arrays whose size or polarity plainly differs.

    Attributes
    ----------
    manifest : the recipe, scores and other facts saved with the model
    classes : the labels, in the order of the probabilities' columns
    class_names : their display names
    image_size : (height, width)
    convention : how the training images show their symbols
    thresholds : where an answer stops being "ok"
    """

    def __init__(self, content: bytes, name: str = "the model") -> None:
        self._content, self._name = content, name
        self.manifest, hashes = unpack(content, name)
        self.classes = np.array(self.manifest["classes"])
        self.class_names: list[str] = self.manifest["class_names"]
        self.image_size: tuple[int, int] = tuple(self.manifest["image_size"])
        self.convention = Convention.from_dict(self.manifest["convention"])
        self.thresholds = Thresholds.from_dict(self.manifest["thresholds"])
        self.template = Template(self.convention, lambda: hashes)

    def predict(self, images: Any) -> np.ndarray:
        """(n,) labels."""
        return self.classes[self.predict_proba(images).argmax(axis=1)]

    def predict_proba(self, images: Any) -> np.ndarray:
        """(n, classes) calibrated probabilities."""
        return self._runner.run(self._images(images), ["probabilities"])[0]

    def judge(self, images: Any) -> Verdicts:
        """Each image's label, confidence, status and probabilities, and what the model saw."""
        return self.judge_as_they_are(self._images(images))

    def judge_as_they_are(self, images: np.ndarray) -> Verdicts:
        """The same for (n, h, w) bytes that already follow the model's convention."""
        probabilities, familiarity = self._runner.run(images, ["probabilities", "familiarity"])
        labels, confidence = self.classes[probabilities.argmax(axis=1)], probabilities.max(axis=1)
        status = self.thresholds.judge(images, confidence, familiarity)
        return Verdicts(labels, confidence, status, probabilities, familiarity, images)

    def read(
        self,
        pictures: Any,
        guesses: int = 1,
        *,
        length: int | None = None,
        cells: int | None = None,
        pad: int | None = None,
        names: bool = False,
        finder: "Finder" = "auto",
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
        """
        from glyphlab.reading.lattice.recognizer import Options, Reader

        reader = Reader(self, Options(guesses, length, cells, pad, names, finder))
        if is_one_picture(pictures):
            return reader.read([grey_of(pictures)])[0]
        return list(_raising(reader.read_all(gather(pictures))))

    def was_trained_on(self, images: Any) -> np.ndarray:
        """(n,) whether each image, pixel for pixel, was in the training data."""
        return self.template.holds(self._images(images))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the `.onnx` file."""
        write_atomically(Path(path), self._content)

    def __repr__(self) -> str:
        h, w = self.image_size
        return f"<Model {self.manifest.get('recipe')}: {len(self.classes)} classes, {h}x{w} images>"

    def __reduce__(self) -> tuple[type, tuple[bytes, str]]:
        return Model, (self._content, self._name)  # A session cannot be sent to another process.

    def _images(self, source: Any) -> np.ndarray:
        return images_like(self.template, source)

    @cached_property
    def _runner(self) -> Runner:
        try:
            return Runner(self._content, self.manifest["batch"])
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise GlyphlabError(f"ONNX Runtime cannot open {self._name}: {error}") from error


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
    """(h, w) bytes: a picture of one symbol as `model` expects it.

    `picture` is a path, a file's bytes, an open file, a Pillow image or an array. Without a model
    it becomes 28x28, white on black, as the pictures of a folder of writing do for training.
    """
    standard = Template(Convention.standard((28, 28)))
    template = standard if model is None else load_model(model).template
    return template.prepare(grey_of(picture, DETAIL))
