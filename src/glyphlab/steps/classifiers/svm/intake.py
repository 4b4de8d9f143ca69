"""Which of a pair's rows its solver meets, and in what order."""

import math

import numpy as np

from glyphlab.steps.classifiers.svm.kernels import KernelValues
from glyphlab.steps.classifiers.svm.screening import Screen
from glyphlab.steps.classifiers.svm.solver import Solution, TwoClassProblem

_FIRST_ROWS = 512
_GROWTH = 4
_SLACK = 1.3  # A batch may be this much larger, if that spares a last one.
_ROUGH = 0.1  # The tolerance while rows remain unseen.
_NEAR = 0.15  # For an exact solution, a row this close to the margin is worth watching.
_FIRST_SCREENED = 192
_SAFE = 0.5  # A row with this margin is in no danger.
_CALM = 0.3  # Rows that lack only this much of that in all show that the easier ones can be left.


class Intake:
    """Solves a pair of classes exactly, on a growing random part of its rows.

    Once it has over `enough` support vectors, it keeps to the `share` of the rows that it has.
    """

    growth: float = _GROWTH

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
        start, end = 0, needed or self._first_batch(len(rows))
        self._offered += len(rows)
        while start < len(rows):
            end = len(rows) if end * _SLACK > len(rows) else end
            shortfalls = self._problem.meet(rows[start:end], signs[start:end])
            self._problem.improve(tolerance if end == len(rows) else max(tolerance, _ROUGH))
            self._met += end - start
            if self._settled(shortfalls):
                return
            start, end = end, math.ceil(end * self.growth)

    def _first_batch(self, rows: int) -> int:
        while rows > _FIRST_ROWS:  # Counting down makes the last growth a whole one.
            rows = math.ceil(rows / _GROWTH)
        return rows

    def _places(self, first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
        """Numbers to order the rows by. Any start of them holds both classes."""
        return [np.linspace(0, 1, len(rows), endpoint=False) for rows in (first, second)]

    def _settled(self, shortfalls: np.ndarray) -> bool:
        return False

    def _finish(self, tolerance: float, grown: bool) -> None:
        self._problem.solve(tolerance)


class ScreenedIntake(Intake):
    """Meets the likeliest support vectors first, and stops once further rows teach little."""

    growth = 2.5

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

    def _first_batch(self, rows: int) -> int:
        return _FIRST_SCREENED

    def _places(self, first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
        a, b = self._pair
        return [self._screen.places(first, b), self._screen.places(second, a)]

    def _settled(self, shortfalls: np.ndarray) -> bool:
        easier = shortfalls[len(shortfalls) // 2 :]
        return (easier - (1 - _SAFE)).clip(0).sum() <= _CALM

    def _finish(self, tolerance: float, grown: bool) -> None:
        if not grown or tolerance < _ROUGH:  # Else the last batch has left it good enough.
            self._problem.solve(tolerance)


def _part(rows: np.ndarray, start: float, end: float) -> np.ndarray:
    return rows[math.ceil(len(rows) * start) : math.ceil(len(rows) * end)]
