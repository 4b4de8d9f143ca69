"""Finding the rows on a page, from a learned map of their middles and their heights."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.model.row_input import HEIGHT, USUAL_ROW
from glyphlab.model.rows import row_maps
from glyphlab.reading.ctc.crops import Crop

MOST_ROWS = 4000
_FIRST_PIXELS, _MOST_PIXELS = 200_000, 3_000_000  # Of the page, as the detector sees it.
_BEST_HEIGHTS = 12, 36  # Other rows are looked for again, at a scale that gives them the usual one.
_STRIDE = 4
_LEAST_PEAK = 0.6
# In heights of the row.
_MARGINS, _SPACE = (0.55, 0.3), 2.5


@dataclass(frozen=True, eq=False)
class Piece:
    """A run of writing: (n, 2) x and y along its middle, and its height, in the picture."""

    points: np.ndarray
    height: float


def find_rows(picture: np.ndarray) -> list[list[Crop]]:
    """Each line's crops from left to right, from the top line down."""
    pieces = find_pieces(picture)
    turn = _tilt(pieces)
    return [[cut(picture, piece, turn) for piece in line] for line in _lines(pieces, turn)]


def main_row(picture: np.ndarray) -> Crop | None:
    """The largest row of a picture that holds little else, framed as the row model likes it."""
    scale = 3 * USUAL_ROW / len(picture)
    if not (
        pieces := _pieces(picture, min(scale, _FIRST_PIXELS / (3 * USUAL_ROW * picture.shape[1])))
    ):
        return None
    largest = max(pieces, key=lambda piece: len(piece.points) * piece.height)
    level, reach = largest.points[:, 1].mean(), 0.5 * largest.height
    points = [piece.points for piece in pieces if abs(piece.points[:, 1].mean() - level) < reach]
    return cut(picture, Piece(np.vstack(points), largest.height), 0.0)


def all_ink(picture: np.ndarray) -> Crop | None:
    """The part that stands out from a plain ground, if that is much lower than the picture."""
    grey = cv2.cvtColor(np.ascontiguousarray(picture), cv2.COLOR_RGB2GRAY)
    contrast = cv2.absdiff(grey, np.full_like(grey, np.median(grey[::4, ::4])))
    x, y, width, height = cv2.boundingRect((contrast > contrast.max() / 2).view(np.uint8))
    if not _STRIDE < height < len(picture) / 2:
        return None
    middle = np.array([[x, y + 0.3 * height], [x + width, y + 0.3 * height]])
    return cut(picture, Piece(np.vstack([middle, middle + np.array([0, 0.4 * height])]), height), 0)


def find_pieces(picture: np.ndarray) -> list[Piece]:
    area = picture.shape[0] * picture.shape[1]
    scale = min(math.sqrt(_FIRST_PIXELS / area), 2)
    pieces = _pieces(picture, scale)
    # Where nothing is found, the writing may be too large to see, or too small.
    for other in [] if pieces else [scale / 3, min(2.5 * scale, 1)]:
        if pieces := _pieces(picture, scale := other):
            break
    if pieces:
        heights = np.repeat([p.height for p in pieces], [len(p.points) for p in pieces])
        if not _BEST_HEIGHTS[0] <= (usual := float(np.median(heights))) * scale <= _BEST_HEIGHTS[1]:
            pieces = (
                _pieces(picture, min(USUAL_ROW / usual, math.sqrt(_MOST_PIXELS / area))) or pieces
            )
    if len(pieces) > MOST_ROWS:
        raise GlyphlabError(
            f"The picture has over {MOST_ROWS:,} rows, the limit. Crop or divide it."
        )
    return pieces


def _resized(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    while picture.shape[1] >= 4 * width and len(picture) >= 4 * height:  # Halving is fastest.
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    how = cv2.INTER_AREA if height < len(picture) else cv2.INTER_LINEAR
    return cv2.resize(picture, (width, height), interpolation=how)


def _pieces(picture: np.ndarray, scale: float) -> list[Piece]:
    down, across = (max(round(side * scale / _STRIDE), 2) for side in picture.shape[:2])
    chance, heights = row_maps(_resized(picture, across * _STRIDE, down * _STRIDE))
    cell = np.array([picture.shape[1] / across, len(picture) / down])
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(
        (chance > 0.4).view(np.uint8), connectivity=4
    )
    pieces = []
    for label, (left, top, width, height, _) in enumerate(boxes[1:].tolist(), 1):
        y, x = np.nonzero(labels[top : top + height, left : left + width] == label)
        y, x = y + top, x + left
        if chance[y, x].max() > _LEAST_PEAK:
            own = np.average(heights[y, x], weights=chance[y, x]) * cell[1] / _STRIDE
            pieces.append(Piece((np.column_stack([x, y]) + 0.5) * cell, float(own)))
    return pieces


def _tilt(pieces: list[Piece]) -> float:
    """The angle at which the rows run, as far as they are long enough to show it."""
    sums = np.zeros((2, 2))
    for piece in pieces:
        if np.ptp(piece.points[:, 0]) > 2 * piece.height:
            centred = piece.points - piece.points.mean(axis=0)
            sums += centred.T @ centred
    return math.atan2(sums[0, 1], sums[0, 0])


def _rotation(turn: float) -> np.ndarray:
    """Takes (along, down) a row to (x, y)."""
    return np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])


def _lines(pieces: list[Piece], turn: float) -> list[list[Piece]]:
    """Neighbours in a line become one piece, so that the row model decides on the space."""
    lines: list[list[Piece]] = []
    tails = np.empty((len(pieces), 2))  # Where each line ends so far: along and down.
    upright = [(piece.points @ _rotation(turn), piece) for piece in pieces]
    for points, piece in sorted(upright, key=lambda pair: pair[0][:, 0].min()):
        along, down = points.T
        head, tail = (
            down[abs(along - end) <= piece.height].mean() for end in (along.min(), along.max())
        )
        offsets = np.abs(tails[: len(lines), 1] - head)
        at = int(offsets.argmin()) if lines else 0
        height = max(piece.height, lines[at][-1].height) if lines else 0
        if not lines or offsets[at] > 0.6 * height:
            at = len(lines)
            lines.append([piece])
        elif along.min() - tails[at, 0] < _SPACE * height:
            lines[at][-1] = Piece(np.vstack([lines[at][-1].points, piece.points]), height)
            if along.max() < tails[at, 0]:
                continue
        else:
            lines[at].append(piece)
        tails[at] = along.max(), tail
    return [lines[at] for at in np.argsort(tails[: len(lines), 1])]


def cut(picture: np.ndarray, piece: Piece, turn: float) -> Crop:
    """The piece with margins, turned level."""
    if np.ptp(piece.points[:, 0]) > 3 * piece.height:
        turn = _tilt([piece])
    points = piece.points @ _rotation(turn)
    # The points cover the middle two fifths of the row's height.
    margins = np.add(_MARGINS, (0, 0.32)) * piece.height
    low, high = points.min(axis=0) - margins, points.max(axis=0) + margins
    step = max((high - low)[1] / (2 * HEIGHT), 1)
    width, height = np.ceil((high - low) / step).astype(int).tolist()
    matrix = np.column_stack([_rotation(turn) * step, _rotation(turn) @ low])
    corners = matrix @ [[0, 0, width, width], [0, height] * 2, [1] * 4]
    left, top = np.maximum(corners.min(axis=1), 0).astype(int)
    right, bottom = np.ceil(corners.max(axis=1)).astype(int)
    region = picture[top : bottom + 1, left : right + 1]
    small = _resized(region, *(max(round(side / step), 1) for side in region.shape[1::-1]))
    factors = np.divide(small.shape[1::-1], region.shape[1::-1])[:, None]
    into_small = (matrix - [[0, 0, left], [0, 0, top]]) * factors
    flags, edge = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    pixels = cv2.warpAffine(small, into_small, (width, height), flags=flags, borderMode=edge)
    return Crop(pixels, matrix, (picture.shape[0], picture.shape[1]))
