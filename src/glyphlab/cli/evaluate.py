import glyphlab
from glyphlab.cli import reading
from glyphlab.cli.common import Data, Groups, Jobs, Json, ModelFile, NoReport, Out, run_folder, show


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
    with run_folder(out, "evaluate") as folder:
        run = glyphlab.evaluate(
            model,
            data,
            groups=groups,
            out=folder,
            report=not no_report,
            jobs=jobs,
            labels=labels,
            label_column=label_column,
            size=size,
            pixel_range=pixel_range,
        )
    show(run, as_json)
