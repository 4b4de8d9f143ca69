"""Train a model, measure it honestly, and use it."""

import time
from dataclasses import replace
from typing import Annotated, Unpack

from glyphlab import options
from glyphlab.errors import GlyphlabError
from glyphlab.options import Option, command
from glyphlab.recipes.build import make_classifier
from glyphlab.results.runs import Run, running
from glyphlab.training.budget import Budget, learn_within, parse_seconds
from glyphlab.training.learning import adopt, keeping, learn_and_use
from glyphlab.training.outcome import Outcome, learn_recipe
from glyphlab.validation.estimate import default_splits, fold_splits
from glyphlab.validation.problem import Problem

_AROUND_LEARNING = 4.0  # Seconds of a budget that are kept for starting, saving and the report.


@command
def train(
    data: options.Data,
    model: Annotated[
        str | None, Option("By default quick; see glyphlab models.", "RECIPE", ("--model", "-m"))
    ] = None,
    *,
    budget: Annotated[
        str | float | None,
        Option("Instead, the best model in a time such as 2m.", "TIME", python="Or in seconds."),
    ] = None,
    test: options.Test = None,
    predict: options.Predict = None,
    like: options.Like = None,
    groups: options.Groups = None,
    positive: options.Positive = None,
    check_labels: Annotated[
        bool, Option("Cross-validate, to look for wrong labels among all the images.")
    ] = False,
    out: options.Out = None,
    report: options.Report = True,
    seed: options.Seed = 0,
    device: options.Device = None,
    jobs: options.Jobs = None,
    verbose: bool = True,
    **reading: Unpack[options.Loading],
) -> Run:
    """Train a model and measure it on unseen images.

    The accuracy is estimated on held-out images, and then the model is trained on all of `data`.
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
