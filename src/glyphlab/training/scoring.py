"""What `train` and `evaluate` share: the groups behind a score, and a score in words."""

from dataclasses import replace
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.groups import read_groups
from glyphlab.training.inputs import Note
from glyphlab.validation.grouping import find_groups


def groups_column(groups: Any) -> str | None:
    """The text of a `groups` option, which may name a column of the data."""
    return groups if isinstance(groups, str) and not _is_none(groups) else None


def choose_groups(data: Dataset, groups: Any, note: Note) -> np.ndarray:
    """(n,) group numbers for labelled data, as the `groups` option asks."""
    if _is_none(groups):
        return np.arange(len(data))
    y = np.unique(np.asarray(data.labels), return_inverse=True)[1]
    own = None if groups is None else read_groups(groups, data)
    found = find_groups(data.images, y, own, data.ids)
    for sentence in (*found.reasons, *found.warnings):
        note(sentence)
    return found.groups


def _is_none(groups: Any) -> bool:
    return isinstance(groups, str) and groups.lower() == "none"


def one_against_rest(data: Dataset, positive: int | str | None) -> Dataset:
    """`data` with two labels, such as "5" and "not 5". With no `positive`, it is unchanged."""
    if positive is None:
        return data
    labels = np.asarray(data.labels).astype(str)
    name = {str(k): v for k, v in data.class_names.items()}.get(str(positive))
    names: dict[int | str, str] = (
        {str(positive): name, f"not {positive}": f"not {name}"} if name else {}
    )
    labels = np.where(labels == str(positive), str(positive), f"not {positive}")
    return replace(data, labels=labels, class_names=names)


def describe_score(title: str, score: dict[str, Any]) -> str:
    low, high = score["accuracy_interval"]
    grouped = f" in {score['groups']:,} groups" if score["groups"] < score["images"] else ""
    return (
        f"{title:<20}{score['accuracy']:.2%}  (95% interval {low:.2%} to {high:.2%}; "
        f"{score['errors']:,} wrong of {score['images']:,} images{grouped})"
    )


def describe_test(test: dict[str, Any]) -> str:
    seen = test["seen_in_training"]
    if test["accuracy"] is None:
        text = "No test accuracy: the model was trained on every one of these images."
    else:
        text = describe_score("Test accuracy", test)
    if seen["images"]:
        text += (
            f"\nLeft out: {seen['images']:,} images that were in the training data, of which "
            f"{seen['accuracy']:.2%} are right."
        )
    return text
