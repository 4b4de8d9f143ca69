"""The CSV files that glyphlab writes."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from glyphlab.data.delimited import read_rows
from glyphlab.data.labels import text_array
from glyphlab.data.sources import on_disk
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically

Column = np.ndarray | Sequence[object]

# A spreadsheet runs a cell that starts with one of these, unless it is a number or stands alone.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]\s*\S")  # noqa: RUF001
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def csv_text(header: Sequence[object] | None, columns: Sequence[Column]) -> str:
    """A CSV file's text. Floats get six significant digits."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if header is not None:
        writer.writerow(as_text(str(name)) for name in header)
    writer.writerows(zip(*map(_cells, columns), strict=True))
    return text.getvalue()


def _cells(column: Column) -> list[str]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iu":
        return list(map(str, column.tolist()))
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        return [f"{value:.6g}" for value in column.tolist()]
    return [as_text(str(value)) for value in column]


def write_csv(path: str | Path, header: Sequence[object] | None, columns: Sequence[Column]) -> None:
    """Write `csv_text` as UTF-8, all of it or none."""
    write_atomically(Path(path), csv_text(header, columns).encode(errors="backslashreplace"))


def read_submission_template(path: str | Path) -> tuple[list[str], np.ndarray]:
    """The header and the first column of a sample submission."""
    rows = [cells for _, cells in read_rows(on_disk(Path(path)))]
    header = rows[0][: max(at for at, cell in enumerate(rows[0], 1) if cell)] if rows else []
    if len(rows) < 2 or len(header) < 2 or header[0].isdecimal():
        raise GlyphlabError(
            f"{path} is not a sample submission. Expected a header such as ImageId,Label, and "
            "then a row for each image."
        )
    return header, text_array([row[0] for row in rows[1:]])
