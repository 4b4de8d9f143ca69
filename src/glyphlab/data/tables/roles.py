"""From a table with one image a row to a Dataset: the pixels, and a role for each other column."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset, origins_in
from glyphlab.data.labels.values import as_texts, text_array, with_labels
from glyphlab.data.names import GROUPS, IDS, LABELS, bare, best_named, position, unnamed
from glyphlab.data.pixels import Block, to_bytes
from glyphlab.data.stacks import from_stack
from glyphlab.data.tables.layout import find_pixels
from glyphlab.data.tables.table import Chunk, Table
from glyphlab.errors import GlyphlabError
from glyphlab.wording import listed, quoted

_CHUNKS_AT_ONCE = 16
_MOST_LONE_CLASSES = 100  # A longer column in which no value repeats holds ids, not labels.


def read_table(table: Table, context: LoadContext) -> Dataset:
    """The Dataset in `table`, with a note of the layout that was decided on."""
    pixels, spec, label = find_pixels(table, context)
    others: dict[int, list[str]] = {c: [] for c in sorted(set(range(table.width)) - set(pixels))}
    lines: list[int] = []
    place = f"{table.source}, {table.unit}"

    def cell(chunk: Chunk, row: int, pixel: int) -> str:
        found = str(chunk.column(pixels[pixel])[row])
        shown = quoted(found) if found else "an empty cell"
        return f"{place} {chunk.lines[row]}, column {table.heading(pixels[pixel])}: {shown}"

    def blocks() -> Iterator[Block]:
        lines.clear()  # The blocks may be asked for twice.
        others.update({column: [] for column in others})
        for chunk in table.chunks(pixels, _CHUNKS_AT_ONCE):
            for fault in chunk.faults:
                context.fault(fault)
            lines.extend(chunk.lines)
            for column, cells in others.items():
                cells.extend(as_texts(chunk.column(column)))
            if chunk.lines:
                yield Block(chunk.values, partial(cell, chunk))

    flat, scale = to_bytes(blocks, context)
    if not lines:
        raise GlyphlabError(f"{table.source} has no rows of pixels. Expected one image a row.")
    dataset = from_stack(flat.reshape(-1, *spec.shape), table.source, context, flat=True)
    dataset = replace(dataset, origins=origins_in(place, lines)).noting(*table.notes)
    span = f"{table.heading(pixels[0])} to {table.heading(pixels[-1])}"
    layout = f"{spec} pixels in columns {span}{'' if table.names else ' (no header)'}"
    return with_columns(dataset.scaled_from(scale), table, others, label, layout, context)


def with_columns(
    dataset: Dataset,
    table: Table,
    texts: dict[int, list[str]],
    label: int | None,
    layout: str,
    context: LoadContext,
) -> Dataset:
    """`dataset` with the labels, ids and extras in `texts`. `layout` starts its note."""
    label, id_column, extras = _roles(table, texts, label, context)
    said = [layout]
    if label is not None and context.wants_labels:
        said.append(f"labels in column {table.heading(label)}")
    elif extras and context.wants_labels:
        said.append("no labels (--label-column can name their column)")
    if id_column is not None:
        said.append(f"ids in column {table.heading(id_column)}")
        name = table.names[id_column] if table.names else ""
        name = "ImageId" if unnamed(name) or not table.names else name
        dataset = replace(dataset, ids=text_array(texts[id_column]), id_name=name)
    if extras:
        said.append(f"other columns: {listed(table.heading(column) for column in extras)}")
    dataset = replace(dataset, extras={table.heading(c): text_array(texts[c]) for c in extras})
    dataset = dataset.noting("; ".join(said))
    if label is None or not context.wants_labels:
        return dataset
    heading = table.heading(label)
    return with_labels(
        dataset, texts[label], lambda row: f"{dataset.origin(row)}, column {heading}", context
    )


def _roles(
    table: Table, texts: dict[int, list[str]], label: int | None, context: LoadContext
) -> tuple[int | None, int | None, list[int]]:
    """The column of labels, that of ids, and the others that are worth keeping."""
    group = position(table.names, context.options.group_column)
    names = {c: table.names[c] if table.names else "?" for c in texts if c not in (group, label)}
    if label is None:
        label = best_named(table.source, names, LABELS)
    id_column = best_named(table.source, names, IDS)
    # The row numbers that pandas and R add are nobody's ids.
    dropped = {c for c in names if unnamed(names[c]) and all(map(str.isdecimal, texts[c]))}
    dropped |= {c for c in names if not any(texts[c])}
    unknown = [
        column
        for column, name in names.items()
        if column not in (label, id_column, *dropped) and bare(name) not in GROUPS
    ]
    for column in unknown if id_column is None else ():
        nameless = not any(map(str.isalpha, names[column][1:])) or unnamed(names[column])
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
