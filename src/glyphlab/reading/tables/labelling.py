"""The labels of a filled-in grid, and which way up it must lie to carry them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from glyphlab.data.sources import on_disk
from glyphlab.data.tables.text import read_grid
from glyphlab.errors import GlyphlabError
from glyphlab.files import StrPath
from glyphlab.reading.recognizer import Recognizer
from glyphlab.reading.tables.grid import Grid
from glyphlab.reading.tables.recognition import legibility
from glyphlab.wording import counted, quoted

_CLEARLY = 0.2  # By how much another way up must beat the way that a page lies, and every other.


@dataclass(frozen=True, eq=False)
class GridLabels:
    """(rows, columns) `texts`; or one column of them that `repeats` across and down the page."""

    texts: np.ndarray
    source: str
    repeats: bool

    @classmethod
    def of_rows(cls, given: str | Sequence[object]) -> Self:
        parts = given.split(",") if isinstance(given, str) and "," in given else given
        texts = [str(part).strip() for part in parts]
        if not texts or not all(texts):
            raise GlyphlabError(
                f"--row-labels {quoted(given)} has an empty label. Expected a character a row, "
                "such as 0123456789, or a list such as ka,kha,ga."
            )
        return cls(np.array(texts, object)[:, None], "--row-labels", True)

    @classmethod
    def of_cells(cls, given: StrPath | Sequence[Sequence[object]]) -> Self:
        rows: Sequence[Sequence[object]]
        if isinstance(given, str) or not isinstance(given, Sequence | np.ndarray):
            rows, source = read_grid(on_disk(given)), str(given)
        else:
            rows, source = given, "labels"
        if not (width := max(map(len, rows), default=0)):
            raise GlyphlabError(f"{source} is empty. Expected a text for each cell of the grid.")
        texts = [[*map(str, row), *[""] * (width - len(row))] for row in rows]
        return cls(np.array(texts, object), source, False)

    def on(self, shape: tuple[int, int]) -> np.ndarray | None:
        """Each cell's label, if a grid of this shape fits."""
        if not self.repeats:
            return self.texts if shape == self.texts.shape else None
        times, rest = divmod(shape[0], len(self.texts))
        return None if rest else np.tile(self.texts, (times, shape[1]))

    def misfit(self, shape: tuple[int, int]) -> str:
        rows, columns = self.texts.shape
        wanted = f"{counted(rows, 'row')} and {counted(columns, 'column')}"
        if self.repeats:
            wanted = f"{counted(rows, 'label')}, for {rows}, {2 * rows}, {3 * rows}... rows"
        return (
            f"the grid has {counted(shape[0], 'row')} and {counted(shape[1], 'column')}, and "
            f"{self.source} has {wanted}. Mend the labels, or crop the page to the labelled cells."
        )


def turned_upright(
    grids: Sequence[Grid], labels: GridLabels | None, digits: Recognizer
) -> list[Grid | str]:
    """Each page's grid the right way up, or why its labels cannot be trusted to fit.

    The symbols may be of any alphabet, so a page stays as it lies unless evidence is clear: that
    it reads as digits, that cells with one label look alike, or that they do on the other pages.
    """
    if labels is None:
        return [
            grid.turned(_clear_best(_if_digits(legibility(digits, grid))) or 0) for grid in grids
        ]
    ways = [
        [_Way.of(small.turned(turn), labels) for turn in range(4)]
        for small in map(_in_thumbnails, grids)
    ]
    own = [
        np.array([way.score for way in four]) + _if_digits(legibility(digits, grid, labels.on))
        for grid, four in zip(grids, ways, strict=True)
    ]
    turns = [_clear_best(scores) for scores in own]
    # Backwards, so that the first of two pages has its way; and twice, since the others change.
    for at in [*reversed(range(len(grids)))] * 2:
        others = [
            ways[i][turn].looks for i, turn in enumerate(turns) if i != at and turn is not None
        ]
        if others:
            usual = _unit(np.sum(others, axis=0))
            turns[at] = _clear_best(own[at] + [np.vdot(way.looks, usual) for way in ways[at]])
    return [
        _refusal(grid, labels) if turn is None else grid.turned(turn)
        for grid, turn in zip(grids, turns, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class _Way:
    """A grid's `score` one way up, and what each label then `looks` like, as one unit vector."""

    score: float
    looks: np.ndarray

    @classmethod
    def of(cls, grid: Grid, labels: GridLabels) -> Self:
        names = np.unique(labels.texts)
        looks = np.zeros((len(names), 64))
        if (texts := labels.on(grid.shape)) is None:
            return cls(-np.inf, looks)
        places = tuple(np.transpose(grid.filled))
        thumbnails = np.array([picture.ravel() for picture in grid.pictures[places]])
        thumbnails -= thumbnails.mean(axis=0)
        classes = np.searchsorted(names, texts[places])
        np.add.at(looks, classes, thumbnails)
        between = (looks**2).sum(axis=1) @ (1 / np.bincount(classes, minlength=len(names)).clip(1))
        is_filled = np.zeros(grid.shape, bool)
        is_filled[places] = True
        agreement = np.mean(is_filled == (texts != ""))
        return cls(between / max((thumbnails**2).sum(), 1e-9) + 2 * agreement, _unit(looks))


def _if_digits(scores: np.ndarray) -> np.ndarray:
    """Half the symbols of another alphabet may pass for digits, some of them upside down."""
    return scores * (scores.max() > 0.8)


def _in_thumbnails(grid: Grid) -> Grid:
    pictures = grid.pictures.copy()
    for place in grid.filled:
        small = cv2.resize(pictures[place], (8, 8), interpolation=cv2.INTER_AREA).mean(axis=2)
        pictures[place] = _unit(small - small.mean())
    return replace(grid, pictures=pictures)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def _clear_best(scores: np.ndarray) -> int | None:
    """No turn unless that is clearly worse than another; then the clear best, if there is one."""
    second, best = np.sort(scores)[-2:]
    if scores[0] > best - _CLEARLY:
        return 0
    return int(scores.argmax()) if best - _CLEARLY > second else None


def _refusal(grid: Grid, labels: GridLabels) -> str:
    if labels.on(grid.shape) is not None:
        return "it seems to lie on its side, and which side is unclear. Turn the picture upright."
    sideways = labels.on(grid.shape[::-1]) is not None
    return labels.misfit(grid.shape) + " If it lies on its side, turn it upright." * sideways
