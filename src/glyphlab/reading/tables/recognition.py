"""Reading the tables on a page, cell by cell."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from glyphlab import cores
from glyphlab.reading.recognizer import Recognizer
from glyphlab.reading.results import NO_FIT, Reading
from glyphlab.reading.tables.finder import find_grids
from glyphlab.reading.tables.grid import Grid
from glyphlab.reading.tables.results import Cell, Table, box_around

_TALLEST = 60  # Pixels. A row model would search a taller cell for rows, when in doubt.
_SAMPLED = 24  # Cells that are read each way up.
_AS_SHOWN = 0.1  # Another way up must read better by this much.


def read_tables(recognizer: Recognizer, picture: np.ndarray) -> list[Table]:
    """The tables in (h, w, 3) bytes, largest first; none if the page has none."""
    return [_table(recognizer, upright(recognizer, grid)) for grid in find_grids(picture)]


def upright(recognizer: Recognizer, grid: Grid) -> Grid:
    scores = legibility(recognizer, grid)
    scores[0] += _AS_SHOWN
    return grid.turned(int(scores.argmax()))


def legibility(recognizer: Recognizer, grid: Grid) -> np.ndarray:
    """From 0 to 1, how well some cells read after each number of quarter turns to the left."""
    filled = grid.filled
    chosen = np.random.default_rng(0).permutation(len(filled))[:_SAMPLED]
    pictures = [np.rot90(grid.pictures[filled[at]], turn) for turn in range(4) for at in chosen]
    # A long number on its side is often taken for one symbol, so each symbol counts.
    symbols = np.array(
        [(len(r.text) if _is_read(r) else 0, r.confidence) for r in _read(recognizer, pictures)]
    )
    counts, confidences = symbols.reshape(4, len(chosen), 2).transpose(2, 0, 1)
    return (counts * confidences).sum(axis=1) / max(counts.sum(axis=1).max(), len(chosen), 1)


def _read(recognizer: Recognizer, pictures: Sequence[np.ndarray]) -> list[Reading]:
    def read(part: slice) -> list[Reading]:
        return recognizer.read([_as_input(one, recognizer.channels) for one in pictures[part]])

    parts = cores.thread_map(read, list(cores.slices(len(pictures), 16)))
    return [reading for part in parts for reading in part]


def _as_input(picture: np.ndarray, channels: int) -> np.ndarray:
    scale = min(_TALLEST / len(picture), 1)
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return picture if channels == 3 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def _is_read(reading: Reading) -> bool:
    return reading.status in ("ok", "unsure") and reading.reason != NO_FIT


def _table(recognizer: Recognizer, grid: Grid) -> Table:
    rows, columns = map(range, grid.shape)
    cells = [
        [
            Cell("", 1.0, "blank", "", box_around(grid.corners[r : r + 2, c : c + 2]))
            for c in columns
        ]
        for r in rows
    ]
    filled = grid.filled
    readings = _read(recognizer, [grid.pictures[place] for place in filled])
    for (row, column), reading in zip(filled, readings, strict=True):
        cells[row][column] = _with_reading(cells[row][column], reading)
    return Table(cells, grid.corners, 90 * grid.quarters)


def _with_reading(cell: Cell, reading: Reading) -> Cell:
    if reading.status == "blank":
        return replace(
            cell,
            confidence=reading.confidence,
            status="unsure",
            reason="holds a mark that is not read",
        )
    text = " ".join(reading.text.split()) if _is_read(reading) else ""
    return Cell(text, reading.confidence, reading.status, reading.reason, cell.box)
