"""The readings of a batch of pictures, and their forms as CSV and JSON."""

import os
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from glyphlab.data.tables.export import csv_text
from glyphlab.files import write_output
from glyphlab.reading.results import Reading
from glyphlab.reading.scoring import TextScore


@dataclass(frozen=True, eq=False)
class Transcripts:
    """What `glyphlab.read` returns, in input order. Index it for one picture's `Reading`.

    Attributes
    ----------
    files : the pictures' names, or their numbers from 1
    readings : None for a picture that could not be read
    unreadable : why not, for each of those
    guesses : how many readings a row of the CSV file holds; None for its form with a header
    score : None without labels
    """

    files: list[str]
    readings: list[Reading | None]
    unreadable: list[str]
    guesses: int | None
    score: TextScore | None

    def __len__(self) -> int:
        return len(self.readings)

    def __getitem__(self, at: int) -> Reading | None:
        return self.readings[at]

    def __repr__(self) -> str:
        return f"<Transcripts of {len(self):,} pictures: {np.array(self.texts)}>"

    @property
    def texts(self) -> list[str]:
        return self._column(0)

    def _column(self, rank: int) -> list[str]:
        return [r.guesses[rank].text if r and rank < len(r.guesses) else "" for r in self.readings]

    def to_csv(self) -> str:
        if self.guesses:
            return csv_text(None, [self._column(rank) for rank in range(self.guesses)])
        confidence = np.array([r.confidence if r else 0.0 for r in self.readings])
        faults = iter(self.unreadable)
        statuses = [
            (r.status, r.reason) if r else ("unreadable", next(faults)) for r in self.readings
        ]
        columns: list[Any] = [self.files, self.texts, confidence, *zip(*statuses, strict=True)]
        return csv_text(["file", "text", "confidence", "status", "reason"], columns)

    def to_dict(self) -> dict[str, Any]:
        pairs = zip(self.files, self.readings, strict=True)
        return {
            "command": "read",
            "pictures": len(self),
            "score": self.score and asdict(self.score),
            "readings": [{"file": file, **reading.to_dict()} for file, reading in pairs if reading],
            "unreadable": self.unreadable,
        }

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write the CSV file. Without `force`, it replaces only earlier readings."""
        write_output(path, self.to_csv().encode(), "readings", force)
