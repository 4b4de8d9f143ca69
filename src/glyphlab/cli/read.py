import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import glyphlab
from glyphlab.cli.common import Jobs, Json, ModelFile, option
from glyphlab.cli.predict import Names, Output, Show, print_table


def _number(name: str, text: str) -> Any:
    return option(name, metavar="N", text=text)


def read(
    model: ModelFile,
    pictures: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Pictures, folders of them, or arrays of strips."),
    ],
    output: Output = None,
    guesses: Annotated[
        int | None, _number("--guesses", "Write the N best readings in each row, with no header.")
    ] = None,
    length: Annotated[int | None, _number("--length", "Each picture holds N symbols.")] = None,
    cells: Annotated[
        int | None, _number("--cells", "Cut N equal windows, as for form boxes or a meter.")
    ] = None,
    pad: Annotated[
        int | None, _number("--pad", "Write each label as N characters, led by zeros.")
    ] = None,
    names: Names = False,
    finder: Annotated[
        str,
        typer.Option(
            metavar="auto|ink|tiles", help="Look for writing on paper, or tiles on a background."
        ),
    ] = "auto",
    labels: Annotated[
        str | None,
        option(
            "--labels",
            metavar="FILE|names|none",
            text="The right texts, to score against. By default, a labels.csv among the "
            "pictures, or their names if those look like texts.",
        ),
    ] = None,
    show: Show = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Read pictures that hold a row of symbols, or several rows."""
    result = glyphlab.read(
        model,
        pictures,
        guesses=guesses,
        length=length,
        cells=cells,
        pad=pad,
        names=names,
        finder=finder,  # type: ignore[arg-type]
        labels=labels,
        output=output,
        show=show,
        jobs=jobs,
    )
    if as_json:
        print(json.dumps(result.to_dict()))
        return
    if output is None:
        print_table(result.to_csv())
    if result.score:  # It must not end up in a table that is piped to a file.
        print(result.score, file=sys.stderr if output is None else sys.stdout)
