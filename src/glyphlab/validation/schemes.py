"""The splits that a user asks for when comparing or tuning."""

from dataclasses import dataclass

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.validation.estimate import fold_splits, holdout_splits, method_name
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import Split, partition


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
        images = sum(map(len, rounds[0][0]))
        times = f", {self.repeats} times over" if self.repeats > 1 else ""
        return f"{method_name(rounds[0])} on {images:,} images{times}"
