"""Loading the data that a command is given."""

from collections.abc import Callable
from typing import Any

from glyphlab.data.dataset import Dataset
from glyphlab.data.load import load_data
from glyphlab.data.matching import Template
from glyphlab.errors import GlyphlabError, did_you_mean
from glyphlab.model.saved import Model

Note = Callable[..., None]

_OPTIONS = ("labels", "label_column", "size", "pixel_range", "class_names")
_COMMANDS_OWN = ("groups", "expect", "faults", "unreadable")


def load(source: Any, note: Note, *, template: Template | None = None, **reading: Any) -> Dataset:
    """One source, or a list of files or Datasets to merge. Unreadable pictures are noted."""
    # The commands hand on every keyword that they do not know themselves.
    if unknown := [name for name in reading if name not in _OPTIONS + _COMMANDS_OWN]:
        raise GlyphlabError(
            f"There is no option {unknown[0]}.{did_you_mean(unknown[0], _OPTIONS)} Besides its "
            f"own, this function takes those for reading data: {', '.join(_OPTIONS)}."
        )
    unreadable = reading.setdefault("unreadable", [])
    data = load_data(source, like=template, **reading)
    note(*data.notes, *(f"Left out: {fault}" for fault in unreadable or ()))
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

    They are brought to its convention. Of a source with two splits, that is the test split.
    """
    template = target.template if isinstance(target, Model) else Template.of(target)
    if not labelled and reading.get("label_column") is None:
        # A missing or bad label must not cost an image its answer.
        reading["label_column"] = "none"
    data = load(source, note, template=template, **reading)
    if data.test is not None and (data.test.labels is not None or not labelled):
        note(f"{data.source} holds two splits; using the {len(data.test):,} test images.")
        note(*data.test.notes)
        data = data.test
    if labelled:
        require_labels(data, "scored")
    matched = template.match(data)
    note(*matched.notes[len(data.notes) :])
    return matched


def require_labels(data: Dataset, purpose: str) -> None:
    if data.labels is None:
        raise GlyphlabError(
            f"{data.source} has no labels, so it cannot be {purpose}. Give labelled data, or say "
            "where the labels are with --labels or --label-column."
        )
