"""What the caller says about how to read."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from glyphlab.errors import GlyphlabError

if TYPE_CHECKING:
    from glyphlab.data.dataset import Dataset
    from glyphlab.data.matching import Template

Size = tuple[int, int]

MAX_SIDE = 4096
MAX_FAULTS = 1000  # How many a tolerant reading keeps.


@dataclass(frozen=True)
class LoadOptions:
    """The options of `load_data`, checked.

    `faults` is a list if reading is to carry on. With `labels_apart`, the caller gives the first
    split's labels, so none are looked for, and `label_column` is meant for the caller's file.
    With `borrowed`, `label_column` was given for another source, and this one may lack it.
    """

    size: Size | None = None
    expect: Size | None = None
    label_column: str | None = None
    group_column: str | None = None
    pixel_range: tuple[float, float] | None = None
    faults: list[str] | None = None
    like: Template | None = None
    unreadable: list[str] | None = None
    labels_apart: bool = False
    borrowed: bool = False

    def following(self, dataset: Dataset) -> LoadOptions:
        """For a source that is to match `dataset`, unless something else was to be matched."""
        from glyphlab.data.matching import Template

        if self.like or self.expect not in (None, dataset.size):
            return replace(self, borrowed=True)
        return replace(self, expect=dataset.size, like=Template.of(dataset), borrowed=True)

    def second_split(self, size: Size) -> LoadOptions:
        """For the test split of a source whose first split has images of `size`."""
        return replace(self, expect=size, labels_apart=False, borrowed=True)

    @property
    def seeks_labels(self) -> bool:
        """Whether to look for labels outside the file of images."""
        return self.wants_labels and not self.labels_apart

    @property
    def wants_labels(self) -> bool:
        return self.label_column != "none"

    def fault(self, message: str) -> None:
        """Stop at a bad cell, row or picture, or record it and carry on."""
        if self.faults is None:
            raise GlyphlabError(message)
        if len(self.faults) < MAX_FAULTS and message not in self.faults:
            self.faults.append(message)

    def shapes(self, pixels: int) -> list[Size]:
        """The shapes that a row of about so many pixels may have, likeliest first."""
        side = math.isqrt(pixels)
        square = (side, side) if side > 1 else None
        return [shape for shape in (self.size, self.expect, square) if shape]


def parse_size(size: str | int | Sequence[int]) -> Size:
    """(height, width) from `28x20`, a pair, or one number for a square."""
    parts = re.split("[xX,\N{MULTIPLICATION SIGN}]", size) if isinstance(size, str) else size
    sides = [str(side).strip() for side in (parts if isinstance(parts, Sequence) else [parts])]
    if len(sides) in (1, 2) and all(s.isdecimal() and 1 <= int(s) <= MAX_SIDE for s in sides):
        return int(sides[0]), int(sides[-1])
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
