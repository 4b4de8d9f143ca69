"""The parts of a page. The template draws each kind, and escapes all their text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab.report.galleries import Strips, Tile


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    """A paragraph, and perhaps a command to go with it."""

    text: str
    code: str = ""


@dataclass(frozen=True)
class Items:
    texts: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Values by name."""

    values: dict[str, str]


@dataclass(frozen=True)
class Table:
    """The first row holds the headings. A cell is text or a Tile; a short row ends in a remark."""

    rows: Sequence[Sequence[str | Tile]]
    marked: Sequence[int] = ()  # Rows to stress, from 0 below the headings.


@dataclass(frozen=True)
class Plot:
    """`draw` takes `ax`. The size is in inches; a plot wider than 6 takes a whole line."""

    title: str
    caption: str
    draw: Callable[..., Any]
    size: tuple[float, float] = (4.6, 3.3)


@dataclass(frozen=True)
class Plots:
    """Plots side by side, where there is room."""

    plots: Sequence[Plot]


@dataclass(frozen=True)
class Gallery:
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Shelves:
    """Titled rows of tiles, two abreast where there is room if `paired`."""

    strips: Strips
    paired: bool = True


@dataclass(frozen=True, eq=False)
class Line:
    """A row's picture, with pairs of a read and a true symbol. With no `confidence`, only those."""

    picture: np.ndarray
    source: str
    symbols: Sequence[tuple[str, str]]
    confidence: str = ""


@dataclass(frozen=True)
class Lines:
    lines: Sequence[Line]


Block = Lines | Heading | Text | Items | Facts | Table | Plots | Gallery | Shelves


@dataclass(frozen=True)
class Opening:
    """The top of the page: a headline, a few figures, and answers by question."""

    headline: str
    subject: str
    figures: dict[str, str]
    answers: dict[str, list[Text]]
