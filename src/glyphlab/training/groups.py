"""The `groups` option."""

from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.groups import read_groups
from glyphlab.validation.grouping import Grouping, find_groups


def groups_column(groups: Any) -> str | None:
    """The text of a `groups` option, which may name a column of the data."""
    return groups if isinstance(groups, str) and not _is_none(groups) else None


def choose_groups(data: Dataset, groups: Any) -> Grouping:
    """The groups of labelled data, as the `groups` option asks."""
    if _is_none(groups):
        return Grouping(np.arange(len(data)))
    y = np.unique(np.asarray(data.labels), return_inverse=True)[1]
    own = None if groups is None else read_groups(groups, data)
    return find_groups(data.images, y, own, data.ids)


def _is_none(groups: Any) -> bool:
    return isinstance(groups, str) and groups.lower() == "none"
