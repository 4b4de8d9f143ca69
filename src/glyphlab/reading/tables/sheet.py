"""A flattened page, or a part of one, with its rules and its writing told apart."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from glyphlab.reading.tables.marks import boxes_of, coverage, ink_of, level_rules, runs, widened

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Ruling:
    """The level rules of a page: a `mask`, and the darkness of what is `lasting` along them.

    The upright rules are the level ones of the transposed page.
    """

    mask: np.ndarray
    lasting: np.ndarray
    size: int

    @cached_property
    def near(self) -> np.ndarray:
        """A rule may wander this far, and still be one rule."""
        return widened(self.mask, 0, self.size // 4)

    @cached_property
    def _lengths(self) -> np.ndarray:
        return cv2.integral(self.near)

    def lanes(self, xs: Span, ys: Span, share: float = 0.5) -> np.ndarray:
        """(n, 2) tops and bottoms of the rules in a box that cover this `share` of its width."""
        top, bottom = max(ys[0] - self.size // 2, 0), ys[1] + self.size // 2
        left, right = self._lengths[top : bottom + 1, np.clip(xs, 0, self.mask.shape[1])].T
        return runs(np.diff(right - left) > share * (xs[1] - xs[0])) + top

    def part(self, xs: slice, ys: slice) -> "Ruling":
        return Ruling(self.mask[ys, xs], self.lasting[ys, xs], self.size)

    def cover(self, darkness: np.ndarray, lanes: np.ndarray | None = None) -> np.ndarray:
        """A mask of the rules with their fringes, but for where darker writing crosses them."""
        fringed = widened(self.mask, self.size // 3, max(self.size // 12, 2))
        if lanes is not None:
            reach = np.array([-1, 1]) * self.size // 4
            fringed = (coverage(lanes + reach, len(fringed)) > 0).view(np.uint8)[:, None]
        lasting = widened(self.lasting, self.size // 3, 1)
        return fringed & (lasting > 3) & (darkness <= cv2.convertScaleAbs(lasting, None, 1.6, 3))


@dataclass(frozen=True, eq=False)
class Sheet:
    """What holds for rows holds for the columns of `sheet.T`, so most code speaks of rows alone."""

    darkness: np.ndarray
    level: Ruling
    upright: Ruling

    @classmethod
    def of(cls, darkness: np.ndarray, size: int) -> "Sheet":
        both = darkness, cv2.transpose(darkness)
        return cls(darkness, *(Ruling(*level_rules(one, size), size) for one in both))

    @property
    def size(self) -> int:
        """Of the usual symbol, in pixels: the unit of every other length."""
        return self.level.size

    @property
    def T(self) -> "Sheet":
        return Sheet(self.darkness.T, self.upright, self.level)

    def part(self, xs: slice, ys: slice) -> "Sheet":
        return Sheet(self.darkness[ys, xs], self.level.part(xs, ys), self.upright.part(ys, xs))

    def writing(
        self, within: np.ndarray, rows: np.ndarray | None = None, columns: np.ndarray | None = None
    ) -> "Writing":
        """What is `within` a mask, less the rules in these lanes, or else less all rules."""
        across = self.upright.cover(cv2.transpose(self.darkness), columns)
        rules = self.level.cover(self.darkness, rows) | cv2.transpose(across)
        darkness = self.darkness * (within > rules)
        _, marks, stats, _ = cv2.connectedComponentsWithStats(ink_of(darkness))
        # Where a rule is broken, its pieces are too short to be known but by their place.
        is_piece = np.zeros(len(stats), bool)
        if rows is not None and columns is not None:
            y, x = np.divmod(np.flatnonzero(marks), marks.shape[1])
            free = (coverage(rows, len(marks))[y] == 0) & (
                coverage(columns, marks.shape[1])[x] == 0
            )
            is_piece = np.bincount(marks[y[free], x[free]], None, len(stats)) == 0
            is_piece &= stats[:, 2:4].max(axis=1) > self.size / 3
        is_piece[0] = True
        ink = np.take((~is_piece).view(np.uint8), marks)
        pieces = (marks > 0) > ink
        return Writing(
            darkness, ink, rules | (within == 0) | widened(pieces.view(np.uint8), 2, 2), self.size
        )


@dataclass(frozen=True, eq=False)
class Writing:
    """The `darkness` of a sheet without its rules, and masks of its `ink` and of those `rules`."""

    darkness: np.ndarray
    ink: np.ndarray
    rules: np.ndarray
    size: int

    @property
    def T(self) -> "Writing":
        darkness, ink, rules = map(cv2.transpose, (self.darkness, self.ink, self.rules))
        return Writing(darkness, ink, rules, self.size)

    @cached_property
    def _boxes(self) -> np.ndarray:
        return boxes_of(self.ink)

    @cached_property
    def glyphs(self) -> np.ndarray:
        """(n, 4) boxes of the marks that may be symbols."""
        short, long = np.sort(self._boxes[:, 2:] - self._boxes[:, :2], axis=1).T / self.size
        return self._boxes[(long > 0.5) & (short < 2.5) & (long < 12 * short)]

    @cached_property
    def signs(self) -> np.ndarray:
        """The same for the small ones, such as points."""
        long = (self._boxes[:, 2:] - self._boxes[:, :2]).max(axis=1) / self.size
        return self._boxes[(long > 0.1) & (long <= 0.5)]

    def is_cut_by(self, xs: np.ndarray, ys: np.ndarray) -> bool:
        """Whether edges at these places run through many symbols, as those of graph paper do."""
        inner = self.glyphs + np.array([1, 1, -1, -1]) * self.size / 8
        across, down = np.searchsorted(xs, inner[:, ::2]), np.searchsorted(ys, inner[:, 1::2])
        return bool(np.sum((np.diff(across) > 0) | (np.diff(down) > 0)) > 0.4 * len(inner))

    @cached_property
    def is_sideways(self) -> bool:
        """Symbols lie closest to their neighbours in a word; and most are taller than wide."""
        reaches = (self.size // 5, 0), (0, self.size // 5)
        across, down = (cv2.connectedComponents(widened(self.ink, *by))[0] for by in reaches)
        if min(across, down) < 0.8 * max(across, down):
            return bool(down < across)
        widths, heights = (self.glyphs[:, 2:] - self.glyphs[:, :2]).T
        return bool(2 * np.sum((widths > heights) & (widths < 1.3 * self.size)) > len(widths))
