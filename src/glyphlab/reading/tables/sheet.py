"""A flattened page, or a part of one, with its rules and its writing told apart."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from glyphlab.reading.tables.marks import boxes_of, ink_of, level_rules, runs, widened

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Sheet:
    """What holds for rows holds for the columns of `sheet.T`, so most code speaks of rows alone.

    Attributes
    ----------
    size : of the usual symbol, in pixels; the unit of every other length
    level, upright : masks of the rules
    lasting : the darkness of whatever runs on for longer than a symbol does
    """

    darkness: np.ndarray
    size: int
    level: np.ndarray
    upright: np.ndarray
    lasting: np.ndarray

    @classmethod
    def of(cls, darkness: np.ndarray, size: int) -> "Sheet":
        across, level = level_rules(darkness, size)
        down, upright = map(cv2.transpose, level_rules(cv2.transpose(darkness), size))
        return cls(darkness, size, level, upright, cv2.max(across, down))

    @property
    def T(self) -> "Sheet":
        return Sheet(self.darkness.T, self.size, self.upright.T, self.level.T, self.lasting.T)

    def part(self, box: tuple[slice, ...]) -> "Sheet":
        level, upright = self.level[box], self.upright[box]
        return Sheet(self.darkness[box], self.size, level, upright, self.lasting[box])

    def rules(self, xs: Span, ys: Span, share: float = 0.5) -> np.ndarray:
        """(n, 2) tops and bottoms of the level rules that cover this `share` of the width."""
        slack = self.size // 4
        top, bottom = max(ys[0] - 2 * slack, 0), ys[1] + 2 * slack
        near = widened(self.level[top:bottom, slice(*xs)], 0, slack)
        return runs(near.mean(axis=1) > share) + top

    def only(self, xs: Span, ys: Span, rows: np.ndarray, columns: np.ndarray) -> "Sheet":
        """Without the marks outside a box, and without any rules but these."""
        darkness, level, upright = (np.zeros_like(self.level) for _ in range(3))
        darkness[slice(*ys), slice(*xs)] = self.darkness[slice(*ys), slice(*xs)]
        for top, bottom in rows:
            level[top:bottom] = 1
        for left, right in columns:
            upright[:, left:right] = 1
        return replace(
            self, darkness=darkness, level=level & self.level, upright=upright & self.upright
        )

    @cached_property
    def ruling(self) -> np.ndarray:
        """A mask of the rules with their fringes, but for where darker writing crosses them."""
        reach = max(self.size // 12, 2)
        near = widened(widened(self.level, self.size // 3, 0), 0, reach)
        near |= widened(self.upright, reach, self.size // 3)
        return near & (self.darkness * 0.6 < widened(self.lasting, 1, 1) + 2.0)

    @cached_property
    def writing(self) -> np.ndarray:
        """The darkness without the rules."""
        return self.darkness * (1 - self.ruling)

    @cached_property
    def ink(self) -> np.ndarray:
        return ink_of(self.writing)

    @cached_property
    def glyphs(self) -> np.ndarray:
        """(n, 4) boxes of the marks that may be symbols."""
        boxes = boxes_of(self.ink)
        sides = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1) / self.size
        return boxes[(sides[:, 1] > 0.5) & (sides[:, 0] < 2.5) & (sides[:, 1] < 12 * sides[:, 0])]

    @cached_property
    def is_sideways(self) -> bool:
        """Symbols lie closer to their neighbours in a word than to those in other lines."""
        reach = self.size // 4
        across, down = (
            cv2.connectedComponents(widened(self.ink, *grown))[0]
            for grown in ((reach, 0), (0, reach))
        )
        return bool(down < 0.8 * across)
