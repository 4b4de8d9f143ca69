"""Finding solid shapes or photos that stand apart, in one row on a plain background."""

import math

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import Convention
from glyphlab.imaging.measures import border, bounds, centre_of_mass, quantile, runs
from glyphlab.imaging.prepare import bring_to
from glyphlab.reading.lattice.decoding import Box, Edge, Lattice

MOST_PARTS = 4000
_LONGEST_RUN = 4  # A shape may have gaps of its own, as a pair of shoes has.
_WIDEST = 1.1  # Of the frame that a training image would have in this picture.
_PLACES = np.linspace(-0.2, 0.2, 5)  # Of the range of places in the training images.
_GAP_COST, _SKIP_COST = 20.0, 60.0  # In nats, for a gap or a mark as large as that frame.


def find_shapes(grey: np.ndarray, convention: Convention) -> Lattice | None:
    """Each part between empty columns is a candidate, alone and with its close neighbours.

    None if the parts are not what the model knows, as when shapes touch or lie on tiles.
    """
    paper = round(quantile(border(grey) if convention.kind == "shapes" else grey[:, [0, -1]]))
    depth = np.abs(grey.astype(np.int16) - paper)
    marked = depth > max(depth.max() / 8, 8)
    _, lefts, widths = runs(np.asarray(marked.any(axis=0))[:, None])
    h, w = convention.size
    frame = w if len(grey) == h else np.ptp(bounds(marked)[:2]) / convention.extent * w / h
    if convention.kind == "photos":
        apart = len(grey) == h and len(widths) and (widths == w).all()
    else:
        apart = (widths <= _WIDEST * frame).all() and not _on_tiles(marked, paper, convention)
    if not apart:
        return None
    if len(lefts) > MOST_PARTS:
        raise GlyphlabError(f"The picture has over {MOST_PARTS:,} marks, the limit. Divide it.")

    def box(left: int, right: int) -> Box:
        top, bottom, *_ = bounds(marked[:, left:right])
        return left, int(top), right - left, int(bottom - top)

    ends = list(zip(lefts.tolist(), (lefts + widths).tolist(), strict=True))
    lattice = Lattice(end=len(ends))
    for at, (left, right) in enumerate(ends):
        side = float(np.sqrt(marked[:, left:right].sum() * w / h) / frame)
        lattice.skips.append(Edge(at, at + 1, -_SKIP_COST * side, box(left, right)))
        gaps, reach = 0, left
        for last, (start, end) in enumerate(ends[at : at + _LONGEST_RUN], at):
            if end - left > _WIDEST * frame:
                break
            gaps, reach = gaps + start - reach, end
            images = _as_images(grey[:, left:end], paper, convention)
            prior = -_GAP_COST * gaps / frame - math.log(len(images))
            lattice.symbols += [Edge(at, last + 1, prior, box(left, end))] * len(images)
            lattice.images += images
    return lattice


def _on_tiles(marked: np.ndarray, paper: int, convention: Convention) -> bool:
    """Whether each shape has a rectangle of the model's own paper, on another background."""
    if abs(paper - convention.paper) <= 24:  # Then the background is what stands out.
        return bool(marked[:, [0, -1]].mean(axis=0).max() > 0.75)
    top, bottom, *_ = bounds(marked)
    return bool(marked[[top, bottom - 1]].sum() > 1.5 * marked.any(axis=0).sum())


def _as_images(part: np.ndarray, paper: int, convention: Convention) -> list[np.ndarray]:
    """In a strip of the model's own height, a shape keeps its size and its level.

    Where it lay from side to side is lost, so if that varied in training, it is tried at several.
    """
    h, w = convention.size
    spare = w - part.shape[1]
    if len(part) != h or spare < 0:
        return [bring_to(convention, np.pad(part, 1 + max(part.shape) // 8, constant_values=paper))]
    if convention.kind == "photos":
        return [part]
    if (paper > 127) != (convention.paper > 127):
        part, paper = 255 - part, 255 - paper
    by_mass = centre_of_mass(np.abs(part - np.float32(paper)))[1]
    own = by_mass if convention.centring == "mass" else part.shape[1] / 2
    low, high = convention.ranges[0][4], convention.ranges[1][4]
    places = (convention.centre[1] + (high - low) * _PLACES) * w - own
    lefts = np.unique(np.rint(places).clip(0, spare).astype(int))
    return [np.pad(part, ((0, 0), (left, spare - left)), constant_values=paper) for left in lefts]
