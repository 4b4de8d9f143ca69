"""Score a saved model on labelled images."""

from typing import Annotated, Unpack

from glyphlab import options
from glyphlab.inference import Model, load_model
from glyphlab.options import command
from glyphlab.report.pages import classifier_page
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.runs import Run
from glyphlab.results.session import running
from glyphlab.training import robustness, scoring
from glyphlab.training.groups import groups_column
from glyphlab.training.inputs import load_unseen


@command
def evaluate(
    model: Annotated[Model | options.PathName, options.MODEL],
    data: options.Data,
    *,
    groups: options.Groups = None,
    out: options.Out = None,
    report: options.Report = True,
    jobs: options.Jobs = None,
    verbose: bool = True,
    **loading: Unpack[options.LabelLoading],
) -> Run:
    """Score a saved model on labelled images.

    Images that it was trained on are left out, and groups widen the interval.
    """
    with running("evaluate", out, report, jobs, verbose) as session:
        model, note = load_model(model), session.note
        recipe, positive = model.manifest["recipe"], model.manifest.get("positive")
        images = load_unseen(
            data, model, note, labelled=True, groups=groups_column(groups), **loading
        )
        unseen = scoring.Unseen(scoring.test_set(images, model.classes, positive, groups, note))
        run = ClassifierRun(recipe=recipe, positive=positive, model=model)
        run = scoring.score(run, unseen, note)
        return session.finish(robustness.probe(run) if report else run, classifier_page)
