"""A table as it was read."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from glyphlab.data.tables.export import grid_text
from glyphlab.reading.results import Box
from glyphlab.wording import counted, listed


@dataclass(frozen=True)
class Cell:
    """One cell of a table.

    Attributes
    ----------
    text : empty for an empty cell, and for one that cannot be read
    status : "ok", "blank" for an empty cell, "unsure" or "unfamiliar"
    reason : why it is doubtful
    box : (x, y, width, height) around it, in the picture as a viewer shows it
    """

    text: str
    confidence: float
    status: str
    reason: str
    box: Box

    @property
    def is_doubtful(self) -> bool:
        return self.status not in ("ok", "blank")


@dataclass(frozen=True, eq=False)
class Table:
    """A grid of `cells[row][column]`, the right way up.

    Attributes
    ----------
    corners : (rows + 1, columns + 1, 2) x and y in the picture, of the cells' corners
    turn : 0, 90, 180 or 270: by how many degrees clockwise it lies turned in the picture
    """

    cells: list[list[Cell]]
    corners: np.ndarray = field(repr=False)
    turn: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), len(self.cells[0])

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.cells]

    @property
    def box(self) -> Box:
        return box_around(self.corners)

    def __repr__(self) -> str:
        return "<Table of {} rows and {} columns>".format(*self.shape)

    def describe(self) -> str:
        """Its shape, and the cells to check, as a spreadsheet numbers them."""
        doubtful = [
            f"row {row + 1} column {column + 1}"
            for row, column in np.ndindex(self.shape)
            if self.cells[row][column].is_doubtful
        ]
        shape = f"{counted(self.shape[0], 'row')} and {counted(self.shape[1], 'column')}"
        check = f"; check {counted(len(doubtful), 'cell')}: {listed(doubtful, 3)}"
        return shape + check * bool(doubtful)

    def to_csv(self) -> str:
        return grid_text(self.texts)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": self.shape[0],
            "columns": self.shape[1],
            "box": self.box,
            "turn": self.turn,
            "cells": [[asdict(cell) for cell in row] for row in self.cells],
        }


def box_around(points: np.ndarray) -> Box:
    points = points.reshape(-1, 2).round().clip(0).astype(int)
    (left, top), (width, height) = points.min(axis=0).tolist(), np.ptp(points, axis=0).tolist()
    return left, top, width, height
