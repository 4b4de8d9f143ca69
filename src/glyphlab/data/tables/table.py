"""A table with one image a row, in a file or in memory, read a chunk of rows at a time."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from glyphlab.cores import slices


class Chunk(NamedTuple):
    """Some rows: the numbers that were asked for, each row's line, and any column as it stands."""

    values: np.ndarray
    lines: Sequence[int]
    column: Callable[[int], Sequence[Any] | np.ndarray]
    faults: Sequence[str] = ()


@dataclass
class Table:
    """Columns by position. `names` is None without a header. `unit` is what `lines` count."""

    source: str
    names: list[str] | None
    width: int
    unit: str = "row"
    notes: tuple[str, ...] = ()

    def chunks(self, columns: list[int], at_once: int = 1) -> Iterator[Chunk]:
        """All rows, with NaN for what is no number. `at_once` chunks may be parsed together."""
        raise NotImplementedError

    def heading(self, column: int) -> str:
        return (self.names[column] if self.names else "") or str(column + 1)

    def sample(self, columns: list[int], rows: float) -> np.ndarray:
        """At least the first `rows` rows of some columns, as floats."""
        parts = [np.empty((0, len(columns)))]
        for chunk in self.chunks(columns):
            parts.append(chunk.values)
            if sum(map(len, parts)) >= rows:
                break
        return np.concatenate(parts)


class ColumnTable(Table):
    """A DataFrame, a Parquet file or a two-dimensional array."""

    def __init__(self, source: str, names: list[str] | None, columns: list[np.ndarray]) -> None:
        super().__init__(source, names, len(columns))
        self.columns = columns

    def chunks(self, columns: list[int], at_once: int = 1) -> Iterator[Chunk]:
        return (self._chunk(columns, rows) for rows in slices(len(self.columns[0]), 2048))

    def _chunk(self, columns: list[int], rows: slice) -> Chunk:
        parts = [self.columns[column][rows] for column in columns]
        values = np.array([p if p.dtype.kind in "biuf" else list(map(number, p)) for p in parts])
        lines = range(rows.start + 1, rows.stop + 1)
        return Chunk(values.T, lines, lambda column: self.columns[column][rows])


def number(cell: Any) -> float:
    """NaN for what is no number. Python alone would read 1_0 as ten."""
    with suppress(TypeError, ValueError):
        return float(cell.replace(b"_", b"?") if isinstance(cell, bytes) else cell)
    return math.nan
