"""Cutting a mark wherever two symbols might touch. The model later decides which cuts are real."""

import numpy as np

from glyphlab.imaging.ink import Mark

_CELLS = 28  # Cuts are planned on an upright grid with so many cells to the line's height.
_NARROWEST = 0.6  # Of that height. A narrower mark is not cut.
_SPACING = 3.5  # Cells between cuts.
_SWERVE = 0.3  # The cost of a step sideways, in cells of ink.


def cut(mark: Mark, height: float, slant: float, stroke: float) -> list[Mark]:
    """The pieces from left to right. Neighbours share the ink along their cut."""
    y, x = np.nonzero(mark.ink)
    cell = max(height / _CELLS, 1.0)
    upright = x + slant * y
    upright = (upright - upright.min()) / cell
    if upright.max() * cell < _NARROWEST * height or mark.height < 0.3 * height:
        return [mark]
    rows, columns, values = (y / cell).astype(int), upright.astype(int), mark.ink[y, x]
    shape = rows.max() + 1, columns.max() + 1
    grid = np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1]).reshape(shape)
    grid = np.minimum(grid / (cell * min(cell, stroke)), 1)
    seams = _seams(grid, height / cell, max(stroke / cell, 1))
    if not seams:
        return [mark]
    edges = np.sort(seams, axis=0) + 0.5
    shared = 0.35 * stroke / cell
    pieces = []
    for at in range(len(edges) + 1):
        low = edges[at - 1][rows] if at else -np.inf
        high = edges[at][rows] if at < len(edges) else np.inf
        if ((upright >= low) & (upright < high)).any():
            own = (upright >= low - shared) & (upright < high + shared)
            top, left = y[own].min(), x[own].min()
            ink = np.zeros((y[own].max() + 1 - top, x[own].max() + 1 - left), np.float32)
            ink[y[own] - top, x[own] - left] = values[own]
            pieces.append(Mark(ink, mark.top + int(top), mark.left + int(left)))
    return pieces


def _seams(grid: np.ndarray, height: float, stroke: float) -> list[np.ndarray]:
    """Each cut's column in every row."""
    rows, width = grid.shape
    half = rows // 2
    above, below = _costs(grid[: half + 1]), _costs(grid[half:][::-1])
    through = above[-1] + below[-1] - grid[half]
    spacing = _SPACING * height / _CELLS
    seams: list[np.ndarray] = []
    left_of = grid.cumsum(axis=1)

    def offer(seam: np.ndarray) -> None:
        left = left_of[np.arange(rows), seam].sum()
        enough = min(left, grid.sum() - left) > 0.25 * height * stroke
        if enough and all(np.abs(seam - other).mean() >= 0.7 * spacing for other in seams):
            seams.append(seam)

    # Between symbols: the paths that cross the least ink.
    for column in _dips(through):
        if through[column] < 3.2 * stroke + 1:
            offer(np.array(_back(above, column)[::-1] + _back(below, column)[1:]))
    # Along a stroke that two symbols share, as a row of zeros does.
    weight = np.convolve(grid.sum(axis=0), [0.25, 0.5, 0.25], "same")
    for column in _dips(-weight):
        if min(column, width - column) > 0.35 * height and weight[column] > 0.3 * rows:
            offer(np.full(rows, column))
    return seams


def _dips(values: np.ndarray) -> list[int]:
    """The local minima, lowest first."""
    inner = values[1:-1]
    places = 1 + np.flatnonzero((inner <= values[:-2]) & (inner <= values[2:]))
    return places[np.argsort(values[places], kind="stable")].tolist()


def _costs(grid: np.ndarray) -> np.ndarray:
    """The least ink on a path from the first row to each cell."""
    costs = grid.copy()
    for row in range(1, len(grid)):
        last = costs[row - 1].copy()
        np.minimum(last[1:], costs[row - 1, :-1] + _SWERVE, out=last[1:])
        np.minimum(last[:-1], costs[row - 1, 1:] + _SWERVE, out=last[:-1])
        costs[row] += last
    return costs


def _back(costs: np.ndarray, column: int) -> list[int]:
    """The cheapest path from a cell in the last row to the first row."""
    path = [column]
    for row in costs[-2::-1].tolist():
        here = path[-1]
        options = [c for c in (here, here - 1, here + 1) if 0 <= c < len(row)]
        path.append(min((row[c] + _SWERVE * (c != here), c != here, c) for c in options)[2])
    return path
