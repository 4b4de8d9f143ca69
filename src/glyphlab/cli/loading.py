"""The options that say how to read data. Each is passed to `load_data` under its own name."""

from pathlib import Path
from typing import Annotated

from glyphlab.cli.common import option

Labels = Annotated[
    Path | None,
    option("--labels", metavar="FILE", text="The labels, if they are in a file of their own."),
]
Size = Annotated[
    str | None,
    option(
        "--size",
        metavar="HxW",
        text="The shape of a row of pixels, or the size to bring images to.",
    ),
]
LabelColumn = Annotated[
    str | None,
    option(
        "--label-column",
        metavar="NAME",
        text="The column of labels: its name, first, last or none.",
    ),
]
PixelRange = Annotated[
    str | None,
    option(
        "--pixel-range", metavar="LOW:HIGH", text="The values of black and white, such as 0:16."
    ),
]
ClassNames = Annotated[
    str | None,
    option(
        "--class-names",
        metavar="NAMES",
        text="Names to show for the labels: a list such as zero,one,two; a file; or letters.",
    ),
]
