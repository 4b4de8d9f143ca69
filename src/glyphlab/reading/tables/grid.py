"""A table's cells before they are read: where they lie, and a picture of each one's writing."""

from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from glyphlab.reading.tables.layout import Layout
from glyphlab.reading.tables.marks import boxes_of, widened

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

    def turned(self, quarters: int) -> "Grid":
        pictures = np.rot90(self.pictures, quarters).copy()
        for place, picture in np.ndenumerate(pictures):
            pictures[place] = None if picture is None else np.rot90(picture, quarters)
        corners, quarters = np.rot90(self.corners, quarters), (self.quarters + quarters) % 4
        return replace(self, corners=corners, pictures=pictures, quarters=quarters)


def cell_pictures(layout: Layout, flat: np.ndarray) -> np.ndarray:
    """`Grid.pictures`, from the (h, w, 3) picture of the layout's sheet."""
    sheet, xs, ys = layout.sheet, layout.xs, layout.ys
    size, slack = sheet.size, sheet.size // 5
    smooth = cv2.blur(sheet.writing, (3, 3))
    usual = np.quantile(smooth[sheet.ink > 0], 0.8) if sheet.ink.any() else 255
    # Each mark belongs to the cell that holds most of it, so writing may stray over an edge.
    count, marks, _, middles = cv2.connectedComponentsWithStats(sheet.ink)
    rows, columns = np.searchsorted(ys, middles[:, 1]) - 1, np.searchsorted(xs, middles[:, 0]) - 1
    pictures = np.full((len(ys) - 1, len(xs) - 1), None, object)
    for row, column in np.ndindex(pictures.shape):
        left, top = max(xs[column] - size, 0), max(ys[row] - size, 0)
        around = np.s_[top : ys[row + 1] + size, left : xs[column + 1] + size]
        cell = np.array([xs[column], ys[row], xs[column + 1], ys[row + 1]]) - [left, top] * 2
        near = marks[around]
        inside = _mask(near.shape, cell)
        own = ((rows == row) & (columns == column))[near] & (near > 0)
        # A mark that fills two cells, as touching symbols do, is divided between them.
        core = np.bincount(near[_mask(near.shape, cell, -slack)], minlength=count)
        own |= inside & (near > 0) & (core > 0.06 * size**2)[near]
        own &= _mask(near.shape, cell, 2 * slack)
        box = _writing_box(own, smooth[around] > _FAINTEST * usual, cell, size)
        if box is not None:
            foreign = ((near > 0) & ~own).view(np.uint8)
            unwanted = (
                widened(foreign, 2, 2) | sheet.ruling[around] | ~_mask(near.shape, cell, slack)
            )
            unwanted &= 1 - widened(own.view(np.uint8), 1, 1) * (1 - sheet.ruling[around])
            pictures[row, column] = _cropped(flat[around], unwanted > 0, own, box, size)
    return pictures


def _mask(shape: tuple[int, ...], box: np.ndarray, grown: int = 0) -> np.ndarray:
    left, top, right, bottom = (box + np.array([-grown, -grown, grown, grown])).clip(0)
    mask = np.zeros(shape, bool)
    mask[top:bottom, left:right] = True
    return mask


def _writing_box(
    own: np.ndarray, dark: np.ndarray, cell: np.ndarray, size: int
) -> np.ndarray | None:
    """The box around a cell's writing, which leaves out specks and the remains of rules."""
    if not (own & dark).any():
        return None
    boxes = boxes_of(own.view(np.uint8))
    sides, middles = boxes[:, 2:] - boxes[:, :2], (boxes[:, :2] + boxes[:, 2:]) / 2
    inset = np.minimum(middles - cell[:2], cell[2:] - middles)
    remains = ((inset < 0.2 * size) & (sides < 0.25 * size)).any(axis=1)
    symbols = ~remains & (sides.max(axis=1) > 0.4 * size)
    if not symbols.any():
        return None
    low, high = boxes[symbols, :2].min(axis=0), boxes[symbols, 2:].max(axis=0)
    # A point or a minus sign is small, and stands close by.
    symbols |= ~remains & ((middles > low - 0.6 * size) & (middles < high + 0.6 * size)).all(axis=1)
    return np.concatenate([boxes[symbols, :2].min(axis=0), boxes[symbols, 2:].max(axis=0)])


def _cropped(
    picture: np.ndarray, unwanted: np.ndarray, ink: np.ndarray, box: np.ndarray, size: int
) -> np.ndarray:
    """The box with margins, with paper in place of all that is unwanted."""
    sides = box[2:] - box[:2]
    margins = (np.maximum(size - sides, 0) / 2 + _MARGIN * max(sides.min(), size)).astype(int)
    shape, start = tuple((sides + 2 * margins).tolist()), box[:2] - margins
    move = np.array([[1, 0, -start[0]], [0, 1, -start[1]]], np.float32)
    picture, wanted, ink = (
        cv2.warpAffine(layer, move, shape, flags=cv2.INTER_NEAREST)
        for layer in (picture, (~unwanted).view(np.uint8), ink.view(np.uint8))
    )
    bare = picture[wanted > widened(ink, 1, 1)]
    paper = np.median(bare if len(bare) else picture[0], axis=0).astype(np.float32)
    share = cv2.blur(wanted.astype(np.float32), (3, 3))[..., None] * wanted[..., None]
    return (paper + share * (picture - paper)).round().astype(np.uint8)
