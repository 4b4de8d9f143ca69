"""A model's answers, and their forms as CSV and JSON."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.tables.export import csv_text, read_submission_template
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_output


@dataclass(frozen=True)
class Layout:
    """The rows and first two headings of a predictions file. `order` indexes the images."""

    header: tuple[str, str]
    ids: np.ndarray
    order: np.ndarray
    with_confidence: bool = False


def choose_layout(data: Dataset, like: str | os.PathLike[str] | None = None) -> Layout:
    """Kaggle's layout with the data's own ids, or that of the sample submission `like`."""
    order = np.arange(len(data))
    if like is None:
        ids: np.ndarray = order + 1 if data.ids is None else data.ids
        if data.from_pictures:
            return Layout(("file", "label"), ids, order, with_confidence=True)
        name = data.id_name or "ImageId"
        return Layout((name, "label" if name.islower() else "Label"), ids, order)
    header, ids = read_submission_template(Path(like))
    if len(header) != 2 or len(ids) != len(data):
        raise GlyphlabError(
            f"{like} has {len(header)} columns and {len(ids):,} rows. To fit {data.source} it "
            f"needs 2 columns, an id and a label, and {len(data):,} rows."
        )
    if data.ids is not None:
        order = _match(ids.tolist(), data, str(like))
    elif all(name.isdecimal() and len(name) < 18 for name in ids.tolist()):
        numbers = np.array(list(map(int, ids.tolist())))
        if np.array_equal(np.sort(numbers - numbers.min()), order):  # They number the images.
            order = numbers - numbers.min()
    return Layout((header[0], header[1]), ids, order)


def _match(wanted: list[str], data: Dataset, template: str) -> np.ndarray:
    """Each wanted id's image. Pairing by position would mislabel a file in another order."""
    own = [str(name) for name in np.asarray(data.ids).tolist()]
    spellings = [own]
    if data.from_pictures:  # Templates often leave out a picture's folder or its ending.
        spellings += [[Path(name).name for name in own], [Path(name).stem for name in own]]
    for names in spellings:
        if names == wanted:
            return np.arange(len(own))
        places = {name: place for place, name in enumerate(names)}
        if len(places) == len(own) and places.keys() == set(wanted):
            return np.array([places[name] for name in wanted])
    strays = sorted(set(wanted).difference(own))
    problem = f"has no image with the id {strays[0]!r}" if strays else "has other ids, or repeats"
    raise GlyphlabError(f"{template} does not belong to {data.source}, which {problem}.")


@dataclass(frozen=True, eq=False)
class Predictions:
    """Answers in input order.

    Attributes
    ----------
    classes : (k,) labels, or display names if those were asked for
    probabilities : (n, k)
    status : (n,) "ok", "unsure", "unfamiliar" or "blank"
    seen_in_training : how many of the images the model was trained on
    with_probabilities : whether the CSV and JSON forms hold the probabilities
    unreadable : what was wrong with each picture that has no answer
    """

    classes: np.ndarray
    probabilities: np.ndarray
    status: np.ndarray
    seen_in_training: int
    layout: Layout
    with_probabilities: bool = False
    unreadable: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.probabilities)

    def __repr__(self) -> str:
        return f"<Predictions for {len(self):,} images: {self.labels}>"

    @property
    def labels(self) -> np.ndarray:
        return self.classes[self.probabilities.argmax(axis=1)]

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    def to_csv(self) -> str:
        header, columns = list(self.layout.header), [self.labels]
        if self.layout.with_confidence:
            header += ["confidence", "status"]
            columns += [self.confidence, self.status]
        if self.with_probabilities:
            header.extend(map(str, self.classes.tolist()))
            columns.extend(self.probabilities.T)
        return csv_text(header, [self.layout.ids, *(c[self.layout.order] for c in columns)])

    def to_dict(self) -> dict[str, Any]:
        order = self.layout.order
        result = {
            "command": "predict",
            "images": len(self),
            "seen_in_training": self.seen_in_training,
            "classes": self.classes.tolist(),
            "ids": self.layout.ids.tolist(),
            "labels": self.labels[order].tolist(),
            "confidence": self.confidence[order].tolist(),
            "status": self.status[order].tolist(),
            "unreadable": self.unreadable,
        }
        if self.with_probabilities:
            result["probabilities"] = self.probabilities[order].tolist()
        return result

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write the CSV file. Without `force`, it replaces only earlier predictions."""
        write_output(path, self.to_csv().encode(), "predictions", force)
