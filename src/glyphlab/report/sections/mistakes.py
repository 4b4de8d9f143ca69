"""What the model gets wrong, and which labels may be wrong instead."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from glyphlab.report import galleries
from glyphlab.report.blocks import Block, Gallery, Heading, Plot, Plots, Shelves, Text
from glyphlab.report.plots import errors
from glyphlab.report.wording import ARROW
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.folders import SUSPECTS
from glyphlab.validation.answers import Answers
from glyphlab.validation.statistics import ConfusionStatistics
from glyphlab.wording import counted

_CLASSES_SHOWN = 10
_ZOOM = 12
_KEY = f"Under each image: label {ARROW} answer, its probability, and the image's id."


def mistakes(run: ClassifierRun) -> Iterator[Block]:
    if (answers := run.answers) is None:
        return
    found = answers.confusion
    yield Text(f"On the {counted(len(answers.rows), f'{run.part} image')}.")
    yield Plots(list(_matrices(found)))
    if not answers.score.errors:
        return
    yield Heading("The most confident mistakes")
    yield Text(_KEY)
    yield Gallery(galleries.confident_mistakes(answers, 12))
    yield Heading("The most confused pairs")
    yield Shelves(galleries.confused_pairs(answers, pairs=6, count=6))
    yield from _by_class(answers, found)


def _matrices(found: ConfusionStatistics) -> Iterator[Plot]:
    k = len(found.labels)
    large = k > errors.MOST_NUMBERED
    width, height = (3.6, 3.2) if k <= 4 else (4.6, 4.4) if k <= _ZOOM or large else (7.6, 7.4)
    room = errors.room_for(found.labels)
    size, most, which = (width + room, height + room), None, ""
    if large:
        whole = partial(errors.error_rates, found)
        yield Plot(
            f"All {k} classes", "Error rates: each mark is a kind of mistake.", whole, (7.6, 6.6)
        )
        most, which = _ZOOM, f" The {_ZOOM} most confused classes."
    counts = partial(errors.confusion_matrix, found, most=most)
    yield Plot(
        "Confusion matrix", f"Counts of images; right answers are blue.{which}", counts, size
    )
    if found.accuracy < 1:
        caption = f"The percentage of each true class, without the right answers.{which}"
        yield Plot("Error rates", caption, partial(errors.error_rates, found, most=most), size)


def _by_class(answers: Answers, found: ConfusionStatistics) -> Iterator[Block]:
    recall = found.recall[: len(answers.classes)]
    scored = np.flatnonzero(~np.isnan(recall))
    shown = np.sort(scored[np.argsort(recall[scored], kind="stable")[:_CLASSES_SHOWN]])
    yield Heading("Wrong and right, by class")
    if len(shown) < len(scored):
        yield Text(f"The {len(shown)} weakest of {len(scored)} classes.")
    yield Shelves([strip for column in shown for strip in galleries.examples(answers, column, 6)])


def labels(run: ClassifierRun) -> Iterator[Block]:
    answers, doubts = run.validation or run.test, run.suspects
    if answers is None or not doubts:
        return
    verdict = "It is not 90% sure about any, so most will be its own mistakes."
    if doubts.confident:
        verdict = (
            f"It is more than 90% sure about {doubts.confident:,}. Some will be its own "
            "mistakes, so look before you change one."
        )
    yield Text(
        f"A model that had not seen them disputes {len(doubts):,} of "
        f"{counted(doubts.checked, 'training label' if run.validation else 'test label')}. "
        f"{verdict} The likeliest wrong labels come first, here and in",
        SUSPECTS,
    )
    yield Gallery(galleries.suspects(answers, 24))
    if run.some_labels_unchecked:
        yield Text("Only held-out images were checked. To check all, train with", "--check-labels")
