"""Search a recipe's parameters, and train the winner."""

from dataclasses import replace
from os import PathLike
from typing import Any

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.results.provenance import recorded
from glyphlab.results.runs import Folder, Run, running
from glyphlab.results.text_tables import table
from glyphlab.training.learning import keeping, learn_and_use
from glyphlab.training.outcome import Outcome, learn_recipe
from glyphlab.training.trials import CrossValidator, rank
from glyphlab.training.tuning import plan_search, run_search
from glyphlab.training.workers import workers
from glyphlab.validation.problem import Problem
from glyphlab.validation.schemes import Scheme

FINAL_CHECK = Scheme(holdout=0.2)
_ROWS_SHOWN = 10


@recorded
def tune(
    data: Any,
    model: str = "quick",
    *,
    search: str | None = None,
    trials: int | None = None,
    refine: bool = False,
    folds: int | None = None,
    repeats: int = 1,
    holdout: float | None = None,
    sample: float | None = None,
    test: Any = None,
    predict: Any = None,
    like: str | PathLike[str] | None = None,
    groups: Any = None,
    positive: int | str | None = None,
    out: Folder | None = None,
    report: bool = True,
    seed: int = 0,
    device: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    verbose: bool = True,
    **reading: Any,
) -> Run:
    """Try the values listed in the recipe `model`, or its default spaces, and train the best.

    A fifth of the images is kept out of the search, and gives the winner's validation score. The
    saved model is trained on all. Parameters not listed are as for `train` and `compare`.

    Parameters
    ----------
    search : "grid", "random" or "tpe"; by default a grid, or random if `trials` is given
    trials : how many recipes a random or tpe search tries; by default 20
    refine : then try values between the best one's and their neighbours
    """
    scheme = Scheme(folds, repeats, holdout, sample)
    plan = plan_search(model, search, trials, refine, seed, device)

    def learn(problem: Problem) -> Outcome:
        (final_splits,) = FINAL_CHECK.rounds(problem, seed)
        part = problem.take(final_splits[0][0])
        rounds = scheme.rounds(part, seed)
        method = scheme.describe(rounds)
        progress.note(f"Trying {plan.trials:,} of {plan.space.size:,} recipes by {method}")
        with workers(part, cluster) as pool:
            splits = [split for splits in rounds for split in splits]
            rows = run_search(plan, CrossValidator(part, splits, pool, seed, device))
        best = min(rows, key=rank)
        if "error" in best:
            raise GlyphlabError(f"Every trial failed. {best['recipe']}: {best['error']}")
        outcome = learn_recipe(best["recipe"], problem, final_splits, seed, device)
        facts = {"search": plan.method, "method": method, "trials": rows, "best": best}
        return replace(outcome, facts=facts)

    with keeping(out) as keep, running("tune", out, jobs, verbose, report) as run:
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
        run.summary = f"{_best_trials(run)}\n{run.summary}"
    return run


def _best_trials(run: Run) -> str:
    rows = [row for row in sorted(run["trials"], key=rank) if "error" not in row]
    cells = [
        [f"{r['accuracy']:.2%}", f"{r['log_loss']:.4f}", f"{r['fit_seconds']:.2f} s", r["recipe"]]
        for r in rows[:_ROWS_SHOWN]
    ]
    failed = len(run["trials"]) - len(rows)
    return (
        f"{table(['Accuracy', 'Log loss', 'Fit', 'Recipe'], cells)}\n"
        f"The best {len(cells)} of {len(run['trials']):,} trials"
        f"{f' ({failed} failed)' if failed else ''}, by {run['method']}.\n"
        f"On images that the search never saw, {run['recipe']} has:"
    )
