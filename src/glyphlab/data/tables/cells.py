"""The cells of many lines of delimited text at once.

Plain 0 to 255 is read with array operations, which is about twice as fast as any library's parser.
All other numbers are parsed by Arrow.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from glyphlab.data.tables.table import number

_NEWLINE, _QUOTE = ord("\n"), ord('"')
_BEFORE = b"\0\0\0\0\n"  # So that four bytes lie before the end of any cell.


@dataclass(frozen=True)
class Cells:
    """`marks` flags the delimiters and line ends in `text`, and `bounds` lists their places."""

    text: bytes
    width: int
    marks: np.ndarray
    bounds: np.ndarray

    @classmethod
    def find(cls, lines: bytes, delimiter: str, width: int) -> Self | None:
        """None unless each line has `width` cells."""
        text = _BEFORE + lines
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
        return cls(text, width, marks, bounds)

    def texts(self, column: int) -> list[str]:
        """A column's cells, without their quotes and outer spaces."""
        starts, ends = (self.bounds[at :: self.width].tolist() for at in (column, column + 1))
        cells = [self.text[a + 1 : b].decode().strip() for a, b in zip(starts, ends, strict=False)]
        return [
            cell[1:-1].replace('""', '"').strip() if cell[:1] == '"' == cell[1:][-1:] else cell
            for cell in cells
        ]

    def numbers(self, columns: np.ndarray | slice) -> np.ndarray:
        """(rows, columns) uint8 if all are plain bytes, else float32 with NaN for non-numbers."""
        first = self.text[: self.bounds[self.width]]
        whole = first.count(b".") < self.width / 2  # Else trying for bytes would be wasted.
        short = np.diff(self.bounds[: self.width + 1])[columns].max() <= 7
        quoted = first.count(b'"') > self.width
        values = self._plain_bytes(columns, quoted) if whole and short else None
        return self._floats(columns) if values is None else values

    def _plain_bytes(self, columns: np.ndarray | slice, quoted: bool) -> np.ndarray | None:
        """The cells if all are 0 to 255 in digits alone: read at every byte, then picked out."""
        codes = np.frombuffer(self.text, np.uint8)
        digits, opens = codes - np.uint8(48), self.marks
        is_digit = closes = digits < 10
        if quoted:
            is_quote = codes == _QUOTE
            opens, closes = is_quote & np.roll(opens, 1), is_digit & np.roll(is_quote, -1)
        # At each position, the fourth byte back, the third, the second and the last.
        fourth, third, second, last = (slice(at, at - 4) for at in range(4))
        three = is_digit[third] & is_digit[second]
        hundreds = digits[third] * three.view(np.uint8)
        values = digits[second] * is_digit[second].view(np.uint8) * np.uint8(10) + digits[last]
        valid = opens[second] | is_digit[second] & opens[third] | three & opens[fourth]
        valid &= closes[last] & (hundreds + (values > 55).view(np.uint8) < 3)
        values += hundreds * np.uint8(100)
        ends = (self.bounds[1:] - (4 + quoted)).reshape(-1, self.width)
        return values.take(ends)[:, columns] if valid.take(ends)[:, columns].all() else None

    def _floats(self, columns: np.ndarray | slice) -> np.ndarray:
        import pyarrow as pa
        from pyarrow import compute

        codes = np.frombuffer(self.text, np.uint8).copy()
        codes[self.bounds] = ord(" ")
        codes += (codes == ord(",")) * np.uint8(ord(".") - ord(","))
        wanted = np.zeros((len(self.bounds) // self.width, self.width), bool)
        wanted[:, columns] = True
        buffers = np.packbits(wanted, bitorder="little"), self.bounds.astype(np.int32), codes
        cells = pa.Array.from_buffers(pa.string(), wanted.size, list(map(pa.py_buffer, buffers)))
        cells = compute.ascii_trim(cells, ' \t\n"')
        try:
            values = np.frombuffer(cells.cast(pa.float32()).buffers()[1], np.float32, wanted.size)
        except (pa.ArrowInvalid, UnicodeDecodeError):  # Arrow stops at the first bad cell.
            kinds = cells.cast(pa.binary()).dictionary_encode("encode")
            with np.errstate(over="ignore"):
                parsed = np.array(list(map(number, kinds.dictionary.to_pylist())), np.float32)
            values = parsed[kinds.indices.to_numpy()]
        return values.reshape(wanted.shape)[:, columns]
