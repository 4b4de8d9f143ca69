"""From a table with one image a row to a Dataset: the pixels, and a role for each other column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from glyphlab.cores import slices
from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.values import as_texts, text_array, with_labels
from glyphlab.data.names import GROUPS, IDS, LABELS, bare
from glyphlab.data.options import LoadOptions
from glyphlab.data.pixels import Block, to_bytes
from glyphlab.data.tables.byte_cells import number
from glyphlab.data.tables.layout import Table, find_pixels, is_unnamed, named
from glyphlab.errors import GlyphlabError
from glyphlab.wording import listed, quoted, shown_size

_MOST_LONE_CLASSES = 100  # A longer column in which no value repeats holds ids, not labels.


@dataclass
class ColumnTable:
    """A table in memory: a DataFrame, a Parquet file or a two-dimensional array."""

    source: str
    names: list[str] | None
    columns: Sequence[np.ndarray]
    notes: list[str] = field(default_factory=list)
    width: int = field(init=False)

    def __post_init__(self) -> None:
        self.width = len(self.columns)

    def where(self, row: int) -> str:
        return f"{self.source}, row {row + 1}"

    def column(self, index: int) -> np.ndarray:
        return self.columns[index]

    def sample(self, columns: list[int], rows: int | None) -> np.ndarray:
        return self._numbers(columns, slice(rows)).astype(float)

    def blocks(self, pixels: list[int]) -> Iterator[Block]:
        def cell(start: int, row: int, pixel: int) -> str:
            column = pixels[pixel]
            name = self.names[column] if self.names else column + 1
            found = quoted(self.columns[column][start + row])
            return f"{self.where(start + row)}, column {name}: {found}"

        for rows in slices(len(self.columns[0]), max(1, 2**21 // len(pixels))):
            yield Block(self._numbers(pixels, rows), partial(cell, rows.start))

    def _numbers(self, columns: list[int], rows: slice) -> np.ndarray:
        parts = [self.columns[column][rows] for column in columns]
        return np.array([p if p.dtype.kind in "biuf" else list(map(number, p)) for p in parts]).T


def read_table(table: Table, options: LoadOptions) -> Dataset:
    """The Dataset in `table`, with a note of the layout that was decided on."""
    pixels, shape, label = find_pixels(table, options)
    flat, scale_notes = to_bytes(partial(table.blocks, pixels), options)
    images = flat.reshape(-1, *shape)
    span = f"{_heading(table, pixels[0])} to {_heading(table, pixels[-1])}"
    layout = f"{shown_size(shape)} pixels in columns {span}{'' if table.names else ' (no header)'}"
    dataset = Dataset(images, source=table.source).noting(*table.notes, *scale_notes)
    others = sorted(set(range(table.width)).difference(pixels))
    return with_columns(dataset, table, others, label, layout, options)


def _heading(table: Table, column: int) -> str:
    return (table.names[column] if table.names else "") or str(column + 1)


def with_columns(
    dataset: Dataset,
    table: Table,
    columns: list[int],
    label: int | None,
    layout: str,
    options: LoadOptions,
) -> Dataset:
    """`dataset` with the labels, ids and extras in `columns`. `layout` starts its note."""
    if not len(dataset):
        raise GlyphlabError(f"{table.source} has no rows of pixels. Expected one image a row.")
    texts = {column: as_texts(table.column(column)) for column in columns}
    label, id_column, extras = _roles(table, texts, label, options)
    said = [layout]
    if label is not None and options.wants_labels:
        said.append(f"labels in column {_heading(table, label)}")
    elif extras and options.wants_labels:
        said.append("no labels (--label-column can name their column)")
    if id_column is not None:
        said.append(f"ids in column {_heading(table, id_column)}")
        name = table.names[id_column] if table.names else ""
        name = "ImageId" if is_unnamed(name) or not table.names else name
        dataset = replace(dataset, ids=text_array(texts[id_column]), id_name=name)
    if extras:
        said.append(f"other columns: {listed(_heading(table, column) for column in extras)}")
    dataset = replace(dataset, extras={_heading(table, c): text_array(texts[c]) for c in extras})
    dataset = dataset.noting("; ".join(said))
    if label is None or not options.wants_labels:
        return dataset
    heading = _heading(table, label)
    return with_labels(
        dataset, texts[label], lambda row: f"{table.where(row)}, column {heading}", options
    )


def best_named(source: str, names: dict[int, str], known: Sequence[str]) -> int | None:
    """The column whose name comes first in `known`."""
    for wanted in known:
        found = [column for column, name in names.items() if bare(name) == wanted]
        if len(found) > 1:
            raise GlyphlabError(f"{source} has several columns called {names[found[0]]}. Keep one.")
        if found:
            return found[0]
    return None


def _roles(
    table: Table, texts: dict[int, list[str]], label: int | None, options: LoadOptions
) -> tuple[int | None, int | None, list[int]]:
    """The column of labels, that of ids, and the others that are worth keeping."""
    group = named(table.names, options.group_column)
    names = {c: table.names[c] if table.names else "?" for c in texts if c not in (group, label)}
    if label is None:
        label = best_named(table.source, names, LABELS)
    id_column = best_named(table.source, names, IDS)
    # The row numbers that pandas and R add are nobody's ids.
    dropped = {c for c in names if is_unnamed(names[c]) and all(map(str.isdecimal, texts[c]))}
    dropped |= {c for c in names if not any(texts[c])}
    unknown = [
        column
        for column, name in names.items()
        if column not in (label, id_column, *dropped) and bare(name) not in GROUPS
    ]
    for column in unknown if id_column is None else ():
        nameless = not any(map(str.isalpha, names[column][1:])) or is_unnamed(names[column])
        if _holds_ids(texts[column], nameless and (label is not None or len(unknown) > 1)):
            unknown.remove(column)
            if nameless and texts[column][0] == "0":
                dropped.add(column)
            else:
                id_column = column
            break
    if label is None and len(unknown) == 1:
        label = unknown[0]
    return label, id_column, [c for c in texts if c not in (label, id_column, *dropped)]


def _holds_ids(texts: list[str], spare: bool) -> bool:
    """Whether no value repeats, in a column that is unlikely to be the labels."""
    file_names = re.search(r"\.[a-zA-Z]{3,4}$", texts[0]) is not None
    likely = spare or file_names or len(texts) > _MOST_LONE_CLASSES
    return likely and len(set(texts)) == len(texts)
