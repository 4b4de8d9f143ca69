"""A model's answers to what a request carries."""

import base64
import io
from typing import Any, cast

import numpy as np
from PIL import Image

from glyphlab.data.picture_inputs import pixels_of
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import DETAIL
from glyphlab.inference import Model
from glyphlab.reading.ctc.recognizer import RowRecognizer
from glyphlab.reading.options import ReadOptions
from glyphlab.reading.recognizer import Recognizer
from glyphlab.web import schemas
from glyphlab.web.uploads import Upload, open_pictures, open_pixels
from glyphlab.wording import shown_size

_TOP = 3


def as_png(image: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "PNG")
    return file.getvalue()


class Answerer:
    """Safe to call from several threads."""

    def __init__(self, model: Model) -> None:
        self._model = model
        # The classes of a prediction, and those of a symbol in a reading.
        if model.rows:
            labels = model.rows.alphabet.labels[:-1]
            self._symbols = [schemas.Class(label=label, name=str(label)) for label in labels]
            self.classes = [one for one in self._symbols if one.name in model.rows.alphabet.written]
        if model.classifies:
            pairs = zip(model.classes.tolist(), model.class_names, strict=True)
            self.classes = [schemas.Class(label=label, name=name) for label, name in pairs]

    def warm_up(self) -> None:
        """Open the graphs and import what they need, so that no request waits for those."""
        bar = np.pad(np.zeros((40, 4), np.uint8), 20, constant_values=255)
        if self._model.classifies:
            self._model.judge(Image.fromarray(bar))
        if self._model.rows:
            self._model.read(bar).to_dict()

    def prepare(self, pictures: list[Upload]) -> np.ndarray:
        """(n, h, w): each picture as the model expects it."""
        return np.array([self._model.template.prepare(g) for g in open_pictures(pictures, DETAIL)])

    def as_they_are(self, pictures: list[Upload]) -> np.ndarray:
        """(n, h, w): pictures that were prepared before. A second time might frame them anew."""
        images, size = open_pictures(pictures, None), self._model.image_size
        for (name, _), image in zip(pictures, images, strict=True):
            if image.shape != size:
                raise GlyphlabError(
                    f"{name} is {shown_size(image.shape)}, but a prepared image is "
                    f"{shown_size(size)}. Leave out prepared=true."
                )
        return np.array(images)

    def predict_pictures(self, pictures: list[Upload], show: bool) -> schemas.Predictions:
        return self._predict(self.prepare(pictures), [name for name, _ in pictures], show)

    def predict_pixels(self, body: bytes, show: bool) -> schemas.Predictions:
        data = self._model.template.match(open_pixels(body, self._model.convention.spec))
        return self._predict(data.images, [None] * len(data), show)

    def _predict(self, images: np.ndarray, files: list[Any], show: bool) -> schemas.Predictions:
        found = self._model.classifier.judge(images)
        each = zip(
            files, found.labels.tolist(), found.status, found.probabilities, images, strict=True
        )
        predictions = [
            schemas.Prediction(
                file=file,
                probabilities=shares.tolist(),
                **_answer(
                    self.classes, label, shares.max(), status, shares, image if show else None
                ),
            )
            for file, label, status, shares, image in each
        ]
        return schemas.Predictions(predictions=predictions)

    def read(self, pictures: list[Upload], asked: schemas.ReadOptions) -> schemas.Readings:
        reader = self._model.recognizer(ReadOptions(**asked.model_dump(exclude={"show"})))
        each = zip(pictures, open_pictures(pictures, None, reader.channels), strict=True)
        readings = [self._read(reader, file, pixels, asked.show) for (file, _), pixels in each]
        return schemas.Readings(readings=readings)

    def _read(
        self, reader: Recognizer, file: str, pixels: np.ndarray, show: bool
    ) -> schemas.Reading:
        try:
            (reading,) = reader.read([pixels])
        except GlyphlabError as error:
            raise GlyphlabError(f"{file}: {error}") from error
        best, *others = reading.guesses
        by_rows = isinstance(reader, RowRecognizer)
        classes = self._symbols if by_rows else self.classes
        symbols = []
        for s in best.symbols:
            image = s.image if show else None
            if show and by_rows and self._model.classifies:  # So that it can be a correction.
                image = self._model.template.prepare(pixels_of(s.image))
            answer = _answer(classes, s.label, s.confidence, s.status, s.probabilities, image)
            symbols.append(schemas.Symbol(box=s.box, line=s.line, **answer))
        return schemas.Reading(
            file=file,
            size=(pixels.shape[0], pixels.shape[1]),
            text=best.text,
            confidence=best.confidence,
            status=cast(schemas.Status, reading.status),
            reason=reading.reason,
            symbols=symbols,
            skipped=best.skipped,
            other_guesses=[schemas.Guess(text=g.text, confidence=g.confidence) for g in others],
        )


def _answer(
    classes: list[schemas.Class],
    label: int | str,
    confidence: float,
    status: str,
    shares: np.ndarray,
    image: np.ndarray | None,
) -> dict[str, Any]:
    """The fields of `schemas.Answer`."""
    top = [
        {**classes[at].model_dump(), "probability": float(shares[at])}
        for at in np.argsort(-shares, kind="stable")[:_TOP]
    ]
    return {
        "label": label,
        "name": next((one.name for one in classes if one.label == label), str(label)),
        "confidence": float(confidence),
        "status": str(status),
        "top": top,
        "image": None if image is None else _data_url(image),
    }


def _data_url(image: np.ndarray) -> str:
    return f"data:image/png;base64,{base64.b64encode(as_png(image)).decode()}"
