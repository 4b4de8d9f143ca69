"""Reading the tables on a page, cell by cell."""

from collections.abc import Callable, Sequence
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
    grids = find_grids(picture)
    tables = [_table(recognizer, upright(recognizer, grid)) for grid in grids]
    return [t for t, grid in zip(tables, grids, strict=True) if grid.is_ruled or _is_writing(t)]


def _is_writing(table: Table) -> bool:
    """Specks and patterns may line up too, but hardly any of them reads as a symbol."""
    filled = [cell for row in table.cells for cell in row if cell.status != "blank"]
    read = [cell for cell in filled if cell.status == "ok" or cell.reason == NO_FIT]
    return len(read) > len(filled) / 8


def upright(recognizer: Recognizer, grid: Grid) -> Grid:
    scores = legibility(recognizer, grid)
    scores[0] += _AS_SHOWN
    return grid.turned(int(scores.argmax()))


def legibility(
    recognizer: Recognizer,
    grid: Grid,
    labels: Callable[[tuple[int, int]], np.ndarray | None] = lambda shape: None,
) -> np.ndarray:
    """From 0 to 1, how well some cells read after each number of quarter turns to the left.

    Where `labels` gives texts for the turned grid's shape, a cell must be read as its own.
    """
    numbers = np.arange(grid.pictures.size).reshape(grid.shape)
    filled = [numbers[place] for place in grid.filled]
    chosen = np.random.default_rng(0).permutation(filled)[:_SAMPLED].astype(int)
    scores, most = np.zeros(4), max(len(chosen), 1)
    for turn in range(4):
        readings = _read(recognizer, [np.rot90(one, turn) for one in grid.pictures.flat[chosen]])
        # A long number on its side is often taken for one symbol, so each symbol counts.
        lengths = np.array([len(reading.text) * _is_read(reading) for reading in readings])
        trust = np.array([reading.confidence for reading in readings])
        if (texts := labels(np.rot90(numbers, turn).shape)) is not None:
            trust = np.rot90(texts, -turn).flat[chosen] == [reading.text for reading in readings]
        scores[turn], most = lengths @ trust, max(most, lengths.sum())
    return scores / most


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
