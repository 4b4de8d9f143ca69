"""Solve one two-class problem of any size in bounded memory.

Most rows end far from the margin. So the solver meets the rows in batches, and watches only those
near the margin. The terms are those of `smo`.
"""

from dataclasses import dataclass

import numpy as np

from glyphlab import cores
from glyphlab.errors import GlyphlabError
from glyphlab.steps.classifiers.svm.kernels import KernelValues
from glyphlab.steps.classifiers.svm.smo import SCRATCH_ROWS, find_bias, optimise

Rows = np.ndarray | slice

WORKING_SET = 2048  # The largest kernel matrix held is this many rows square.
STEPS_AT_ONCE = 50_000  # Compiled code cannot be interrupted, so it returns now and then.


@dataclass(frozen=True)
class Solution:
    """decision(x) = sum of coefs * kernel(x, support) + bias"""

    support: np.ndarray
    coefs: np.ndarray
    bias: float


class TwoClassProblem:
    """The rows met so far, and their coefficients. Those this `near` the margin are watched."""

    def __init__(self, values: KernelValues, near: float) -> None:
        self._values, self._near, self._bias = values, near, 0.0
        self._hold(np.empty(0, np.int64), np.empty((5, 0)))
        # The rows whose residuals lack the last change of the coefficients, and that change.
        self._stale = np.empty(0, np.int64), np.empty(0)

    def _hold(self, rows: np.ndarray, state: np.ndarray) -> None:
        self._rows, self._state = rows, state
        self._coefs, self._residuals, self._low, self._high, self._signs = state

    def solution(self) -> Solution:
        support = self._coefs.nonzero()[0]
        return Solution(self._rows[support], self._coefs[support], self._bias)

    def charge(self, costs: np.ndarray) -> None:
        """Set the cost of an error for every training row. None may be lower than before."""
        self._costs, self._steps_left = costs, 10_000_000 + 1000 * len(costs)
        self._set_bounds()

    def meet(self, rows: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """Take in more rows, and say by how much each falls short of the margin."""
        known, new = len(self._rows), np.zeros((5, len(rows)))
        new[1] = new[4] = signs
        self._hold(np.concatenate([self._rows, rows]), np.concatenate([self._state, new], axis=1))
        self._set_bounds()
        self._subtract(np.arange(known, len(self._rows)), self._coefs)
        return signs * (self._residuals[known:] - self._bias)

    def forget(self) -> None:
        """Drop the rows that were far from the margin when they were last looked at."""
        far, change = self._stale
        self._hold(np.delete(self._rows, far), np.delete(self._state, far, axis=1))
        self._stale = far[:0], change

    def improve(self, tolerance: float) -> None:
        """Meet the optimality conditions among the rows that are now near the margin."""
        self._refresh()
        self._improve(self._near_margin(), tolerance)

    def solve(self, tolerance: float) -> None:
        """Meet the optimality conditions among all the rows."""
        watched = np.zeros(len(self._rows), bool)
        self._refresh()
        while self._gap(slice(None)) >= tolerance:
            watched |= self._near_margin()  # They only grow, so the loop ends.
            self._improve(watched, tolerance)
            self._refresh()

    def _set_bounds(self) -> None:
        signed = self._signs * self._costs[self._rows]
        np.minimum(signed, 0, out=self._low)
        np.maximum(signed, 0, out=self._high)

    def _near_margin(self) -> np.ndarray:
        """Which rows are in or near the margin, or hold it in place."""
        near = (self._signs * (self._residuals - self._bias) > -self._near) | (self._coefs != 0)
        rising, falling = self._movable_residuals(slice(None))
        near[rising.argmax()] = near[falling.argmin()] = True
        return near

    def _improve(self, watched: np.ndarray, tolerance: float) -> None:
        before, which = self._coefs.copy(), watched.nonzero()[0]
        self._optimise(which, tolerance)
        self._bias = find_bias(*self._state[:4].take(which, axis=1))
        # Where classes overlap, most coefficients stay at their bound, and will cost nothing.
        self._stale = (~watched).nonzero()[0], self._coefs - before

    def _refresh(self) -> None:
        which, change = self._stale
        self._subtract(which, change)
        self._stale = which[:0], change

    def _subtract(self, which: np.ndarray, coefs: np.ndarray) -> None:
        """Take what these coefficients add to the decisions from the residuals of some rows."""
        if len(which) and len(used := coefs.nonzero()[0]):
            rows = self._rows[which], self._rows[used]
            self._residuals[which] -= self._values.times(*rows, coefs[used])

    def _optimise(self, watched: np.ndarray, tolerance: float) -> None:
        """Meet the optimality conditions among the watched rows, and keep their residuals true."""
        if len(watched) <= WORKING_SET:
            self._optimise_together(watched, tolerance)
            return
        recent = watched[:0]
        while (gap := self._gap(watched)) >= tolerance:
            working, recent = self._choose(watched, recent)
            before = self._coefs.copy()
            self._optimise_together(working, max(tolerance / 2, gap / 10))
            self._subtract(np.setdiff1d(watched, working, assume_unique=True), self._coefs - before)

    def _choose(self, watched: np.ndarray, recent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A working set, and its newcomers: the worst offenders on both sides.

        The last newcomers stay if they are still free; without them, the solver zigzags.
        """
        coefs = self._coefs[recent]
        kept = recent[(self._low[recent] < coefs) & (coefs < self._high[recent])]
        kept = kept[: WORKING_SET // 2]
        rest = np.setdiff1d(watched, kept, assume_unique=True)
        each = (WORKING_SET - len(kept)) // 2
        rising, falling = self._movable_residuals(rest)
        worst = np.union1d(np.argpartition(-rising, each)[:each], falling.argpartition(each)[:each])
        return np.concatenate([kept, rest[worst]]), rest[worst]

    def _optimise_together(self, working: np.ndarray, tolerance: float) -> None:
        matrix = self._values.matrix(self._rows[working]).ravel()
        coefs, residuals, low, high = self._state[:4].take(working, axis=1)
        scratch = np.empty((SCRATCH_ROWS, len(working)), np.float32)
        steps = STEPS_AT_ONCE
        while steps == STEPS_AT_ONCE:
            cores.stop_if_abandoned()
            steps = optimise(matrix, coefs, residuals, low, high, scratch, tolerance, STEPS_AT_ONCE)
            self._steps_left -= steps + 1
            if self._steps_left < 0 or not np.isfinite(residuals).all():
                raise GlyphlabError(
                    "svm cannot reach an optimum: C or the kernel's values are too large for "
                    "this data. Lower C or gamma, or scale the features first, as in minmax | svm."
                )
        self._coefs[working], self._residuals[working] = coefs, residuals

    def _movable_residuals(self, which: Rows) -> tuple[np.ndarray, np.ndarray]:
        """The residuals of rows that can rise (else -inf), and of rows that can fall (else inf)."""
        coefs, residuals = self._coefs[which], self._residuals[which]
        return (
            np.where(coefs < self._high[which], residuals, -np.inf),
            np.where(coefs > self._low[which], residuals, np.inf),
        )

    def _gap(self, which: Rows) -> float:
        """How far these rows break the optimality conditions."""
        rising, falling = self._movable_residuals(which)
        return rising.max() - falling.min()
