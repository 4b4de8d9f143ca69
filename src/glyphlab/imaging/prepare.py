"""Bringing a picture of one symbol to a convention."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageOps

from glyphlab.imaging.convention import Convention
from glyphlab.imaging.framing import frame
from glyphlab.imaging.measures import trimmed
from glyphlab.imaging.polarity import paper_of, plain_share

_THICKEST_PEN = 0.22  # Of a symbol's longer side.


def bring_to(convention: Convention, grey: np.ndarray) -> np.ndarray:
    """`grey` as one of the convention's own images. It stays as it is if it could be one."""
    if convention.holds_for(grey):
        return grey
    if convention.kind == "strokes":
        from glyphlab.imaging.ink import find_marks, main_symbol  # SciPy is slow to import.

        marks, factor = find_marks(grey)
        if not marks:
            return frame(np.zeros((1, 1)), convention)
        symbol = main_symbol(marks)
        h, w = np.divide(grey.shape, factor)
        fills_square = h == w and min(symbol.ink.shape) > 0.8 * h
        # Only a narrow symbol that was stretched to a square has so thick a stroke.
        stretched = fills_square and symbol.stroke > _THICKEST_PEN * h
        return frame(symbol.ink.repeat(2 if stretched else 1, axis=0), convention)
    if convention.kind == "shapes":
        if convention.is_reversed_in(grey[None])[0]:
            grey = 255 - grey
        if grey.shape != convention.size:
            grey = _around_shape(grey, convention)
    if grey.shape == convention.size:
        return grey
    h, w = convention.size
    return np.asarray(ImageOps.fit(Image.fromarray(grey), (w, h), Image.Resampling.HAMMING))


def _around_shape(grey: np.ndarray, convention: Convention) -> np.ndarray:
    """The shape on its plain background, with the convention's margins and proportions."""
    span = int(np.ptp(grey))
    if not span or plain_share(grey, 0.08 * span) < 0.6:
        return grey
    shape = trimmed((grey - paper_of(grey)) * np.sign(convention.ink - convention.paper), span / 8)
    factor = max(np.divide(shape.shape, convention.size)) / convention.extent
    sides = zip(convention.size, shape.shape, strict=True)
    room = [max(round(side * factor) - own, 0) for side, own in sides]
    shape = np.pad(shape.clip(0), [(r // 2, r - r // 2) for r in room])
    scale = (convention.ink - convention.paper) / max(shape.max(), 1)
    return (convention.paper + 0.5 + shape * scale).astype(np.uint8)


def is_raw_writing(sample: Sequence[np.ndarray], size: tuple[int, int]) -> bool:
    """Whether pictures show strokes on paper that no one has yet cropped and centred at `size`."""
    if not sample or min(size) < 16:
        return False
    if 2 * len(sized := [grey for grey in sample if grey.shape == size]) > len(sample):
        own = Convention.of(np.array(sized))
        if own.kind == "shapes" or own.is_tidy() or max(size) <= 32:
            return False
    return bool(np.mean([_is_writing(grey) for grey in sample]) >= 0.75)


def _is_writing(grey: np.ndarray) -> bool:
    """Whether thin strokes on paper account for nearly all the edges in the picture."""
    from glyphlab.imaging.ink import find_marks, main_symbol

    marks, factor = find_marks(grey)
    if not marks:
        return False
    symbol = main_symbol(marks)
    if symbol.stroke > _THICKEST_PEN * max(symbol.ink.shape):
        return False
    small = np.asarray(Image.fromarray(grey).reduce(factor), np.float32)
    box = small[symbol.top : symbol.bottom, symbol.left : symbol.right]
    if np.ptp(box) == 0 or np.ptp(symbol.ink) == 0:
        return True  # A straight stroke fills its box.
    return bool(abs(np.corrcoef(box.ravel(), symbol.ink.ravel())[0, 1]) > 0.8)
