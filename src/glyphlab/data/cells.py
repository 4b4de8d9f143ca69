"""Finding and reading the cells of delimited text, many lines at once.

A table of pixels has millions of cells but few different ones. So cells are told apart by their
bytes, with array operations, and only one of each kind is parsed. Whole numbers, decimals, decimal
commas and quotes then all cost about the same.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

_NEWLINE, _QUOTE = ord("\n"), ord('"')
_MIX = np.uint64(0x9E3779B97F4A7C15)  # Odd, with well-spread bits: multiplying by it hashes.
_SLOT_BITS = 15
_LONGEST_NUMBER = 64
_POINT_FOR_COMMA = bytes.maketrans(b",", b".")


@dataclass(frozen=True)
class Cells:
    """`text` and, as (rows, columns) arrays, where each cell starts in it and how long it is."""

    text: bytes
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def find(cls, lines: list[str], delimiter: str, width: int) -> Cells | None:
        """None unless each line has `width` cells."""
        text = "\n".join([*lines, "\0" * _LONGEST_NUMBER]).encode()  # Room to read whole words.
        codes = np.frombuffer(text, np.uint8)
        between, last = codes == ord(delimiter), codes == _NEWLINE
        if np.count_nonzero(between) > len(lines) * (width - 1):
            between &= ~np.logical_xor.accumulate(codes == _QUOTE)
        ends = np.flatnonzero(between | last)
        if len(ends) != len(lines) * width or not last[ends[width - 1 :: width]].all():
            return None
        starts = np.zeros_like(ends)
        np.add(ends[:-1], 1, out=starts[1:])
        ends -= starts
        return cls(text, starts.reshape(-1, width), ends.reshape(-1, width))

    def at(self, row: int, column: int) -> str:
        return self.texts(column, slice(row, row + 1))[0]

    def texts(self, column: int, rows: slice = slice(None)) -> list[str]:
        """A column's cells, without their quotes and outer spaces."""
        spans = self.starts[rows, column].tolist(), self.lengths[rows, column].tolist()
        cells = [self.text[at : at + n].decode().strip() for at, n in zip(*spans, strict=True)]
        return [
            cell[1:-1].replace('""', '"').strip() if cell[:1] == '"' == cell[1:][-1:] else cell
            for cell in cells
        ]

    def numbers(self, columns: np.ndarray | slice) -> np.ndarray:
        """(rows, columns) uint8 if all are bytes, else float32 with NaN for what is no number."""
        starts, lengths = self.starts[:, columns].ravel(), self.lengths[:, columns].ravel()
        keys = self._keys(starts, lengths)
        slots = (keys * _MIX >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        holders = np.full(2**_SLOT_BITS, -1)
        holders[slots] = np.arange(len(slots))
        strays = np.flatnonzero(keys[holders].take(slots) != keys)  # Another kind has their slot.
        _, firsts, kinds = np.unique(keys[strays], return_index=True, return_inverse=True)
        used = np.flatnonzero(holders >= 0)
        samples = np.concatenate([holders[used], strays[firsts]])
        parsed = self._parse(starts[samples], lengths[samples])
        by_slot = np.zeros(len(holders), parsed.dtype)
        by_slot[used] = parsed[: len(used)]
        values = by_slot.take(slots)
        values[strays] = parsed[len(used) :][kinds]
        return values.reshape(len(self.starts), -1)

    def _keys(self, starts: np.ndarray, lengths: np.ndarray, depth: int = 0) -> np.ndarray:
        """A cell's bytes as one uint64: themselves up to eight, and a hash of more."""
        words = np.ndarray((len(self.text) - 7,), "<u8", self.text, strides=(1,))
        keys = words[starts]
        keys <<= (64 - 8 * np.minimum(lengths, 8)).view(np.uint64)
        if lengths.max() > 8 and depth <= _LONGEST_NUMBER:
            longer = slice(None) if lengths.min() > 8 else np.flatnonzero(lengths > 8)
            rest = self._keys(starts[longer] + 8, lengths[longer] - 8, depth + 8)
            rest ^= rest >> np.uint64(32)
            rest *= _MIX
            keys[longer] += (rest ^ rest >> np.uint64(29)) * _MIX
        return keys

    def _parse(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        lengths = np.where(lengths > _LONGEST_NUMBER, 0, lengths)
        spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        joined = b"\n".join([self.text[start:end] for start, end in spans])
        cells = joined.translate(_POINT_FOR_COMMA, b'"').replace(b"_", b"?").split(b"\n")
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.array([number(cell) for cell in cells], np.float32)
            as_bytes = values.astype(np.uint8)
        return as_bytes if np.array_equal(as_bytes, values) else values


def number(cell: object) -> float:
    """NaN for what is no number."""
    try:
        return float(cell)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return math.nan
