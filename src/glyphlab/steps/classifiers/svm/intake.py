"""Which of a pair's rows its solver meets, and in what order."""

import math
from itertools import pairwise

import numpy as np

from glyphlab.steps.classifiers.svm.kernels import KernelValues
from glyphlab.steps.classifiers.svm.screening import Screen
from glyphlab.steps.classifiers.svm.solver import Solution, TwoClassProblem

_GROWTH = 4
_ROUGH = 0.1  # The tolerance while rows remain unseen.
_NEAR = 0.15  # For an exact solution, a row this close to the margin is worth watching.
_SAFE = 0.5  # A row with this margin is in no danger.
_CALM = 0.3  # Rows that lack only this much of that in all show that the easier ones can be left.


class Intake:
    """Solves a pair of classes exactly, on a growing random part of its rows.

    Once it has over `enough` support vectors, it keeps to the `share` of the rows that it has.
    """

    first_rows, growth = 384, _GROWTH

    def __init__(self, values: KernelValues, enough: float, near: float = _NEAR) -> None:
        self._problem, self._enough = TwoClassProblem(values, near), enough
        self._offered = self._met = 0
        self.share = 1.0

    def solve(
        self, first: np.ndarray, second: np.ndarray, costs: np.ndarray, tolerance: float
    ) -> Solution:
        """Go on with these further rows of each class, in random order, and costs no lower."""
        self._problem.charge(costs)
        total, shares = len(first) + len(second), [self.share]
        while not self._offered and shares[0] / _GROWTH * total > self._enough:
            shares.insert(0, shares[0] / _GROWTH)
        for start, end in zip([0.0, *shares], shares, strict=False):
            self._take(_part(first, start, end), _part(second, start, end), tolerance)
            if len(self._problem.solution().support) > self._enough:
                self.share = end
                break
        self._finish(tolerance, grown=total > 0)
        return self._problem.solution()

    def _take(self, first: np.ndarray, second: np.ndarray, tolerance: float) -> None:
        order = np.concatenate(self._places(first, second), dtype=np.float32).argsort()
        rows, signs = np.append(first, second)[order], np.where(order < len(first), 1.0, -1.0)
        # Of further rows, the same share will be needed as of the earlier ones.
        needed = self._met * len(rows) // max(self._offered, len(rows), 1)
        self._offered += len(rows)
        for part in _batches(len(rows), needed or self.first_rows, self.growth):
            shortfalls = self._problem.meet(rows[part], signs[part])
            self._problem.improve(tolerance if part.stop == len(rows) else max(tolerance, _ROUGH))
            self._met += len(shortfalls)
            if self._settled(shortfalls):
                return

    def _places(self, first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
        """Numbers to order the rows by. Any start of them holds both classes."""
        return [np.linspace(0, 1, len(rows), endpoint=False) for rows in (first, second)]

    def _settled(self, shortfalls: np.ndarray) -> bool:
        return False

    def _finish(self, tolerance: float, grown: bool) -> None:
        self._problem.solve(tolerance)


class ScreenedIntake(Intake):
    """Meets the likeliest support vectors first, and stops once further rows teach little."""

    first_rows, growth = 192, 3

    def __init__(
        self, values: KernelValues, enough: float, screen: Screen, pair: tuple[int, int]
    ) -> None:
        super().__init__(values, enough, near=0)
        self._screen, self._pair = screen, pair

    def solve(
        self, first: np.ndarray, second: np.ndarray, costs: np.ndarray, tolerance: float
    ) -> Solution:
        if len(first) + len(second):
            self._problem.forget()  # A few more rows hardly move the margin.
        return super().solve(first, second, costs, tolerance)

    def _places(self, first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
        a, b = self._pair
        return [self._screen.places(first, b), self._screen.places(second, a)]

    def _settled(self, shortfalls: np.ndarray) -> bool:
        easier = shortfalls[len(shortfalls) // 2 :]
        return (easier - (1 - _SAFE)).clip(0).sum() <= _CALM

    def _finish(self, tolerance: float, grown: bool) -> None:
        if not grown or tolerance < _ROUGH:  # Else the last batch has left it good enough.
            self._problem.solve(tolerance)


def _batches(total: int, first: int, growth: int) -> list[slice]:
    """Their ends grow by about `growth`, and evenly: a small last one would cost a whole round."""
    if not total:
        return []
    rounds = max(0, round(math.log(total / first, growth)))
    ends = [math.ceil(first * (total / first) ** (turn / rounds)) for turn in range(rounds)]
    return [slice(start, end) for start, end in pairwise([0, *ends, total])]


def _part(rows: np.ndarray, start: float, end: float) -> np.ndarray:
    return rows[math.ceil(len(rows) * start) : math.ceil(len(rows) * end)]
