"""Score several recipes on the same splits."""

from collections.abc import Sequence
from typing import Annotated, Any, Unpack

from glyphlab import options
from glyphlab.options import Option, command
from glyphlab.report.pages import classifier_page
from glyphlab.results.runs import Run
from glyphlab.results.session import running


@command
def compare(
    data: options.Data,
    models: Annotated[
        Sequence[Any] | None,
        Option(
            "Once for each; by default quick, svm, knn, forest, logistic and a short cnn.",
            "RECIPE...",
            ("--model", "-m"),
            python="In Python, also any scikit-learn classifier.",
        ),
    ] = None,
    *,
    folds: options.Folds = None,
    repeats: options.Repeats = 1,
    holdout: options.Holdout = None,
    sample: options.Sample = None,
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
    """Rank several recipes on the same unseen images.

    Finished jobs are cached, so the same call resumes.
    """
    from glyphlab.training import comparing, problems
    from glyphlab.validation.schemes import Scheme

    scheme = Scheme(folds, repeats, holdout, sample)
    entrants = comparing.line_up(models, seed, device)
    with running("compare", out, report, jobs, verbose) as session:
        training = problems.load_problem(data, groups, positive, loading, session.note)
        run = comparing.rank_recipes(training, entrants, scheme, seed, device, cluster)
        return session.finish(run, classifier_page)
