"""Scoring many recipes on the same splits."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.training.cache import FoldCache, digest
from glyphlab.training.jobs import FoldResult, Job, family
from glyphlab.training.workers import Workers
from glyphlab.validation.estimate import Estimate, calibrate
from glyphlab.validation.problem import Problem
from glyphlab.validation.scores import Score, score
from glyphlab.validation.splits import Split
from glyphlab.validation.statistics import plain
from glyphlab.validation.thresholds import threshold_curves


@dataclass(frozen=True, eq=False)
class Trial:
    """One recipe on every split: a result for each, or the `error` that stopped it."""

    recipe: str
    problem: Problem
    splits: list[Split]
    folds: list[FoldResult] = field(default_factory=list)
    error: str | None = None

    @cached_property
    def estimate(self) -> Estimate:
        return calibrate([fold.scores for fold in self.folds], self.problem, self.splits)

    @cached_property
    def score(self) -> Score:
        rows = self.estimate.rows
        return score(self.estimate.probabilities, self.problem.y[rows], self.problem.groups[rows])

    def row(self) -> dict[str, Any]:
        """Its figures for `result.json`. Times are for one fold."""
        if self.error:
            return {"recipe": self.recipe, "error": self.error}
        names = ("training_accuracy", "fit_seconds", "predict_seconds")
        return {
            "recipe": self.recipe,
            "accuracy": self.score.accuracy,
            "accuracy_interval": self.score.accuracy_interval,
            "log_loss": self.score.log_loss,
            **({"roc_auc": self._roc_auc()} if self.problem.class_count == 2 else {}),
            **{name: float(np.mean([getattr(f, name) for f in self.folds])) for name in names},
        }

    def _roc_auc(self) -> float | None:
        second = self.problem.y[self.estimate.rows] == 1
        return plain(threshold_curves(second, self.estimate.probabilities[:, 1]).roc_auc)


def rank(row: dict[str, Any]) -> tuple[float, float, str]:
    """Sorts rows best first, whatever order they ended in."""
    return -row.get("accuracy", -1), row.get("log_loss", 0), row["recipe"]


class CrossValidator:
    """Turns recipes into trials on fixed splits, running only the jobs that are not cached."""

    def __init__(
        self, problem: Problem, splits: list[Split], workers: Workers, seed: int, device: str | None
    ) -> None:
        self._problem, self._splits, self._workers = problem, splits, workers
        self._seed, self._device = seed, device
        whole = digest(problem.images, problem.y, problem.groups, problem.weights)
        self._folds = [digest(whole, *split) for split in splits]
        self._cache = FoldCache()

    def trials(self, recipes: list[str], share: bool = False) -> Iterator[Trial]:
        """Yield each of the distinct `recipes` as soon as all its folds are done.

        With `share`, recipes of one family are fitted together, which blurs their own times.
        """
        families = defaultdict(list)
        for recipe in recipes:
            families[family(recipe) if share else recipe].append(recipe)
        # Counted before the cache is read, so that a resumed run computes as the first did.
        threads = max(1, cores.count() // max(1, len(families) * len(self._splits)))
        jobs = [
            Job(tuple(members), split, fold, self._seed, self._device, threads)
            for members in families.values()
            for split, fold in zip(self._splits, self._folds, strict=True)
        ]
        done: dict[tuple[str, ...], dict[int, list[FoldResult] | str]] = defaultdict(dict)
        for number, outcome in self._outcomes(jobs):
            members = jobs[number].recipes
            done[members][number] = outcome
            if len(done[members]) == len(self._splits):
                yield from self._gather(members, [o for _, o in sorted(done.pop(members).items())])

    def _outcomes(self, jobs: list[Job]) -> Iterator[tuple[int, list[FoldResult] | str]]:
        missing = []
        for number, job in enumerate(jobs):
            if (stored := self._cache.get(job)) is None:
                missing.append(number)
            else:
                yield number, stored
        if len(missing) < len(jobs):
            progress.note(f"{len(jobs) - len(missing)} of {len(jobs)} jobs were already done")
        with progress.task("Fitting", len(missing)) as task:
            for place, outcome in self._workers([jobs[number] for number in missing]):
                if not isinstance(outcome, str):
                    self._cache.put(jobs[missing[place]], outcome)
                task.advance()
                yield missing[place], outcome

    def _gather(
        self, members: tuple[str, ...], outcomes: list[list[FoldResult] | str]
    ) -> Iterator[Trial]:
        error = next((outcome for outcome in outcomes if isinstance(outcome, str)), None)
        results = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        if error and len(members) > 1:  # It may be the fault of one value alone.
            for recipe in members:
                yield from self.trials([recipe])
            return
        for place, recipe in enumerate(members):
            folds = [] if error else [result[place] for result in results]
            yield Trial(recipe, self._problem, self._splits, folds, error)
