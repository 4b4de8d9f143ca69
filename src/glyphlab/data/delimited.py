"""CSV and its kin: the delimiter, the header, and the rows in blocks."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO

import numpy as np

from glyphlab import cores
from glyphlab.data.cells import Cells, number
from glyphlab.data.options import Reading
from glyphlab.data.pixels import Block
from glyphlab.data.sources import File
from glyphlab.data.wording import counted, quoted
from glyphlab.errors import GlyphlabError

MAX_LINE = 2**24  # Characters.
_TOP_LINES = 60  # The table must start within so many lines.
_BLOCK_CELLS = 2**17  # Few enough for the cache, and enough to outweigh the calls.
_BLOCKS_AT_ONCE = 16
_FILLER = ' \t,;|"'
_OWN_DELIMITER = "\x1f"

Lines = tuple[list[int], list[str]]  # Line numbers, and the lines.


@contextmanager
def _open_text(file: File) -> Iterator[IO[str]]:
    with file.open() as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        yield text


def _line(text: IO[str], file: File) -> str:
    line = text.readline(MAX_LINE)
    if "\0" in line:
        raise UnicodeDecodeError("utf-8", b"", 0, 1, "not text")
    if len(line) == MAX_LINE:
        raise GlyphlabError(
            f"{file.name} has a line of over {MAX_LINE:,} characters. Expected one image a line."
        )
    return line


def _split(line: str, delimiter: str) -> list[str]:
    line = line.strip(" \n")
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
    with _open_text(file) as text:
        lines = [line.rstrip("\n") for line in iter(partial(_line, text, file), "")]
    filled = [line for line in lines if line.strip()][:1000]
    # A delimiter is in most lines; a comma or a tab in a few belongs to a label.
    marks = (mark for mark in "\t;," if 2 * sum(mark in line for line in filled) > len(filled))
    delimiter = next(marks, _OWN_DELIMITER)
    split = ([cell.strip() for cell in _split(line, delimiter)] for line in lines)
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

    def __init__(self, file: File, reading: Reading) -> None:
        self._file, self._reading = file, reading
        self.source = file.name
        self.notes: list[str] = []
        self._others: dict[int, list[str]] = {}
        self._lines: list[int] = []
        top = self._top()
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
        self.width = len(self.names or cells)
        if self.names and len(cells) == self.width + 1:
            self._name_spare_column(self.names, cells[-1], top)
        self._block_size = min(_BLOCK_CELLS * len(line) // self.width, MAX_LINE // 8)

    def _top(self) -> dict[int, str]:
        top, size = {}, 0
        with _open_text(self._file) as text:
            for at in range(1, _TOP_LINES + 1):
                line = _line(text, self._file).rstrip("\n")
                if line.strip(_FILLER):
                    top[at] = line
                if (size := size + len(line)) > MAX_LINE:
                    break
        if not top:
            raise GlyphlabError(f"{self.source} is empty, or starts with {_TOP_LINES} blank lines.")
        return top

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
        parts: list[np.ndarray] = []
        for lines in self._line_blocks():
            if found := self._cells(lines)[1]:
                parts.append(found.numbers(np.array(columns)))
            if rows and sum(map(len, parts)) >= rows:
                break
        return np.concatenate([np.empty((0, len(columns))), *parts])

    def blocks(self, pixels: list[int]) -> Iterator[Block]:
        self._others = {column: [] for column in set(range(self.width)).difference(pixels)}
        self._lines = []
        in_a_run = pixels == list(range(pixels[0], pixels[-1] + 1))
        chosen = slice(pixels[0], pixels[-1] + 1) if in_a_run else np.array(pixels)

        def parse(lines: Lines) -> tuple[list[int], Cells, np.ndarray] | None:
            numbers, cells = self._cells(lines)
            return (numbers, cells, cells.numbers(chosen)) if cells else None

        def cell(numbers: list[int], cells: Cells, row: int, pixel: int) -> str:
            column = pixels[pixel]
            name = self.names[column] if self.names else column + 1
            found = cells.at(row, column)
            shown = quoted(found) if found else "an empty cell"
            return f"{self.source}, line {numbers[row]}, column {name}: {shown}"

        source = self._line_blocks()
        while batch := list(islice(source, _BLOCKS_AT_ONCE)):
            for numbers, cells, values in filter(None, cores.spread(parse, batch)):
                self._lines += numbers
                for column, texts in self._others.items():
                    texts += cells.texts(column)
                yield Block(values, partial(cell, numbers, cells))

    def _line_blocks(self) -> Iterator[Lines]:
        with _open_text(self._file) as text:
            for _ in range(self._first_line - 1):
                text.readline()
            first = self._first_line
            while block := text.read(self._block_size):
                lines = block.split("\n")
                lines[-1] += _line(text, self._file).rstrip("\n")
                # Files that were joined end to end repeat their header.
                kept = [i for i, s in enumerate(lines) if s.lstrip(_FILLER) and s != self._header]
                if kept:
                    yield [first + i for i in kept], [lines[i] for i in kept]
                first += len(lines)

    def _cells(self, block: Lines) -> tuple[list[int], Cells | None]:
        numbers, lines = block
        if found := Cells.find(lines, self._delimiter, self.width):
            return numbers, found
        # Some row is irregular: go line by line, to mend it or to name it.
        mended = {}
        for at, line in zip(numbers, lines, strict=True):
            cells = _split(line.replace(_OWN_DELIMITER, "?"), self._delimiter)
            if len(cells) == self.width - 1 and self.names and not self.names[-1]:
                cells.append("")
            if len(cells) >= self.width and not "".join(cells[self.width :]).strip():
                mended[at] = _OWN_DELIMITER.join(cells[: self.width])
            else:
                cause = "Is the file cut short?" if len(cells) < self.width else "Correct the row."
                self._reading.fault(
                    f"{self.source}, line {at}: {quoted(line)} has {counted(len(cells), 'cell')}, "
                    f"but the table has {self.width} columns. {cause}"
                )
        if not mended:
            return [], None
        return list(mended), Cells.find(list(mended.values()), _OWN_DELIMITER, self.width)
