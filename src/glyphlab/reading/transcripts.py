"""The readings of a batch of pictures: their score, and their forms as CSV and JSON."""

import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from glyphlab.data.tables.export import csv_text
from glyphlab.files import write_output
from glyphlab.reading.results import Reading


@dataclass(frozen=True)
class TextScore:
    """Over the labelled pictures. The error rate counts symbols put in, left out or changed."""

    pictures: int
    accuracy: float
    guesses: int
    top_accuracy: float
    character_error_rate: float

    def __str__(self) -> str:
        def line(title: str, share: float) -> str:
            return (
                f"{title:<22}{share:.2%}  ({round(share * self.pictures):,} of {self.pictures:,})"
            )

        lines = [line("Exact match", self.accuracy)]
        if self.guesses > 1:
            lines.append(line(f"In {self.guesses} guesses", self.top_accuracy))
        return "\n".join([*lines, f"{'Character error rate':<22}{self.character_error_rate:.2%}"])


def split_symbols(text: str, words: Sequence[str]) -> list[str]:
    """The symbols of a text, as far as they are among `words`, and its other characters."""
    widths = set(map(len, words))
    if len(widths) > 1:
        return re.findall(r"[^ /]+|/", text)
    return re.findall(f"[ /\n]|[^ /\n]{{1,{widths.pop()}}}", text)


def score_texts(
    readings: Sequence[Reading | None], labels: Sequence[str | None], words: list[str], guesses: int
) -> TextScore | None:
    """None if no picture has a label. One that could not be opened counts as read empty."""
    right = found = edits = symbols = count = 0
    for reading, label in zip(readings, labels, strict=True):
        if label is not None:
            texts = [guess.text for guess in reading.guesses] if reading else [""]
            truth = split_symbols(label, words)
            count, symbols = count + 1, symbols + len(truth)
            right, found = right + (texts[0] == label), found + (label in texts)
            if texts[0] != label:
                edits += edit_distance(split_symbols(texts[0], words), truth)
    if not count:
        return None
    return TextScore(count, right / count, guesses, found / count, edits / max(symbols, 1))


def edit_distance(first: Sequence[str], second: Sequence[str]) -> int:
    row = list(range(len(second) + 1))
    for at, a in enumerate(first, 1):
        above, row = row, [at]
        for column, b in enumerate(second):
            row.append(min(above[column] + (a != b), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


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
        return csv_text(["file", "text", "confidence"], [self.files, self.texts, confidence])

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
