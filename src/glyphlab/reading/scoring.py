"""How readings compare with the right texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glyphlab.reading.results import Reading


@dataclass(frozen=True)
class TextScore:
    """Over the labelled pictures. The error rate counts symbols put in, left out or changed.

    Attributes
    ----------
    accuracy, accuracy_interval : the share that is read exactly, and its 95% interval
    top_accuracy : the share whose text is among so many `guesses`
    ok, ok_accuracy : how many readings have the status "ok", and the share of those that is right
    """

    pictures: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    guesses: int
    top_accuracy: float
    character_error_rate: float
    ok: int
    ok_accuracy: float | None

    def __str__(self) -> str:
        def line(title: str, share: float, count: int, more: str = "") -> str:
            return f"{title:<22}{share:.2%}  ({round(share * count):,} of {count:,}){more}"

        interval = "; 95% interval {:.2%} to {:.2%}".format(*self.accuracy_interval)
        lines = [line("Exact match", self.accuracy, self.pictures, interval)]
        if self.guesses > 1:
            lines.append(line(f"In {self.guesses} guesses", self.top_accuracy, self.pictures))
        if self.ok_accuracy is not None:
            lines.append(line("Right among the ok", self.ok_accuracy, self.ok))
        return "\n".join([*lines, f"{'Character error rate':<22}{self.character_error_rate:.2%}"])


def split_symbols(text: str, words: Sequence[str]) -> list[str]:
    """The symbols of a text, as far as they are among `words`, and its other characters."""
    widths = set(map(len, words))
    if len(widths) > 1:
        return re.findall(r"[^ \n]+|\n", text)
    return re.findall(f"[ \n]|[^ \n]{{1,{widths.pop()}}}", text)


def as_read(label: str, text: str) -> str:
    """A list of one label a line has no room for line breaks, so `/` may stand for them."""
    breaks = text.count("\n")
    return label.replace("/", "\n") if breaks and label.count("/") == breaks else label


def score_texts(
    readings: Sequence[Reading | None],
    labels: Sequence[str],
    words: Sequence[str],
    guesses: int = 1,
    groups: np.ndarray | None = None,
) -> TextScore:
    """A picture that could not be opened counts as wrong. `groups` widen the interval."""
    from glyphlab.validation.scores import accuracy_interval  # SciPy is slow to import.

    right, found, edits, symbols = [], 0, 0, 0
    for reading, label in zip(readings, labels, strict=True):
        texts = [guess.text for guess in reading.guesses] if reading else [""]
        truth = split_symbols(label := as_read(label, texts[0]), words)
        right.append(reading is not None and texts[0] == label)
        found, symbols = found + (reading is not None and label in texts), symbols + len(truth)
        edits += 0 if right[-1] else len(differences(split_symbols(texts[0], words), truth))
    exact = np.array(right)
    ok = exact[[reading is not None and reading.status == "ok" for reading in readings]]
    interval = accuracy_interval(exact, np.arange(len(exact)) if groups is None else groups)
    shares = float(exact.mean()), interval, guesses, found / len(exact), edits / max(symbols, 1)
    return TextScore(len(exact), *shares, len(ok), float(ok.mean()) if len(ok) else None)


def alignment(read: Sequence[str], truth: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of a read and a true symbol, with the fewest edits. A missing one is empty."""
    table = [list(range(len(truth) + 1))]
    for at, a in enumerate(read, 1):
        above, row = table[-1], [at]
        for column, b in enumerate(truth):
            row.append(min(above[column] + (a != b), above[column + 1] + 1, row[-1] + 1))
        table.append(row)
    pairs, i, j = [], len(read), len(truth)
    while i or j:
        both = bool(i and j) and table[i][j] == table[i - 1][j - 1] + (read[i - 1] != truth[j - 1])
        extra = not both and bool(i) and table[i][j] == table[i - 1][j] + 1
        pairs.append((read[i - 1] if both or extra else "", "" if extra else truth[j - 1]))
        i, j = i - (both or extra), j - (not extra)
    return pairs[::-1]


def differences(read: Sequence[str], truth: Sequence[str]) -> list[tuple[str, str]]:
    return [(a, b) for a, b in alignment(read, truth) if a != b]
