"""Finding and reading the cells of delimited text, many lines at once.

A table of pixels has millions of cells but few different ones. So cells are told apart by their
bytes, with array operations, and only one of each kind is parsed: decimals, decimal commas and
quotes then cost little more than plain 0 to 255, which has a shorter way still.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_NEWLINE, _QUOTE = ord("\n"), ord('"')
_MIX = np.uint64(0x9E3779B97F4A7C15)  # Odd, with well-spread bits: multiplying by it hashes.
_SLOT_BITS = 15
_PROBE_CELLS = 2**14
_LONGEST_NUMBER = 64
_BEFORE, _AFTER = b"\0\0\0\0\n", bytes(_LONGEST_NUMBER + 16)
_PLACES = 14  # Characters of a number that are read; float32 holds fewer.
_POWERS = 10.0 ** np.arange(-128, 128)
_FOR_FLOAT = bytes.maketrans(b",_", b".?")  # Python would read 1_0 as ten.


def padded(*lines: bytes | memoryview) -> bytes:
    """Whole lines with room around them, so that fixed spans can be read at any cell."""
    return b"".join([_BEFORE, *lines, _AFTER])


def unpadded(text: bytes) -> bytes:
    return text[len(_BEFORE) : -len(_AFTER)]


@dataclass(frozen=True)
class Cells:
    """`marks` flags delimiters and line ends; `before` and `after` place those around each cell."""

    text: bytes
    marks: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @classmethod
    def find(cls, text: bytes, delimiter: str, width: int) -> Cells | None:
        """The cells of `padded` text; None unless each line has `width` of them."""
        codes = np.frombuffer(text, np.uint8)
        marks, last = codes == ord(delimiter), codes == _NEWLINE
        rows = np.count_nonzero(last) - 1
        if np.count_nonzero(marks) > rows * (width - 1):
            marks &= ~np.logical_xor.accumulate(codes == _QUOTE)
        marks |= last
        bounds = np.flatnonzero(marks)
        if not rows or len(bounds) != rows * width + 1 or not last[bounds[::width]].all():
            return None
        bounds[::width] -= codes[bounds[::width] - 1] == ord("\r")
        return cls(text, marks, bounds[:-1].reshape(-1, width), bounds[1:].reshape(-1, width))

    def at(self, row: int, column: int) -> str:
        return self.texts(column, slice(row, row + 1))[0]

    def texts(self, column: int, rows: slice = slice(None)) -> list[str]:
        """A column's cells, without their quotes and outer spaces."""
        spans = (self.before[rows, column] + 1).tolist(), self.after[rows, column].tolist()
        cells = [self.text[start:end].decode().strip() for start, end in zip(*spans, strict=True)]
        return [
            cell[1:-1].replace('""', '"').strip() if cell[:1] == '"' == cell[1:][-1:] else cell
            for cell in cells
        ]

    def numbers(self, columns: np.ndarray | slice) -> np.ndarray:
        """(rows, columns) uint8 if all are bytes, else float32 with NaN for what is no number."""
        short = (self.after[0, columns] - self.before[0, columns]).max() <= 5
        values = self._plain_bytes(columns) if short else None
        return self._any_numbers(columns) if values is None else values

    def _plain_bytes(self, columns: np.ndarray | slice) -> np.ndarray | None:
        """The cells if all are 0 to 255 in digits alone: read at every byte, then picked out."""
        digits = np.frombuffer(self.text, np.uint8) - np.uint8(48)
        is_digit = digits < 10
        # At each position, the fourth byte back, the third, the second and the last.
        fourth, third, second, last = (slice(at, at - 4) for at in range(4))
        three = is_digit[third] & is_digit[second]
        hundreds = digits[third] * three.view(np.uint8)
        values = digits[second] * is_digit[second].view(np.uint8) * np.uint8(10) + digits[last]
        valid = (
            self.marks[second] | is_digit[second] & self.marks[third] | three & self.marks[fourth]
        )
        valid &= is_digit[last] & (hundreds + (values > 55).view(np.uint8) < 3)
        values += hundreds * np.uint8(100)
        ends = self.after - 4
        return values.take(ends)[:, columns] if valid.take(ends)[:, columns].all() else None

    def _any_numbers(self, columns: np.ndarray | slice) -> np.ndarray:
        starts = self.before[:, columns] + 1
        starts, lengths = starts.ravel(), (self.after[:, columns] - starts).ravel()
        probe = np.flatnonzero(lengths[:_PROBE_CELLS] > 8)
        if not len(probe) or len(set(self._keys(starts[probe], lengths[probe]).tolist())) < 1000:
            return self._by_kind(starts, lengths).reshape(len(self.after), -1)
        # Long cells hardly repeat here, so telling them apart would be wasted.
        values = np.empty(len(starts), np.float32)
        for read, which in ((self._by_kind, lengths <= 8), (self._parse, lengths > 8)):
            if len(chosen := np.flatnonzero(which)):
                values[chosen] = read(starts[chosen], lengths[chosen])
        return values.reshape(len(self.after), -1)

    def _by_kind(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        keys = self._keys(starts, lengths)
        slots = (keys * _MIX >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        holders = np.full(2**_SLOT_BITS, -1)
        holders[slots] = np.arange(len(slots))
        strays = np.flatnonzero(keys[holders].take(slots) != keys)  # Another kind has their slot.
        used = np.flatnonzero(holders >= 0)
        samples = np.concatenate([holders[used], strays])
        parsed = self._parse(starts[samples], lengths[samples])
        by_slot = np.zeros(len(holders), parsed.dtype)
        by_slot[used] = parsed[: len(used)]
        values = by_slot.take(slots)
        values[strays] = parsed[len(used) :]
        return values

    def _keys(self, starts: np.ndarray, lengths: np.ndarray, depth: int = 0) -> np.ndarray:
        """A cell's bytes as one uint64: themselves up to eight, and a hash of more."""
        words = np.frombuffer(self.text, "<u8", len(self.text) // 8)
        first, offset = starts >> 3, ((starts & 7) << 3).view(np.uint64)
        keys = words.take(first) >> offset  # Two aligned reads are faster than one unaligned.
        keys |= words[1:].take(first) << (np.uint64(64) - offset)
        keys <<= (64 - 8 * np.minimum(lengths, 8)).view(np.uint64)
        if lengths.max() > 8 and depth <= _LONGEST_NUMBER:
            longer = slice(None) if lengths.min() > 8 else np.flatnonzero(lengths > 8)
            rest = self._keys(starts[longer] + 8, lengths[longer] - 8, depth + 8)
            rest ^= rest >> np.uint64(32)
            rest *= _MIX
            keys[longer] += (rest ^ rest >> np.uint64(29)) * _MIX
        return keys

    def _parse(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        codes = np.frombuffer(self.text, np.uint8)
        quotes = (codes[starts] == _QUOTE) & (lengths > 1) & (codes[starts + lengths - 1] == _QUOTE)
        skipped = quotes | (codes[starts] == ord(" ")) & (lengths > 0)
        values = _plain_decimals(codes, starts + skipped, lengths - skipped - quotes)
        for at in np.flatnonzero(np.isnan(values) & (lengths <= _LONGEST_NUMBER)).tolist():
            cell = self.text[starts[at] : starts[at] + lengths[at]]
            values[at] = number(cell.translate(_FOR_FLOAT, b'"'))
        with np.errstate(over="ignore", invalid="ignore"):
            values = values.astype(np.float32)
            as_bytes = values.astype(np.uint8)
        return as_bytes if np.array_equal(as_bytes, values) else values


def _plain_decimals(codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The values of cells such as 12, -0,5 and 2.5e-01, and NaN for others.

    This is for tables in which few cells repeat, where `float` would take most of the time.
    """
    negative = codes[starts] == ord("-")
    starts, lengths = starts + negative, lengths - negative
    mark, sign, tens, units = (codes[starts + lengths - back] for back in (4, 3, 2, 1))
    tens, units = tens - np.uint8(48), units - np.uint8(48)
    signed = (sign == ord("-")) | (sign == ord("+"))
    scientific = (lengths > 4) & (mark == ord("e")) & signed & (tens < 10) & (units < 10)
    power = scientific * (10 * tens + units) * np.where(sign == ord("-"), -1, 1)
    lengths = np.minimum(lengths - 4 * scientific, 255).astype(np.uint8)
    width = min(max(int(lengths.max()), 1), 24)
    chars = np.ascontiguousarray(sliding_window_view(codes, width)[starts].T)
    places = np.arange(width, dtype=np.uint8)[:, None]
    inside, digits = places < lengths, chars - np.uint8(48)
    is_digit, is_point = inside & (digits < 10), inside & (chars | 2 == ord("."))  # Or a comma.
    count, points = is_digit.sum(axis=0, dtype=np.uint8), is_point.sum(axis=0, dtype=np.uint8)
    whole = np.where(points, (is_point * places).sum(axis=0, dtype=np.uint8), lengths)
    values = np.zeros(len(starts))
    for digit, used in zip(digits[:_PLACES], is_digit[:_PLACES], strict=True):
        values *= used * np.uint8(9) + np.uint8(1)
        values += digit * used
    power += whole
    power -= is_digit[:_PLACES].sum(axis=0, dtype=np.uint8)
    values *= _POWERS.take(power + len(_POWERS) // 2, mode="clip")
    values[(count == 0) | (points > 1) | (count + points != lengths) | (whole > _PLACES)] = np.nan
    return np.where(negative, -values, values)


def number(cell: object) -> float:
    """NaN for what is no number."""
    try:
        return float(cell)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return math.nan
