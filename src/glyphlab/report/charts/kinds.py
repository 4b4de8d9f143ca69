"""The four kinds of chart, and their colours."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = BLUE, ORANGE, *_ = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
GREY, RIGHT, MASKED = "#8a919c", "#d5e6f3", "#f3d9c6"
BLUES, ORANGES = ("#f7fbff", "#6baed6", "#08306b"), ("#fdd9b4", "#f67824", "#7f2704")


def shaded(ramp: Sequence[str], shares: np.ndarray) -> np.ndarray:
    """(..., 3) bytes: the colours at these shares of the way along a ramp."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp])
    places = np.linspace(0, 1, len(ramp))
    return np.stack([np.interp(shares, places, own) for own in stops.T], -1).round().astype("u1")


@dataclass(frozen=True)
class Axis:
    """Without `ends` or `ticks`, those follow from the values. A "share" is shown in percent."""

    title: str = ""
    scale: Literal["linear", "share", "whole", "log"] = "linear"
    ends: tuple[float, float] | None = None
    ticks: dict[float, str] | None = None

    def write(self, value: float) -> str:
        return f"{round(100 * value, 6):g}%" if self.scale == "share" else f"{value:g}"

    def capped(self, low: float, high: float) -> tuple[float, float]:
        """Ends that do not run on far past 100%."""
        return low, min(high, 1 + 0.05 * (1 - low)) if self.scale == "share" else high


@dataclass(frozen=True, eq=False)
class Marks:
    """A line through the points, a dot or a ring on each, or segments with (n, 2) ends.

    Attributes
    ----------
    name, figure : for the legend. A long name may be shortened.
    size : a line's width or a dot's diameter, in points; one for all, or one for each
    texts : one to stand beside each dot
    """

    shape: Literal["line", "dots", "rings", "segments"]
    x: np.ndarray | Sequence[float]
    y: np.ndarray | Sequence[float]
    colour: str = BLUE
    name: str = ""
    figure: str = ""
    size: float | np.ndarray = 1.5
    dashes: tuple[int, ...] = ()
    faint: bool = False
    texts: Sequence[str] = ()

    def legend(self, name: str | None = None) -> str:
        return ": ".join(filter(None, (self.name if name is None else name, self.figure)))


@dataclass(frozen=True)
class Graph:
    x: Axis
    y: Axis
    marks: Sequence[Marks]


@dataclass(frozen=True)
class Bar:
    """With an `interval`, a dot on that instead of a bar."""

    name: str
    value: float
    text: str
    colour: str = BLUE
    interval: Sequence[float] | None = None


@dataclass(frozen=True)
class Bars:
    """A named line for each, from the top down."""

    axis: Axis
    bars: Sequence[Bar]


@dataclass(frozen=True, eq=False)
class Matrix:
    """True classes down, predicted ones across. `texts` are by (row, column); others are empty.

    Mistakes are shaded by `values`. Right answers, which would outshine them, are 0 there.
    """

    names: Sequence[str]
    values: np.ndarray
    meaning: str
    texts: dict[tuple[int, int], str] = field(default_factory=dict)

    @property
    def top(self) -> float:
        return float(self.values.max()) or 1.0

    def colours(self) -> np.ndarray:
        """(k, k, 3) bytes."""
        cells = shaded(ORANGES, self.values / self.top)
        cells[self.values == 0] = 255
        right = [row for row, column in self.texts if row == column]
        cells[right, right] = list(bytes.fromhex(RIGHT[1:]))
        return cells

    def is_dark(self, row: int, column: int) -> bool:
        return bool(self.values[row, column] > 0.65 * self.top)


@dataclass(frozen=True, eq=False)
class PixelMap:
    """(h, w) values from 0 up. `mask` has the pixels that are set apart as `masked`."""

    values: np.ndarray
    meaning: str
    mask: np.ndarray | None = None
    masked: str = ""

    @property
    def top(self) -> float:
        return float(self.values.max()) or 1.0


Chart = Graph | Bars | Matrix | PixelMap
