"""Loading the data that a command is given."""

from collections.abc import Callable
from typing import Any

from glyphlab.data.colours import looks_grey
from glyphlab.data.dataset import Dataset
from glyphlab.data.load import load_data
from glyphlab.data.matching import Template
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model

Note = Callable[..., None]


def load(source: Any, note: Note, *, template: Template | None = None, **loading: Any) -> Dataset:
    """One source, or a list of files or Datasets to merge. Unreadable pictures are noted."""
    unreadable = loading.setdefault("unreadable", [])
    data = load_data(source, like=template, **loading)
    note(*data.notes, *(f"Left out: {fault}" for fault in unreadable or ()))
    return data


def load_unseen(
    source: Any, target: Model | Dataset, note: Note, *, labelled: bool, **loading: Any
) -> Dataset:
    """Images to score or predict with a model, or with the model of some training data.

    They are brought to its convention. Of a source with two splits, that is the test split.
    """
    template = target.template if isinstance(target, Model) else Template.of(target)
    if not labelled and loading.get("label_column") is None:
        # A missing or bad label must not cost an image its answer.
        loading["label_column"] = "none"
    if not labelled or isinstance(target, Dataset):  # Its label column need not be there.
        loading["expect"] = template.convention.size
    data = load(source, note, template=template, **loading)
    if data.test is not None and (data.test.labels is not None or not labelled):
        note(f"{data.source} holds two splits; using the {len(data.test):,} test images.")
        note(*data.test.notes)
        data = data.test
    if labelled:
        require_labels(data, "scored")
    matched = template.match(data)
    if matched.spec.channels == 3 and looks_grey(matched):
        matched = matched.noting("the images are grey, but the model learned from colour")
    note(*matched.notes[len(data.notes) :])
    return matched


def require_labels(data: Dataset, purpose: str) -> None:
    if data.labels is None:
        raise GlyphlabError(
            f"{data.source} has no labels, so it cannot be {purpose}. Give labelled data, or say "
            "where the labels are with --labels or --label-column. To have images labelled, give "
            "them to predict, or to train as --predict."
        )
