"""CSV and its kin: the delimiter, the header, and the rows in blocks."""

import csv
import io
import math
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from glyphlab import cores
from glyphlab.data.options import LoadOptions
from glyphlab.data.pixels import Block
from glyphlab.data.sources import PICTURE_SUFFIXES, File, explained
from glyphlab.data.tables.byte_cells import Cells, number, padded, unpadded
from glyphlab.data.tables.formulas import unescaped
from glyphlab.errors import GlyphlabError
from glyphlab.wording import counted, quoted

MAX_LINE = 2**24  # Characters.
_TOP_LINES = 60  # The table must start within so many lines.
_PIECE_CELLS = 2**18  # Few enough for the cache, and enough to outweigh the calls.
_PIECES_AT_ONCE = 16
_FILLER = ' \t,;|"'
_OWN_DELIMITER = "\x1f"
_AFTER_PICTURE = re.compile(rf"({'|'.join(map(re.escape, PICTURE_SUFFIXES))}) ", re.IGNORECASE)


class _Piece(NamedTuple):
    """Some lines of a file, parsed. `rows` and `faults` count lines from the first of them."""

    length: int
    rows: Sequence[int]
    cells: Cells | None
    values: np.ndarray
    faults: list[tuple[int, str]]


def _lines(file: File) -> Generator[tuple[int, str], None, None]:
    """Where each line starts, in bytes, and its text."""
    with file.open() as stream, io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
        start = 0
        while line := text.readline(MAX_LINE):
            if "\0" in line:
                raise UnicodeDecodeError("utf-8", b"", 0, 1, "not text")
            _check_length(line, file)
            end = start + len(line.encode())
            line = line.removeprefix("\N{BYTE ORDER MARK}")
            yield end - len(line.encode()), line.rstrip("\r\n")
            start = end


def _check_length(line: str | bytes, file: File) -> None:
    if len(line) >= MAX_LINE:
        raise GlyphlabError(
            f"{file.name} has a line of over {MAX_LINE:,} characters. Expected one image a line."
        )


def _split(line: str, delimiter: str) -> list[str]:
    line = line.strip(" ")
    if '"' not in line:
        return line.split(None if delimiter == " " else delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # A quote that never closes.
        return [line]


def _delimiter(line: str) -> str:
    """Commas come late: where another delimiter is about as frequent, they are decimal."""
    counts = {mark: line.count(mark) for mark in "\t;|, "}
    most = max(counts.values())
    return next(mark for mark, count in counts.items() if count >= most / 8)


def read_rows(file: File) -> list[tuple[int, list[str]]]:
    """(line number, cells) for a narrow table, such as a list of labels, less any title."""
    lines = [line for _, line in _lines(file)]
    filled = [line for line in lines if line.strip()][:1000]
    # A delimiter is in most lines; a comma or a tab in a few, or alone, belongs to a label.
    marks = (
        m for m in "\t;,|" if 2 * sum(m in line and line != m for line in filled) > len(filled)
    )
    delimiter = next(marks, _OWN_DELIMITER)
    if delimiter == _OWN_DELIMITER:  # Labels may hold spaces, so only `a.png 7` is divided at one.
        lines = [_AFTER_PICTURE.sub(rf"\1{delimiter}", line, 1) for line in lines]
    split = ([unescaped(cell.strip()) for cell in _split(line, delimiter)] for line in lines)
    rows = [(at, cells) for at, cells in enumerate(split, 1) if any(cells)]
    widths = [sum(map(bool, cells)) for _, cells in rows[:_TOP_LINES]]
    return rows[next((i for i, width in enumerate(widths) if width > 1), 0) :]


def _is_header(cells: list[str]) -> bool:
    values = [number(cell.replace(",", ".")) for cell in cells]
    numbers = [value for value in values if not math.isnan(value)]
    if len(numbers) < len(cells) / 2:
        return len({cell for cell in cells if cell}) > len(cells) / 2
    counting = range(int(numbers[0] == 1), int(numbers[0] == 1) + len(numbers))
    return len(numbers) > 3 and numbers == list(counting)  # pandas numbers unnamed columns.


def _is_title(cells: list[str], width: int) -> bool:
    if sum(not math.isnan(number(cell.replace(",", "."))) for cell in cells) > 3:
        return False  # Even if it is short: a row that lost cells is reported, not passed over.
    return len({cell for cell in cells if cell}) <= width / 2


class TextTable:
    """A wide table in a text file, which is read again for each pass and never held whole."""

    def __init__(self, file: File, options: LoadOptions) -> None:
        self._file, self._reading = file, options
        self.source = file.name
        self.notes: list[str] = []
        self._others: dict[int, list[str]] = {}
        self._lines: list[int] = []
        top, starts = self._top()
        longest = max(top.values(), key=len)
        self._delimiter = _delimiter(longest)
        width = len(_split(longest, self._delimiter))
        self.names: list[str] | None = None
        self._header: str | None = None
        for self._first_line, line in top.items():
            cells = [cell.strip() for cell in _split(line.removeprefix("#"), self._delimiter)]
            if _is_header(cells) and len(cells) > width / 2 and self._header is None:
                self.names, self._header = cells, line
            elif self._header is None and _is_title(cells, width):
                self.notes.append(f"skipped line {self._first_line}, above the table")
            else:
                break
        else:
            raise GlyphlabError(f"{self.source} has no rows of pixels. Expected one image a row.")
        below = [row for at, row in top.items() if at >= self._first_line][:5]
        widths = sorted(len(_split(row, self._delimiter)) for row in below)
        self.width = len(self.names) if self.names else widths[len(widths) // 2]
        if self.names and len(cells) == self.width + 1:
            self._name_spare_column(self.names, cells[-1], top)
        self._first_byte = starts[self._first_line]
        self._piece_size = min(_PIECE_CELLS * len(line) // self.width, MAX_LINE // 4)

    def _top(self) -> tuple[dict[int, str], dict[int, int]]:
        """By line number: the first lines that are not blank, and where they start."""
        top, starts = {}, {}
        with closing(_lines(self._file)) as lines:
            for at, (start, line) in enumerate(islice(lines, _TOP_LINES), 1):
                if line.strip(_FILLER):
                    top[at], starts[at] = line, start
                if start > MAX_LINE:
                    break
        if not top:
            raise GlyphlabError(f"{self.source} is empty, or starts with {_TOP_LINES} blank lines.")
        return top, starts

    def _name_spare_column(self, names: list[str], last: str, top: dict[int, str]) -> None:
        """Rows are one longer than the header: a closing delimiter, or R's quoted row names."""
        if not last:
            names.append("")
        elif all(line[0] == '"' for line in top.values()):
            names.insert(0, "")
        self.width = len(names)

    def where(self, row: int) -> str:
        return f"{self.source}, line {self._lines[row]}"

    def column(self, index: int) -> list[str]:
        """A column that the last `blocks` did not take for pixels."""
        return self._others[index]

    def sample(self, columns: list[int], rows: int | None) -> np.ndarray:
        """At least the first `rows` rows of some columns, as floats."""
        parts = [np.empty((0, len(columns)))]
        for text in self._pieces():
            parts.append(self._parse(np.array(columns), text).values)
            if rows and sum(map(len, parts)) >= rows:
                break
        return np.concatenate(parts)

    def blocks(self, pixels: list[int]) -> Iterator[Block]:
        self._others = {column: [] for column in set(range(self.width)).difference(pixels)}
        self._lines = []
        in_a_run = pixels == list(range(pixels[0], pixels[-1] + 1))
        chosen = slice(pixels[0], pixels[-1] + 1) if in_a_run else np.array(pixels)

        def cell(cells: Cells, start: int, row: int, pixel: int) -> str:
            column = pixels[pixel]
            name = self.names[column] if self.names else column + 1
            found = cells.at(row, column)
            shown = quoted(found) if found else "an empty cell"
            return f"{self.where(start + row)}, column {name}: {shown}"

        pieces, first = self._pieces(), self._first_line
        while batch := list(islice(pieces, _PIECES_AT_ONCE)):
            for piece in cores.thread_map(partial(self._parse, chosen), batch):
                for at, fault in piece.faults:
                    self._reading.fault(f"{self.source}, line {first + at}: {fault}")
                if piece.cells:
                    start = len(self._lines)
                    self._lines += [first + at for at in piece.rows]
                    with explained(self.source):
                        for column, texts in self._others.items():
                            texts += piece.cells.texts(column)
                    yield Block(piece.values, partial(cell, piece.cells, start))
                first += piece.length

    def _pieces(self) -> Iterator[bytes]:
        """The rows' bytes, cut at line ends, in the form that `Cells.find` takes."""
        # Once it has seen so large a block freed, glibc keeps freed memory instead of returning
        # it to the system after every piece, which takes longer than parsing the piece.
        np.empty(30 * 2**20, np.uint8)
        with self._file.open() as stream:
            stream.read(self._first_byte)
            rest = b""
            while more := stream.read(self._piece_size):
                if cut := more.rfind(b"\n") + 1 or more.rfind(b"\r", 0, -1) + 1:
                    yield padded(rest, memoryview(more)[:cut])
                    rest = b""
                rest += more[cut:]
                _check_length(rest, self._file)
            if rest:
                yield padded(rest, b"\n")

    def _parse(self, columns: np.ndarray | slice, text: bytes) -> _Piece:
        if cells := Cells.find(text, self._delimiter, self.width):
            values = cells.numbers(columns)
            if values.dtype == np.uint8 or not np.isnan(values.min()):
                return _Piece(len(values), range(len(values)), cells, values, [])
        # Look line by line: for blank rows, and for the header of a file joined to this one.
        lines = unpadded(text).splitlines()
        filler, header = _FILLER.encode(), self._header and self._header.encode()
        rows = {at: row for at, row in enumerate(lines) if row.lstrip(filler) and row != header}
        with explained(self.source):
            text.decode()
        faults: list[tuple[int, str]] = []
        cells = Cells.find(padded(b"\n".join([*rows.values(), b""])), self._delimiter, self.width)
        if not cells:
            rows = dict(self._mended(rows, faults))
            cells = Cells.find(
                padded(b"\n".join([*rows.values(), b""])), _OWN_DELIMITER, self.width
            )
        values = cells.numbers(columns) if cells else np.empty((0, self.width))[:, columns]
        return _Piece(len(lines), list(rows), cells, values, faults)

    def _mended(
        self, rows: dict[int, bytes], faults: list[tuple[int, str]]
    ) -> Iterator[tuple[int, bytes]]:
        """Rows with regular delimiters. Those with too few cells or too many go to `faults`."""
        for at, row in rows.items():
            line = row.decode().replace(_OWN_DELIMITER, "?")
            cells = _split(line, self._delimiter)
            if len(cells) == self.width - 1 and self.names and not self.names[-1]:
                cells.append("")
            if len(cells) >= self.width and not "".join(cells[self.width :]).strip():
                yield at, _OWN_DELIMITER.join(cells[: self.width]).encode()
            else:
                cause = "Is the file cut short?" if len(cells) < self.width else "Correct the row."
                found = f"{quoted(line)} has {counted(len(cells), 'cell')}"
                faults.append((at, f"{found}, but the table has {self.width} columns. {cause}"))
