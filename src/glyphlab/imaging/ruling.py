"""Finding and erasing the printed lines of ruled or squared paper, boxes and underlines."""

from dataclasses import dataclass

import numpy as np

from glyphlab.imaging.measures import quantile, runs
from glyphlab.imaging.morphology import connected_parts, dilated

_STEEPEST = 0.2  # Rise over run.
_MOST_LINES = 120
_MOST_POINTS = 20_000
_SHORTEST = 0.3  # Of the picture's width.


@dataclass(frozen=True)
class _Line:
    """`rows` is the line's middle at each of `columns`."""

    columns: np.ndarray
    rows: np.ndarray
    thickness: float
    crosses_picture: bool

    def passes(self, x: float, y: float) -> bool:
        reach = 2 * self.thickness + 3
        beside = self.columns[0] - 3 * reach <= x <= self.columns[-1] + 3 * reach
        return bool(beside and abs(np.interp(x, self.columns, self.rows) - y) <= reach)


def erase_ruling(depth: np.ndarray, floor: float) -> np.ndarray:
    """`depth` without printed lines. Strokes that cross a line stay whole."""
    marked = depth > floor
    across = _lines(marked)
    down = [line for line in _lines(marked.T) if line.crosses_picture]
    if not across and not down:
        return depth
    if (unboxed := _without_boxes(depth, floor, across)) is not None:
        return unboxed
    # A symbol's own strokes can be long and straight, so lines are judged against what is left.
    rest = floor < _erased(_erased(depth, floor, across).T, floor, down).T
    if len(across) + len(down) > 4:
        height = 0.0
    else:
        writing = rest if len(across) > 1 else _erased(depth, floor, across) > floor
        height = _tallest(writing)
        if height < 0.04 * len(depth) and len(across) == 1:
            return depth  # The line is all there is: a dash.
        # With nothing but dots and bars beside it, a line underlines nothing: it is part of = or ÷.
        upright = _tallest(writing, flattest=0.25)
        across = [a for a in across if a.crosses_picture or upright > 4 * a.thickness]
        down = [
            line
            for line in down
            if len(line.columns) > max(1.6 * _tallest(rest), 25 * line.thickness)
            and (across or rest.sum() > len(line.columns) * line.thickness)
        ]
    across = [a for a in across if len(a.columns) > (1.25 if a.crosses_picture else 3) * height]
    return _erased(_erased(depth, floor, across).T, floor, down).T


def _without_boxes(depth: np.ndarray, floor: float, across: list[_Line]) -> np.ndarray | None:
    """If lines are joined by upright bars into boxes that hold ink, `depth` without them all."""
    sides = [line for line in across if not line.crosses_picture]
    if len(sides) < 2:
        return None
    depth = _erased(depth, floor, across)
    labels, boxes = connected_parts(depth > floor)
    bars, heights = [], [0]
    for label, (rows, columns) in enumerate(boxes, 1):
        height, x = rows.stop - rows.start, (columns.start + columns.stop) / 2
        slim = columns.stop - columns.start < _STEEPEST * height + 3 * sides[0].thickness
        if slim and all(any(s.passes(x, y) for s in sides) for y in (rows.start, rows.stop)):
            bars += [label] * (height > 8 * sides[0].thickness)
        else:
            heights.append(height)
    if len(bars) < 2 or max(heights) < 6 * sides[0].thickness:
        return None
    depth[dilated(np.isin(labels, bars), 3)] = 0
    return depth


def _tallest(marked: np.ndarray, flattest: float = 0.0) -> float:
    """Of the marks whose height is at least `flattest` times their width."""
    boxes = connected_parts(marked)[1]
    sizes = ((rows.stop - rows.start, columns.stop - columns.start) for rows, columns in boxes)
    return max((height for height, width in sizes if height >= flattest * width), default=0)


def _lines(marked: np.ndarray) -> list[_Line]:
    """The long, unbroken, nearly level lines: a Hough transform of the middles of thin runs."""
    h, w = marked.shape
    x, tops, lengths = runs(marked)
    thin = lengths <= max(3, w / 20)
    x, y, lengths = x[thin], (tops + (lengths - 1) / 2)[thin], lengths[thin]
    if len(x) < _SHORTEST * w or w < 40:
        return []
    band = max(1.0, w / 250)
    slopes = np.linspace(-_STEEPEST, _STEEPEST, 2 * int(_STEEPEST * w / band / 2) + 1)
    step = 1 + len(x) // _MOST_POINTS
    lift, bins = _STEEPEST * w / 2 + band, int((h + _STEEPEST * w) / band) + 4
    cells = ((y[::step] + lift - slopes[:, None] * (x[::step] - w / 2)) / band).astype(np.intp)
    cells += bins * np.arange(len(slopes))[:, None]
    votes = np.bincount(cells.ravel(), minlength=bins * len(slopes))
    near = dilated(marked, 3, 1)
    free, lines = np.ones(len(x), bool), []
    for _ in range(_MOST_LINES):
        pairs = votes[:-1] + votes[1:]
        if pairs[best := int(pairs.argmax())] * step < 0.8 * _SHORTEST * w:
            break
        rows = (best % bins + 1) * band - lift + slopes[best // bins] * (np.arange(w) - w / 2)
        voters = free & (np.abs(y - rows[x]) <= 1.01 * band)
        if len(np.unique(x[voters])) < 8:
            break
        on = voters
        for reach in (2 * band, 2 * band, band):  # Paper bends, and lenses bend it further.
            degree = 2 if np.ptp(x[on]) > w / 2 and w > 200 else 1
            rows = np.polyval(np.polyfit(x[on] / w, y[on], degree), np.arange(w) / w)
            close = free & (np.abs(y - rows[x]) <= reach)
            on = close if len(np.unique(x[close])) >= 8 else on
        spent = voters | on
        np.subtract.at(votes, cells[:, spent[::step]].ravel(), 1)
        free &= ~spent
        if line := _unbroken_part(near, rows, quantile(lengths[on])):
            lines.append(line)
    return lines


def _unbroken_part(marked: np.ndarray, rows: np.ndarray, thickness: float) -> _Line | None:
    h, w = marked.shape
    inside = (rows > -1) & (rows < h)
    inked = inside & marked[np.rint(rows).astype(int).clip(0, h - 1), np.arange(w)]
    if inked.sum() > 0.88 * inside.sum() and inked[inside][[2, -3]].all():
        columns, crosses = np.flatnonzero(inside), True
    else:
        _, starts, lengths = runs(dilated(inked[:, None], 1 + 2 * (w // 300), 1))
        if not len(lengths):
            return None
        columns, crosses = starts[lengths.argmax()] + np.arange(lengths.max()), False
    if len(columns) < max(_SHORTEST * w, (15 if crosses else 30) * thickness):
        return None
    return _Line(columns, rows[columns], thickness, crosses)


def _erased(depth: np.ndarray, floor: float, lines: list[_Line]) -> np.ndarray:
    depth = depth.copy() if lines else depth
    for line in lines:
        reach = int(line.thickness / 2 + 2 + min(depth.shape[1], 1200) / 400)
        rows = np.rint(line.rows).astype(int) + np.arange(-reach - 1, reach + 2)[:, None]
        inside = (rows >= 0) & (rows < len(depth))
        rows = rows.clip(0, len(depth) - 1)
        strip = depth[rows, line.columns] * inside
        level = quantile(strip[1:-1].max(axis=0))
        # The pen is wherever a stroke arrives from outside, or the line is thicker or darker.
        marked = strip > max(floor, 0.5 * level)
        thicker = marked.sum(axis=0) > quantile(marked.sum(axis=0)) * 1.3 + 1
        through = marked[:2].all(axis=0) | marked[-2:].all(axis=0)
        kept = (thicker | through) & (marked | (strip > floor)) | (strip > 1.5 * level)
        gone = inside & ~kept
        gone[[0, -1]] = False
        depth[rows[gone], np.broadcast_to(line.columns, rows.shape)[gone]] = 0
    return depth
