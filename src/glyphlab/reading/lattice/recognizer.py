"""Reading pictures with a classifier: candidates are found, judged one by one, and decoded."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.imaging.hues import with_channels
from glyphlab.model.classifier import Classifier
from glyphlab.model.status import Verdicts
from glyphlab.reading.lattice.colour import Found, find_coloured_shapes, recut
from glyphlab.reading.lattice.decoding import Edge, Hypothesis, Lattice, decode
from glyphlab.reading.lattice.punctuation import punctuation
from glyphlab.reading.lattice.shapes import find_shapes
from glyphlab.reading.lattice.tiles import find_tiles, holds_tiles
from glyphlab.reading.options import ReadOptions
from glyphlab.reading.patterns import given_the_form
from glyphlab.reading.results import NO_FIT, Box, Guess, Reading, Symbol, doubt

_CLEAR_CUT = 0.75  # Other ways to cut even a clear symbol take up to a quarter of its confidence.
_LEAST_FAMILIARITY = 1e-4
_FAMILIARITY_WEIGHT = 2.0  # Against the classes, which say nothing of whether it is a symbol.
_LEAST_PROBABILITY = 1e-12
_SPACE = 1.2  # A gap of so many symbol heights is a space, if the other gaps are much narrower.
_SMALL_SIGNS = (".", ",", "-", ":", "'", "\N{MIDDLE DOT}")


class LatticeRecognizer:
    def __init__(self, model: Classifier, options: ReadOptions) -> None:
        self._model, self._options, self._convention = model, options, model.convention
        self.channels = self._convention.channels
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
        # Training images all have one size, so only its name tells that a class is a small mark.
        self._small = np.isin(model.class_names, _SMALL_SIGNS)
        self._pattern = options.compiled

    def read(self, pictures: Sequence[np.ndarray]) -> list[Reading]:
        """A reading for each picture."""
        lattices = self._lattices(pictures)
        images = [image for lattice in lattices for image in lattice.images]
        verdicts = self._model.judge(np.array(images or [self._paper()]))
        familiarity = np.maximum(verdicts.familiarity, _LEAST_FAMILIARITY)[:, None]
        scores = np.log(np.maximum(verdicts.probabilities, _LEAST_PROBABILITY))
        scores += _FAMILIARITY_WEIGHT * np.log(familiarity)
        starts = np.cumsum([0] + [len(lattice.images) for lattice in lattices]).tolist()
        return [
            self._reading(lattice, scores[start:end], verdicts, start)
            for lattice, (start, end) in zip(lattices, pairwise(starts), strict=True)
        ]

    def _paper(self) -> np.ndarray:
        return np.full(self._convention.spec.shape, self._convention.paper, np.uint8)

    def _lattices(self, pictures: Sequence[np.ndarray]) -> list[Lattice]:
        own, options = self._convention, self._options
        convention, in_colour = replace(own, channels=1), own.channels == 3
        pictures = [with_channels(picture[None], own.channels)[0] for picture in pictures]
        greys = [with_channels(picture[None], 1)[0] for picture in pictures]

        def coloured(lattice: Lattice, at: int, found: Found) -> Lattice:
            return recut(lattice, pictures[at], own, found) if in_colour else lattice

        if options.cells:
            from glyphlab.reading.lattice.windows import find_cells  # SciPy is slow to import.

            lattices = (find_cells(grey, convention, options.cells) for grey in greys)
            return [coloured(lattice, at, "cells") for at, lattice in enumerate(lattices)]
        found: dict[int, Lattice] = {}
        strips: dict[tuple[int, ...], list[int]] = {}
        may_stand_apart = options.finder == "auto" and convention.kind != "strokes"
        find_apart = find_coloured_shapes if in_colour else find_shapes
        for at, grey in enumerate(greys):
            if may_stand_apart and (lattice := find_apart(pictures[at], own)):
                found[at] = lattice
            elif options.finder == "tiles" or (
                options.finder == "auto" and holds_tiles(grey, convention)
            ):
                strips.setdefault(grey.shape, []).append(at)
            else:
                from glyphlab.reading.lattice.handwriting import find_writing

                lattice = find_writing(grey, convention, bool(self._small.any()))
                found[at] = coloured(lattice, at, "apart")
        for places in strips.values():
            tiled = find_tiles(np.array([greys[at] for at in places]), convention)
            found |= {at: coloured(one, at, "tiles") for at, one in zip(places, tiled, strict=True)}
        return [found[at] for at in range(len(pictures))]

    def _reading(
        self, lattice: Lattice, scores: np.ndarray, verdicts: Verdicts, start: int
    ) -> Reading:
        count, length = self._options.guesses, self._options.length
        for at, cost in lattice.smallness.items():
            scores[at] -= cost * ~self._small
        paths = decode(lattice, scores, count, length, self._fits if self._pattern else None)
        if self._pattern:
            fitting = sum(path.confidence for path in paths)
            paths = [p._replace(confidence=given_the_form(p.confidence, fitting)) for p in paths]
        if not (fits := bool(paths)):  # What is there still helps to see why.
            paths = [path._replace(confidence=0.0) for path in decode(lattice, scores, count)]
        best, steps = paths[0], [lattice.symbols[at] for at, _ in paths[0].symbols]
        read = {step.box for step in steps}
        signs = punctuation([sign for sign in lattice.signs if sign[1] not in read], steps)
        paths[0] = best._replace(skipped=list(dict.fromkeys(best.skipped + signs)))
        guesses = [self._guess(lattice, path, verdicts, start) for path in paths]
        places = [start + at for at, _ in best.symbols]
        statuses = set(verdicts.status[places].tolist())
        # Each symbol's own confidence is in its status. The row's is a product over them all.
        too_low = best.confidence < min(self._model.thresholds.confidence, _CLEAR_CUT) ** len(steps)
        doubts = (
            (not steps and not best.skipped, "blank", "no writing was found"),
            (not steps or "unfamiliar" in statuses, "unfamiliar", "holds a mark unlike any class"),
            (not fits, "unsure", NO_FIT),
            (signs and not self._pattern, "unsure", "a point, a comma or a minus was passed over"),
            (_skips_much(best, steps), "unsure", "a mark as tall as a symbol was passed over"),
            (too_low or statuses != {"ok"}, "unsure", doubt(guesses)),
        )
        status, reason = next((found for holds, *found in doubts if holds), ("ok", ""))
        seen = [verdicts.images[at] for at in places] or [self._paper()]
        return Reading(guesses, status, reason, lambda: np.hstack(seen))

    def _fits(self, text: str, ended: bool) -> bool:
        assert self._pattern
        symbols = (divmod(ord(character), len(self.words)) for character in text)
        *earlier, last = [
            self.separator.join(self.words[column] for _, column in line)
            for _, line in groupby(symbols, lambda symbol: symbol[0])
        ] or [""]
        check = self._pattern.matches if ended else self._pattern.may_begin
        return check(last) and all(map(self._pattern.matches, earlier))

    def _guess(self, lattice: Lattice, path: Hypothesis, verdicts: Verdicts, start: int) -> Guess:
        steps = [lattice.symbols[at] for at, _ in path.symbols]
        words = [self.words[column] for _, column in path.symbols]
        text = self._spaced(steps, words) if lattice.spaced else self.separator.join(words)

        def details() -> tuple[list[Symbol], list[Box]]:
            found = []
            for step, word, (at, column) in zip(steps, words, path.symbols, strict=True):
                assert step.box is not None
                shares, image = verdicts.probabilities[start + at], verdicts.images[start + at]
                status = str(verdicts.status[start + at])
                if status == "ok" and column != shares.argmax():
                    status = "unsure"
                answer = self._labels[column], word, float(shares[column]), status
                found.append(Symbol(*answer, step.box, step.line, shares, image))
            return found, path.skipped

        return Guess(text, path.confidence, details)

    def _spaced(self, steps: list[Edge], words: list[str]) -> str:
        """The words with a space at each wide gap, and the mark of each new line."""
        lines = []
        for _, members in groupby(zip(steps, words, strict=True), lambda pair: pair[0].line):
            line, (first, *rest) = zip(*members, strict=True)
            breaks = [" " if wide else self.separator for wide in _wide_gaps(line)]
            lines.append(first + "".join(map(str.__add__, breaks, rest)))
        return "\n".join(lines)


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
