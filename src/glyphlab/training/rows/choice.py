"""Whether a command is about rows, where it has not been told."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from glyphlab.data.rows import Listed, may_be_rows
from glyphlab.errors import GlyphlabError
from glyphlab.training.rows.texts import names_are_texts

_UNASKED = "The labels are texts of rows, so they are taken as such; --no-rows makes each a class."


@dataclass(frozen=True, eq=False)
class RowSource:
    """Data that is to be taken for rows. `listed` spares listing its pictures a second time."""

    data: Any
    listed: Listed | None = None


def choose_rows(
    rows: bool | None, data: Any, loading: Mapping[str, Any], note: Callable[..., None]
) -> RowSource | None:
    """None for single symbols. No picture is opened if `rows` says which it is."""
    if rows is not None:
        return RowSource(data) if rows else None
    if (listed := _plain_rows(data, loading)) is None:
        return None
    note(_UNASKED)
    return RowSource(data, listed)


def _plain_rows(data: Any, loading: Mapping[str, Any]) -> Listed | None:
    labels = loading.get("labels")
    if not may_be_rows(data, labels):
        return None
    try:
        listed = Listed.of(data, labels, loading.get("label_column"))
        if listed.known.source:
            return listed if listed.plainly_rows() else None
        if not listed.known.columns and (named := listed.by_names()).plainly_rows():
            return named if names_are_texts(named) else None
    except GlyphlabError:
        pass  # Loading them as a classifier's images says what is wrong.
    return None
