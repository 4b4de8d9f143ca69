"""A table's cells before they are read: where they lie, and a picture of each one's writing."""

from dataclasses import dataclass, replace
from itertools import pairwise, product

import cv2
import numpy as np

from glyphlab.reading.tables.layout import Layout
from glyphlab.reading.tables.marks import widened

_MARGIN = 0.3  # Of the writing's height.
_FAINTEST = 0.3  # Of the usual writing's darkness. Print that shows through the page is fainter.


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of one table.

    Attributes
    ----------
    corners : (rows + 1, columns + 1, 2) x and y in the picture
    pictures : (rows, columns) objects: (h, w, 3) bytes without the rules; None for an empty cell
    quarters : how many quarter turns to the left it has been given
    """

    corners: np.ndarray
    pictures: np.ndarray
    is_ruled: bool
    quarters: int = 0

    @property
    def shape(self) -> tuple[int, int]:
        return self.pictures.shape

    @property
    def filled(self) -> list[tuple[int, int]]:
        """The row and column of each cell that is not empty."""
        return [
            (r, c) for r, c in product(*map(range, self.shape)) if self.pictures[r, c] is not None
        ]

    @property
    def area(self) -> float:
        """Without rules, stray words may span much of a page, so only the filled share counts."""
        outline = self.corners[[0, 0, -1, -1], [0, -1, -1, 0]].astype(np.float32)
        share = 1 if self.is_ruled else len(self.filled) / self.pictures.size
        return float(cv2.contourArea(outline)) * share

    def without_empty(self, rows: bool, columns: bool) -> "Grid":
        """Where no rules show an empty row or column, it was made of specks."""
        corners, pictures = self.corners, self.pictures
        for axis in np.flatnonzero([rows, columns]):
            kept = np.unique(np.array(self.filled)[:, axis])
            corners = corners.take([*kept, kept[-1] + 1], axis)
            pictures = pictures.take(kept, axis)
        return replace(self, corners=corners, pictures=pictures)

    def turned(self, quarters: int) -> "Grid":
        pictures = np.rot90(self.pictures, quarters).copy()
        for place, picture in np.ndenumerate(pictures):
            pictures[place] = None if picture is None else np.rot90(picture, quarters)
        corners, quarters = np.rot90(self.corners, quarters), (self.quarters + quarters) % 4
        return replace(self, corners=corners, pictures=pictures, quarters=quarters)


def cell_pictures(layout: Layout, flat: np.ndarray) -> np.ndarray:
    """`Grid.pictures`, from the (h, w, 3) picture of the layout's sheet."""
    writing, xs, ys = layout.writing, layout.xs, layout.ys
    size, slack = writing.size, writing.size // 5
    count, marks, stats, middles = cv2.connectedComponentsWithStats(writing.ink)
    boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    depths = cv2.blur(writing.darkness, (3, 3))[inked := writing.ink > 0]
    is_dark = np.zeros(count, bool)
    is_dark[marks[inked][depths > _FAINTEST * np.quantile(np.append(depths, 0), 0.8)]] = True
    pictures = np.full((len(ys) - 1, len(xs) - 1), None, object)
    for row, (top, bottom) in enumerate(pairwise(ys)):
        near = 1 + np.flatnonzero((boxes[1:, 1] < bottom) & (boxes[1:, 3] > top))
        for column, (left, right) in enumerate(pairwise(xs)):
            cell = np.array([left, top, right, bottom])
            own = near[_belong(boxes[near], middles[near], cell, size)]
            # Writing may stray a little over an edge.
            parts = boxes[own].clip(
                np.tile(cell[:2] - 2 * slack, 2), np.tile(cell[2:] + 2 * slack, 2)
            )
            if (box := _writing_box(parts, is_dark[own], cell, size)) is None:
                continue
            picture, labels, rules = (_cut(layer, box) for layer in (flat, marks, writing.rules))
            is_own = np.zeros(count, np.uint8)
            is_own[own] = 1
            ink = widened(is_own[labels], 1, 1)
            foreign = widened(((labels > 0) > ink).view(np.uint8), 2, 2) > ink
            pictures[row, column] = _cleared(picture, foreign | (rules > ink), ink)
    return pictures


def _belong(boxes: np.ndarray, middles: np.ndarray, cell: np.ndarray, size: int) -> np.ndarray:
    """Marks with their middle in the cell, and those that fill it and another, having touched."""
    inside = np.minimum(boxes[:, 2:], cell[2:]) - np.maximum(boxes[:, :2], cell[:2])
    fills = (inside.min(axis=1) > 0.3 * size) & (inside.max(axis=1) > 0.7 * size)
    fills &= (boxes[:, 2:] - boxes[:, :2]).max(axis=1) < 5 * size  # Not a crease or a stain.
    reaches = (inside > 0.6 * size) | (inside == boxes[:, 2:] - boxes[:, :2])
    return ((middles >= cell[:2]) & (middles < cell[2:])).all(axis=1) | fills & reaches.all(axis=1)


def _writing_box(
    boxes: np.ndarray, is_dark: np.ndarray, cell: np.ndarray, size: int
) -> np.ndarray | None:
    """The box around a cell's writing, with margins. Specks and remains of rules are no writing."""
    sides, middles = boxes[:, 2:] - boxes[:, :2], (boxes[:, :2] + boxes[:, 2:]) / 2
    inset = np.minimum(middles - cell[:2], cell[2:] - middles)
    remains = ((inset < 0.2 * size) & (sides < 0.25 * size)).any(axis=1)
    symbols = ~remains & is_dark & (sides.max(axis=1) > 0.4 * size)
    if not symbols.any():
        return None
    low, high = boxes[symbols, :2].min(axis=0), boxes[symbols, 2:].max(axis=0)
    # A point or a minus sign is small, and stands close by.
    symbols |= ~remains & ((middles > low - 0.6 * size) & (middles < high + 0.6 * size)).all(axis=1)
    low, high = boxes[symbols, :2].min(axis=0), boxes[symbols, 2:].max(axis=0)
    margins = np.maximum(size - (high - low), 0) / 2 + _MARGIN * max((high - low).min(), size)
    return np.concatenate([low - margins, high + margins]).astype(int)


def _cut(layer: np.ndarray, box: np.ndarray) -> np.ndarray:
    left, top, right, bottom = box.clip(0)
    return layer[top:bottom, left:right]


def _cleared(picture: np.ndarray, unwanted: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """With paper in place of what is unwanted."""
    wanted = (~unwanted).view(np.uint8)
    picture, bare = picture[: len(ink), : ink.shape[1]], wanted > widened(ink, 1, 1)
    # The darker half may be the blur of the writing.
    bare &= picture[..., 1] >= cv2.mean(picture, bare.view(np.uint8))[1]
    paper = np.empty_like(picture)
    paper[:] = np.round(cv2.mean(picture, bare.view(np.uint8) if bare.any() else None)[:3])
    share = cv2.blur(wanted.astype(np.float32), (3, 3)) * wanted
    return cv2.blendLinear(picture, paper, share, 1 - share)
