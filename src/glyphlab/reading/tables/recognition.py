"""Reading the tables on a page, cell by cell."""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from glyphlab import cores
from glyphlab.reading.recognizer import Recognizer
from glyphlab.reading.results import NO_FIT, Reading
from glyphlab.reading.tables.finder import find_grids
from glyphlab.reading.tables.grid import Grid
from glyphlab.reading.tables.results import Cell, Table, box_around
from glyphlab.reading.tables.views import first_view, is_blurred, second_view
from glyphlab.reading.tables.voting import is_read, usual_form, voted

_SURE = 0.98  # A cell below this confidence is read a second time.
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
        lengths = np.array([len(reading.text) * is_read(reading) for reading in readings])
        trust = np.array([reading.confidence for reading in readings])
        if (texts := labels(np.rot90(numbers, turn).shape)) is not None:
            trust = np.rot90(texts, -turn).flat[chosen] == [reading.text for reading in readings]
        scores[turn], most = lengths @ trust, max(most, lengths.sum())
    return scores / most


def _read(
    recognizer: Recognizer,
    pictures: Sequence[np.ndarray],
    view: Callable[[np.ndarray], np.ndarray] = first_view,
) -> list[Reading]:
    def read(part: slice) -> list[Reading]:
        views = [view(picture) for picture in pictures[part]]
        if recognizer.channels == 1:
            views = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in views]
        return recognizer.read(views)

    parts = cores.thread_map(read, list(cores.slices(len(pictures), 16)))
    return [reading for part in parts for reading in part]


def _table(recognizer: Recognizer, grid: Grid) -> Table:
    rows, columns = map(range, grid.shape)
    boxes = [[box_around(grid.corners[r : r + 2, c : c + 2]) for c in columns] for r in rows]
    cells = [[Cell("", 1.0, "blank", "", box) for box in row] for row in boxes]
    pictures = {place: grid.pictures[place] for place in grid.filled}
    first = dict(zip(pictures, _read(recognizer, [*pictures.values()]), strict=True))
    doubtful = [place for place, r in first.items() if r.status != "ok" or r.confidence < _SURE]
    blurred = [is_blurred(pictures[place]) for place in doubtful[:_SAMPLED]]
    view = partial(second_view, blurred=2 * sum(blurred) > len(blurred))
    again = _read(recognizer, [pictures[place] for place in doubtful], view)
    second = dict(zip(doubtful, again, strict=True))
    forms = [usual_form([first[r, c] for r in rows if (r, c) in first]) for c in columns]
    for row, column in pictures:
        readings = [own[row, column] for own in (first, second) if (row, column) in own]
        # The first row may hold headings.
        cells[row][column] = voted(cells[row][column], readings, forms[column] if row else None)
    return Table(cells, grid.corners, 90 * grid.quarters)
