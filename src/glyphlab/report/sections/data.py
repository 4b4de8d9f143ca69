"""The images: those that were learned from, and those that were labelled by the model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.report import anatomy, galleries
from glyphlab.report.blocks import Block, Gallery, Heading, Link, Plot, Plots, Text
from glyphlab.report.charts import data as charts
from glyphlab.results.classification import ClassifierRun
from glyphlab.wording import counted, shown_size

_MEANS_SHOWN = 120
_BARS_SHOWN = 2000


def images(run: ClassifierRun) -> Iterator[Block]:
    # After another transform, the dropped pixels need not be those of the images as given.
    first = run.fitted is not None and anatomy.steps_of(run.fitted)[0][1]
    data = run.data or (run.test.data if run.test else None)
    return pictures(data, anatomy.kept_pixels(first) if first else None)


def pictures(data: Dataset | None, kept: np.ndarray | None = None) -> Iterator[Block]:
    if data is None:
        return
    size = shown_size(data.size)
    yield Text(f"A random few of {counted(len(data), 'image')} of {size} ({data.source}).")
    yield Gallery(galleries.samples(data, 24))
    verb = "would drop" if kept is None else "drops"
    caption = f"Dark pixels vary most. The step nzv {verb} the peach ones."
    shown = [Plot("Pixel variance", caption, charts.pixel_variance(data, kept))]
    if data.labels is not None:
        counts = np.unique(data.labels, return_counts=True)[1]
        yield Heading("The mean image of each class")
        if len(counts) > _MEANS_SHOWN:
            yield Text(f"The first {_MEANS_SHOWN} of {len(counts):,} classes.")
        yield Gallery(galleries.class_means(data, _MEANS_SHOWN))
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
