"""Search a recipe's parameters, and train the winner."""

from typing import Annotated, Any, Unpack

from glyphlab import options
from glyphlab.options import Option, command
from glyphlab.report.pages import classifier_page
from glyphlab.results.runs import Run
from glyphlab.results.session import running


@command
def tune(
    data: options.Data,
    model: Annotated[
        Any,
        Option(
            "With lists of values to try.",
            "RECIPE",
            ("--model", "-m"),
            python="Or an estimator made of glyphlab's steps.",
        ),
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
    **loading: Unpack[options.Loading],
) -> Run:
    """Search a recipe's parameters, and train the winner.

    A recipe without lists is searched in its default spaces. A fifth of the images is kept out of
    the search, and gives the winner's validation score. The saved model is trained on all.
    """
    from glyphlab.recipes.naming import recipe_of
    from glyphlab.training import assemble, problems, robustness, scoring, tuning
    from glyphlab.training.crossvalidation import CrossValidator
    from glyphlab.validation.schemes import Scheme

    scheme = Scheme(folds, repeats, holdout, sample)
    plan = tuning.plan_search(recipe_of(model), search, trials, refine, seed, device)
    with running("tune", out, report, jobs, verbose) as session:
        note = session.note
        training = problems.load_problem(data, groups, positive, loading, note)
        unseen = problems.load_unseen_sets(training, test, predict, like, groups, loading, note)
        (splits,) = tuning.FINAL_CHECK.rounds(training.problem, seed)
        found = tuning.run_search(plan, training.problem.take(splits[0][0]), scheme, cluster)
        validator = CrossValidator(training.problem, splits, seed, device)
        outcome = validator.outcome(found.best["recipe"], found)
        run = assemble.build_model(training, outcome, seed)
        session.checkpoint(run.model)
        run = scoring.score(run, unseen, note)
        return session.finish(robustness.probe(run) if report else run, classifier_page)
