"""Bringing a picture of one symbol to a convention."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageOps

from glyphlab.imaging.colour import grey_of
from glyphlab.imaging.convention import Convention
from glyphlab.imaging.framing import frame
from glyphlab.imaging.hues import departure, paper_colour
from glyphlab.imaging.measures import bounds, quantile, trimmed
from glyphlab.imaging.polarity import paper_of, plain_share

_THICKEST_PEN = 0.22  # Of a symbol's longer side.
_PLAIN_PAPER, _PATTERNED_PAPER = 0.08, 0.18  # The most `_unevenness`. A cheque has a pattern.


def bring_to(convention: Convention, picture: np.ndarray) -> np.ndarray:
    """A picture with the convention's channels as one of its images; unchanged if it may be one."""
    if convention.holds_for(picture):
        return picture
    if convention.channels == 1:
        picture = _framed_in_grey(picture, convention)
    elif convention.kind != "photos" and (box := _symbol_box(picture, convention)):
        top, bottom, left, right = box
        picture = with_margins(picture[top:bottom, left:right], paper_colour(picture), convention)
    return fitted(picture, convention.size)


def fitted(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The middle of a picture, at (height, width)."""
    if picture.shape[:2] == size:
        return picture
    return np.asarray(ImageOps.fit(Image.fromarray(picture), size[::-1], Image.Resampling.HAMMING))


def _symbol_box(picture: np.ndarray, convention: Convention) -> tuple[int, ...] | None:
    """The top, bottom, left and right of the symbol in a colour picture, if it stands out."""
    if convention.kind == "strokes":
        from glyphlab.imaging.ink import find_marks, main_symbol

        marks, factor = find_marks(grey_of(picture[None])[0])
        if marks:
            found = main_symbol(marks)
            return tuple(factor * n for n in (found.top, found.bottom, found.left, found.right))
    away = departure(picture)
    span = int(away.max())
    plain = span and plain_share(away, 0.08 * span) >= 0.6
    return tuple(map(int, bounds(away > span / 8))) if plain else None


def with_margins(symbol: np.ndarray, paper: np.ndarray, convention: Convention) -> np.ndarray:
    """A symbol in colour, on `paper` of that colour, with the convention's margins."""
    room = _room(symbol.shape[:2], convention)
    return np.dstack([np.pad(symbol[..., c], room, constant_values=paper[c]) for c in range(3)])


def _room(shape: tuple[int, ...], convention: Convention) -> list[tuple[int, int]]:
    """The margins that give a symbol of this shape the convention's extent and proportions."""
    factor = max(np.divide(shape, convention.size)) / convention.extent
    sides = zip(convention.size, shape, strict=True)
    room = [max(round(side * factor) - own, 0) for side, own in sides]
    return [(r // 2, r - r // 2) for r in room]


def _framed_in_grey(grey: np.ndarray, convention: Convention) -> np.ndarray:
    if convention.kind == "strokes":
        from glyphlab.imaging.ink import find_marks, main_symbol  # Rows of pixels need no OpenCV.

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
    return grey


def _around_shape(grey: np.ndarray, convention: Convention) -> np.ndarray:
    """The shape on its plain background, with the convention's margins and proportions."""
    span = int(np.ptp(grey))
    if not span or plain_share(grey, 0.08 * span) < 0.6:
        return grey
    shape = trimmed((grey - paper_of(grey)) * np.sign(convention.ink - convention.paper), span / 8)
    shape = np.pad(shape.clip(0), _room(shape.shape, convention))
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
    return _mostly_writing(sample, _PATTERNED_PAPER)


def is_writing(sample: Sequence[np.ndarray]) -> bool:
    """Whether grey pictures plainly show strokes on paper, raw or not."""
    if len({grey.shape for grey in sample}) == 1 and max(sample[0].shape) <= 32:
        return Convention.of(np.array(sample)).kind == "strokes" or (
            plain_share(np.array(sample), np.ptp(sample, axis=(1, 2)) / 8).mean() > 0.8
            and _mostly_writing(sample, _PLAIN_PAPER)
        )
    return _mostly_writing(sample, _PLAIN_PAPER)


def _mostly_writing(sample: Sequence[np.ndarray], most: float) -> bool:
    """Many a photo has what passes for strokes, but no even paper between them."""
    found: list[float] = []
    for grey in sample:
        found.append(_unevenness(grey))
        if found.count(math.inf) > len(sample) / 4:
            return False
    return bool(np.median(found) < most)


def _unevenness(grey: np.ndarray) -> float:
    """How much the paper varies, beside the ink's contrast; infinite if there are no strokes."""
    from glyphlab.imaging.ink import find_marks, main_symbol

    marks, factor = find_marks(grey)
    if not marks:
        return math.inf
    symbol = main_symbol(marks)
    if symbol.stroke > _THICKEST_PEN * max(symbol.ink.shape):
        return math.inf
    small = np.asarray(Image.fromarray(grey).reduce(factor), np.float32)
    box = small[symbol.top : symbol.bottom, symbol.left : symbol.right]
    if np.ptp(box) == 0 or np.ptp(symbol.ink) == 0:
        return 0  # A straight stroke fills its box.
    if abs(np.corrcoef(box.ravel(), symbol.ink.ravel())[0, 1]) <= 0.8:
        return math.inf
    bare = symbol.ink == symbol.ink.min()
    plane = np.dstack([*np.indices(box.shape), np.ones(box.shape)])
    box = box - plane @ np.linalg.lstsq(plane[bare], box[bare])[0]  # Light that falls off.
    paper, ink = box[bare], box[symbol.ink >= symbol.ink.max() / 2]
    return quantile(abs(paper - quantile(paper))) / max(abs(quantile(ink) - quantile(paper)), 1)
