"""What the user says about how to read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from glyphlab.errors import GlyphlabError
from glyphlab.imaging.spec import ImageSpec

MAX_SIDE = 4096


@dataclass(frozen=True)
class LoadOptions:
    """The options of `load_data`, checked. `planar` rows hold one channel after the other."""

    size: ImageSpec | None = None
    label_column: str | None = None
    group_column: str | None = None
    pixel_range: tuple[float, float] | None = None
    planar: bool = False


def parse_size(size: str | int | Sequence[int]) -> tuple[ImageSpec, bool]:
    """From `28x20`, `32x32x3`, `3x32x32`, such a tuple or one side; and if channels come first."""
    parts = re.split("[xX,\N{MULTIPLICATION SIGN}]", size) if isinstance(size, str) else size
    texts = [str(side).strip() for side in (parts if isinstance(parts, Sequence) else [parts])]
    sides = [int(text) if text.isdecimal() and len(text) < 9 else 0 for text in texts]
    channels, first = 1, len(sides) == 3 and sides[2] not in (1, 3)
    if len(sides) == 3:
        channels = sides.pop(0 if first else 2)
    if len(sides) in (1, 2) and channels in (1, 3) and all(1 <= s <= MAX_SIDE for s in sides):
        return ImageSpec(sides[0], sides[-1], channels), first
    raise GlyphlabError(
        f"--size is height x width, as 28x28, or 32x32x3 in colour, with sides from 1 to "
        f"{MAX_SIDE}, not {size}."
    )


def parse_colour(colour: str | bool | None) -> int | None:
    """The number of channels, or None if that is to be chosen."""
    choices = {None: None, "auto": None, "yes": 3, True: 3, "no": 1, False: 1}
    if isinstance(colour, str | bool | None) and colour in choices:
        return choices[colour]
    raise GlyphlabError(f"--colour is auto, yes or no, not {colour}.")


def parse_range(ends: str | Sequence[float]) -> tuple[float, float]:
    """(black, white) from `0:16` or a pair."""
    try:
        low, high = map(float, ends.split(":") if isinstance(ends, str) else ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise GlyphlabError(f"--pixel-range is two rising numbers, as 0:16 or -1:1, not {ends}.")
    return low, high
