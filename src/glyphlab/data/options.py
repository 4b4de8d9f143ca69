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
    """The options of `load_data`, checked."""

    size: ImageSpec | None = None
    label_column: str | None = None
    group_column: str | None = None
    pixel_range: tuple[float, float] | None = None


def parse_size(size: str | int | Sequence[int]) -> ImageSpec:
    """From `28x20`, a pair, or one number for a square."""
    parts = re.split("[xX,\N{MULTIPLICATION SIGN}]", size) if isinstance(size, str) else size
    sides = [str(side).strip() for side in (parts if isinstance(parts, Sequence) else [parts])]
    if len(sides) in (1, 2) and all(s.isdecimal() and 1 <= int(s) <= MAX_SIDE for s in sides):
        return ImageSpec(int(sides[0]), int(sides[-1]))
    raise GlyphlabError(
        f"--size is height x width, as 28x28, with sides from 1 to {MAX_SIDE}, not {size}."
    )


def parse_range(ends: str | Sequence[float]) -> tuple[float, float]:
    """(black, white) from `0:16` or a pair."""
    try:
        low, high = map(float, ends.split(":") if isinstance(ends, str) else ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise GlyphlabError(f"--pixel-range is two rising numbers, as 0:16 or -1:1, not {ends}.")
    return low, high
