"""What a row model learns from: pictures of rows, or single symbols to compose rows of."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from glyphlab import progress
from glyphlab.data.analysis.duplicates import image_hashes
from glyphlab.data.dataset import Dataset
from glyphlab.data.matching import convention_of
from glyphlab.data.rows import Listed, RowSet, is_pictures
from glyphlab.errors import GlyphlabError
from glyphlab.model.row_input import input_size
from glyphlab.synthesis import rendering
from glyphlab.synthesis.composing import Composer
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.distortion import distorted
from glyphlab.training.groups import choose_groups, groups_column
from glyphlab.training.inputs import Note, load, require_labels
from glyphlab.training.rows.choice import RowSource
from glyphlab.training.rows.scoring import row_groups
from glyphlab.training.rows.texts import load_test, with_texts
from glyphlab.validation.grouping import Grouping
from glyphlab.wording import counted

MOST_SYMBOLS = 5000
_COMPOSED_ROWS = 500  # That are scored, at most.


class RowProblem(Protocol):
    """Items, which are rows or single symbols, numbered as in `grouping`.

    Attributes
    ----------
    symbols, separator : what their texts are made of
    strata : (n,) a split holds out a like share of each
    widest : the most pixels that one of its rows takes, as the model sees it
    """

    source: str
    grouping: Grouping
    symbols: list[str]
    separator: str
    strata: np.ndarray
    hashes: np.ndarray
    widest: int

    @property
    def data(self) -> RowSet | Dataset: ...

    def examples(self, items: np.ndarray, dice: Dice) -> Iterator[tuple[np.ndarray, str]]:
        """Endless pictures as the model is to see them, with their texts."""

    def rows(self, items: np.ndarray) -> tuple[RowSet, np.ndarray]:
        """Rows to score, and their groups."""


class Pictured:
    separator = ""

    def __init__(self, data: RowSet, grouping: Grouping) -> None:
        self.data, self.source, self.grouping, self.hashes = (
            data,
            data.source,
            grouping,
            data.hashes,
        )
        self.symbols = sorted(set("".join(data.texts)))
        self.strata = np.zeros(len(data), int)
        self.widest = max(input_size(*size)[1] for size in data.sizes)

    def examples(self, items: np.ndarray, dice: Dice) -> Iterator[tuple[np.ndarray, str]]:
        while True:
            for at in dice.arrays.permutation(items):
                yield distorted(dice, self.data.pictures[at]), self.data.texts[at]

    def rows(self, items: np.ndarray) -> tuple[RowSet, np.ndarray]:
        return self.data.take(items), self.grouping.groups[items]


class Composed:
    widest = 0

    def __init__(self, data: Dataset, grouping: Grouping) -> None:
        self.data, self.source, self.grouping = data, data.source, grouping
        classes, self.strata = np.unique(np.asarray(data.labels), return_inverse=True)
        self.symbols = ["_".join(data.name_of(label).split()) for label in classes.tolist()]
        self.separator = " " if any(len(word) > 1 for word in self.symbols) else ""
        self.hashes, self._convention = image_hashes(data.images), convention_of(data)

    def _composer(self, items: np.ndarray) -> Composer:
        y = np.full(len(self.data), -1)
        y[items] = self.strata[items]
        return Composer(self.data.images, y, self.symbols, self._convention)

    def examples(self, items: np.ndarray, dice: Dice) -> Iterator[tuple[np.ndarray, str]]:
        composer = self._composer(items)
        while True:
            scene, words, _ = composer.row(dice)
            yield rendering.render(dice, scene), self.separator.join(words)

    def rows(self, items: np.ndarray) -> tuple[RowSet, np.ndarray]:
        """No more rows than use each symbol about once, so that the interval is not too narrow."""
        composer, dice = self._composer(items), Dice(int(items[0]), portable=True)
        count = min(max(len(items) // 4, 1), _COMPOSED_ROWS)
        made, words, firsts = zip(*(composer.row(dice) for _ in range(count)), strict=True)
        pictures = [rendering.render(dice, scene, as_seen=False) for scene in made]
        names = [f"composed row {number}" for number in range(1, count + 1)]
        texts, sizes = (
            list(map(self.separator.join, words)),
            np.array([p.shape[:2] for p in pictures]),
        )
        hashes = np.zeros(count, np.uint64)
        rows = RowSet(pictures, texts, names, names, sizes, hashes, self.source)
        return rows, self.grouping.groups[list(firsts)]


@dataclass(frozen=True, eq=False)
class Loaded:
    problem: RowProblem
    test: RowSet | None


def load_rows(
    source: RowSource, test: Any, groups: Any, loading: Mapping[str, Any], note: Note
) -> Loaded:
    """Every input is opened here, before any time is spent on learning."""
    data, listed = source.data, source.listed
    if listed is None and is_pictures(data):
        listed = Listed.of(data, loading.get("labels"), loading.get("label_column"))
    problem: RowProblem
    second: RowSet | None = None
    if listed := listed and with_texts(listed):
        first, rest = listed.known.parts()
        rows = listed.open(first, note)
        progress.note(
            f"{rows.source}: {counted(len(rows), 'row')}, with texts from {listed.known.source}"
        )
        problem = Pictured(rows, row_groups(rows, groups))
        if test is None and any(listed.known.texts[at] is not None for at in rest):
            second = listed.open(rest, note, " (test split)")
    else:
        problem = _of_images(
            load(data, note, groups=groups_column(groups), **{**loading, "colour": "no"}),
            groups,
            note,
        )
    note(*problem.grouping.reasons, *problem.grouping.warnings)
    if not 0 < len(problem.symbols) <= MOST_SYMBOLS:
        raise GlyphlabError(
            f"The texts of {problem.source} hold {len(problem.symbols):,} different symbols. "
            f"Expected 1 to {MOST_SYMBOLS:,}."
        )
    return Loaded(problem, second if test is None else load_test(test, None, None, note))


def _of_images(data: Dataset, groups: Any, note: Note) -> RowProblem:
    """Images of one size: strips if they are wide, and otherwise single symbols."""
    require_labels(data, "learned from")
    if not data.from_pictures and (listed := Listed.of(data)).plainly_rows():
        rows = replace(listed.open(range(len(data)), note), columns=data.extras)
        return Pictured(rows, row_groups(rows, groups))
    note(f"{data.source} holds {len(data):,} single symbols, of which rows are composed.")
    return Composed(data, choose_groups(data, groups))


def is_right_to_left(symbols: list[str]) -> bool:
    directions = [unicodedata.bidirectional(symbol[0]) for symbol in symbols]
    return directions.count("R") + directions.count("AL") > directions.count("L")
