from typing import Annotated

import typer

from glyphlab.cli import reading
from glyphlab.cli.common import Jobs, Json, NoReport, Out
from glyphlab.cli.dispatch import run_command


def inspect(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file, a folder or a named set.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="Other data, to look for overlap with.")
    ] = None,
    out: Out = None,
    no_report: NoReport = False,
    jobs: Jobs = None,
    as_json: Json = False,
    labels: reading.Labels = None,
    label_column: reading.LabelColumn = None,
    size: reading.Size = None,
    pixel_range: reading.PixelRange = None,
    class_names: reading.ClassNames = None,
) -> None:
    """Say what is in some data, and what is wrong with it."""
    run_command("inspect", locals())
