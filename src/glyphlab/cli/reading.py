"""The options that say how to read data. Each is passed to `load_data` under its own name."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(
        name, metavar=metavar, help=text, show_default=False, rich_help_panel="Reading the data"
    )


Labels = Annotated[
    Path | None, _option("--labels", "FILE", "The labels, if they are in a file of their own.")
]
Size = Annotated[
    str | None,
    _option("--size", "HxW", "The shape of a row of pixels, or the size to bring images to."),
]
LabelColumn = Annotated[
    str | None,
    _option("--label-column", "NAME", "The column of labels: its name, first, last or none."),
]
PixelRange = Annotated[
    str | None,
    _option("--pixel-range", "LOW:HIGH", "The values of black and white, such as 0:16."),
]
ClassNames = Annotated[
    str | None,
    _option(
        "--class-names",
        "NAMES",
        "Names to show for the labels: a list such as zero,one,two; a file; or letters.",
    ),
]
