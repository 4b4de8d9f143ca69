"""Cutting a picture into equal windows, as the boxes of a form or the wheels of a meter are."""

import numpy as np

from glyphlab.imaging.convention import Convention
from glyphlab.imaging.framing import frame
from glyphlab.imaging.ink import find_marks, main_symbol
from glyphlab.imaging.paper import depth_of_ink, strongest
from glyphlab.imaging.prepare import bring_to
from glyphlab.reading.lattice.decoding import Box, Edge, Lattice
from glyphlab.reading.results import cell_edges

_RIM = 0.22  # The share of a window, at each side, in which its printed box may lie.


def find_cells(grey: np.ndarray, convention: Convention, count: int) -> Lattice:
    """A symbol in each window that is not empty."""
    h, w = grey.shape
    edges, lattice = cell_edges(w, count), Lattice(end=count)
    for at in range(count):
        window = grey[:, edges[at] : edges[at + 1]]
        image, small = _symbol(window, convention)
        if image is not None:
            lattice.symbols.append(Edge(at, at + 1, 0.0, (edges[at], 0, window.shape[1], h)))
            lattice.images.append(image)
            continue
        lattice.skips.append(Edge(at, at + 1, 0.0))
        if small:
            lattice.signs.append((0, (edges[at] + small[0], *small[1:])))
    return lattice


def _symbol(window: np.ndarray, convention: Convention) -> tuple[np.ndarray | None, Box | None]:
    """The window's symbol; or else the box of a mark that is too small for one, if it has any."""
    if convention.kind != "strokes" or convention.holds_for(window):
        return bring_to(convention, window) if np.ptp(window) else None, None
    rows, columns = _inside_box(window)
    marks, factor = find_marks(inside := window[rows, columns])
    if not marks:
        return None, None
    mark = main_symbol(marks)
    x, y, width, height = (factor * n for n in (mark.left, mark.top, mark.width, mark.height))
    if max(width, height) < 0.15 * min(inside.shape):
        return None, (int(columns.start) + x, int(rows.start) + y, width, height)
    return frame(mark.ink, convention), None


def _inside_box(window: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns within the printed lines that run along the window's sides."""
    depth, floor = depth_of_ink(window)
    marked = depth > max(floor, 0.25 * strongest(depth))
    return _between_lines(marked), _between_lines(marked.T)


def _between_lines(marked: np.ndarray) -> slice:
    count = len(marked)
    thick = marked.copy()  # A line that is a little askew still fills a row of this.
    for shift in range(1, 2 + count // 80):
        thick[shift:] |= marked[:-shift]
        thick[:-shift] |= marked[shift:]
    lines = np.flatnonzero(thick.mean(axis=1) > 0.8)
    start = lines[lines < _RIM * count].max(initial=-1) + 1
    return slice(start, lines[lines > (1 - _RIM) * count].min(initial=count))
