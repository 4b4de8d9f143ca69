"""The fold job: fit recipes on one side of a split, and score the other side.

A job is a pure function of its fields and the problem, so it can be cached or sent anywhere.
"""

import time
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.errors import GlyphlabError
from glyphlab.recipes.build import build, named_arguments
from glyphlab.recipes.language import Recipe, parse
from glyphlab.recipes.table import find
from glyphlab.steps.base import Transform, sample_rows
from glyphlab.steps.chain import Chain, apply_transforms, fit_transforms, last_step
from glyphlab.steps.oversampling import oversampled
from glyphlab.steps.transforms.pca import PCA
from glyphlab.training.foreign import Foreign
from glyphlab.training.warmup import warm_up
from glyphlab.validation.folds import fit, widen
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import Split

TRAINING_ROWS_SCORED = 1000


@dataclass(frozen=True, eq=False)
class Job:
    """Recipes of one `family` on one split. `fold` is a digest of the problem and the split.

    With `share`, jobs on one fold reuse each other's fitted transforms. A `timed` job's times are
    shown, so they leave out the start-up. With `foreign`, the one recipe is only that one's name.
    """

    recipes: tuple[str, ...]
    split: Split
    fold: str
    seed: int
    device: str | None
    threads: int = 1
    share: bool = False
    timed: bool = False
    foreign: Foreign | None = None

    @cached_property
    def key(self) -> str | None:
        """Its name in the cache; None if it must not be cached."""
        what = self.recipes if self.foreign is None else self.foreign.digest()
        key = self.fold, what, self.seed, self.device, self.share, self.timed
        return repr(key) if what else None


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One recipe on one split. Work that recipes shared counts in equal parts for each."""

    scores: np.ndarray
    training_accuracy: float
    fit_seconds: float
    predict_seconds: float


def family(recipe: str) -> str:
    """Equal for recipes that differ only in the parameter that their classifier can sweep."""
    *transforms, last = parse(recipe).calls
    swept = getattr(find(last.name).estimator, "sweeps", None)
    others = {name: value for name, value in named_arguments(last).items() if name != swept}
    return str(Recipe((*transforms, replace(last, args=(), keywords=others))))


def run_job(job: Job, problem: Problem) -> list[FoldResult] | str:
    """A result for each recipe, or the reason that they failed."""
    try:
        with cores.limit(job.threads), progress.shown(False):
            return fit_fold(job, problem)
    except GlyphlabError as error:
        return str(error)
    except Exception as error:  # One recipe's failure must not cost the others their results.
        return f"{type(error).__name__}: {error}"


def fit_fold(job: Job, problem: Problem) -> list[FoldResult]:
    if job.foreign is not None:
        return [_fit_foreign(job.foreign, job.split, problem)]
    if job.timed:
        warm_up(job.recipes[0], job.device)
    rows, held = job.split
    train = oversampled(problem.take(rows))
    estimators = [build(recipe, seed=job.seed, device=job.device) for recipe in job.recipes]
    transforms: list[Transform] = []
    shared_seconds, count = 0.0, len(estimators)
    if job.share and isinstance(estimators[0], Chain):
        transforms, features, shared_seconds = _features(job, estimators[0], train.images)
        train, estimators = replace(train, images=features), list(map(last_step, estimators))

    start, classifier = time.perf_counter(), estimators[0]
    if count > 1:
        values = [getattr(estimator, classifier.sweeps) for estimator in estimators]
        score_all = classifier.sweep(values, train.images, train.y, train.weights, train.groups)
    else:
        classifier = fit(classifier, train)

        def score_all(x: np.ndarray) -> list[np.ndarray]:
            return [classifier.class_scores(x)]

    fitted = time.perf_counter()
    scores = score_all(apply_transforms(transforms, problem.images[held].reshape(len(held), -1)))
    predicted = time.perf_counter()
    some = sample_rows(np.arange(len(rows)), TRAINING_ROWS_SCORED)  # Copies come after these.
    return [
        FoldResult(
            widen(unseen, classifier.classes_, problem.class_count),
            float(np.mean(classifier.classes_[seen.argmax(axis=1)] == train.y[some])),
            shared_seconds + (fitted - start) / count,
            (predicted - fitted) / count,
        )
        for unseen, seen in zip(scores, score_all(train.images[some]), strict=True)
    ]


def _fit_foreign(foreign: Foreign, split: Split, problem: Problem) -> FoldResult:
    rows, held = split
    start = time.perf_counter()
    fitted = foreign.fit(problem.take(rows))
    fit_seconds = time.perf_counter() - start
    scores, classes, predict_seconds = foreign.answer(fitted, problem.images[held])
    some = sample_rows(rows, TRAINING_ROWS_SCORED)
    seen = float(np.mean(foreign.predict(fitted, problem.images[some]) == problem.y[some]))
    scores = widen(scores, classes, problem.class_count)
    return FoldResult(scores, seen, fit_seconds, predict_seconds)


def _features(job: Job, estimator: Any, images: np.ndarray) -> tuple[list[Transform], Any, float]:
    """The recipe's fitted transforms, what they make of `images`, and the seconds that takes."""
    steps = [step for _, step in estimator.steps[:-1]]
    wanted = None
    # With all its components, one PCA serves every level.
    if isinstance(steps[-1], PCA) and not steps[-1].may_truncate(len(images), images[0].size):
        wanted, steps[-1].components = steps[-1].components, 1.0
    known = _remembered(job.fold, repr([(type(step), step.get_params()) for step in steps]))
    if not known:
        start = time.perf_counter()
        steps[-1].fit(fit_transforms(steps[:-1], images))
        known.append((steps, time.perf_counter() - start))
    (*steps, last), seconds = known[0]
    start = time.perf_counter()
    steps.append(last.keeping(wanted) if isinstance(last, PCA) and wanted else last)
    x = apply_transforms(steps, images.reshape(len(images), -1))
    return steps, x, seconds + time.perf_counter() - start


@lru_cache(16)
def _remembered(fold: str, transforms: str) -> list[tuple[list[Transform], float]]:
    """A place for fitted transforms. The next job on a fold often wants the same."""
    return []
