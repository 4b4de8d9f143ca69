"""The images: those that were learned from, and those that were labelled by the model."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from glyphlab.data.analysis.survey import Survey
from glyphlab.data.dataset import Dataset
from glyphlab.report import anatomy, galleries
from glyphlab.report.blocks import Block, Gallery, Heading, Link, Plot, Plots, Text
from glyphlab.report.charts import data as charts
from glyphlab.results.classification import ClassifierRun
from glyphlab.validation.schemes import some_rows
from glyphlab.wording import counted, shown_size

_MEANS_SHOWN = 120
_BARS_SHOWN = 2000
_VALUES, _OF_A_CLASS = 2**22, 500  # A picture of variances or of means looks the same with more.


def images(run: ClassifierRun) -> Iterator[Block]:
    # After another transform, the dropped pixels need not be those of the images as given.
    first = run.fitted is not None and anatomy.steps_of(run.fitted)[0][1]
    data = run.data or (run.test.data if run.test else None)
    return pictures(data, anatomy.kept_pixels(first) if first else None)


def surveyed(survey: Survey | None) -> Iterable[Block]:
    return pictures(survey.data, ~survey.flat_pixels) if survey else ()


def pictures(data: Dataset | None, kept: np.ndarray | None = None) -> Iterator[Block]:
    if data is None:
        return
    size = shown_size(data.size)
    yield Text(f"A random few of {counted(len(data), 'image')} of {size} ({data.source}).")
    yield Gallery(galleries.samples(data, 24))
    some = data.take(some_rows(len(data), max(_OF_A_CLASS, _VALUES // data.images[0].size)))
    caption = "Dark pixels vary most" + f", among {len(some):,} images" * (len(some) < len(data))
    caption += ". The step nzv drops the peach ones."
    shown = [Plot("Pixel variance", caption, charts.pixel_variance(some, kept))]
    if data.labels is not None:
        counts = np.unique(data.labels, return_counts=True)[1]
        yield Heading("The mean image of each class")
        if len(counts) > _MEANS_SHOWN:
            yield Text(f"The first {_MEANS_SHOWN} of {len(counts):,} classes.")
        yield Gallery(galleries.class_means(data, _MEANS_SHOWN, _OF_A_CLASS))
        caption = f"From {counts.min():,} to {counted(counts.max(), 'image')} in a class."
        if len(counts) <= _BARS_SHOWN:
            shown.insert(0, Plot("Images by class", caption, charts.class_shares(data)))
    yield Plots(shown)


def predictions(run: ClassifierRun) -> Iterator[Block]:
    if run.unlabelled is None or run.predictions is None or run.model is None:
        return
    data, count, probabilities = run.unlabelled, len(run.unlabelled), run.predictions.probabilities
    tiles = partial(galleries.predictions, data, probabilities, run.model.class_names)
    yield Link(f"{data.source}: the first answers. All {count:,} are in", "predictions.csv")
    yield Gallery(tiles(range(min(24, count))))
    if count > 24:
        yield Heading("The least sure")
        yield Gallery(tiles(np.argsort(probabilities.max(axis=1), kind="stable")[:12]))
