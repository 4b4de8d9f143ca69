from glyphlab.cli import reading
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
    labels: reading.Labels = None,
    label_column: reading.LabelColumn = None,
    size: reading.Size = None,
    pixel_range: reading.PixelRange = None,
) -> None:
    """Score a saved model on labelled images."""
    run_command("evaluate", locals())
