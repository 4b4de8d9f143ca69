"""Reading pictures with a row model."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise, product

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.model.row_input import HEIGHT, PAGE
from glyphlab.model.rows import UNKNOWN, RowModel
from glyphlab.reading.ctc.crops import Crop
from glyphlab.reading.ctc.search import Decoder, Hypothesis, align
from glyphlab.reading.options import ReadOptions
from glyphlab.reading.patterns import given_the_form
from glyphlab.reading.results import NO_FIT, Box, Guess, Reading, Symbol, cell_edges, doubt

_MAYBE_PAGE, _SURELY_PAGE = 0.02, 0.5  # The probability of PAGE, in any frame.
_DOUBTFUL = 0.8  # A closer look seldom changes a surer reading, and takes as long as two.
_SMALLEST_PAGE = 2 * HEIGHT


@dataclass(frozen=True, eq=False)
class _Line:
    """The crops along one line, the frame at which each starts, and the model's probabilities."""

    crops: list[Crop]
    starts: list[int]
    probabilities: np.ndarray
    frames: np.ndarray  # The same, as the decoder takes them.
    in_cells: bool = False

    @property
    def is_empty(self) -> bool:
        return bool(self.probabilities[:, 0].min() >= 0.5)


_Choice = tuple[float, tuple[str, ...]]  # A probability, and the columns of each line's symbols.


class RowRecognizer:
    """Reads a picture whole, unless the model sees a page in it; then it reads each row found."""

    channels = 3

    def __init__(self, model: RowModel, options: ReadOptions) -> None:
        if options.finder == "tiles":
            raise GlyphlabError("--finder tiles needs a classifier, and this model reads rows.")
        self._model, self._options, alphabet = model, options, model.alphabet
        self._decoder = Decoder(alphabet, options.compiled)
        self._free = Decoder(alphabet, None)
        self._page, self._space = (alphabet.columns.get(symbol, 0) for symbol in (PAGE, " "))
        self._symbols = ["", *alphabet.symbols, UNKNOWN]
        written = alphabet.symbols if options.pattern else alphabet.written
        self.words = [word.zfill(options.pad or 0) for word in alphabet.symbols if word in written]
        self.separator = "" if options.pad else alphabet.separator

    def read(self, pictures: Sequence[np.ndarray]) -> list[Reading]:
        return [self._read(p if p.ndim == 3 else np.dstack([p] * 3)) for p in pictures]

    def _read(self, picture: np.ndarray) -> Reading:
        if self._options.cells:
            return self._reading([self._cells(picture, self._options.cells)])
        whole = Crop.of(picture)
        probabilities = self._model.probabilities(whole.pixels)
        page = float(probabilities[:, self._page].max()) if self._page else 0.0
        reading = self._reading([self._joined([(whole, self._without_page(probabilities))], 0)])
        # A model that has not learned what a page looks like can only fail on one.
        doubtful = reading.status != "ok" and (page > _MAYBE_PAGE or not self._page)
        large = len(picture) >= _SMALLEST_PAGE
        if page > _SURELY_PAGE or (large and (doubtful or not reading.text)):
            return self._as_page(picture, reading, page > _SURELY_PAGE)
        if self._model.looks_closer and reading.text and reading.confidence < _DOUBTFUL:
            from glyphlab.reading.ctc.detection import main_row  # OpenCV is slow to import.

            if crop := main_row(picture):
                return self._better(reading, self._reading([self._line([crop])]))
        return reading

    def _as_page(self, picture: np.ndarray, whole: Reading, surely: bool) -> Reading:
        from glyphlab.reading.ctc.detection import all_ink, find_rows

        found = self._reading([self._line(crops) for crops in find_rows(picture)])
        if surely and not found.text and (crop := all_ink(picture)):  # Too bold for the detector.
            found = self._reading([self._line([crop])])
        if not whole.text or (found.text and surely):
            return found
        if surely and whole.status == "ok":
            return replace(whole, status="unsure", reason="may hold several rows")
        return self._better(whole, found)

    def _better(self, first: Reading, second: Reading) -> Reading:
        """The more confident of two looks at a picture. Where they differ, it is less so."""
        if not second.text:
            return first
        best, other = sorted((first, second), key=lambda reading: -reading.confidence)
        if best.text == other.text:
            return best
        factor = 1 - other.confidence / 2
        guesses = [replace(guess, confidence=guess.confidence * factor) for guess in best.guesses]
        if best.status == "ok" and guesses[0].confidence < self._model.threshold:
            return Reading(guesses, "unsure", doubt([guesses[0], other.guesses[0]]), best.seen)
        return replace(best, guesses=guesses)

    def _line(self, crops: list[Crop]) -> _Line:
        """A space stands between crops that lie far apart."""
        parts = [self._without_page(self._model.probabilities(crop.pixels)) for crop in crops]
        written = [pair for pair in zip(crops, parts, strict=True) if pair[1][:, 0].min() < 0.5]
        return self._joined(written or [(crops[0], parts[0])], self._space)

    def _without_page(self, probabilities: np.ndarray) -> np.ndarray:
        """Writing that is too small to read in its frame is no part of the row."""
        if self._page:
            probabilities[:, 0] += probabilities[:, self._page]
            probabilities[:, self._page] = 0
        return probabilities

    def _cells(self, picture: np.ndarray, count: int) -> _Line:
        """One frame a cell: the chances of its holding nothing, or any one symbol."""
        crops = [Crop.of(picture, *ends) for ends in pairwise(cell_edges(picture.shape[1], count))]
        cells = [
            (c, _at_most_one(self._without_page(self._model.probabilities(c.pixels)))[None])
            for c in crops
        ]
        return replace(self._joined(cells, 0), in_cells=True)

    def _joined(self, parts: list[tuple[Crop, np.ndarray]], between: int) -> _Line:
        parts = parts[::-1] if self._model.alphabet.right_to_left else parts
        gap = np.eye(1, len(self._symbols) - 1, between, np.float32)
        joined = np.concatenate([frames for _, own in parts for frames in (own, gap)][:-1])
        starts = list(accumulate((len(own) + 1 for _, own in parts), initial=0))
        return _Line([crop for crop, _ in parts], starts, joined, self._decoder.frames(joined))

    def _reading(self, lines: list[_Line]) -> Reading:
        options = self._options
        lines = [line for line in lines if not line.is_empty] or lines[:1]
        empty = all(line.is_empty for line in lines)
        choices = self._choices(self._decoder, lines, options.length) if not empty else []
        fits = bool(choices) or empty
        if not choices:  # What is there still helps to see why.
            lines = [replace(line, frames=self._free.frames(line.probabilities)) for line in lines]
            choices = self._choices(self._free, lines, None)
        (best, columns), *_ = choices
        confidence = self._model.calibration(best) * fits
        rest = (1 - confidence) / max(1 - best, 1e-6) * fits
        guesses = [
            Guess(
                self._text(own),
                confidence if not rank else min(share * rest, confidence),
                partial(self._details, lines, own),
                [[c.pixels for c in ln.crops] for ln, key in zip(lines, own, strict=True) if key],
            )
            for rank, (share, own) in enumerate(choices)
        ]
        status, reason = self._status(lines, columns, guesses) if fits else ("unsure", NO_FIT)
        seen = partial(_seen, lines)
        return Reading(guesses[: options.guesses], status, reason, seen)

    def _choices(self, decoder: Decoder, lines: list[_Line], length: int | None) -> list[_Choice]:
        """The likeliest texts of all the lines together, and at least two where there are."""
        count = self._options.guesses
        so_far: dict[int, list[_Choice]] = {0: [(1.0, ())]}
        for line in lines:
            found: list[Hypothesis] = decoder.best(line.frames, count, by_length=bool(length))
            grown: dict[int, list[_Choice]] = defaultdict(list)
            for (size, choices), (key, share) in product(so_far.items(), found):
                after = size + decoder.length(key) if length else 0
                grown[after] += [(before * share, (*keys, key)) for before, keys in choices]
            so_far = {size: sorted(own, reverse=True)[: count + 1] for size, own in grown.items()}
        choices = so_far.get(length or 0, [])
        fitting = sum(share for share, _ in choices)
        return [(given_the_form(p, fitting), keys) for p, keys in choices] if length else choices

    def _text(self, columns: tuple[str, ...]) -> str:
        return "\n".join(self.separator.join(map(self._word, key)) for key in columns if key)

    def _word(self, column: str) -> str:
        symbol = self._symbols[ord(column)]
        return symbol.zfill(self._options.pad or 0) if symbol.isalnum() else symbol

    def _status(
        self, lines: list[_Line], columns: tuple[str, ...], guesses: list[Guess]
    ) -> tuple[str, str]:
        for line, key in zip(lines, columns, strict=True):
            strangers = line.probabilities[:, self._decoder.unwritten]
            if chr(self._decoder.unknown) in key or strangers.sum(axis=1).max(initial=0) > 0.5:
                column = self._decoder.unwritten[strangers.max(axis=0).argmax()]
                if column in self._decoder.marks:
                    return "unfamiliar", "holds a mark that is no symbol of the model's"
                return "unfamiliar", f"looks as if it holds the letter {self._symbols[column]}"
        if not guesses[0].text and guesses[0].confidence > 0.5:
            return "blank", "no writing was found"
        if guesses[0].confidence < self._model.threshold:
            return "unsure", doubt(guesses)
        return "ok", ""

    def _details(
        self, lines: list[_Line], columns: tuple[str, ...]
    ) -> tuple[list[Symbol], list[Box]]:
        symbols, skipped, backwards = [], [], self._model.alphabet.right_to_left
        written = [(line, key) for line, key in zip(lines, columns, strict=True) if key]
        for number, (line, key) in enumerate(written):
            own = [ord(column) for column in key if self._symbols[ord(column)] != " "]
            marks = dict(zip(align(line.frames, own), own, strict=True))
            passed = self._passed_over(line, marks)
            places = sorted(marks.keys() | passed)
            for at, (crop, box) in zip(places, _boxes(line, places, backwards), strict=True):
                if at in marks:
                    symbols.append(self._symbol(line, at, marks[at], crop, box, number))
                else:
                    skipped.append(crop.in_picture(box))
        return symbols, skipped

    def _passed_over(self, line: _Line, marks: dict[int, int]) -> set[int]:
        """The first frame of each sign that the model sees and the text lacks."""
        best = line.frames.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=0, append=0))
        return {
            int(start)
            for start, end in pairwise(starts)
            if best[start] in self._decoder.signs
            and self._symbols[best[start]] != " "
            and marks.keys().isdisjoint(range(start, end))
        }

    def _symbol(
        self, line: _Line, at: int, column: int, crop: Crop, box: Box, number: int
    ) -> Symbol:
        own = line.frames[at, 1:] / max(line.frames[at, 1:].sum(), 1e-30)
        confidence = float(own[column - 1])
        status = "ok" if confidence >= self._model.threshold else "unsure"
        status = "unfamiliar" if column == self._decoder.unknown else status
        label = self._model.alphabet.labels[column - 1]
        image = crop.pixels[:, box[0] : box[0] + box[2]]
        place = crop.in_picture(box), number
        return Symbol(label, self._word(chr(column)), confidence, status, *place, own[:-1], image)


def _at_most_one(probabilities: np.ndarray) -> np.ndarray:
    """The chance that some frames hold nothing, and that they hold each symbol alone."""
    alone, running = np.zeros((2, probabilities.shape[1] - 1))
    nothing = 1.0
    for blank, symbols in zip(probabilities[:, 0], probabilities[:, 1:], strict=True):
        alone, running = (alone + running) * blank, (running + nothing) * symbols
        nothing *= blank
    shares = np.append(nothing, alone + running) + 1e-30
    return shares / shares.sum()


def _boxes(line: _Line, places: list[int], backwards: bool) -> Iterator[tuple[Crop, Box]]:
    for crop, (start, end) in zip(line.crops, pairwise(line.starts), strict=True):
        own = [(at - start + 0.5) / (end - start - 1) for at in places if start <= at < end]
        if line.in_cells:
            boxes = [(0, 0, crop.pixels.shape[1], len(crop.pixels))] * len(own)
        else:
            boxes = crop.boxes([1 - at for at in own[::-1]])[::-1] if backwards else crop.boxes(own)
        yield from ((crop, box) for box in boxes)


def _seen(lines: list[_Line]) -> np.ndarray:
    """The rows below each other, as the model saw them."""
    rows = [np.hstack([crop.seen() for crop in line.crops]) for line in lines]
    canvas = np.zeros((max(len(rows), 1), HEIGHT, max([HEIGHT, *(r.shape[1] for r in rows)]), 3))
    for place, row in zip(canvas, rows, strict=False):
        place[:, : row.shape[1]] = row
    return canvas.reshape(math.prod(canvas.shape[:2]), -1, 3).astype(np.uint8)
