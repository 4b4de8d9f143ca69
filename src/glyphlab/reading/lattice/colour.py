"""Reading with a colour classifier: candidates are found in grey, and cut again in colour."""

from dataclasses import replace
from typing import Literal

import numpy as np

from glyphlab.imaging.convention import Convention
from glyphlab.imaging.hues import departure, paper_colour
from glyphlab.imaging.prepare import bring_to, fitted, with_margins
from glyphlab.reading.lattice.decoding import Box, Lattice
from glyphlab.reading.lattice.shapes import find_shapes

Found = Literal["tiles", "cells", "apart"]


def find_coloured_shapes(picture: np.ndarray, convention: Convention) -> Lattice | None:
    """As `find_shapes`, by how far each pixel's colour is from the background's."""
    if convention.kind == "photos":  # They may reach the top and the bottom, but not the ends.
        away = np.abs(picture - np.median(picture[:, [0, -1]], axis=(0, 1)).astype(np.int16))
        marks = away.max(axis=2).astype(np.uint8)
    else:
        marks = departure(picture)
    lattice = find_shapes(marks, replace(convention, channels=1, paper=0, ink=255))
    return lattice and recut(lattice, picture, convention, "apart")


def recut(lattice: Lattice, picture: np.ndarray, convention: Convention, found: Found) -> Lattice:
    """`lattice` with its images in colour."""
    paper, (h, w) = paper_colour(picture), convention.size

    def image(box: Box) -> np.ndarray:
        x, y, width, height = box
        part = picture[y : y + height, x : x + width]
        if found != "apart":
            return bring_to(convention, part) if found == "cells" else fitted(part, (h, w))
        if len(picture) == h and width <= w:  # In a strip of its height, a shape keeps its size.
            framed = np.full((h, w, 3), paper)
            framed[:, (w - width) // 2 :][:, :width] = picture[:, x : x + width]
            return framed
        return fitted(with_margins(part, paper, convention), (h, w))

    lattice.images = [image(edge.box) for edge in lattice.symbols if edge.box]
    return lattice
