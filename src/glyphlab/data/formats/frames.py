"""DataFrames and Parquet files: a column for each pixel, or one column of whole images."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import as_array, from_array
from glyphlab.data.formats.binary import parquet_table
from glyphlab.data.formats.picture_sets import open_all
from glyphlab.data.labels.values import as_texts
from glyphlab.data.names import IMAGES, LABELS, bare, best_named
from glyphlab.data.sources import File
from glyphlab.data.tables.layout import chosen_label
from glyphlab.data.tables.roles import read_table, with_columns
from glyphlab.data.tables.table import ColumnTable
from glyphlab.errors import GlyphlabError
from glyphlab.wording import counted

_Elsewhere = Callable[[str, int, str], Any]


def from_frame(frame: Any, context: LoadContext) -> Dataset:
    """The images in a pandas or Polars DataFrame."""
    series = [column for _, column in frame.items()] if hasattr(frame, "items") else list(frame)
    names = [str(name).strip() for name in frame.columns]
    index: Any = getattr(frame, "index", None)
    if getattr(index, "name", None) not in (None, *frame.columns):  # Ids or labels, if it is named.
        names, series = [str(index.name), *names], [index, *series]
    return _from_columns(
        ColumnTable("the DataFrame", names, [s.to_numpy() for s in series]), context
    )


def read_parquet(file: File, context: LoadContext) -> Dataset:
    """The images in a Parquet file, with the class names that Hugging Face stores in it."""
    content = parquet_table(file)
    try:
        features = json.loads(content.schema.metadata[b"huggingface"])["info"]["features"]
        classes = {key: list(kind["names"]) for key, kind in features.items() if "names" in kind}
    except (AttributeError, KeyError, TypeError, ValueError):
        classes = {}
    return from_arrow(content, file.name, classes, context)


def from_arrow(
    content: Any,
    source: str,
    classes: dict[str, list[Any]],
    context: LoadContext,
    elsewhere: _Elsewhere | None = None,
) -> Dataset:
    """The images in an Arrow table. `classes` has the names of some columns' labels.

    A picture may be only a path. `elsewhere` finds it, given its column, row and path.
    """
    columns = [_from_arrow(column) for column in content.columns]
    for name, column in zip(content.column_names, columns, strict=True):
        for row, item in enumerate(column if elsewhere and column.shape == (len(content),) else ()):
            if not isinstance(item, dict):
                break
            if elsewhere and item.get("path") and item.get("bytes") is None:
                item["bytes"] = elsewhere(name, row, item["path"])
    table = ColumnTable(source, [name.strip() for name in content.column_names], columns)
    dataset = _from_columns(table, context)
    if dataset.labels is None or dataset.labels.dtype.kind != "i":
        return dataset
    if (withheld := dataset.labels == -1).all():  # As Hugging Face marks them.
        return replace(dataset, labels=None).noting("all labels are -1, which means unlabelled")
    label = chosen_label(source, table.names, table.width, context)
    if label is None:
        label = best_named(source, dict(enumerate(content.column_names)), LABELS)
    if label is None and len(classes) == 1 and set(classes) <= set(content.column_names):
        label = content.column_names.index(*classes)
    if label is None or (names := classes.get(content.column_names[label])) is None:
        return dataset
    if withheld.any():
        left = f"left out {counted(int(withheld.sum()), 'image')} with -1, which means unlabelled"
        dataset = dataset.take(~withheld).noting(left)
    return dataset.with_class_list(names)


def _from_arrow(column: Any) -> np.ndarray:
    """A column as an array; lists of one length, however nested, become further axes."""
    from pyarrow import compute, types

    values, shape = column.combine_chunks(), [len(column)]
    values = getattr(values, "storage", values)  # Of an extension type, such as Array2D.
    lists = (types.is_list, types.is_large_list, types.is_fixed_size_list)
    while any(is_list(values.type) for is_list in lists):
        lengths = compute.list_value_length(values).unique().to_pylist()
        if len(lengths) != 1 or not lengths[0]:
            return np.asarray(column.to_numpy())
        values, shape = values.flatten(), [*shape, lengths[0]]
    return np.asarray(values.to_numpy(zero_copy_only=False)).reshape(shape)


def _from_columns(table: ColumnTable, context: LoadContext) -> Dataset:
    assert table.names is not None
    if not table.width or not len(table.columns[0]):
        raise GlyphlabError(f"{table.source} has no rows.")
    whole = [at for at, column in enumerate(table.columns) if _is_image(column[0])]
    if not whole or table.width > 64:
        return read_table(table, context)
    at = next((at for at in whole if bare(table.names[at]) in IMAGES), whole[0])
    column, rows = table.columns[at], list(range(len(table.columns[at])))
    if isinstance(column[0], np.ndarray | list):
        array = column if column.ndim > 1 else as_array(list(column), table.source)
        dataset = from_array(array, table.source, context)
    else:
        items = [item.get("bytes") if isinstance(item, dict) else item for item in column]
        pictures = [(f"{table.source}, row {row}", item) for row, item in enumerate(items, 1)]
        dataset, rows = open_all(pictures, table.source, context)
    label = chosen_label(table.source, table.names, table.width, context)
    others = [other for other in range(table.width) if other not in whole or other == label]
    texts = {other: as_texts(table.columns[other][rows]) for other in others}
    layout = f"images in column {table.names[at]}"
    return with_columns(dataset, table, texts, label, layout, context)


def _is_image(item: Any) -> bool:
    if isinstance(item, bytes):
        return len(item) > 32  # Not a label.
    return isinstance(item, dict | np.ndarray | list) or hasattr(item, "getexif")
