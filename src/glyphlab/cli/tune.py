from typing import Annotated

import typer

from glyphlab.cli import common, learning, loading
from glyphlab.cli.common import option
from glyphlab.cli.dispatch import run_command


def tune(
    data: common.Data,
    model: Annotated[
        str, typer.Option("--model", "-m", metavar="RECIPE", help="With lists of values to try.")
    ] = "quick",
    search: Annotated[
        str | None,
        option(
            "--search", metavar="grid|random|tpe", text="By default grid; with --trials, random."
        ),
    ] = None,
    trials: Annotated[
        int | None, option("--trials", metavar="N", text="For random and tpe; by default 20.")
    ] = None,
    refine: Annotated[
        bool, typer.Option("--refine", help="Then search more finely around the best.")
    ] = False,
    folds: learning.Folds = None,
    repeats: learning.Repeats = 1,
    holdout: learning.Holdout = None,
    sample: learning.Sample = None,
    cluster: learning.Cluster = None,
    test: learning.Test = None,
    predict: learning.Predict = None,
    like: common.Like = None,
    groups: common.Groups = None,
    positive: common.Positive = None,
    out: common.Out = None,
    no_report: common.NoReport = False,
    seed: common.Seed = 0,
    device: learning.Device = None,
    jobs: common.Jobs = None,
    as_json: common.Json = False,
    labels: loading.Labels = None,
    label_column: loading.LabelColumn = None,
    size: loading.Size = None,
    pixel_range: loading.PixelRange = None,
    class_names: loading.ClassNames = None,
) -> None:
    """Search a recipe's parameters, and train the winner."""
    run_command("tune", locals())
