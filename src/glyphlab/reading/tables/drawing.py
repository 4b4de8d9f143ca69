"""Pictures that show what was found."""

from collections.abc import Sequence

import cv2
import numpy as np

from glyphlab.reading.tables.results import Table

_LARGEST, _OTHER, _DOUBTFUL = (0, 90, 255), (0, 160, 80), (255, 170, 0)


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
