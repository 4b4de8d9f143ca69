"""The `groups` option."""

from dataclasses import replace
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.groups import read_groups
from glyphlab.data.names import CUT_CELL
from glyphlab.validation.grouping import Grouping, find_groups

_FEWEST_PAGES = 3


def groups_column(groups: Any) -> str | None:
    """The text of a `groups` option, which may name a column of the data."""
    return groups if isinstance(groups, str) and not _is_none(groups) else None


def choose_groups(data: Dataset, groups: Any, usual: np.ndarray | None = None) -> Grouping:
    """The groups of labelled data, as the `groups` option asks. `usual` ones replace a search."""
    if _is_none(groups):
        return Grouping(np.arange(len(data)))
    y = np.unique(np.asarray(data.labels), return_inverse=True)[1]
    if groups is None and (pages := _pages(data, y)) is not None:
        found = find_groups(data.images, y, pages)
        reason = (
            f"The cells were cut from {pages.max() + 1:,} pages, and each page's stay together."
        )
        return replace(found, reasons=(reason,))
    own = usual if groups is None else read_groups(groups, data)
    return find_groups(data.images, y, own, data.ids)


def _pages(data: Dataset, y: np.ndarray) -> np.ndarray | None:
    """The page of each cell that `cut` saved, if there are enough pages to hold some out."""
    names = [] if data.ids is None else [str(name) for name in data.ids.tolist()]
    cells = [CUT_CELL.fullmatch(name) for name in names]
    if 2 * sum(map(bool, cells)) <= len(cells):
        return None
    keys = [cell[1] if cell else name for cell, name in zip(cells, names, strict=True)]
    pages = np.unique(keys, return_inverse=True)[1]
    # A class that lies on one page alone could not be scored. Texts of rows mostly stand alone.
    spread = np.bincount(np.unique(np.column_stack([y, pages]), axis=0)[:, 0])
    stranded = (spread == 1) & (np.bincount(y) >= _FEWEST_PAGES)
    enough = len({cell[1] for cell in cells if cell}) >= _FEWEST_PAGES
    return pages if enough and stranded[y].mean() < 0.5 else None


def _is_none(groups: Any) -> bool:
    return isinstance(groups, str) and groups.lower() == "none"
