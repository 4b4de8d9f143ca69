"""Say what is in some data, and what is wrong with it."""

from typing import Annotated, Any, Unpack

from glyphlab import options
from glyphlab.data.analysis.survey import Overlap, Survey
from glyphlab.data.joining import both_splits
from glyphlab.data.load import load_data
from glyphlab.options import Option, command
from glyphlab.report.pages import inspection_page, row_inspection_page
from glyphlab.results.inspection import Inspection
from glyphlab.results.runs import Run
from glyphlab.results.session import running
from glyphlab.training.rows.choice import choose_rows
from glyphlab.training.rows.inspecting import inspect_rows


@command
def inspect(
    data: Annotated[Any, Option("A file, a folder or a named set.", "DATA")],
    other: Annotated[
        Any,
        Option(
            "Data to look for overlap with; by default, the test split.", "[OTHER]", argument=True
        ),
    ] = None,
    *,
    rows: options.Rows = None,
    out: options.Out = None,
    report: options.Report = True,
    jobs: options.Jobs = None,
    verbose: bool = True,
    **loading: Unpack[options.Loading],
) -> Run:
    """Say what is in some data, and what is wrong with it.

    Bad cells, rows and pictures are listed, and do not stop it.
    """
    with running("inspect", out, report, jobs, verbose) as session:
        faults: list[str] = []
        keep = session.keep  # Here the notes are the result, not remarks on the way.
        if chosen := choose_rows(rows, data, loading, keep):
            return session.finish(inspect_rows(chosen, other, loading), row_inspection_page)
        unreadable: list[str] = []
        given: Any = {**loading, "faults": faults, "unreadable": unreadable}
        first = load_data(data, **given)
        second = first.test
        if other is not None:
            given |= {"labels": None, "class_names": None, "expect": first.spec.shape}
            second = both_splits(load_data(other, **given))
        keep(*first.notes, *(() if second is None else second.notes))
        survey, other_survey = Survey.of(first), None if second is None else Survey.of(second)
        run = Inspection(
            data=first,
            other=second,
            survey=survey,
            other_survey=other_survey,
            overlap=Overlap.of(survey, other_survey) if other_survey else None,
            faults=faults,
            unreadable=unreadable,
        )
        return session.finish(run, inspection_page)
