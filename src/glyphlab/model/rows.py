"""A model that reads a whole row at once, and the detector that finds rows on a page."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from glyphlab.graph.runner import open_session
from glyphlab.model.file import ModelFile

BUNDLED = Path(__file__).parents[1] / "bundled"
UNKNOWN = "?"  # Stands in a text for a symbol that the model sees, but does not write.
# Such a symbol must be so much likelier than one that is written, as O is often meant as 0.
UNKNOWN_WEIGHT = 0.05


@dataclass(frozen=True)
class Calibration:
    """Platt scaling, from the probability that CTC gives a text to the chance that it is right."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, probability: float) -> float:
        probability = min(max(probability, 1e-30), 1 - 1e-6)
        odds = math.log(probability / (1 - probability))
        return 1 / (1 + math.exp(-self.slope * odds - self.intercept))


@dataclass(frozen=True)
class Alphabet:
    """The symbols of the scores' columns from 1 on; column 0 is CTC's blank.

    Attributes
    ----------
    written : the symbols that a text holds where no pattern asks for others
    separator : what stands between symbols in a text
    right_to_left : whether the frames, and so the texts, start at the picture's right
    """

    symbols: tuple[str, ...]
    written: frozenset[str]
    separator: str = ""
    right_to_left: bool = False

    @classmethod
    def from_manifest(cls, manifest: dict[str, Any]) -> Self:
        symbols, written = tuple(manifest["alphabet"]), frozenset(manifest["written"])
        return cls(symbols, written, manifest["separator"], manifest["right_to_left"])

    def to_manifest(self) -> dict[str, Any]:
        written = [symbol for symbol in self.symbols if symbol in self.written]
        joining = {"separator": self.separator, "right_to_left": self.right_to_left}
        return {"alphabet": self.symbols, "written": written, **joining}

    def split(self, text: str) -> list[str]:
        return text.split(self.separator) if self.separator and text else list(text)

    @cached_property
    def labels(self) -> list[int | str]:
        """The symbols, with digits as numbers, as a classifier's labels are."""
        return [int(s) if s in tuple("0123456789") else s for s in (*self.symbols, UNKNOWN)]

    @cached_property
    def columns(self) -> dict[str, int]:
        return {symbol: column for column, symbol in enumerate(self.symbols, 1)}


class RowModel:
    """A reading is unsure below the confidence `threshold`.

    A model that `looks_closer` learned from all kinds of framing, and so may gain from a crop of
    the writing. Others know their own pictures as those are framed.
    """

    def __init__(self, file: ModelFile) -> None:
        self.file, manifest = file, file.manifest
        self.alphabet = Alphabet.from_manifest(manifest)
        self.calibration = Calibration(
            *(manifest["calibration"][k] for k in ("slope", "intercept"))
        )
        self.threshold: float = manifest["thresholds"]["confidence"]
        self.looks_closer: bool = manifest.get("looks_closer", False)

    def probabilities(self, picture: np.ndarray) -> np.ndarray:
        """(frames, 1 + symbols) for (h, w, 3) bytes."""
        return np.exp(self._session.run(["scores"], {"picture": np.ascontiguousarray(picture)})[0])

    @cached_property
    def _session(self) -> Any:
        with self.file.opening():
            return open_session(self.file.content)


@cache
def _detector() -> Any:
    return open_session((BUNDLED / "detector.onnx").read_bytes())


def row_maps(page: np.ndarray) -> np.ndarray:
    """(2, h / 4, w / 4): the chance of lying along the middle of a row, and that row's height."""
    return np.asarray(_detector().run(["maps"], {"page": page})[0])
