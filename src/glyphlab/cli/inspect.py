from typing import Annotated

import typer

import glyphlab
from glyphlab.cli import reading
from glyphlab.cli.common import Jobs, Json, Out, run_folder, show


def inspect(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file, a folder or a named set.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="Other data, to look for overlap with.")
    ] = None,
    out: Out = None,
    jobs: Jobs = None,
    as_json: Json = False,
    labels: reading.Labels = None,
    label_column: reading.LabelColumn = None,
    size: reading.Size = None,
    pixel_range: reading.PixelRange = None,
    class_names: reading.ClassNames = None,
) -> None:
    """Say what is in some data, and what is wrong with it."""
    with run_folder(out, "inspect") as folder:
        run = glyphlab.inspect(
            data,
            other,
            out=folder,
            jobs=jobs,
            labels=labels,
            label_column=label_column,
            size=size,
            pixel_range=pixel_range,
            class_names=class_names,
        )
    show(run, as_json)
