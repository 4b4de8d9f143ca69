"""Train a model, measure it honestly, and use it."""

from os import PathLike
from typing import Any

from glyphlab.recipes.build import make_classifier
from glyphlab.search.outcome import Outcome, learn_recipe
from glyphlab.validation.estimate import FOLDS, default_splits, fold_splits
from glyphlab.validation.problem import Problem
from glyphlab.workflows.calls import recorded
from glyphlab.workflows.learning import learn_and_use
from glyphlab.workflows.runs import Folder, Run, running


@recorded
def train(
    data: Any,
    model: str = "quick",
    *,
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
    make_classifier(model, seed=seed, device=device)  # A bad recipe need not wait for the data.

    def learn(problem: Problem) -> Outcome:
        splits = (
            fold_splits(problem, FOLDS, seed) if check_labels else default_splits(problem, seed)
        )
        return learn_recipe(model, problem, splits, seed, device)

    with running("train", out, jobs, verbose, report) as run:
        run.result["seed"] = seed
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
        )
    return run
