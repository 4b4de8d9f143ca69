"""What a caller says about the pictures to be read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.reading.patterns import Pattern

Finder = Literal["auto", "ink", "tiles"]

MOST_GUESSES, MOST_SYMBOLS, MOST_PAD = 100, 1000, 20


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `Model.read`, checked."""

    guesses: int = 1
    length: int | None = None
    cells: int | None = None
    pad: int | None = None
    names: bool = False
    finder: Finder = "auto"
    pattern: str | None = None

    def __post_init__(self) -> None:
        limits = {"guesses": MOST_GUESSES, "length": MOST_SYMBOLS, "cells": MOST_SYMBOLS}
        for name, most in (limits | {"pad": MOST_PAD}).items():
            value = getattr(self, name)
            if value is None and name != "guesses":
                continue
            if not isinstance(value, int | np.integer) or not 1 <= value <= most:
                raise GlyphlabError(
                    f"--{name} is a whole number from 1 to {most:,}, not {value!r}."
                )
        if self.finder not in ("auto", "ink", "tiles"):
            raise GlyphlabError(f"--finder is auto, ink or tiles, not {self.finder!r}.")
        if self.cells and (self.length or self.finder != "auto"):
            raise GlyphlabError(
                "--cells says where the symbols are, so it goes with neither --length nor --finder."
            )

    @cached_property
    def compiled(self) -> Pattern | None:
        return None if self.pattern is None else Pattern(self.pattern)
