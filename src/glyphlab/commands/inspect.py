"""Say what is in some data, and what is wrong with it."""

from typing import Annotated, Any, Unpack

from glyphlab import options
from glyphlab.data.analysis.survey import overlap, survey
from glyphlab.data.joining import both_splits
from glyphlab.options import Option, command
from glyphlab.report.pages import inspection_page, row_inspection_page
from glyphlab.results.inspection import Inspection
from glyphlab.results.runs import Run
from glyphlab.results.session import running
from glyphlab.training.inputs import load
from glyphlab.training.rows.choice import choose_rows
from glyphlab.training.rows.inspecting import inspect_rows


@command
def inspect(
    data: Annotated[Any, Option("A file, a folder or a named set.", "DATA")],
    other: Annotated[
        Any,
        Option(
            "Data to look for overlap with; by default, the test split.", "OTHER", argument=True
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
        first = load(data, keep, faults=faults, **loading)
        second = first.test
        if other is not None:
            shared: Any = {
                **loading,
                "labels": None,
                "class_names": None,
                "expect": first.spec.shape,
            }
            second = both_splits(load(other, keep, faults=faults, **shared))
        elif second is not None:
            keep(*second.notes)
        run = Inspection(
            data=first,
            other=second,
            survey=survey(first),
            other_survey=None if second is None else survey(second),
            overlap=None if second is None else overlap(first, second),
            faults=faults,
        )
        return session.finish(run, inspection_page)
