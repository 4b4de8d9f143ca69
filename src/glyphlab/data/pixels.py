"""From numbers on any usual scale to bytes. The scale is decided once for a whole file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glyphlab.data.context import MAX_FAULTS, LoadContext

Range = tuple[float, float]

BYTES, UNIT, SIGNED = (0.0, 255.0), (0.0, 1.0), (-1.0, 1.0)


class Block(NamedTuple):
    """Some rows of pixels, with NaN for what is no number. `cell` words where and what one is."""

    values: np.ndarray
    cell: Callable[[int, int], str]


@dataclass
class _Tally:
    """Counts decide, not the extremes: one mistyped cell must not change the scale of the rest."""

    cells: int = 0
    negative: int = 0
    fractions: int = 0
    ones: int = 0
    above: int = 0
    whole: bool = True

    def add(self, values: np.ndarray) -> None:
        above, ones = np.count_nonzero(values > 1), np.count_nonzero(values == 1)
        self.cells += values.size
        self.above += int(above)
        self.ones += int(ones)
        self.whole &= values.dtype.kind in "iu"
        if values.dtype.kind != "u":
            self.negative += int(np.count_nonzero(values < -0.5 / 255))
        if values.dtype.kind == "f":
            self.fractions += int(np.count_nonzero(values > 0) - above - ones)

    def scale(self) -> Range:
        if self.above > max(self.negative, self.fractions, self.ones / 100):
            return BYTES
        if self.negative > (self.fractions + self.ones) / 100:
            return SIGNED
        # Only 0 and 1: a two-tone image has more ink than this. A few ones are faint specks.
        faint = (
            not self.fractions and self.ones < self.cells / 100 and (self.whole or not self.ones)
        )
        return BYTES if faint else UNIT


def to_bytes(
    blocks: Callable[[], Iterable[Block]], context: LoadContext
) -> tuple[np.ndarray, Range | None]:
    """All the pixels as one flat uint8 array, and the scale that they had if it was another.

    Blocks are converted as they come, to keep memory low. In the rare case that the first one
    misleads about the scale, `blocks` is called again.
    """
    scale = given = context.options.pixel_range
    while True:
        tally, pixels = _Tally(), bytearray()
        bad: list[str] = []
        for values, cell in blocks():
            tally.add(values)
            scale = scale or tally.scale()
            converted, wrong = _convert(values, scale)
            pixels += converted.data
            if wrong is not None and wrong.any():
                if context.faults is None and (unread := np.argwhere(values != values)).size:
                    context.fault(_not_in(cell(*unread[0]), given or tally.scale()))
                bad += [cell(*at) for at in np.argwhere(wrong)[: MAX_FAULTS - len(bad)]]
        settled = given or tally.scale()
        if scale in (settled, None):
            break
        scale = settled
    advice = (
        " If the pixels have another scale, give it with --pixel-range." if len(bad) > 1 else ""
    )
    for found in bad:
        context.fault(_not_in(found, settled) + (advice if context.faults is None else ""))
    return np.frombuffer(pixels, np.uint8), None if settled == BYTES else settled


def _not_in(cell: str, scale: Range) -> str:
    return f"{cell} is not a number from {scale[0]:g} to {scale[1]:g}."


def _convert(values: np.ndarray, scale: Range) -> tuple[np.ndarray, np.ndarray | None]:
    """Flat bytes, and where the values were off the scale; those become 0."""
    if values.dtype == np.uint8 and scale == BYTES:
        return values.ravel(), None
    with np.errstate(over="ignore", invalid="ignore"):
        levels = values.astype(np.float32)
        levels -= scale[0]
        levels *= 255 / (scale[1] - scale[0])
    np.rint(levels, out=levels)
    wrong = ~((levels >= 0) & (levels <= 255))
    levels[wrong] = 0
    return levels.astype(np.uint8).ravel(), wrong
