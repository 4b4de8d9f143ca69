"""The parts of a page. `html` draws each kind, and escapes all their text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glyphlab.report.charts.kinds import Chart
from glyphlab.report.galleries import Strips, Tile


@dataclass(frozen=True)
class Heading:
    text: str
    anchor: str = ""


@dataclass(frozen=True)
class Text:
    """A paragraph, and perhaps a command to go with it."""

    text: str
    code: str = ""


@dataclass(frozen=True)
class Link:
    """A paragraph that ends in a link: to `target`, or else to the run's file of that `name`."""

    text: str
    name: str
    target: str = ""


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
    remarks: bool = False  # Whether every row ends in one.


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    chart: Chart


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
    remark: str = ""


@dataclass(frozen=True)
class Lines:
    lines: Sequence[Line]


@dataclass(frozen=True)
class Folded:
    """Blocks that are shown on a click, and not printed."""

    title: str
    blocks: Sequence["Block"]


Block = Lines | Heading | Text | Link | Items | Facts | Table | Plots | Gallery | Shelves | Folded


Replies = dict[str, Sequence[Text | Link]]  # Paragraphs by question.


@dataclass(frozen=True)
class Opening:
    """The top of the page: a headline, a few figures, and answers by question."""

    headline: str
    subject: str
    figures: dict[str, str]
    answers: Replies
