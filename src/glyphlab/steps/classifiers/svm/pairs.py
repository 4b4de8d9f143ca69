"""Solve a machine for every pair of classes, for one or more models with rising costs.

A hundred classes make 4,950 pairs. For a small pair, setting up would take far longer than solving,
so those are solved many at a time in compiled code.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from glyphlab import cores, progress
from glyphlab.steps.classifiers.svm.intake import Intake, ScreenedIntake
from glyphlab.steps.classifiers.svm.kernels import KernelValues
from glyphlab.steps.classifiers.svm.screening import Screen
from glyphlab.steps.classifiers.svm.smo import SCRATCH_ROWS, optimise_pairs
from glyphlab.steps.classifiers.svm.solver import STEPS_AT_ONCE

SMALL_CLASS = 256
_MANY_CLASSES = 16  # With fewer, the time saved would not repay compiling.
_PAIRS_AT_ONCE = 32


@dataclass(frozen=True)
class Machines:
    """The solutions of some pairs.

    Attributes
    ----------
    rows, against, weights : each support vector's row, the other class, and its weight
    pairs, biases : (p, 2) classes, and (p,) what is added in favour of the first
    sampled : (p,) whether the pair was solved on only some of its rows
    """

    rows: np.ndarray
    against: np.ndarray
    weights: np.ndarray
    pairs: np.ndarray
    biases: np.ndarray
    sampled: np.ndarray

    @classmethod
    def joined(cls, parts: list["Machines"]) -> "Machines":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


class Pairs:
    """`members` holds each class's rows in random order, and `costs` is (models, rows).

    A row is no part of a model in which its cost is 0.
    """

    def __init__(
        self,
        values: KernelValues,
        members: list[np.ndarray],
        costs: np.ndarray,
        tolerance: float,
        enough: float,
        screen: Screen | None,
    ) -> None:
        self._values, self._members, self._screen = values, members, screen
        joins = (costs > 0).argmax(axis=0)
        self._joining = [[rows[joins[rows] == m] for rows in members] for m in range(len(costs))]
        self._costs, self._tolerance, self._enough = costs, tolerance, enough
        small = [c for c, rows in enumerate(members) if len(rows) <= SMALL_CLASS]
        small = small if len(small) >= _MANY_CLASSES else []
        self._within = {c: values.matrix(members[c]).ravel() for c in small}

    def solve(self) -> list[Machines]:
        """The machines of each model."""
        small = list(self._within)
        jobs = [
            (a, small[place + 1 :][part])
            for place, a in enumerate(small)
            for part in cores.slices(len(small) - place - 1, _PAIRS_AT_ONCE)
        ]
        pairs = list(combinations(range(len(self._members)), 2))
        if self._screen:  # A hard pair that came last would keep the other threads waiting.
            mistakes = np.stack([self._screen.mistakes(rows) for rows in self._members])
            pairs.sort(key=lambda pair: -mistakes[pair] - mistakes[pair[::-1]])
        jobs += [(a, [b]) for a, b in pairs if a not in self._within or b not in self._within]
        parts = []
        with progress.task("Separating classes", len(jobs)) as task:
            for part in cores.thread_map(self._solve_job, jobs):
                parts += part
                task.advance()
        return [Machines.joined(list(own)) for own in zip(*parts, strict=True)]

    def _solve_job(self, job: tuple[int, list[int]]) -> list[list[Machines]]:
        a, others = job
        small = a in self._within and others[0] in self._within
        if small and (found := self._solve_small(a, others)):
            return [found]
        return [self._solve_pair(a, b) for b in others]

    def _solve_pair(self, a: int, b: int) -> list[Machines]:
        intake, found = Intake(self._values, self._enough), []
        if self._screen:
            intake = ScreenedIntake(self._values, self._enough, self._screen, (a, b))
        for costs, joining in zip(self._costs, self._joining, strict=True):
            s = intake.solve(joining[a], joining[b], costs, self._tolerance)
            of_pair = np.array([[a, b]]), np.array([s.bias]), np.array([intake.share < 1])
            found.append(Machines(s.support, np.where(s.coefs > 0, b, a), abs(s.coefs), *of_pair))
        return found

    def _solve_small(self, a: int, others: list[int]) -> list[Machines] | None:
        """None if one of the pairs proves hard. The solver for large ones has more patience."""
        own, theirs = self._members[a], [self._members[b] for b in others]
        sizes = np.array([len(rows) for rows in theirs])
        rows = np.concatenate([part for other in theirs for part in (own, other)])
        coefs, biases = (np.zeros((len(self._costs), n)) for n in (len(rows), len(others)))
        most = len(own) + sizes.max()
        solved = optimise_pairs(
            self._within[a],
            np.concatenate([self._within[b] for b in others]),
            self._values.between(np.concatenate(theirs), own),
            sizes,
            np.ascontiguousarray(self._costs[:, rows]),
            float(self._tolerance),
            STEPS_AT_ONCE,
            coefs,
            biases,
            np.empty(most**2, np.float32),
            np.empty((4, most)),
            np.empty((SCRATCH_ROWS, most), np.float32),
        )
        if solved < len(others):
            return None
        opponents, pairs = np.repeat(others, sizes + len(own)), np.array([(a, b) for b in others])
        found, sampled = [], np.zeros(len(others), bool)
        for signed, bias in zip(coefs, biases, strict=True):
            used, against = signed != 0, np.where(signed > 0, opponents, a)
            found.append(
                Machines(rows[used], against[used], abs(signed[used]), pairs, bias, sampled)
            )
        return found
