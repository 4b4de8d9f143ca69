"""Drawing one symbol's ink the way that a convention asks."""

import math

import numpy as np
from PIL import Image

from glyphlab.imaging.convention import Convention
from glyphlab.imaging.measures import centre_of_mass, stroke_width, trimmed

_FINE_SIDE = 80  # Strokes are widened on a grid about this fine, and then averaged.
_STROKE_RANGE = (0.85, 1.25)  # Of the convention's width. A stroke within it is left alone.
_MOST_THINNING = 0.3  # More would break the thinner parts, and make strokes of a solid shape.


def frame(ink: np.ndarray, convention: Convention) -> np.ndarray:
    """(h, w) bytes with the size, place, stroke width and greys of `convention`."""
    h, w = convention.size
    fine = max(1, round(_FINE_SIDE / max(h, w)))
    canvas = np.zeros((h * fine, w * fine), np.float32)
    ink = trimmed(ink, 0.2)
    if ink.max() > 0:
        symbol = _restroked(ink, convention, fine)
        centre = np.divide(symbol.shape, 2)
        if convention.centring == "mass":
            centre = np.array(centre_of_mass(symbol))
        room = np.subtract(canvas.shape, symbol.shape)
        wanted = np.multiply(convention.centre, canvas.shape) - centre
        top, left = np.rint(np.minimum(np.maximum(wanted, 0), room)).astype(int)
        canvas[top : top + symbol.shape[0], left : left + symbol.shape[1]] = symbol
    small = np.asarray(Image.fromarray(canvas).reduce(fine))
    span = (convention.ink - convention.paper) / max(small.max(), 1e-3)
    return (convention.paper + 0.5 + span * small).astype(np.uint8)


def _restroked(ink: np.ndarray, convention: Convention, fine: int) -> np.ndarray:
    """The symbol at its size on the fine grid, with strokes of the right width."""
    h, w = (side * fine for side in convention.size)
    # A box measured in whole pixels is about half of one larger than the symbol in it.
    box = np.multiply((h, w), convention.extent) - fine / 2
    width = float(stroke_width(_padded(ink, 1)))
    thinnest, thickest = (share * convention.stroke * fine for share in _STROKE_RANGE)
    now = width * min(box / ink.shape)
    change = max(min(max(now, thinnest), thickest) - now, -_MOST_THINNING * now)
    factor = min(np.maximum(box - change, 1) / ink.shape)
    shape = [max(1, round(side * factor)) for side in ink.shape[::-1]]
    symbol = np.asarray(Image.fromarray(ink).resize(shape, Image.Resampling.BILINEAR))
    faint = width * factor / 1.5
    if faint < 1:  # Shrinking spread a thin line over more than its width.
        symbol = np.minimum(symbol / np.float32(faint), 1)
        change = max(thinnest - 1.5, 0)
    symbol = _padded(symbol, math.ceil(max(change, 0) / 2) + 1)
    symbol = _grown(symbol, change / 2) if change > 0 else 1 - _grown(1 - symbol, -change / 2)
    return trimmed(symbol, 0.02)[:h, :w]


def _padded(ink: np.ndarray, margin: int) -> np.ndarray:
    padded = np.zeros((ink.shape[0] + 2 * margin, ink.shape[1] + 2 * margin), np.float32)
    padded[margin:-margin, margin:-margin] = ink
    return padded


def _grown(ink: np.ndarray, pixels: float) -> np.ndarray:
    """Dilation. Crosses and squares in turn make a nearly round pen."""
    for step in range(math.ceil(pixels)):
        grown = ink.copy()
        np.maximum(grown[1:], ink[:-1], out=grown[1:])
        np.maximum(grown[:-1], ink[1:], out=grown[:-1])
        source = grown.copy() if step % 2 else ink
        np.maximum(grown[:, 1:], source[:, :-1], out=grown[:, 1:])
        np.maximum(grown[:, :-1], source[:, 1:], out=grown[:, :-1])
        ink = ink + (grown - ink) * np.float32(min(pixels - step, 1))
    return ink
