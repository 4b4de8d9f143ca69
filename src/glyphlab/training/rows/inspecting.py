"""A look at pictures of rows and their texts."""

from collections.abc import Mapping
from typing import Any

from glyphlab.results.row_inspection import RowInspection
from glyphlab.training.rows.choice import RowSource
from glyphlab.training.rows.scoring import row_groups
from glyphlab.training.rows.texts import list_rows, load_test


def inspect_rows(source: RowSource, other: Any, loading: Mapping[str, Any]) -> RowInspection:
    faults: list[str] = []
    listed = source.listed or list_rows(
        source.data, loading.get("labels"), loading.get("label_column")
    )
    texts, (first, rest) = listed.known.texts, listed.known.parts()
    rest = rest if other is None and any(texts[at] is not None for at in rest) else []
    unlabelled = [listed.origins[at] for at in (*first, *rest) if texts[at] is None]
    first, rest = ([at for at in part if texts[at] is not None] for part in (first, rest))
    data, second = listed.open(first, faults.append), None
    if other is not None:
        second = load_test(other, None, None, faults.append)
    elif rest:
        second = listed.open(rest, faults.append, " (test split)")
    groups = row_groups(data, None).groups
    return RowInspection(
        data=data, other=second, groups=groups, faults=faults, unlabelled_pictures=unlabelled
    )
