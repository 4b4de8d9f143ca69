"""Pictures that show what was found."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from glyphlab.reading.tables.grid import Grid
from glyphlab.reading.tables.results import Table

_LARGEST, _OTHER, _DOUBTFUL = (0, 90, 255), (0, 160, 80), (255, 170, 0)
_TILE, _BACKDROP = 48, (220, 220, 220)


def with_grids(picture: np.ndarray, tables: Sequence[Table]) -> np.ndarray:
    """The page with each table's grid, the first in blue, and with doubtful cells in orange."""
    page, width = picture.copy(), max(round(max(picture.shape) / 1000), 1)
    for table in tables:
        for row, column in np.ndindex(table.shape):
            if table.cells[row][column].is_doubtful:
                outline = table.corners[
                    row + np.array([0, 0, 1, 1]), column + np.array([0, 1, 1, 0])
                ]
                cv2.fillConvexPoly(page, outline.round().astype(np.int32), _DOUBTFUL)
    page = cv2.addWeighted(page, 0.35, picture, 0.65, 0)
    for table in tables:
        corners = table.corners.round().astype(np.int32)
        lines = [np.ascontiguousarray(line) for line in (*corners, *corners.swapaxes(0, 1))]
        cv2.polylines(
            page, lines, False, _LARGEST if table is tables[0] else _OTHER, width, cv2.LINE_AA
        )
    return page


def contact_sheet(grid: Grid, cells: Mapping[tuple[int, int], str | None]) -> np.ndarray:
    """The pictures of these cells in their rows and columns, each above its label."""
    pictures = [grid.pictures[place] for place in cells]
    shape = np.median([picture.shape[1] / len(picture) for picture in pictures] or 1)
    width, caption = int(_TILE * np.clip(shape, 1, 6)), 14 * any(cells.values())
    across, down = width + 2, _TILE + caption + 2
    sheet = Image.new("RGB", (grid.shape[1] * across, grid.shape[0] * down), _BACKDROP)
    pen = ImageDraw.Draw(sheet)
    for ((row, column), label), picture in zip(cells.items(), pictures, strict=True):
        tile = ImageOps.pad(Image.fromarray(picture), (width, _TILE), color=_BACKDROP)
        sheet.paste(tile, (column * across + 1, row * down + 1))
        # The built-in font has few letters, so others are shown by their code points.
        text = (label or "").encode("ascii", "backslashreplace").decode()[: width // 6]
        pen.text((column * across + 3, row * down + _TILE + 2), text, _LARGEST)
    return np.asarray(sheet)
