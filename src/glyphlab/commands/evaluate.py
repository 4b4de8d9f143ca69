"""Score a saved model on labelled images."""

from typing import Annotated, Unpack

from glyphlab import options
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model, load_model
from glyphlab.options import command
from glyphlab.report.pages import classifier_page, row_page
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.rows import RowRun
from glyphlab.results.runs import Run
from glyphlab.results.session import running
from glyphlab.training import robustness, scoring
from glyphlab.training.groups import groups_column
from glyphlab.training.inputs import load_unseen
from glyphlab.training.rows.choice import choose_rows
from glyphlab.training.rows.scoring import score_test
from glyphlab.training.rows.texts import load_test


@command
def evaluate(
    model: Annotated[Model | options.PathName, options.MODEL],
    data: options.Data,
    *,
    rows: options.Rows = None,
    pattern: options.Pattern = None,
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
        if pattern is not None or not model.classifies:
            rows = True
        if choose_rows(rows if model.rows or rows else False, data, loading, note):
            if model.rows is None:
                raise GlyphlabError("This model is a classifier. To score it on rows, use read.")
            test = load_test(data, loading.get("labels"), loading.get("label_column"), note)
            testing = score_test(model.rows, test, groups, pattern)
            return session.finish(
                RowRun(model=model, test=testing.scored, testing=testing), row_page
            )
        recipe, positive = model.manifest["recipe"], model.manifest.get("positive")
        images = load_unseen(
            data, model, note, labelled=True, groups=groups_column(groups), **loading
        )
        unseen = scoring.Unseen(scoring.test_set(images, model.classes, positive, groups, note))
        run = ClassifierRun(recipe=recipe, positive=positive, model=model)
        run = scoring.score(run, unseen, note)
        return session.finish(robustness.probe(run) if report else run, classifier_page)
