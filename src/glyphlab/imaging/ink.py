"""The pen strokes in a picture, as separate marks."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from glyphlab.imaging.measures import quantile, stroke_width
from glyphlab.imaging.morphology import connected_parts, dilated
from glyphlab.imaging.paper import SMALLEST_CELL, depth_of_ink, strongest
from glyphlab.imaging.ruling import erase_ruling

_WORKING_PIXELS, _WORKING_SIDE = 900_000, 6000
_MOST_MARKS = 5000  # The heaviest are kept. More than this is texture, not writing.
_MOST_OVERLAP = 8  # Nor do the boxes of writing cover a picture many times over.


@dataclass(frozen=True, eq=False)
class Mark:
    """Some ink, from 0 to 1, and where its first pixel lies."""

    ink: np.ndarray
    top: int
    left: int

    @property
    def height(self) -> int:
        return self.ink.shape[0]

    @property
    def width(self) -> int:
        return self.ink.shape[1]

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def mass(self) -> float:
        return float(self.ink.sum())

    @property
    def stroke(self) -> float:
        return float(stroke_width(np.pad(self.ink, 1)))

    def distance(self, other: "Mark") -> float:
        """Between the two boxes."""
        down = max(self.top - other.bottom, other.top - self.bottom, 0)
        return math.hypot(down, max(self.left - other.right, other.left - self.right, 0))


def joined(marks: list[Mark]) -> Mark:
    if len(marks) == 1:
        return marks[0]
    top, left = min(m.top for m in marks), min(m.left for m in marks)
    shape = max(m.bottom for m in marks) - top, max(m.right for m in marks) - left
    ink = np.zeros(shape, np.float32)
    for m in marks:
        place = ink[m.top - top : m.bottom - top, m.left - left : m.right - left]
        np.maximum(place, m.ink, out=place)
    return Mark(ink, top, left)


def usual_height(marks: list[Mark]) -> float:
    """The height of the mark that holds the middle of the ink, so that dots count for little."""
    marks = sorted(marks, key=lambda m: m.height)
    mass = np.cumsum([m.mass for m in marks])
    return marks[int(np.searchsorted(mass, 0.55 * mass[-1]))].height


def find_marks(grey: np.ndarray) -> tuple[list[Mark], int]:
    """The connected marks, heaviest first, and the factor by which the picture was reduced."""
    factor = math.ceil(max(math.sqrt(grey.size / _WORKING_PIXELS), max(grey.shape) / _WORKING_SIDE))
    if factor > 1:
        grey = np.asarray(Image.fromarray(grey).reduce(factor))
    if min(grey.shape) < 3:
        return [], factor
    depth, floor = depth_of_ink(grey)
    depth = erase_ruling(depth, max(floor, 0.16 * strongest(depth)))
    marks = _marks(depth, floor)
    if clutter := _clutter(marks, grey.shape):
        for m in clutter:  # It may be darker than the writing, which then has to be found anew.
            margin = 2 + int(math.sqrt(grey.size) / 200)
            top, left = max(m.top - margin, 0), max(m.left - margin, 0)
            place = depth[top : m.bottom + margin, left : m.right + margin]
            near = np.zeros(place.shape, bool)
            near[m.top - top :, m.left - left :][: m.height, : m.width] = m.ink > 0
            place[dilated(near, 2 * margin + 1)] = 0
        marks = _marks(depth, floor)
        clutter = _clutter(marks, grey.shape)
    return [m for m in marks if m not in clutter], factor


def _marks(depth: np.ndarray, floor: float) -> list[Mark]:
    """Hysteresis: faint ink counts where it is joined to strong ink."""
    peak = strongest(depth)
    if peak < 1.7 * floor:
        return []
    level = quantile(depth[depth > max(floor, 0.4 * peak)], 0.8)
    low = max(floor, 0.25 * level)
    labels, boxes = connected_parts(depth > low)
    strong = np.bincount(labels[depth > max(1.6 * floor, 0.5 * level)], minlength=len(boxes) + 1)
    marks, room = [], _MOST_OVERLAP * depth.size
    for at in np.argsort(-strong[1:], kind="stable")[: min(np.count_nonzero(strong), _MOST_MARKS)]:
        rows, columns = boxes[at]
        own = np.where(labels[rows, columns] == at + 1, depth[rows, columns], 0)
        if (room := room - own.size) < 0:
            break
        # Against the ink nearby, so that a stroke keeps its width where the pen ran lightly.
        reach = 2 * int(2 + max(own.shape) / 40) + 1
        nearby = np.clip(dilated(own, reach), max(0.55 * level, 1.5 * low), None)
        ink = np.clip((own / nearby - 0.3) / 0.45, 0, 1)
        marks.append(Mark(ink.astype(np.float32, copy=False), rows.start, columns.start))
    longest = max((max(m.ink.shape) for m in marks), default=0)
    return marks if longest >= max(3, math.sqrt(depth.size) / 100) else []


def _clutter(marks: list[Mark], shape: tuple[int, ...]) -> list[Mark]:
    """What comes in from the picture's edge and is unlike the writing: a table, a binding."""
    h, w = shape
    outer = [m for m in marks if min(m.top, m.left, h - m.bottom, w - m.right) == 0]
    inner = [m for m in marks if min(m.top, m.left, h - m.bottom, w - m.right) > 0]
    edges = [m for m in outer if _is_cell_edge(m, shape, 6 if inner else 12)]
    if edges and all(m in edges or max(m.ink.shape) < min(h, w) / 4 for m in outer):
        return edges  # Were they strokes of a tight crop, the rest of it would touch a side too.
    if not outer or not inner:
        return []
    height, stroke = usual_height(inner), inner[0].stroke
    if height < 3.5 * stroke or height > 0.6 * h:
        return []
    # A symbol that touches the edge has another beside it, which may touch the edge too.
    writing = [m for m in inner if m.height > 0.5 * height][:200]
    for m in sorted(outer[:200], key=lambda m: m.distance(writing[0])):
        if 0.6 < m.height / height < 1.7 and min(map(m.distance, writing)) <= 1.5 * height:
            writing.append(m)

    def is_unlike(m: Mark) -> bool:
        rows = slice(max(h // 4 - m.top, 0), max(3 * h // 4 - m.top, 0))
        columns = slice(max(w // 8 - m.left, 0), max(7 * w // 8 - m.left, 0))
        if m.ink[rows, columns].sum() > 0.1 * m.mass:
            return False
        if min(m.distance(other) for other in writing) > 1.5 * height:
            return True
        return m.stroke > 2.5 * stroke or m.height > 2.5 * height or m.width > 6 * m.height

    return list(filter(is_unlike, outer))


def _is_cell_edge(mark: Mark, shape: tuple[int, ...], parts: int) -> bool:
    """Whether a mark runs along most of a side, within one of so many `parts` from the edge."""
    h, w = shape
    band = math.ceil(min(h, w) / parts)
    rows = slice(max(band - mark.top, 0), max(h - band - mark.top, 0))
    columns = slice(max(band - mark.left, 0), max(w - band - mark.left, 0))
    long = min(h, w) >= SMALLEST_CELL and (mark.height > 0.7 * h or mark.width > 0.7 * w)
    return bool(long and mark.ink[rows, columns].sum() < 0.05 * mark.mass)


def main_symbol(marks: list[Mark]) -> Mark:
    """The heaviest mark with those that belong to it. The lighter a mark, the nearer it must be."""
    symbol, rest = marks[0], marks[1:200]
    while True:
        size, mass = max(symbol.ink.shape), symbol.mass
        near = [m for m in rest if symbol.distance(m) <= size * min(4 * m.mass / mass - 0.06, 1.2)]
        if not near:
            return symbol
        symbol, rest = joined([symbol, *near]), [m for m in rest if m not in near]
