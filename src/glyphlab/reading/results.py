"""What is read in a picture of several symbols."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError

Box = tuple[int, int, int, int]  # x, y, width and height, in the picture's own pixels.

NO_FIT = "no reading fits the pattern or the length"


@dataclass(frozen=True, eq=False)
class Symbol:
    """One symbol of a reading.

    Attributes
    ----------
    label : one of the model's classes or symbols
    text : how it is written in the reading
    box : (x, y, width, height) in the upright picture
    line : from 0 for the top line
    probabilities : (classes,), or (symbols,) in the order of a row model's alphabet
    image : what the model saw
    """

    label: int | str
    text: str
    confidence: float
    status: str
    box: Box
    line: int
    probabilities: np.ndarray = field(repr=False)
    image: np.ndarray = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        names = ("label", "text", "confidence", "status", "box", "line")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, eq=False)
class Guess:
    """One way to read a picture. A row model gives the `crops` that it read in each line."""

    text: str
    confidence: float
    _describe: Callable[[], tuple[list[Symbol], list[Box]]] = field(repr=False)
    crops: list[list[np.ndarray]] = field(default_factory=list, repr=False)

    @cached_property
    def _details(self) -> tuple[list[Symbol], list[Box]]:
        return self._describe()  # Most callers want only the text of most guesses.

    @property
    def symbols(self) -> list[Symbol]:
        return self._details[0]

    @property
    def skipped(self) -> list[Box]:
        """The boxes of the marks that it passes over."""
        return self._details[1]

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "confidence": self.confidence,
            "symbols": [symbol.to_dict() for symbol in self.symbols],
            "skipped": self.skipped,
        }


@dataclass(frozen=True, eq=False)
class Reading:
    """A picture's distinct `guesses`, best first. The other attributes are those of the best.

    `reason` says why the `status` is not "ok". `seen()` gives a picture of what the model saw.
    """

    guesses: list[Guess]
    status: str
    reason: str
    seen: Callable[[], np.ndarray]

    @property
    def text(self) -> str:
        return self.guesses[0].text

    @property
    def confidence(self) -> float:
        return self.guesses[0].confidence

    @property
    def symbols(self) -> list[Symbol]:
        return self.guesses[0].symbols

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Reading {self.text!r}: {self.status}, confidence {self.confidence:.3f}>"

    def to_dict(self) -> dict[str, Any]:
        best, *others = (guess.to_dict() for guess in self.guesses)
        return {**best, "status": self.status, "reason": self.reason, "other_guesses": others}


def doubt(guesses: list[Guess]) -> str:
    """The reason for a low confidence: the next guess, if that is a serious one."""
    if len(guesses) > 1 and guesses[1].confidence > 0.2 * (1 - guesses[0].confidence):
        return f"may be {' '.join(guesses[1].text.split()) or 'empty'}"
    return "hard to read"


def cell_edges(width: int, count: int) -> list[int]:
    """The columns between and around `count` equal windows."""
    if width < 3 * count:
        raise GlyphlabError(f"The picture is {width} pixels wide, too narrow for {count} cells.")
    return np.linspace(0, width, count + 1).round().astype(int).tolist()
