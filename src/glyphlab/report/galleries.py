"""Which images to show, and their captions. The page and the plots each draw these their way."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab.data.analysis.survey import Survey
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.formatting import sureness
from glyphlab.report import anatomy
from glyphlab.report.wording import ARROW, named
from glyphlab.validation.answers import Answers
from glyphlab.validation.schemes import some_rows
from glyphlab.validation.statistics import confusion_statistics
from glyphlab.wording import counted

_ANSWER = ARROW + " {answer}"
_BOTH = "{label} " + _ANSWER


@dataclass(frozen=True, eq=False)
class Tile:
    """A uint8 image with up to three texts under it. `source` is where the image came from."""

    image: np.ndarray
    caption: str = ""
    detail: str = ""
    source: str = ""


Strips = list[tuple[str, list[Tile]]]  # Rows of tiles, each with a title.


def members(data: Dataset) -> list[tuple[str, np.ndarray]]:
    """Each class's name and rows."""
    if data.labels is None:
        raise GlyphlabError(f"{data.source} has no labels, so it has no classes to show.")
    return [(data.name_of(label), rows) for label, rows in Survey(data).classes.items()]


def samples(data: Dataset, count: int) -> list[Tile]:
    return [tile(data, row) for row in some_rows(len(data), count)]


def tile(data: Dataset, row: int) -> Tile:
    label = "" if data.labels is None else data.name_of(data.labels.item(row))
    return Tile(data.images[row], label, source=data.origin(row))


def class_means(data: Dataset, classes: int | None = None, most: int | None = None) -> list[Tile]:
    """Of the first `classes`, and of at `most` so many images of each."""
    tiles = []
    for name, rows in members(data)[:classes]:
        images = data.images[rows[some_rows(len(rows), most)] if most else rows]
        tiles.append(Tile(images.mean(axis=0, dtype=np.float32).round().astype(np.uint8), name))
    return tiles


def transforms(estimator: Any, data: Dataset, count: int) -> Strips:
    some = data.take(some_rows(len(data), count))
    given = [Tile(image, source=some.origin(row)) for row, image in enumerate(some.images)]
    stages = anatomy.stages(estimator, some.images)
    return [("as given", given), *((n, list(map(Tile, _as_bytes(own)))) for n, own in stages)]


def _as_bytes(images: np.ndarray) -> np.ndarray:
    """Other values, such as standardised ones, are stretched from black to white."""
    if images.dtype == np.uint8:
        return images
    low, high = np.percentile(images, [0.5, 99.5])
    return (255 * (images - low) / (high - low or 1)).clip(0, 255).round().astype(np.uint8)


def predictions(
    data: Dataset, probabilities: np.ndarray, names: list[str], rows: Any
) -> list[Tile]:
    return [
        Tile(
            data.images[row],
            names[probabilities[row].argmax()],
            sureness(probabilities[row].max()),
            data.origin(row),
        )
        for row in rows
    ]


def answered(answers: Answers, places: np.ndarray, caption: str = _BOTH) -> list[Tile]:
    """`caption` may hold {label} and {answer}."""
    names, tiles = answers.class_names, []
    for place in places:
        given, truth = tile(answers.data, answers.rows[place]), answers.truth[place]
        best = answers.probabilities[place].argmax()
        text = caption.format(
            label=given.caption if truth < 0 else names[truth], answer=names[best]
        )
        sure = sureness(answers.probabilities[place, best])
        tiles.append(Tile(given.image, text, sure, given.source))
    return tiles


def examples(answers: Answers, column: int, count: int) -> Strips:
    """Wrong and right answers for one class."""
    own, said = answers.truth == column, answers.probabilities.argmax(axis=1) == column
    strips, name = [], named(answers.class_names[column])
    for kind, chosen, caption in (("wrong", own & ~said, _ANSWER), ("right", own & said, "")):
        at = np.flatnonzero(chosen)
        title = f"Class {name}: {f'{len(at):,}' if len(at) else 'none'} {kind}"
        strips.append((title, answered(answers, _varied(answers, at, count), caption)))
    return strips


def confused_pairs(answers: Answers, pairs: int, count: int) -> Strips:
    found, predicted = confusion_statistics(answers), answers.probabilities.argmax(axis=1)
    strips = []
    for true, said in found.most_confused(pairs):
        at = np.flatnonzero((answers.truth % len(found.labels) == true) & (predicted == said))
        title = f"{named(found.labels[true])} taken for {named(found.labels[said])}"
        tiles = answered(answers, _varied(answers, at, count), "")
        strips.append((f"{title}: {counted(len(at), 'image')}", tiles))
    return strips


def confident_mistakes(answers: Answers, count: int) -> list[Tile]:
    wrong = np.flatnonzero(answers.probabilities.argmax(axis=1) != answers.truth)
    order = np.argsort(-answers.probabilities[wrong].max(axis=1), kind="stable")
    return answered(answers, _varied(answers, wrong[order], count))


def _varied(answers: Answers, places: np.ndarray, count: int) -> np.ndarray:
    """The first `count`, but one from each group before any second, or near-copies fill the row."""
    repeated = np.ones(len(places), bool)
    repeated[np.unique(answers.groups[places], return_index=True)[1]] = False
    return places[np.sort(np.argsort(repeated, kind="stable")[:count])]
