from typing import Annotated

import typer

from glyphlab.cli import loading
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
    labels: loading.Labels = None,
    label_column: loading.LabelColumn = None,
    size: loading.Size = None,
    pixel_range: loading.PixelRange = None,
    class_names: loading.ClassNames = None,
) -> None:
    """Say what is in some data, and what is wrong with it."""
    run_command("inspect", locals())
