"""The CSV files that glyphlab writes."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from glyphlab.data.labels.values import text_array
from glyphlab.data.names import IDS, bare, unnamed
from glyphlab.data.sources import on_disk
from glyphlab.data.tables.text import escaped, read_rows
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically
from glyphlab.wording import quoted

Column = np.ndarray | Sequence[object]

# Python 3.11's csv module leaves a carriage return bare, and what follows would start a row.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^$')


def _text_cell(text: str) -> str:
    """`text` in quotes if it needs them, and behind an apostrophe if it would be a formula."""
    text = escaped(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_text(header: Sequence[object] | None, columns: Sequence[Column]) -> str:
    """A CSV file's text. Floats get six significant digits."""
    rows: Iterable[Sequence[str]] = zip(*map(_cells, columns), strict=True)
    if header is not None:
        rows = chain([_cells(header)], rows)
    return "".join([",".join(row) + "\n" for row in rows])


def grid_text(rows: Sequence[Sequence[str]]) -> str:
    """The same for rows of texts. An empty cell has quotes only where it is a whole line."""
    lines = (",".join(text and _text_cell(text) for text in row) or '""' for row in rows)
    return "".join(f"{line}\n" for line in lines)


def _cells(column: Column) -> list[str]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iu":
        return list(map(str, column.tolist()))
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        return [f"{value:.6g}" for value in column.tolist()]
    return [_text_cell(str(value)) for value in column]


def write_csv(path: str | Path, header: Sequence[object] | None, columns: Sequence[Column]) -> None:
    """Write `csv_text` as UTF-8, all of it or none."""
    write_atomically(Path(path), csv_text(header, columns).encode())


def read_submission_template(path: str | Path) -> tuple[list[str], np.ndarray]:
    """The header of a sample submission, with the ids' heading first, and the ids."""
    rows = read_rows(on_disk(path))
    first = rows.pop(0)[1] if rows else []
    places = [at for at, name in enumerate(first) if not unnamed(name)]
    header = [first[at] for at in places]
    if not rows or len(header) < 2 or header[0].isdecimal():
        raise GlyphlabError(
            f"{path} is not a sample submission. Expected a header such as ImageId,Label, and "
            "then a row for each image."
        )
    column = next((at for at, name in enumerate(header) if bare(name) in IDS), 0)
    ids: dict[str, None] = {}
    for line, cells in rows:
        found = cells[places[column]] if len(cells) > places[-1] else ""
        if not found or found in ids:
            problem = f"the id {quoted(found)} is repeated" if found else "the row is incomplete"
            raise GlyphlabError(f"{path}, line {line}: {problem}. Expected a row for each image.")
        ids[found] = None
    return [header.pop(column), *header], text_array(list(ids))
