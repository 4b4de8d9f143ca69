import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import glyphlab
from glyphlab.cli import loading
from glyphlab.cli.common import Data, Jobs, Json, Like, ModelFile, option
from glyphlab.progress import printable

Output = Annotated[
    Path | None,
    option("--output", "-o", metavar="FILE", text="The CSV file to write; by default, stdout."),
]
Names = Annotated[bool, typer.Option("--names", help="Answer with the classes' display names.")]
Show = Annotated[
    Path | None, option("--show", metavar="DIR", text="Save what the model saw in this folder.")
]


def predict(
    model: ModelFile,
    data: Data,
    output: Output = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for each class.")
    ] = False,
    names: Names = False,
    like: Like = None,
    show: Show = None,
    jobs: Jobs = None,
    as_json: Json = False,
    label_column: loading.LabelColumn = None,
    size: loading.Size = None,
    pixel_range: loading.PixelRange = None,
) -> None:
    """Label images or pictures with a saved model."""
    answers = glyphlab.predict(
        model,
        data,
        output=output,
        probabilities=probabilities,
        names=names,
        like=like,
        show=show,
        jobs=jobs,
        label_column=label_column,
        size=size,
        pixel_range=pixel_range,
    )
    if as_json:
        print(json.dumps(answers.to_dict()))
    elif output is None:
        print_table(answers.to_csv())


def print_table(text: str) -> None:
    print(printable(text) if sys.stdout.isatty() else text, end="")
