"""What the model gets wrong, and which labels may be wrong instead."""

from collections.abc import Iterator

import numpy as np

from glyphlab.formatting import percent
from glyphlab.report import galleries
from glyphlab.report.blocks import (
    Block,
    Folded,
    Gallery,
    Heading,
    Link,
    Plot,
    Plots,
    Shelves,
    Table,
    Text,
)
from glyphlab.report.charts import errors
from glyphlab.report.wording import ARROW, named
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.scored import Scored
from glyphlab.validation.mistakes import SURE
from glyphlab.validation.statistics import ConfusionStatistics
from glyphlab.wording import counted, listed

_CLASSES_SHOWN, _DOUBTS_SHOWN, _TAKEN_FOR = 10, 24, 4
# The classes of a matrix: beside another; across a printed page; at all.
_PAIRED, _WHOLE, _MOST = 12, 26, 150
_ZOOM = 16
_KEY = f"Under each image: label {ARROW} answer, its probability, and where the image is."
_SIDES = "True classes run down, and answers across."


def mistakes(run: ClassifierRun) -> Iterator[Block]:
    if (answers := run.answers) is None:
        return
    found, errors = answers.confusion, answers.score.errors
    text = f"{errors:,} wrong of {counted(len(answers.rows), f'{run.part} image')}"
    text += " in the first repeat" * run.repeated
    if not answers.suspects:
        yield Text(f"{text}.")
    else:
        which = "All" if len(answers.suspects) == errors else "Those with a known label"
        yield Link(f"{text}. {which} are in", list(run.checked)[-1])
    yield from _matrices(found)
    if not errors:
        return
    yield Heading("The most confident mistakes")
    yield Text(_KEY)
    yield Gallery(galleries.confident_mistakes(answers, 12))
    yield Heading("The most confused pairs")
    yield Shelves(galleries.confused_pairs(answers, pairs=6, count=4))
    yield from _by_class(answers, found)


def _matrices(found: ConfusionStatistics) -> Iterator[Block]:
    k = len(found.labels)
    most = None if k <= _WHOLE else _ZOOM
    which = f" The {most} most confused of the {k:,} classes." if most else ""
    caption = f"{_SIDES} Right answers are blue.{which}"
    counts = Plot("Confusion matrix", caption, errors.confusion_matrix(found, most))
    caption = f"The percentage of each true class, without the right answers.{which}"
    rates = [Plot("Error rates", caption, errors.error_rates(found, most))] * (found.accuracy < 1)
    yield Plots([counts, *rates] if k <= _PAIRED else [counts])
    if rates and k > _PAIRED:
        yield Folded("The same as error rates", [Plots(rates)])
    if _WHOLE < k <= _MOST:
        whole = Plot("Confusion matrix", _SIDES, errors.confusion_matrix(found))
        yield Folded(f"All {k} classes", [Plots([whole])])


def _by_class(answers: Scored, found: ConfusionStatistics) -> Iterator[Block]:
    weak = [at for at in np.argsort(found.recall, kind="stable").tolist() if found.recall[at] < 1]
    rows = [["Class", "Wrong", "Share", "Taken for"]]
    for at in weak:
        counts = np.where(np.arange(len(found.labels)) == at, 0, found.matrix[at])
        others = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        said = listed((f"{named(found.labels[o])} ({counts[o]:,})" for o in others), _TAKEN_FOR)
        wrong = f"{counts.sum():,} of {found.support[at]:,}"
        rows.append([found.labels[at], wrong, percent(1 - found.recall[at], 1), said])
    yield Heading("Every class with mistakes")
    yield Table(rows, remarks=True)
    if known := [at for at in weak if at < len(answers.classes)]:
        shown = known[:_CLASSES_SHOWN]
        yield Heading("Wrong and right, by class")
        if len(shown) < len(known):
            yield Text(f"The {len(shown)} weakest of the {len(known):,} classes with mistakes.")
        yield Shelves([strip for at in shown for strip in galleries.examples(answers, at, 4)])


def labels(run: ClassifierRun) -> Iterator[Block]:
    """The suspects that are not among the findings."""
    for file, answers in run.checked.items():
        doubts, part = answers.suspects, "test" if answers is run.test else "training"
        if not doubts:
            continue
        places = doubts.places[doubts.suggested_probability <= SURE]
        text = f"A model that had not seen them disputes {len(doubts):,} of "
        text += f"{counted(doubts.checked, f'{part} label')}."
        if doubts.confident:
            text += f" The findings have the {doubts.confident:,} that it is sure about."
        if len(places):
            some = f"the {_DOUBTS_SHOWN} likeliest of " * (len(places) > _DOUBTS_SHOWN)
            text += f" Here are {some}the less sure ones, most of which will be its own mistakes."
        yield Link(f"{text} All are in", file)
        yield Gallery(galleries.answered(answers, places[:_DOUBTS_SHOWN]))
        if answers is run.validation and run.some_labels_unchecked:
            yield Text(
                "Only held-out images were checked. To check all, train with", "--check-labels"
            )
