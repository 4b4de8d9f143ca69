"""Solve one two-class problem of any size in bounded memory.

Most rows end far from the margin. So the solver starts on a few rows, scans more and more of the
rest, and watches only those near the margin. It stops when a scan of all rows finds the optimality
conditions met. The terms are those of `smo`.
"""

from dataclasses import dataclass

import numpy as np

from glyphlab import cores
from glyphlab.errors import GlyphlabError
from glyphlab.steps.classifiers.svm.kernels import KernelValues
from glyphlab.steps.classifiers.svm.smo import find_bias, optimise

WORKING_SET = 2048  # The largest kernel matrix held is this many rows square.
_FIRST_ROWS = 512
_GROWTH = 4
_NEAR = 0.15  # A row this close to the margin is watched.
_ROUGH = 0.1  # The tolerance while rows remain unseen.
STEPS_AT_ONCE = 50_000  # Compiled code cannot be interrupted, so it returns now and then.


@dataclass(frozen=True)
class Solution:
    """decision(x) = sum of coefs * kernel(x, support) + bias"""

    support: np.ndarray
    coefs: np.ndarray
    bias: float


class TwoClassProblem:
    """The training `rows`, in random order, with their `signs`.

    Once it has over `enough` support vectors, it takes in no more rows. `size` says how many count.
    """

    def __init__(
        self, values: KernelValues, rows: np.ndarray, signs: np.ndarray, enough: float
    ) -> None:
        self.size, self._enough = len(rows), enough
        self._values, self._rows, self._signs = values, rows, signs
        self._coefs, self._low, self._high = np.zeros((3, len(rows)))
        self._residuals = signs.copy()
        self._seen = len(rows)
        while self._seen > _FIRST_ROWS:  # Counting down makes the last growth a whole one.
            self._seen = -(-self._seen // _GROWTH)
        self._bias = 0.0

    def solve(self, costs: np.ndarray, tolerance: float) -> Solution:
        """Solve with each row's cost of error. A later call, with none lower, goes on from here."""
        self._low, self._high = (
            np.minimum(self._signs * costs, 0),
            np.maximum(self._signs * costs, 0),
        )
        self._steps_left = 10_000_000 + 1000 * self.size
        # At the top of this loop, the residuals of all rows seen so far are true.
        watched, rough = np.arange(0), True
        while self._seen < self.size or self._gap(np.arange(self.size)) >= tolerance:
            # Once all rows have been seen, the watched ones only grow, so the loop ends.
            watched = self._near_margin() if rough else np.union1d(self._near_margin(), watched)
            rough = self._seen < self.size
            before, known = self._coefs.copy(), np.arange(self._seen)
            self._optimise(watched, max(tolerance, _ROUGH) if rough else tolerance)
            state = self._coefs, self._residuals, self._low, self._high
            self._bias = find_bias(*(values[watched] for values in state))
            if np.count_nonzero(self._coefs) > self._enough:
                self.size = self._seen
            self._seen = min(self.size, self._seen * _GROWTH)
            # Where classes overlap, most coefficients stay at their bound, and cost nothing here.
            self._subtract(np.setdiff1d(known, watched, assume_unique=True), self._coefs - before)
            self._subtract(np.arange(len(known), self._seen), self._coefs)
        support = np.flatnonzero(self._coefs)
        return Solution(self._rows[support], self._coefs[support], self._bias)

    def _near_margin(self) -> np.ndarray:
        """Of the rows seen: those in or near the margin, and those that hold it in place."""
        seen = np.arange(self._seen)
        shortfall = self._signs[seen] * (self._residuals[seen] - self._bias)
        near = (shortfall > -_NEAR) | (self._coefs[seen] != 0)
        near[list(self._extremes(seen))] = True
        return seen[near]

    def _subtract(self, which: np.ndarray, coefs: np.ndarray) -> None:
        """Take what these coefficients add to the decisions from the residuals of some rows."""
        if len(which):
            used = np.flatnonzero(coefs)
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
        matrix = self._values.matrix(self._rows[working])
        coefs, residuals = self._coefs[working], self._residuals[working]
        low, high = self._low[working], self._high[working]
        steps = STEPS_AT_ONCE
        while steps == STEPS_AT_ONCE:
            cores.stop_if_abandoned()
            steps = optimise(matrix, coefs, residuals, low, high, tolerance, STEPS_AT_ONCE)
            self._steps_left -= steps + 1
            if self._steps_left < 0 or not np.isfinite(residuals).all():
                raise GlyphlabError(
                    "svm cannot reach an optimum: C or the kernel's values are too large for "
                    "this data. Lower C or gamma, or scale the features first, as in minmax | svm."
                )
        self._coefs[working], self._residuals[working] = coefs, residuals

    def _movable_residuals(self, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals of rows that can rise (else -inf), and of rows that can fall (else inf)."""
        coefs, residuals = self._coefs[which], self._residuals[which]
        return (
            np.where(coefs < self._high[which], residuals, -np.inf),
            np.where(coefs > self._low[which], residuals, np.inf),
        )

    def _extremes(self, which: np.ndarray) -> tuple[int, int]:
        """The two rows that break the optimality conditions most."""
        rising, falling = self._movable_residuals(which)
        return which[rising.argmax()], which[falling.argmin()]

    def _gap(self, which: np.ndarray) -> float:
        top, bottom = self._extremes(which)
        return self._residuals[top] - self._residuals[bottom]
