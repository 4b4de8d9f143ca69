"""CSV and its kin: where the table starts, its header, and its rows."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from glyphlab import cores
from glyphlab.data.sources import File
from glyphlab.data.tables import text
from glyphlab.data.tables.cells import Cells
from glyphlab.data.tables.table import Chunk, Table, number
from glyphlab.errors import GlyphlabError
from glyphlab.wording import counted, quoted

_PIECE_CELLS = 2**18  # Few enough for the cache, and enough to outweigh the calls.
_FILLER = ' \t,;|"'


def numbers_in(cells: list[str]) -> list[float]:
    values = (number(cell.replace(",", ".")) for cell in cells)
    return [value for value in values if not math.isnan(value)]


def _is_header(cells: list[str]) -> bool:
    numbers = numbers_in(cells)
    if len(numbers) < len(cells) / 2:
        return len(set(filter(None, cells))) > len(cells) / 2
    counting = range(int(numbers[0] == 1), int(numbers[0] == 1) + len(numbers))
    return len(numbers) > 3 and numbers == list(counting)  # pandas numbers unnamed columns.


def _is_title(cells: list[str], width: int) -> bool:
    """A short row of numbers is none: a row that lost cells is reported, not passed over."""
    return len(numbers_in(cells)) <= 3 and len(set(filter(None, cells))) <= width / 2


class TextTable(Table):
    """A wide table in a text file, which is read again for each pass and never held whole."""

    def __init__(self, file: File) -> None:
        super().__init__(file.name, None, 0, "line")
        lines = enumerate(islice(text.lines_of(file), text.TOP_LINES), 1)
        top = {at: line for at, line in lines if line.strip(_FILLER)}
        longest = max(top.values(), key=len, default="")
        self._file, self._header = file, ""
        self._delimiter = text.find_delimiter([longest], otherwise=" ")
        width = len(self._cells(longest))
        for self._first_line, line in top.items():
            cells = [cell.strip() for cell in self._cells(line.removeprefix("#"))]
            if not self._header and len(cells) > width / 2 and _is_header(cells):
                self.names, self._header = cells, line
            elif not self._header and _is_title(cells, width):
                self.notes += (f"skipped line {self._first_line}, above the table",)
            else:
                break
        else:
            raise GlyphlabError(f"{self.source} has no rows of pixels. Expected one image a row.")
        if self.names and len(cells) == len(self.names) + 1:
            if not cells[-1]:  # Each row closes with a delimiter.
                self.names.append("")
            elif all(line[0] == '"' for line in top.values()):  # R's row names have no heading.
                self.names.insert(0, "")
        below = [row for at, row in top.items() if at >= self._first_line][:5]
        widths = sorted(len(self._cells(row)) for row in below)
        self.width = len(self.names) if self.names else widths[len(widths) // 2]
        self._piece_size = min(_PIECE_CELLS * len(line) // self.width, text.MAX_LINE // 4)

    def _cells(self, line: str) -> list[str]:
        return text.cells_of(line, self._delimiter)

    def chunks(self, columns: list[int], at_once: int = 1) -> Iterator[Chunk]:
        in_a_run = columns == list(range(columns[0], columns[-1] + 1))
        chosen = slice(columns[0], columns[-1] + 1) if in_a_run else np.array(columns)
        pieces, first = self._pieces(), self._first_line
        while batch := list(islice(pieces, at_once)):
            for chunk, wrong, length in cores.thread_map(partial(self._parse, chosen), batch):
                faults = [f"{self.source}, line {first + at}: {why}" for at, why in wrong.items()]
                yield chunk._replace(lines=[first + at for at in chunk.lines], faults=faults)
                first += length

    def _pieces(self) -> Iterator[bytes]:
        # Once it has seen so large a block freed, glibc keeps freed memory instead of returning
        # it to the system after every piece, which takes longer than parsing the piece.
        np.empty(30 * 2**20, np.uint8)
        above = self._first_line - 1
        for piece in text.pieces_of(self._file, self._piece_size):
            if above > 0:
                lines = piece.splitlines(keepends=True)
                piece, above = b"".join(lines[above:]), above - len(lines)
            if not piece.isascii():
                text.decoded(piece, self.source)
            yield piece

    def _parse(
        self, columns: np.ndarray | slice, piece: bytes
    ) -> tuple[Chunk, dict[int, str], int]:
        """The rows, the fault of each other line, and the number of lines. Lines count from 0."""
        if cells := Cells.find(piece, self._delimiter, self.width):
            values = cells.numbers(columns)
            if values.dtype == np.uint8 or not np.isnan(values.min()):
                return Chunk(values, range(len(values)), cells.texts), {}, len(values)
        # Look line by line: for blank rows, and for the header of a file joined to this one.
        lines = [line.decode() for line in piece.splitlines()]
        rows = {at: row for at, row in enumerate(lines) if row.strip(_FILLER)}
        rows = {at: row for at, row in rows.items() if row != self._header}
        faults: dict[int, str] = {}
        if not (cells := self._find(rows, self._delimiter)):
            rows, faults = self._mended(rows)
            cells = self._find(rows, text.NO_DELIMITER)
        values = cells.numbers(columns) if cells else np.empty((0, self.width))[:, columns]
        return Chunk(values, list(rows), cells.texts if cells else lambda _: []), faults, len(lines)

    def _find(self, rows: dict[int, str], delimiter: str) -> Cells | None:
        return Cells.find("\n".join([*rows.values(), ""]).encode(), delimiter, self.width)

    def _mended(self, rows: dict[int, str]) -> tuple[dict[int, str], dict[int, str]]:
        """The rows with regular delimiters, and the faults of those with the wrong length."""
        mended, faults = {}, {}
        for at, line in rows.items():
            cells = self._cells(line.replace(text.NO_DELIMITER, "?"))
            if len(cells) == self.width - 1 and self.names and not self.names[-1]:
                cells.append("")
            if len(cells) >= self.width and not "".join(cells[self.width :]).strip():
                mended[at] = text.NO_DELIMITER.join(cells[: self.width])
            else:
                cause = "Is the file cut short?" if len(cells) < self.width else "Correct the row."
                found = f"{quoted(line)} has {counted(len(cells), 'cell')}"
                faults[at] = f"{found}, but the table has {self.width} columns. {cause}"
        return mended, faults
