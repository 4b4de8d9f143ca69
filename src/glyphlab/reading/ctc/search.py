"""The likeliest texts of one row's frames, by prefix beam search."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from glyphlab.model.row_input import OTHER, PAGE
from glyphlab.model.rows import UNKNOWN, UNKNOWN_WEIGHT, Alphabet
from glyphlab.reading.patterns import Pattern, given_the_form

_SPARE = 4  # Beams beyond those asked for: a text that trails early on may lead in the end.
_FLOOR, _THOROUGH_FLOOR = 2e-3, 1e-7  # A less likely symbol is not tried in a frame.
_PASSING_ALLOWED = 1e-3  # The factor for passing over a sign where the pattern would take it.
# Passing over a sign is free, so a 1 that may be a slash would be lost. A sign that is as large as
# a symbol, and that the pattern does not name, must be this much likelier.
_UNEXPECTED, _PUNCTUATION = 0.1, tuple(" .,:-=")
_GOOD_ENOUGH = 0.05


class Hypothesis(NamedTuple):
    """`columns` holds each symbol's column in the scores, as a character."""

    columns: str
    probability: float


class Decoder:
    """Without a pattern, all symbols that are not written count as one, in the column `unknown`."""

    def __init__(self, alphabet: Alphabet, pattern: Pattern | None) -> None:
        self._pattern, self._separator = pattern, alphabet.separator
        symbols, self.unknown = ("", *alphabet.symbols), 1 + len(alphabet.symbols)
        self._spellings = [alphabet.separator + symbol for symbol in (*symbols, UNKNOWN)]
        self._space = chr(alphabet.columns.get(" ", 0))
        self.marks = [alphabet.columns[mark] for mark in (OTHER, PAGE) if mark in symbols]
        self.signs = {at for at, symbol in enumerate(symbols) if at and not symbol.isalnum()}
        self.signs -= set(self.marks)
        unwritten = [at for at, s in enumerate(symbols) if at and s not in alphabet.written]
        self.unwritten = np.array(self.marks if pattern else unwritten, np.intp)
        tall = (at for at in self.signs if symbols[at] not in _PUNCTUATION)
        unexpected = [at for at in tall if pattern and symbols[at] not in pattern.text]
        self._unexpected = np.array(unexpected, np.intp)
        self._sign_keys = set(map(chr, self.signs)) if pattern else set()
        self._may_begin = lru_cache(2**16)(
            lambda key: pattern and pattern.may_begin(self.text(key))
        )

    def text(self, columns: str) -> str:
        return columns.translate(self._spellings)[len(self._separator) :]

    def length(self, columns: str) -> int:
        return len(columns) - columns.count(self._space)

    def frames(self, probabilities: np.ndarray) -> np.ndarray:
        """The model's probabilities, with the column `unknown` in place of the unwritten ones."""
        frames = np.empty((len(probabilities), self.unknown + 1), np.float32)
        frames[:, :-1] = probabilities
        frames[:, -1] = probabilities[:, self.unwritten].sum(axis=1) * UNKNOWN_WEIGHT
        frames[:, self.unwritten] = 0
        frames[:, self._unexpected] *= _UNEXPECTED
        return frames / frames.sum(axis=1, keepdims=True)

    def best(self, frames: np.ndarray, count: int, by_length: bool = False) -> list[Hypothesis]:
        """At least `count` texts that match, if there are so many; or that many of each length."""
        if count == 1 and not by_length:
            found = self._search(frames, 1 + _SPARE, _FLOOR, False)
            if found and (found[0].probability > _GOOD_ENOUGH or not self._pattern):
                return self._conditioned(found)
        # A pattern may need a symbol more or less, which beams of all lengths keep within reach.
        by_length |= self._pattern is not None
        return self._conditioned(self._search(frames, count + _SPARE, _THOROUGH_FLOOR, by_length))

    def _conditioned(self, found: list[Hypothesis]) -> list[Hypothesis]:
        if not self._pattern:
            return found
        fitting = sum(probability for _, probability in found)
        return [Hypothesis(key, given_the_form(share, fitting)) for key, share in found]

    def _search(
        self, frames: np.ndarray, width: int, floor: float, by_length: bool
    ) -> list[Hypothesis]:
        # For each text: the probability of its paths that end in a blank, and in its last symbol.
        beams: dict[str, list[float]] = {"": [1.0, 0.0]}
        pattern, signs = self._pattern, self._sign_keys
        margin = floor * (1e-6 if by_length else 1)  # A text that trails by more is given up.
        for blank, options in _options(frames, floor, max(width, 12)):
            least = max(map(sum, beams.values())) * margin
            grown = {key: [sum(ends) * blank, 0.0] for key, ends in beams.items()}
            for key, (closed, running) in beams.items() if options else ():
                own = grown[key]
                for symbol, share in options:
                    if key[-1:] == symbol:
                        own[1] += running * share
                        fresh = closed * share
                    else:
                        fresh = (closed + running) * share
                    if (longer := key + symbol) in grown:
                        grown[longer][1] += fresh
                    elif fresh <= least:
                        continue
                    elif not pattern or self._may_begin(longer):
                        grown[longer] = [0.0, fresh]
                    if symbol in signs:
                        own[0] += fresh * (_PASSING_ALLOWED if longer in grown else 1)
            beams = _leaders(grown, width, by_length, margin) if options else grown
        texts: dict[str, float] = defaultdict(float)
        for key, ends in beams.items():
            texts[key.strip(self._space)] += sum(ends)
        found = (Hypothesis(key, min(share, 1.0)) for key, share in texts.items() if share > 0)
        if self._pattern:
            found = (one for one in found if self._pattern.matches(self.text(one.columns)))
        return sorted(found, key=lambda one: -one.probability)


def _options(
    frames: np.ndarray, floor: float, most: int
) -> list[tuple[float, list[tuple[str, float]]]]:
    """Each frame's blank and its likely symbols. Runs of frames without any are merged."""
    if floor < _FLOOR and most < frames.shape[1]:
        floor = np.maximum(floor, np.partition(frames, -most, axis=1)[:, -most, None])
    places, columns = np.nonzero(frames[:, 1:] >= floor)
    steps: list[tuple[float, list[tuple[str, float]]]] = [(p, []) for p in frames[:, 0].tolist()]
    shares = frames[places, columns + 1].tolist()
    for at, column, share in zip(places.tolist(), columns.tolist(), shares, strict=True):
        steps[at][1].append((chr(column + 1), share))
    merged = steps[:1]
    for blank, options in steps[1:]:
        if options or merged[-1][1]:
            merged.append((blank, options))
        else:
            merged[-1] = merged[-1][0] * blank, []
    return merged


def _leaders(
    beams: dict[str, list[float]], width: int, by_length: bool, margin: float
) -> dict[str, list[float]]:
    ranked = sorted([(closed + running, key) for key, (closed, running) in beams.items()])[::-1]
    least = ranked[0][0] * margin
    if not by_length:
        return {key: beams[key] for share, key in ranked[:width] if share >= least}
    kept, taken = {}, defaultdict[int, int](int)
    for share, key in ranked:
        taken[len(key)] += 1
        if taken[len(key)] <= width and share >= least:
            kept[key] = beams[key]
    return kept


def align(frames: np.ndarray, columns: list[int]) -> list[int]:
    """The frame at which each symbol peaks: the rising sequence with the highest product."""
    gains = np.log(frames[:, columns].T + 1e-30)
    for at in range(1, len(gains)):
        gains[at] += np.append(-np.inf, np.maximum.accumulate(gains[at - 1])[:-1])
    peaks = [len(frames)]
    for row in gains[::-1]:
        peaks.append(int(row[: peaks[-1]].argmax()))
    return peaks[:0:-1]
