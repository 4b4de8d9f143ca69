"""The opening of `inspect`'s page: what is in the data, and what is wrong with it."""

from glyphlab.report.blocks import Opening, Replies, Text
from glyphlab.report.sections import findings
from glyphlab.results.findings import verdict
from glyphlab.results.inspection import Inspection
from glyphlab.wording import counted, shown_size


def opening(run: Inspection) -> Opening:
    classes, (low, high) = run["classes"], run["value_range"]
    kinds = "no labels" if classes is None else f"{len(classes):,} class{'es' * (len(classes) > 1)}"
    figures = {
        "images": f"{run['images']:,}",
        "independent images": f"{run['duplicates']['independent_images']:,}",
        "pixels" + ", in colour" * run["colour"]: shown_size(run["image_size"]),
    }
    if run.other is not None:
        figures["other images"] = f"{len(run.other):,}"
    holds = (
        f"Values run from {low} to {high} ({run['polarity']}), and "
        f"there is hardly any variation in {counted(run['near_zero_variance_pixels'], 'pixel')}."
    )
    step = Text("Train a model on it with", "glyphlab train")
    if run.faults:
        step = Text("Correct the faults, which are listed below, and inspect it again.")
    elif classes is None:
        step = Text("Label it with", "glyphlab predict")
    answers: Replies = {
        "What it holds": [Text(holds)],
        "What to look at": findings.in_brief(run),
        "What to try next": [step],
    }
    headline = f"{counted(run['images'], 'image')}, {kinds}, {verdict(run.findings)}"
    return Opening(headline, run["source"], figures, answers)
