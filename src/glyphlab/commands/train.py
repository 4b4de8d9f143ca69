"""Train a model, measure it honestly, and use it."""

import time
from dataclasses import replace
from os import PathLike
from typing import Any

from glyphlab.errors import GlyphlabError
from glyphlab.recipes.build import make_classifier
from glyphlab.results.provenance import recorded
from glyphlab.results.runs import Folder, Run, running
from glyphlab.training.budget import Budget, learn_within, parse_seconds
from glyphlab.training.learning import adopt, keeping, learn_and_use
from glyphlab.training.outcome import Outcome, learn_recipe
from glyphlab.validation.estimate import default_splits, fold_splits
from glyphlab.validation.problem import Problem

_AROUND_LEARNING = 4.0  # Seconds of a budget that are kept for starting, saving and the report.


@recorded
def train(
    data: Any,
    model: str | None = None,
    *,
    budget: str | float | None = None,
    test: Any = None,
    predict: Any = None,
    like: str | PathLike[str] | None = None,
    groups: Any = None,
    positive: int | str | None = None,
    check_labels: bool = False,
    out: Folder | None = None,
    report: bool = True,
    seed: int = 0,
    device: str | None = None,
    jobs: int | None = None,
    verbose: bool = True,
    **reading: Any,
) -> Run:
    """Estimate the accuracy of the recipe `model` on unseen images, then train it on all of `data`.

    Parameters
    ----------
    data : anything that `load_data` reads, or a list of files; `reading` holds its options
    model : by default "quick"
    budget : instead of a recipe, the best model that fits in a time such as "2m", or in seconds
    test : labelled images to score; by default, the test split of `data` if it has a labelled one
    predict : images to label; by default, the test split of `data` if it has an unlabelled one
    like : a sample submission, whose header and ids the predictions take
    groups : what stays on one side of a split besides near-duplicates: the name of a column, a
        file or a sequence with a value for each image; or "none" to split at random
    positive : learn this label against all the others
    check_labels : cross-validate, so that every training label can be checked
    out : a folder to save the run in
    report : write report.html there
    device : where networks train: "auto", "cpu", "cuda" or "mps"
    jobs : how many threads to use; all by default
    verbose : show notes and progress on stderr
    """
    start = time.perf_counter()
    if budget is not None and (model is not None or check_labels):
        raise GlyphlabError(
            "A budget chooses the model and the validation, so it does not go with --model or "
            "--check-labels. To give a network a time, use a recipe such as cnn(seconds=60)."
        )
    seconds = None if budget is None else parse_seconds(budget)
    recipe = "quick" if model is None else model
    make_classifier(recipe, seed=seed, device=device)  # A bad recipe need not wait for the data.

    def learn(problem: Problem) -> Outcome:
        if seconds is None:
            splits = (
                fold_splits(problem, None, seed) if check_labels else default_splits(problem, seed)
            )
            return learn_recipe(recipe, problem, splits, seed, device)

        def keep_outcome(outcome: Outcome) -> None:
            if out is not None:
                keep(adopt(replace(run, result={**run.result, "notes": []}), problem, outcome))

        # What follows the learning takes about as long as the reading and grouping before it.
        deadline = start + seconds - _AROUND_LEARNING - (time.perf_counter() - start)
        return learn_within(
            Budget(seconds, deadline, seed, device, run.note, keep_outcome), problem
        )

    with keeping(out) as keep, running("train", out, jobs, verbose, report) as run:
        run.result["seed"] = int(seed)
        learn_and_use(
            run,
            data,
            learn,
            test=test,
            predict=predict,
            like=like,
            groups=groups,
            positive=positive,
            reading=reading,
            keep=keep,
        )
    return run
