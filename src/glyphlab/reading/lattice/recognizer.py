"""Reading pictures that hold several symbols."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, Literal

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.picture_inputs import Batch, grey_of
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import Convention
from glyphlab.model.status import STATUSES, Verdicts
from glyphlab.reading.lattice.decoding import Edge, Hypothesis, Lattice, decode
from glyphlab.reading.lattice.punctuation import punctuation
from glyphlab.reading.lattice.shapes import find_shapes
from glyphlab.reading.lattice.tiles import find_tiles, holds_tiles
from glyphlab.reading.results import Guess, Reading, Symbol

Finder = Literal["auto", "ink", "tiles"]

MOST_GUESSES, MOST_SYMBOLS, MOST_PAD = 100, 1000, 20
_LEAST_FAMILIARITY = 1e-4
_FAMILIARITY_WEIGHT = 2.0  # Against the classes, which say nothing of whether it is a symbol.
_LEAST_PROBABILITY = 1e-12
_SPACE = 1.2  # A gap of so many symbol heights is a space, if the other gaps are much narrower.


@dataclass(frozen=True)
class Options:
    """The arguments of `Model.read`, checked."""

    guesses: int = 1
    length: int | None = None
    cells: int | None = None
    pad: int | None = None
    names: bool = False
    finder: Finder = "auto"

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


class Reader:
    """Finds the candidate symbols, has the model judge them, and decodes."""

    def __init__(self, model: Any, options: Options) -> None:
        self._model, self._options = model, options
        self._convention: Convention = model.convention
        if options.finder == "ink" and self._convention.kind != "strokes":
            raise GlyphlabError(
                "--finder ink needs a model of strokes on a plain background, and this one was "
                f"trained on {self._convention.kind}. Use --finder tiles or --cells."
            )
        self._labels = model.classes.tolist()
        words = model.class_names if options.names else map(str, self._labels)
        self.words = [word.zfill(options.pad or 0) for word in words]
        # Without a separator, 1 then 18 could not be told from 11 then 8.
        self.separator = " " if len(set(map(len, self.words))) > 1 else ""
        self._new_line = "\n" if any("/" in word for word in self.words) else "/"

    def read_all(self, batches: list[Batch]) -> Iterator[Reading | GlyphlabError]:
        """Each picture's reading or what kept it from being read, in order, on all threads."""
        parts = [
            (batch, part)
            for batch in batches
            for part in cores.slices(len(batch.names), _at_once(batch.pictures))
        ]
        with progress.task("Reading", sum(len(batch.names) for batch in batches)) as task:
            for outcomes in cores.thread_map(self._read_part, parts):
                task.advance(len(outcomes))
                yield from outcomes

    def _read_part(self, job: tuple[Batch, slice]) -> Sequence[Reading | GlyphlabError]:
        batch, part = job
        if isinstance(batch.pictures, np.ndarray):
            return self.read(list(batch.pictures[part]))
        try:
            grey = grey_of(batch.pictures[part.start])
        except GlyphlabError as error:
            return [error]
        try:
            return self.read([grey])
        except GlyphlabError as error:
            return [GlyphlabError(f"{batch.names[part.start]}: {error}")]

    def read(self, pictures: Sequence[np.ndarray]) -> list[Reading]:
        """A reading for each grey picture."""
        lattices = self._lattices(pictures)
        images = [image for lattice in lattices for image in lattice.images]
        if not images:
            return [Reading([Guess("", 1.0, [], list)], "blank") for _ in lattices]
        verdicts = self._model.judge_as_they_are(np.array(images))
        familiarity = np.maximum(verdicts.familiarity, _LEAST_FAMILIARITY)[:, None]
        scores = np.log(np.maximum(verdicts.probabilities, _LEAST_PROBABILITY))
        scores += _FAMILIARITY_WEIGHT * np.log(familiarity)
        starts = np.cumsum([0] + [len(lattice.images) for lattice in lattices]).tolist()
        return [
            self._reading(lattice, scores[start:end], verdicts, start)
            for lattice, (start, end) in zip(lattices, pairwise(starts), strict=True)
        ]

    def _lattices(self, pictures: Sequence[np.ndarray]) -> list[Lattice]:
        convention, options = self._convention, self._options
        if options.cells:
            from glyphlab.reading.lattice.windows import find_cells  # SciPy is slow to import.

            return [find_cells(grey, convention, options.cells) for grey in pictures]
        found: dict[int, Lattice] = {}
        strips: dict[tuple[int, ...], list[int]] = {}
        may_stand_apart = options.finder == "auto" and convention.kind != "strokes"
        for at, grey in enumerate(pictures):
            if may_stand_apart and (lattice := find_shapes(grey, convention)):
                found[at] = lattice
            elif options.finder == "tiles" or (
                options.finder == "auto" and holds_tiles(grey, convention)
            ):
                strips.setdefault(grey.shape, []).append(at)
            else:
                from glyphlab.reading.lattice.handwriting import find_writing

                found[at] = find_writing(grey, convention)
        for places in strips.values():
            stack = np.array([pictures[at] for at in places])
            found.update(zip(places, find_tiles(stack, convention), strict=True))
        return [found[at] for at in range(len(pictures))]

    def _reading(
        self, lattice: Lattice, scores: np.ndarray, verdicts: Verdicts, start: int
    ) -> Reading:
        guesses = self._options.guesses
        paths = decode(lattice, scores, guesses, self._options.length)
        if not paths:  # Nothing has that length. What is there still helps to see why.
            paths = [path._replace(confidence=0.0) for path in decode(lattice, scores, guesses)]
        best, steps = paths[0], [lattice.symbols[at] for at, _ in paths[0].symbols]
        statuses = {str(verdicts.status[start + at]) for at, _ in best.symbols}
        if signs := punctuation(lattice.signs, steps):
            paths[0] = best._replace(skipped=list(dict.fromkeys(best.skipped + signs)))
        if signs or best.confidence < self._model.thresholds.confidence or _skips_much(best, steps):
            statuses.add("unsure")
        if not steps:
            statuses = {"unfamiliar" if best.skipped else "blank"}
        status = max(statuses, key=STATUSES.tolist().index)
        return Reading([self._guess(lattice, path, verdicts, start) for path in paths], status)

    def _guess(self, lattice: Lattice, path: Hypothesis, verdicts: Verdicts, start: int) -> Guess:
        steps = [lattice.symbols[at] for at, _ in path.symbols]
        words = [self.words[column] for _, column in path.symbols]
        text = self._spaced(steps, words) if lattice.spaced else self.separator.join(words)

        def symbols() -> list[Symbol]:
            found = []
            for step, word, (at, column) in zip(steps, words, path.symbols, strict=True):
                assert step.box is not None
                shares, image = verdicts.probabilities[start + at], verdicts.images[start + at]
                status = str(verdicts.status[start + at])
                if status == "ok" and column != shares.argmax():
                    status = "unsure"
                answer = self._labels[column], word, float(shares[column]), status
                found.append(Symbol(*answer, step.box, step.line, shares, image))
            return found

        return Guess(text, path.confidence, path.skipped, symbols)

    def _spaced(self, steps: list[Edge], words: list[str]) -> str:
        """The words with a space at each wide gap, and the mark of each new line."""
        lines = []
        for _, members in groupby(zip(steps, words, strict=True), lambda pair: pair[0].line):
            line, (first, *rest) = zip(*members, strict=True)
            breaks = [" " if wide else self.separator for wide in _wide_gaps(line)]
            lines.append(first + "".join(map(str.__add__, breaks, rest)))
        return self._new_line.join(lines)


def _wide_gaps(line: Sequence[Edge]) -> list[bool]:
    if len(line) < 2:
        return []
    lefts, _, widths, heights = np.array([step.box for step in line]).T
    gaps = np.diff(lefts) - widths[:-1]
    usual = np.quantile(gaps, 0.5, method="lower")
    return (gaps > max(_SPACE * np.median(heights), 2.5 * usual)).tolist()


def _skips_much(path: Hypothesis, symbols: list[Edge]) -> bool:
    """Whether a mark as tall as a symbol was passed over. It may be one that is badly written."""
    if not path.skipped or not symbols:
        return False
    boxes = np.array([step.box for step in symbols])
    return bool(max(box[3] for box in path.skipped) > 0.7 * np.median(boxes[:, 3]))


def _at_once(pictures: Any) -> int:
    """A stack of small strips goes many at a time."""
    return max(1, 2**19 // pictures[0].size) if isinstance(pictures, np.ndarray) else 1
