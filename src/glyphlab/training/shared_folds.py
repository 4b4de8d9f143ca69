"""`quick`'s folds and its model in one go, since they share most of their work."""

import time

import numpy as np

from glyphlab.steps.base import sample_rows
from glyphlab.steps.classifiers.quick import Quick
from glyphlab.steps.oversampling import oversampled
from glyphlab.training.jobs import TRAINING_ROWS_SCORED, FoldResult
from glyphlab.validation.folds import widen
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import Split


def fit_with_folds(quick: Quick, problem: Problem, splits: list[Split]) -> list[FoldResult]:
    """Fit `quick` on the whole problem, and return a result for each split."""
    start, grown = time.perf_counter(), oversampled(problem)
    rows = np.arange(len(problem))
    origins = rows if problem.copies is None else np.append(rows, rows.repeat(problem.copies))
    seen = [sample_rows(train, TRAINING_ROWS_SCORED // len(splits)) for train, _ in splits]
    asked = [
        (np.flatnonzero(np.isin(origins, train)), np.append(held, some))
        for (train, held), some in zip(splits, seen, strict=True)
    ]
    folds = quick.fit_with_folds(grown.images, grown.y, grown.weights, grown.groups, asked)
    fit_seconds = (time.perf_counter() - start - sum(fold.seconds for fold in folds)) / len(folds)
    results = []
    for fold, some in zip(folds, seen, strict=True):
        scores = widen(fold.scores, fold.classes, problem.class_count)
        right = scores[-len(some) :].argmax(axis=1) == problem.y[some]
        results.append(FoldResult(scores[: -len(some)], right.mean(), fit_seconds, fold.seconds))
    return results
