from glyphlab.cli import loading
from glyphlab.cli.common import Data, Groups, Jobs, Json, ModelFile, NoReport, Out
from glyphlab.cli.dispatch import run_command


def evaluate(
    model: ModelFile,
    data: Data,
    groups: Groups = None,
    out: Out = None,
    no_report: NoReport = False,
    jobs: Jobs = None,
    as_json: Json = False,
    labels: loading.Labels = None,
    label_column: loading.LabelColumn = None,
    size: loading.Size = None,
    pixel_range: loading.PixelRange = None,
) -> None:
    """Score a saved model on labelled images."""
    run_command("evaluate", locals())
