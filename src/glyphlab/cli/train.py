from typing import Annotated

from glyphlab.cli import common, learning, loading
from glyphlab.cli.common import option
from glyphlab.cli.dispatch import run_command


def train(
    data: common.Data,
    model: Annotated[
        str | None,
        option("--model", "-m", metavar="RECIPE", text="By default quick; see glyphlab models."),
    ] = None,
    budget: Annotated[
        str | None,
        option("--budget", metavar="TIME", text="Instead, the best model in a time such as 2m."),
    ] = None,
    test: learning.Test = None,
    predict: learning.Predict = None,
    like: common.Like = None,
    groups: common.Groups = None,
    positive: common.Positive = None,
    check_labels: common.CheckLabels = False,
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
    """Train a model and measure it on unseen images."""
    run_command("train", locals())
