"""A labels.csv that is changed a cell at a time. Every other byte of it stays as it is."""

import codecs
import io
import re
from collections.abc import Mapping
from functools import partial

from glyphlab.data import names
from glyphlab.data.labels.lists import Listing, NotListed, stand_in
from glyphlab.data.sources import File
from glyphlab.data.tables.export import csv_text
from glyphlab.data.tables.text import NO_DELIMITER, find_delimiter


class LabelFile:
    """The `content` of the list `name`, for the pictures `files`.

    Attributes
    ----------
    labels : the label of each picture that has a row, by its place in `files`
    """

    def __init__(self, content: bytes, name: str, files: list[str]) -> None:
        self._name, self._files = name, files
        self._mark = codecs.BOM_UTF8 * content.startswith(codecs.BOM_UTF8)
        self._end = b"\r\n" if b"\r\n" in content else b"\n"
        self._parse(content.removeprefix(self._mark))

    def _parse(self, content: bytes) -> None:
        file = File(self._name, ("labels.csv",), partial(io.BytesIO, content))
        listing, lines = Listing.read(file, len(self._files)), content.splitlines(keepends=True)
        key, rows = self._rows_in(listing)
        column = listing.choose(names.TEXTS, key)
        delimiter = find_delimiter([line.decode() for line in lines[:1000]], NO_DELIMITER)
        if key is None or not listing.header or delimiter == NO_DELIMITER or content[:1] == b"{":
            return self._parse(self._as_table(listing, key, column))
        if not lines[-1].endswith((b"\n", b"\r")):
            lines[-1] += self._end
        self._lines, self._key, self._column = lines, key, column
        self._delimiter, self._width = delimiter, len(listing.columns)
        listed = [(at, row) for at, row in enumerate(rows) if row is not None]
        self._places = {at: listing.lines[row] - 1 for at, row in listed}
        self.labels = {at: listing.columns[column][row] for at, row in listed}
        self._came_empty = {at for at, label in self.labels.items() if not label}

    def _rows_in(self, listing: Listing) -> tuple[int | None, list[int | None]]:
        """The column of the files' names, and each picture's row."""
        try:
            key, rows = listing.rows_for(stand_in(self._files, "the pictures"))
        except NotListed:
            headings = dict(enumerate(listing.header or ()))
            if (key := names.best_named(self._name, headings, names.IDS)) is None:
                raise
            rows = [None] * len(self._files)
        return key, list(rows)

    def _as_table(self, listing: Listing, key: int | None, column: int) -> bytes:
        """A list that no row can be added to, with a header and the files' names."""
        header = listing.header or [
            {key: "file", column: "label"}.get(at, f"column{at + 1}")
            for at in range(len(listing.columns))
        ]
        if key is None:
            return csv_text(["file", *header], [self._files, *listing.columns]).encode()
        return csv_text(header, listing.columns).encode()

    def change(self, labels: Mapping[int, str | None]) -> None:
        """None takes a label away, and its row too if that says nothing else."""
        for at, label in labels.items():
            if at not in self._places:
                cells = [""] * self._width
                cells[self._key] = self._cell(self._files[at])
                self._places[at] = len(self._lines)
                self._lines.append(self._delimiter.join(cells).encode() + self._end)
            line = self._lines[self._places[at]].decode()
            cells = self._split(row := line.rstrip("\r\n"))
            cells[self._column] = "" if label is None else self._cell(label)
            line = self._delimiter.join(cells) + line[len(row) :]
            self._lines[self._places[at]], self.labels[at] = line.encode(), label or ""
            if label is None and sum(map(bool, cells)) == 1 and at not in self._came_empty:
                self._lines[self._places.pop(at)] = b""
                del self.labels[at]

    def _split(self, row: str) -> list[str]:
        """The cells as they are written, with their quotes."""
        mark = re.escape(self._delimiter)
        cells = re.findall(f'{mark}((?: *"(?:[^"]|"")*"?)?[^{mark}]*)', self._delimiter + row)
        return cells + [""] * (self._column + 1 - len(cells))

    def _cell(self, text: str) -> str:
        cell = csv_text(None, [[text]]).rstrip("\n")
        return f'"{cell}"' if self._delimiter in cell and cell[0] != '"' else cell

    def content(self) -> bytes:
        return self._mark + b"".join(self._lines)
