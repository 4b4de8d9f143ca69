"""Which splits to measure on: by default, or as a user asks when comparing or tuning."""

from collections.abc import Sized
from dataclasses import dataclass

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import Split, folds, holdout, partition

_FOLDS = 5
_HOLDOUT_FROM_GROUPS = 3000  # A fifth of fewer scores points apart from one seed to the next.
_HOLDOUT_SHARE = 0.2
_HOLDOUT_MOST = 20_000


@dataclass(frozen=True)
class Scheme:
    """`folds` or a `holdout` share, `repeats` times, on a `sample` share of each class."""

    folds: int | None = None
    repeats: int = 1
    holdout: float | None = None
    sample: float | None = None

    def __post_init__(self) -> None:
        if self.folds is not None and self.holdout is not None:
            raise GlyphlabError("Give either folds or a hold-out, not both.")
        if self.folds is not None and not 2 <= self.folds <= 1000:
            raise GlyphlabError(f"The folds must number from 2 to 1000, not {self.folds}.")
        if not 1 <= self.repeats <= 100:
            raise GlyphlabError(f"The repeats must number from 1 to 100, not {self.repeats}.")
        if self.holdout is not None and not 0 < self.holdout < 1:
            raise GlyphlabError(f"The hold-out must be a share such as 0.2, not {self.holdout}.")
        if self.sample is not None and not 0 < self.sample <= 1:
            raise GlyphlabError(f"The sample must be a share such as 0.1, not {self.sample}.")

    def rounds(self, problem: Problem, seed: int) -> list[list[Split]]:
        """The splits of each repeat."""
        rows = np.arange(len(problem))
        if self.sample is not None and self.sample < 1:
            rows = partition(problem.y, None, self.sample, seed)[1]
        part = problem if len(rows) == len(problem) else problem.take(rows)
        rounds = []
        for turn in range(seed, seed + self.repeats):
            if len(np.unique(part.y)) < 2:
                splits = []
            elif self.holdout:
                splits = holdout_splits(part, self.holdout, turn)
            else:
                splits = fold_splits(part, self.folds, turn)
            if not splits:
                raise GlyphlabError(
                    f"These {len(rows):,} images are too few to split: a class needs two unrelated "
                    "images, one to learn from and one to score."
                )
            rounds.append([(rows[train], rows[held]) for train, held in splits])
        return rounds

    def describe(self, rounds: list[list[Split]]) -> str:
        train, held = map(len, rounds[0][0])
        times = f", {self.repeats} times over" if self.repeats > 1 else ""
        part = f"of {held:,} of" if len(rounds[0]) == 1 else "on"
        return f"{method_name(rounds[0])} {part} {train + held:,} images{times}"


def method_name(splits: Sized) -> str:
    return "hold-out" if len(splits) == 1 else f"{len(splits)}-fold cross-validation"


def default_splits(problem: Problem, seed: int, cross_validate: bool = False) -> list[Split]:
    """A hold-out if that scores enough unrelated images, else folds."""
    if cross_validate or len(np.unique(problem.groups)) < _HOLDOUT_FROM_GROUPS:
        return fold_splits(problem, None, seed)
    return holdout_splits(problem, None, seed)


def fold_splits(problem: Problem, count: int | None, seed: int) -> list[Split]:
    """By default five folds, or as many as a typical class has groups, if that is fewer.

    With more, each image would be scored by a model that had seen fewer of its class than of the
    others, and so leans away from the right answer.
    """
    if count is None:
        k = problem.class_count
        group_counts = np.bincount(np.unique(problem.groups * k + problem.y) % k)
        count = int(np.clip(np.median(group_counts[group_counts > 1].tolist() or 2), 2, _FOLDS))
    return _usable(folds(problem.y, problem.groups, count, seed), problem)


def holdout_splits(problem: Problem, share: float | None, seed: int) -> list[Split]:
    share = share or min(_HOLDOUT_SHARE, _HOLDOUT_MOST / len(problem))
    return _usable([holdout(problem.y, problem.groups, share, seed)], problem)


def _usable(splits: list[Split], problem: Problem) -> list[Split]:
    return [s for s in splits if len(s[1]) and len(np.unique(problem.y[s[0]])) > 1]


def some_rows(total: int, count: int) -> np.ndarray:
    """At most `count` random rows, the same each time. The first ones may all be of one class."""
    return np.random.default_rng(0).choice(total, min(count, total), replace=False)
