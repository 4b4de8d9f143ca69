"""Search a recipe's parameters, and train the winner."""

from dataclasses import replace
from typing import Annotated, Unpack

from glyphlab import options, progress
from glyphlab.errors import GlyphlabError
from glyphlab.options import Option, command
from glyphlab.results.runs import Run, running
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


@command
def tune(
    data: options.Data,
    model: Annotated[
        str, Option("With lists of values to try.", "RECIPE", ("--model", "-m"))
    ] = "quick",
    *,
    search: Annotated[
        str | None, Option("By default grid; with --trials, random.", "grid|random|tpe")
    ] = None,
    trials: Annotated[int | None, Option("For random and tpe; by default 20.", "N")] = None,
    refine: Annotated[bool, Option("Then search more finely around the best.")] = False,
    folds: options.Folds = None,
    repeats: options.Repeats = 1,
    holdout: options.Holdout = None,
    sample: options.Sample = None,
    test: options.Test = None,
    predict: options.Predict = None,
    like: options.Like = None,
    groups: options.Groups = None,
    positive: options.Positive = None,
    out: options.Out = None,
    report: options.Report = True,
    seed: options.Seed = 0,
    device: options.Device = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    verbose: bool = True,
    **reading: Unpack[options.Loading],
) -> Run:
    """Search a recipe's parameters, and train the winner.

    A recipe without lists is searched in its default spaces. A fifth of the images is kept out of
    the search, and gives the winner's validation score. The saved model is trained on all.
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
