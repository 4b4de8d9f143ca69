"""The one fold runner: every command's held-out scores come from here, through the cache."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.recipes.build import make_classifier
from glyphlab.recipes.language import parse
from glyphlab.results.selection import Row, Selection
from glyphlab.steps.classifiers.quick import Quick
from glyphlab.steps.oversampling import oversampled
from glyphlab.training.cache import FoldCache, digest
from glyphlab.training.foreign import Foreign
from glyphlab.training.jobs import FoldResult, Job, family, fit_fold
from glyphlab.training.shared_folds import fit_with_folds
from glyphlab.training.workers import Finished, Workers
from glyphlab.validation.calibration import calibrated, fit_calibration
from glyphlab.validation.folds import fit
from glyphlab.validation.problem import Problem
from glyphlab.validation.schemes import method_name
from glyphlab.validation.scores import Score, score
from glyphlab.validation.splits import Split
from glyphlab.validation.statistics import plain
from glyphlab.validation.thresholds import threshold_curves

_FIELDS = [one.name for one in fields(FoldResult)]


@dataclass(frozen=True, eq=False)
class Estimate:
    """Held-out `rows` with their probabilities, and the numbers that calibrated those."""

    rows: np.ndarray
    probabilities: np.ndarray
    method: str
    inverse_temperature: float = 1.0
    boost: float = 0.0


@dataclass(frozen=True)
class Outcome:
    """An estimator that was fitted on all the images, its estimate, and how it was chosen."""

    recipe: str
    estimator: Any
    estimate: Estimate | None
    selection: Selection | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """One recipe on every split: a result for each, or the `error` that stopped it."""

    recipe: str
    problem: Problem
    splits: list[Split]
    folds: list[FoldResult] = field(default_factory=list)
    error: str | None = None

    @property
    def scores(self) -> np.ndarray:
        return np.concatenate([fold.scores for fold in self.folds])

    @cached_property
    def estimate(self) -> Estimate:
        rows = np.concatenate([held for _, held in self.splits])
        factors = fit_calibration(self.scores, self.problem.y[rows])
        return Estimate(rows, calibrated(self.scores, *factors), method_name(self.splits), *factors)

    @cached_property
    def score(self) -> Score:
        rows = self.estimate.rows
        return score(self.estimate.probabilities, self.problem.y[rows], self.problem.groups[rows])

    def row(self) -> Row:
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

    def __str__(self) -> str:
        return f"failed: {self.error}" if self.error else f"{self.score.accuracy:.2%}"

    def _roc_auc(self) -> float | None:
        second = self.problem.y[self.estimate.rows] == 1
        return plain(threshold_curves(second, self.estimate.probabilities[:, 1]).roc_auc)


def checked(recipe: str, seed: int, device: str | None) -> str:
    """The recipe in its usual spelling. A mistake in it need not wait for the data."""
    make_classifier(recipe, seed=seed, device=device)
    return str(parse(recipe))


class CrossValidator:
    """Turns recipes into trials on fixed splits, running only the jobs that are not cached.

    Without `workers`, the jobs run here in turn, each on all the cores, and errors are raised.
    `foreign` holds other libraries' classifiers, under names that then serve as recipes.
    """

    def __init__(
        self,
        problem: Problem,
        splits: list[Split],
        seed: int,
        device: str | None,
        workers: Workers | None = None,
        foreign: Mapping[str, Foreign] | None = None,
    ) -> None:
        self.problem, self.splits, self.seed, self.device = problem, splits, int(seed), device
        self._workers, self._foreign, self._cache = workers, foreign or {}, FoldCache()

    @cached_property
    def _folds(self) -> list[str]:
        problem = self.problem
        copies = "" if problem.copies is None else problem.copies
        whole = digest(problem.images, problem.y, problem.groups, problem.weights, copies)
        return [digest(whole, *split) for split in self.splits]

    def learn(self, recipe: str) -> tuple[Trial | None, Any]:
        """The recipe's trial, if the images could be split, and an estimator fitted on them all."""
        if not self.splits:
            return None, self.fit(recipe)
        held = sum(len(rows) for _, rows in self.splits)
        progress.note(f"Measuring accuracy by {method_name(self.splits)} on {held:,} images")
        estimator = make_classifier(recipe, seed=self.seed, device=self.device)
        if not isinstance(estimator, Quick):
            return self.trial(recipe), self.fit(recipe)
        # Its folds are most of the way to its model, so cached ones would save little.
        self._announce(recipe)
        folds = fit_with_folds(estimator, self.problem, self.splits)
        return Trial(recipe, self.problem, self.splits, folds), estimator

    def outcome(self, recipe: str, selection: Selection | None = None) -> Outcome:
        trial, estimator = self.learn(recipe)
        return Outcome(recipe, estimator, trial.estimate if trial else None, selection)

    def fit(self, recipe: str) -> Any:
        """An estimator that is fitted on all the images."""
        self._announce(recipe)
        estimator = make_classifier(recipe, seed=self.seed, device=self.device)
        return fit(estimator, oversampled(self.problem))

    def _announce(self, recipe: str) -> None:
        progress.note(f"Training {recipe} on all {len(self.problem):,} images")

    def trial(self, recipe: str) -> Trial:
        (trial,) = self.trials([recipe])
        return trial

    def trials(self, recipes: list[str], share: bool = False) -> Iterator[Trial]:
        """Yield each of the distinct `recipes` as soon as all its folds are done.

        With `share`, recipes of one family are fitted together, which blurs their own times.
        """
        families = defaultdict(list)
        for recipe in recipes:
            families[family(recipe) if share else recipe].append(recipe)
        # Counted before the cache is read, so that a resumed run computes as the first did.
        threads = max(1, cores.count() // max(1, len(families) * len(self.splits)))
        settings = self.seed, self.device, threads, share, self._workers is not None
        jobs = [
            Job(tuple(members), split, fold, *settings, self._foreign.get(members[0]))
            for members in families.values()
            for split, fold in zip(self.splits, self._folds, strict=True)
        ]
        done: dict[tuple[str, ...], dict[int, list[FoldResult] | str]] = defaultdict(dict)
        for number, outcome in self._outcomes(jobs):
            members = jobs[number].recipes
            done[members][number] = outcome
            if len(done[members]) == len(self.splits):
                yield from self._gather(members, [o for _, o in sorted(done.pop(members).items())])

    def _outcomes(self, jobs: list[Job]) -> Iterator[Finished]:
        missing = []
        for number, job in enumerate(jobs):
            if not job.key or (stored := self._cache.get(job.key)) is None or [*stored] != _FIELDS:
                missing.append(number)
            else:
                scores, *numbers = stored.values()
                rows = zip(scores, *(column.tolist() for column in numbers), strict=True)
                yield number, [FoldResult(*row) for row in rows]
        if len(missing) < len(jobs):
            progress.note(f"{len(jobs) - len(missing)} of {len(jobs)} jobs were already done")
        for place, outcome in self._run([jobs[number] for number in missing]):
            if not isinstance(outcome, str) and (key := jobs[missing[place]].key):
                columns = {name: [getattr(result, name) for result in outcome] for name in _FIELDS}
                self._cache.put(key, columns)
            yield missing[place], outcome

    def _run(self, jobs: list[Job]) -> Iterator[Finished]:
        if self._workers is None:  # Each job shows its own progress.
            yield from enumerate(fit_fold(job, self.problem) for job in jobs)
            return
        with progress.task("Fitting", len(jobs)) as task:
            for finished in self._workers(jobs):
                task.advance()
                yield finished

    def _gather(
        self, members: tuple[str, ...], outcomes: list[list[FoldResult] | str]
    ) -> Iterator[Trial]:
        error = next((outcome for outcome in outcomes if isinstance(outcome, str)), None)
        results = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        if error and len(members) > 1:  # It may be the fault of one value alone.
            yield from map(self.trial, members)
            return
        for place, recipe in enumerate(members):
            folds = [] if error else [result[place] for result in results]
            yield Trial(recipe, self.problem, self.splits, folds, error)
