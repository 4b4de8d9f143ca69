"""The pictures that `cut` makes of cells, and the folder that they are saved in."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from glyphlab.data.labels.exports import NO_CLASS
from glyphlab.data.names import CUT_CELL
from glyphlab.data.sources import on_disk
from glyphlab.data.tables.export import write_csv
from glyphlab.data.tables.text import read_grid
from glyphlab.errors import GlyphlabError
from glyphlab.files import is_file
from glyphlab.wording import counted, listed

_LIST, _HEADER = "labels.csv", ["file", "text"]


@dataclass(frozen=True, eq=False)
class CutPage:
    """One page's cells.

    Attributes
    ----------
    stem : what its files' names start with
    shape : the rows and columns of its grid
    turn : by how many degrees clockwise it lay turned
    cells : each saved cell's path in the folder, and its label or None
    """

    file: str
    stem: str
    shape: tuple[int, int]
    turn: int
    cells: dict[str, str | None]


@dataclass(frozen=True, eq=False)
class Cuttings:
    """What `glyphlab.cut` returns: the `pages` that were cut, and why the others were `refused`."""

    folder: Path
    pages: list[CutPage]
    refused: list[str]

    def __len__(self) -> int:
        return sum(len(page.cells) for page in self.pages)

    def __str__(self) -> str:
        lines = [
            f"{page.file}: {counted(len(page.cells), 'cell')} of a grid of {{}} by {{}}".format(
                *page.shape
            )
            + f", which lay turned by {page.turn} degrees" * bool(page.turn)
            for page in self.pages
        ]
        sheets = listed((f"{page.stem}.seen.png" for page in self.pages), 2)
        left = f" Left out {counted(len(self.refused), 'page')}." * bool(self.refused)
        saved = (
            f"Saved {counted(len(self), 'picture')} in {self.folder}.{left} Check them on {sheets}."
        )
        return "\n".join([*lines, saved])

    def to_dict(self) -> dict[str, Any]:
        pages = [
            {"file": p.file, "rows": p.shape[0], "columns": p.shape[1], "turn": p.turn}
            | {"cells": len(p.cells)}
            for p in self.pages
        ]
        figures = {"folder": str(self.folder), "cells": len(self), "pages": pages}
        return {"command": "cut", **figures, "refused": self.refused}


class CellFolder:
    """A folder that pages are added to. A page's earlier cells are replaced only by `force`."""

    def __init__(self, folder: Path, stems: list[str], force: bool) -> None:
        if is_file(folder):
            raise GlyphlabError(f"{folder} is a file. Give -o a folder.")
        self.folder = folder
        self._earlier: dict[str, list[Path]] = {stem.casefold(): [] for stem in stems}
        for path in (*folder.glob("*.png"), *folder.glob("*/*.png")):
            if match := CUT_CELL.fullmatch(path.name):
                self._earlier.get(match[1].casefold(), []).append(path)
        if (again := [stem for stem in stems if self._earlier[stem.casefold()]]) and not force:
            raise GlyphlabError(
                f"{folder} already holds cells of {listed(again)}. Name another folder, rename "
                "the pages if they are new ones, or replace those cells with --force."
            )
        header, *rows = read_grid(on_disk(folder / _LIST)) if is_file(folder / _LIST) else [_HEADER]
        if header != _HEADER or any(len(row) != 2 for row in rows):
            raise GlyphlabError(f"{folder / _LIST} is no list of file,text. Name another folder.")
        self._texts = {row[0]: row[1] for row in rows}

    def add(self, page: CutPage, pictures: list[np.ndarray]) -> None:
        """Save a page's cells. Labels that no folder's name gives go into a list."""
        try:
            for path in self._earlier[page.stem.casefold()]:
                path.unlink()
                self._texts.pop(path.relative_to(self.folder).as_posix(), None)
            for name, picture in zip(page.cells, pictures, strict=True):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(picture).save(self.folder / name, compress_level=3)
        except OSError as error:
            raise GlyphlabError(f"Cannot write in {self.folder}: {error.strerror}.") from error
        labelled = {name: label for name, label in page.cells.items() if label is not None}
        if is_file(self.folder / _LIST) or any(
            n.rpartition("/")[0] != t or t in NO_CLASS for n, t in labelled.items()
        ):
            self._texts |= labelled
            write_csv(self.folder / _LIST, _HEADER, [list(self._texts), list(self._texts.values())])


def cell_path(stem: str, row: int, column: int, label: str | None = None) -> str:
    """In a folder for the `label`, if there is one, whose name is safe on any system."""
    name = f"{stem}.r{row + 1:02}c{column + 1:02}.png"
    if label is None:
        return name
    safe = re.sub(r'^\.|\.$|[\x00-\x1f<>:"/\\|?*%]', lambda mark: f"%{ord(mark[0]):02X}", label)
    return f"{safe}/{name}"
