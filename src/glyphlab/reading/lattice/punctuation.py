"""Telling a decimal point, a comma or a minus from a speck, by its shape and its place."""

from collections import defaultdict

import numpy as np

from glyphlab.reading.lattice.decoding import Box, Edge

# Sizes and places are shares of a symbol's height, and places count down from its top.
_SHORTEST_DASH = 0.18
_DASH_LEVELS, _POINT_LEVELS = (0.25, 0.85), (0.68, 1.3)
_DASH_REACH, _POINT_REACH = 1.2, 0.6  # To the symbol that follows, if none comes before.
_SIDE = 0.2  # The share of a symbol's width, at each side, into which a point may be tucked.


def punctuation(signs: list[tuple[int, Box]], symbols: list[Edge]) -> list[Box]:
    """Those of the (line, box) `signs` that stand before one of `symbols`, and so change its value.

    What follows the last symbol of a line is harmless, as the full stop or the dash of `250.-` is.
    """
    lines = defaultdict(list)
    for symbol in symbols:
        lines[symbol.line].append(symbol.box)
    boxes = {line: np.array(found) for line, found in lines.items()}
    return [box for line, box in signs if line in boxes and _punctuates(box, boxes[line])]


def _punctuates(sign: Box, symbols: np.ndarray) -> bool:
    x, y, width, height = sign
    across, down = x + width / 2, y + height / 2
    lefts, tops, widths, heights = symbols.T
    places = (across - lefts) / widths  # From 0 to 1 within a symbol's box.
    follows = places < 0.5
    if not follows.any() or (np.abs(places - 0.5) < 0.5 - _SIDE).any():
        return False
    after = np.flatnonzero(follows)[lefts[follows].argmin()]
    before = np.flatnonzero(~follows)[-1:]
    beside = [*before, after]
    size = heights[beside].mean()
    level = (down - tops[beside].mean()) / size
    gap = 0 if len(before) else (lefts[after] - x - width) / size
    if width > 1.6 * height and width > _SHORTEST_DASH * size:
        # A dash within a symbol's box is one of its strokes, unless it leads the whole line.
        apart = not len(before) or (np.abs(places - 0.5) > 0.5).all()
        return bool(apart and _DASH_LEVELS[0] < level < _DASH_LEVELS[1] and gap < _DASH_REACH)
    return bool(_POINT_LEVELS[0] < level < _POINT_LEVELS[1] and gap < _POINT_REACH)
