"""Train a model, measure it honestly, and use it."""

from typing import Annotated, Any, Unpack

from glyphlab import options
from glyphlab.errors import GlyphlabError, require
from glyphlab.options import Option, command
from glyphlab.report.pages import classifier_page, row_page
from glyphlab.results.runs import Run
from glyphlab.results.session import running
from glyphlab.training.durations import check_budget
from glyphlab.training.rows.choice import choose_rows


@command
def train(
    data: options.Data,
    model: Annotated[
        Any,
        Option(
            "By default quick; see glyphlab models.",
            "RECIPE",
            ("--model", "-m"),
            python="Or an estimator made of glyphlab's steps.",
        ),
    ] = None,
    *,
    rows: options.Rows = None,
    from_: Annotated[
        Any,
        Option("The row model to start from: by default digits; or none.", "MODEL", ("--from",)),
    ] = None,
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
    **loading: Unpack[options.Loading],
) -> Run:
    """Train a model and measure it on unseen images.

    The accuracy is estimated on held-out images, and then the model is trained on all of `data`.
    """
    seconds = None if budget is None else check_budget(budget, model, check_labels)
    classifying = {"--model": model, "--positive": positive, "--predict": predict, "--like": like}
    if given := [name for name, value in classifying.items() if value is not None]:
        if rows or from_ is not None:
            raise GlyphlabError(f"{given[0]} is for classifiers, so it does not go with rows.")
        rows = False
    if from_ is not None and rows is False:
        raise GlyphlabError("--from starts a row model, so it does not go with --no-rows.")
    with running("train", out, report, jobs, verbose) as session:
        note = session.note
        # The training libraries are imported here, so that --help does not wait for them.
        if chosen := choose_rows(True if from_ is not None else rows, data, loading, note):
            require("torch", "torch", "Learning rows")
            from glyphlab.training.rows.learning import Settings, train_rows

            settings = Settings(from_ or "digits", seconds, check_labels, seed, device)
            return session.finish(
                train_rows(session, chosen, test, groups, loading, settings), row_page
            )

        from glyphlab.recipes.naming import recipe_of
        from glyphlab.training import assemble, problems, robustness, scoring
        from glyphlab.training.crossvalidation import CrossValidator, checked
        from glyphlab.validation.schemes import default_splits

        recipe = checked("quick" if model is None else recipe_of(model), seed, device)
        training = problems.load_problem(data, groups, positive, loading, note)
        unseen = problems.load_unseen_sets(training, test, predict, like, groups, loading, note)
        splits = default_splits(training.problem, seed, cross_validate=check_labels)
        validator = CrossValidator(training.problem, splits, seed, device)
        if seconds is None:
            outcomes = iter([validator.outcome(recipe)])
        else:
            from glyphlab.training.budgeting import learn_within

            outcomes = learn_within(validator, seconds, session.elapsed(), note)
        for outcome in outcomes:
            run = assemble.build_model(training, outcome, seed)
            session.checkpoint(run.model, always=seconds is not None)
        run = scoring.score(run, unseen, note)
        return session.finish(robustness.probe(run) if report else run, classifier_page)
