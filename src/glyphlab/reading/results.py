"""What is read in a picture of several symbols."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab.reading.lattice.decoding import Box


@dataclass(frozen=True, eq=False)
class Symbol:
    """One symbol of a reading.

    Attributes
    ----------
    label : one of the model's classes
    text : how it is written in the reading
    box : (x, y, width, height) in the upright picture
    line : from 0 for the top line
    probabilities : (classes,)
    image : (h, w) what the model saw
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
    """One way to read a picture. `skipped` holds the boxes of marks that it passes over."""

    text: str
    confidence: float
    skipped: list[Box]
    _symbols: Callable[[], list[Symbol]] = field(repr=False)

    @cached_property
    def symbols(self) -> list[Symbol]:
        return self._symbols()  # Most callers want only the text of most guesses.

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "confidence": self.confidence,
            "symbols": [symbol.to_dict() for symbol in self.symbols],
            "skipped": self.skipped,
        }


@dataclass(frozen=True, eq=False)
class Reading:
    """A picture's distinct `guesses`, best first. The other attributes are those of the best."""

    guesses: list[Guess]
    status: str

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
        return {**best, "status": self.status, "other_guesses": others}
