"""Options of the commands that train models."""

from typing import Annotated

import typer

from glyphlab.cli.common import option

Test = Annotated[str | None, option("--test", metavar="DATA", text="Labelled images to score.")]
Predict = Annotated[
    str | None, option("--predict", metavar="DATA", text="Images to label in predictions.csv.")
]
Device = Annotated[
    str | None, option("--device", metavar="auto|cpu|cuda|mps", text="Where networks train.")
]
Folds = Annotated[int | None, option("--folds", metavar="K", text="How many folds; by default 5.")]
Repeats = Annotated[int, typer.Option(metavar="N", help="Split this many times over.")]
Holdout = Annotated[
    float | None, option("--holdout", metavar="SHARE", text="Hold out a share instead of folds.")
]
Sample = Annotated[
    float | None, option("--sample", metavar="SHARE", text="Use only this share of each class.")
]
Cluster = Annotated[
    str | None, option("--cluster", metavar="ADDRESS", text="A Dask scheduler to run the jobs on.")
]
