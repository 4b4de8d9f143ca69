"""A model's answers to what a request carries."""

import math
from functools import partial
from typing import Any, cast

import numpy as np
from PIL import Image

from glyphlab.data.picture_inputs import pixels_of
from glyphlab.data.rows import MOST_HEIGHTS
from glyphlab.data.tables.text import escaped
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.encode import data_url
from glyphlab.inference import Model
from glyphlab.reading.ctc.recognizer import RowRecognizer
from glyphlab.reading.options import ReadOptions
from glyphlab.reading.recognizer import Recognizer
from glyphlab.reading.results import Guess
from glyphlab.web import schemas
from glyphlab.web.previews import LONGEST_SIDE, preview
from glyphlab.web.uploads import Upload, open_pictures, open_pixels
from glyphlab.wording import counted, shown_size

_TOP = 3
_ROW_HEIGHT = 64  # Of a row's picture that is shown or kept: twice what the model sees.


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
        """Each picture as the model expects it."""
        own = self._model.convention
        opened = open_pictures(pictures, own.detail, own.channels)
        return np.array([self._model.template.prepare(pixels) for pixels in opened])

    def as_they_are(self, pictures: list[Upload]) -> np.ndarray:
        """Pictures that were prepared before. A second time might frame them anew."""
        size = self._model.image_size
        images = open_pictures(pictures, None, self._model.convention.channels)
        for (name, _), image in zip(pictures, images, strict=True):
            if image.shape[:2] != size:
                raise GlyphlabError(
                    f"{name} is {shown_size(image.shape[:2])}, but a prepared image is "
                    f"{shown_size(size)}. Leave out prepared=true."
                )
        return np.array(images)

    def row(self, picture: Upload) -> np.ndarray:
        """(h, w, 3): a picture of one row, no larger than learning needs."""
        (pixels,) = open_pictures([picture], _ROW_HEIGHT, 3)
        if pixels.shape[1] > MOST_HEIGHTS * len(pixels):
            raise GlyphlabError(f"{picture[0]} is over {MOST_HEIGHTS} times as wide as it is high.")
        return _side_by_side([pixels])

    def preview(self, pictures: list[Upload]) -> tuple[bytes, str]:
        return preview(open_pictures(pictures[:1], LONGEST_SIDE, 3)[0])

    def predict_pictures(self, pictures: list[Upload], show: bool) -> schemas.Predictions:
        return self._predict(self.prepare(pictures), [name for name, _ in pictures], show)

    def predict_pixels(self, body: bytes, show: bool) -> schemas.Predictions:
        data = self._model.template.match(open_pixels(body, self._model.template))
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
        reader = self._model.recognizer(ReadOptions(**asked.model_dump(exclude={"show", "table"})))
        opened = open_pictures(pictures, None, 3 if asked.table else reader.channels)
        read = _read_tables if asked.table else partial(self._read, show=asked.show)
        readings = []
        for (file, _), pixels in zip(pictures, opened, strict=True):
            try:
                readings.append(read(reader, file, pixels))
            except GlyphlabError as error:
                raise GlyphlabError(f"{file}: {error}") from error
        return schemas.Readings(readings=readings)

    def _read(
        self, reader: Recognizer, file: str, pixels: np.ndarray, show: bool
    ) -> schemas.Reading:
        (reading,) = reader.read([pixels])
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
            lines=self._lines(best, pixels) if show and by_rows else [],
        )

    def _lines(self, guess: Guess, pixels: np.ndarray) -> list[schemas.Line]:
        """Where nothing was read, the whole picture is the row to correct."""
        step = -1 if self._model.rows and self._model.rows.alphabet.right_to_left else 1
        return [
            schemas.Line(text=text, image=data_url(_side_by_side(crops[::step])))
            for text, crops in zip(guess.text.split("\n"), guess.crops or [[pixels]], strict=True)
        ]


def _read_tables(reader: Recognizer, file: str, pixels: np.ndarray) -> schemas.Reading:
    """Its text has tabs between the cells, and so pastes into a spreadsheet."""
    from glyphlab.reading.tables.recognition import read_tables  # OpenCV is slow to import.

    tables = read_tables(reader, pixels)
    cells = [cell for table in tables for row in table.cells for cell in row]
    status: schemas.Status = "ok" if tables else "blank"
    reason = "" if tables else "no table was found"
    if doubtful := sum(cell.is_doubtful for cell in cells):
        status, reason = "unsure", f"{counted(doubtful, 'cell')} of {len(cells):,} to check"
    texts = ("\n".join("\t".join(map(escaped, row)) for row in table.texts) for table in tables)
    return schemas.Reading(
        file=file,
        size=(pixels.shape[0], pixels.shape[1]),
        text="\n\n".join(texts),
        confidence=math.prod(cell.confidence for cell in cells),
        status=status,
        reason=reason,
        tables=[schemas.Table(**table.to_dict(), csv=table.to_csv()) for table in tables],
    )


def _side_by_side(crops: list[np.ndarray]) -> np.ndarray:
    height = min(_ROW_HEIGHT, *map(len, crops))
    sizes = [(max(round(crop.shape[1] * height / len(crop)), 1), height) for crop in crops]
    pairs = zip(map(Image.fromarray, crops), sizes, strict=True)
    return np.hstack(
        [np.asarray(crop.resize(size, Image.Resampling.HAMMING)) for crop, size in pairs]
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
        "image": None if image is None else data_url(image),
    }
