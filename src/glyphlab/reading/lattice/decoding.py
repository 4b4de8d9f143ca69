"""The ways in which a picture might divide into symbols, and the best readings among them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from glyphlab.reading.results import Box

# Whether a text may go on, or with True, end so. Each character is line * classes + class.
Fits = Callable[[str, bool], bool]

_SPARE_GUESSES = 2  # A reading that trails early on may lead once its other paths are added.


class Edge(NamedTuple):
    """From one place in reading order to a later one. `prior` is a log probability."""

    start: int
    end: int
    prior: float
    box: Box | None = None
    line: int = 0


@dataclass
class Lattice:
    """A finder's proposals. A path of steps from place 0 to place `end` accounts for the picture.

    Attributes
    ----------
    symbols : steps that may be a symbol
    images : each of those as the model is to see it
    skips : steps over background, or with a box over a stray mark
    signs : the line and box of each mark that might be a point, a comma or a minus
    smallness : the cost of each symbol that is too small for any class but a point or a dash
    spaced : whether a wide gap means a space
    """

    end: int = 0
    symbols: list[Edge] = field(default_factory=list)
    images: list[np.ndarray] = field(default_factory=list)
    skips: list[Edge] = field(default_factory=list)
    signs: list[tuple[int, Box]] = field(default_factory=list)
    smallness: dict[int, float] = field(default_factory=dict)
    spaced: bool = False


class Hypothesis(NamedTuple):
    """One reading: its share of all the readings' probability, and its likeliest steps."""

    confidence: float
    symbols: list[tuple[int, int]]  # Each one's place in `Lattice.symbols`, and its class.
    skipped: list[Box]


# A text so far: the log probability of all its paths, that of its best, and the best's steps as
# nested (earlier steps, last step, its class).
_Beam = dict[str, tuple[float, float, tuple]]


def decode(
    lattice: Lattice,
    scores: np.ndarray,
    guesses: int = 1,
    length: int | None = None,
    fits: Fits | None = None,
) -> list[Hypothesis]:
    """The best distinct readings, from (symbols, classes) log probabilities; best first.

    With `length`, only readings of so many symbols count, and with `fits`, only those that it
    accepts. There may then be none.
    """
    width = guesses + _SPARE_GUESSES
    leaving: list[list[tuple]] = [[] for _ in range(lattice.end + 1)]
    ranked = np.argsort(-scores, axis=1, kind="stable")[:, : None if fits else width]
    best = np.take_along_axis(scores, ranked, axis=1).tolist()
    totals = np.logaddexp.reduce(scores, axis=1).tolist()
    for at, (step, classes) in enumerate(zip(lattice.symbols, ranked.tolist(), strict=True)):
        first = step.line * scores.shape[1] if fits else 0
        options = [
            (chr(first + c), step.prior + s, c) for c, s in zip(classes, best[at], strict=True)
        ]
        leaving[step.start].append((step.end, at, step.prior + totals[at], options))
    for step in lattice.skips:
        leaving[step.start].append((step.end, step.box, step.prior, [("", step.prior, None)]))

    # At each place, by number of symbols if that matters: the texts, and the sum over all paths.
    beams: list[dict[int, _Beam]] = [{} for _ in leaving]
    sums: list[dict[int, float]] = [{} for _ in leaving]
    beams[0][0], sums[0][0] = {"": (0.0, 0.0, ())}, 0.0
    for place, steps in enumerate(leaving[:-1]):
        for count, beam in beams[place].items():
            texts = _leaders(beam, width)
            for end, step, total, options in steps:
                after = count + len(options[0][0]) if length or fits else 0
                if length and after > length:
                    continue
                sums[end][after] = _add(sums[end].get(after, -math.inf), sums[place][count] + total)
                _extend(beams[end].setdefault(after, {}), texts, step, options, width, fits)
        beams[place] = {}
    counts = [count for count in beams[-1] if count == (length or count)]
    ended = {t: end for n in counts for t, end in beams[-1][n].items() if not fits or fits(t, True)}
    total = np.logaddexp.reduce([sums[-1][count] for count in counts])
    return [
        _path(min(math.exp(score - total), 1.0), trail)
        for _, (score, _, trail) in _leaders(ended, guesses)
    ]


def _leaders(beam: _Beam, count: int) -> list[tuple[str, tuple[float, float, tuple]]]:
    return sorted(beam.items(), key=lambda item: -item[1][0])[:count]


def _extend(
    beam: _Beam, texts: list, step: object, options: list, width: int, fits: Fits | None
) -> None:
    for rank, (text, (score, alone, trail)) in enumerate(texts, 1):
        # The r-th text with the c-th class has r * c - 1 pairs ahead of it.
        allowed = (o for o in options if fits(text + o[0], False)) if fits else options
        for letter, gain, label in islice(allowed, width // rank):
            total, best, steps = score + gain, alone + gain, (trail, step, label)
            if old := beam.get(longer := text + letter):
                total = _add(old[0], total)
                if old[1] >= best:
                    best, steps = old[1:]
            beam[longer] = total, best, steps


def _add(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


def _path(confidence: float, trail: tuple) -> Hypothesis:
    symbols, skipped = [], []
    while trail:
        trail, step, label = trail
        if label is not None:
            symbols.append((step, label))
        elif step is not None:
            skipped.append(step)
    return Hypothesis(confidence, symbols[::-1], skipped[::-1])
