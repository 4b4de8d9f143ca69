from typing import Annotated

import typer

import glyphlab
from glyphlab.cli import reading
from glyphlab.cli.common import Data, Groups, Jobs, Json, Like, Out, Seed, option, run_folder, show


def train(
    data: Data,
    model: Annotated[
        str, typer.Option("--model", "-m", metavar="RECIPE", help="See glyphlab models.")
    ] = "quick",
    test: Annotated[
        str | None, option("--test", metavar="DATA", text="Labelled images to score.")
    ] = None,
    predict: Annotated[
        str | None, option("--predict", metavar="DATA", text="Images to label in predictions.csv.")
    ] = None,
    like: Like = None,
    groups: Groups = None,
    out: Out = None,
    seed: Seed = 0,
    device: Annotated[
        str | None, option("--device", metavar="auto|cpu|cuda|mps", text="Where networks train.")
    ] = None,
    jobs: Jobs = None,
    as_json: Json = False,
    labels: reading.Labels = None,
    label_column: reading.LabelColumn = None,
    size: reading.Size = None,
    pixel_range: reading.PixelRange = None,
    class_names: reading.ClassNames = None,
) -> None:
    """Train a model and measure it on unseen images."""
    with run_folder(out, "train") as folder:
        run = glyphlab.train(
            data,
            model,
            test=test,
            predict=predict,
            like=like,
            groups=groups,
            out=folder,
            seed=seed,
            device=device,
            jobs=jobs,
            labels=labels,
            label_column=label_column,
            size=size,
            pixel_range=pixel_range,
            class_names=class_names,
        )
    show(run, as_json)
