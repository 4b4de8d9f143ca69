from typing import Annotated

from glyphlab.cli import common, learning, loading
from glyphlab.cli.common import option
from glyphlab.cli.dispatch import run_command


def compare(
    data: common.Data,
    models: Annotated[
        list[str] | None,
        option("--model", "-m", metavar="RECIPE", text="Once for each; by default, a line-up."),
    ] = None,
    folds: learning.Folds = None,
    repeats: learning.Repeats = 1,
    holdout: learning.Holdout = None,
    sample: learning.Sample = None,
    cluster: learning.Cluster = None,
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
    """Rank several recipes on the same unseen images."""
    run_command("compare", locals())
