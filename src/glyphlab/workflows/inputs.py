"""Loading the data that a command is given."""

from collections.abc import Callable
from os import PathLike
from typing import Any

from glyphlab.data.dataset import Dataset
from glyphlab.data.load import load_data
from glyphlab.errors import GlyphlabError
from glyphlab.model.saved import Model, check_size

Note = Callable[..., None]


def load(source: Any, note: Note, **reading: Any) -> Dataset:
    """One source, or a list of files or Datasets to merge."""
    several = (
        isinstance(source, list) and source and isinstance(source[0], str | PathLike | Dataset)
    )
    data = load_data(*(source if several else [source]), **reading)
    note(*data.notes)
    return data


def load_training(source: Any, note: Note, **reading: Any) -> Dataset:
    """Labelled images to learn from."""
    data = load(source, note, **reading)
    require_labels(data, "learned from")
    return data


def load_unseen(
    source: Any, target: Model | Dataset, note: Note, *, labelled: bool, **reading: Any
) -> Dataset:
    """Images to score or predict with a model, or with the model of some training data.

    Of a source with two splits, that is the test split.
    """
    expect = target.image_size if isinstance(target, Model) else target.size
    data = load(source, note, expect=expect, **reading)
    if data.test is not None and (data.test.labels is not None or not labelled):
        note(f"{data.source} holds two splits; using the {len(data.test):,} test images.")
        data = data.test
    check_size(data, expect)
    if labelled:
        require_labels(data, "scored")
    return data


def require_labels(data: Dataset, purpose: str) -> None:
    if data.labels is None:
        raise GlyphlabError(
            f"{data.source} has no labels, so it cannot be {purpose}. Give labelled data, or say "
            "where the labels are with --labels or --label-column."
        )
