"""The figures: confidence, one class against the rest, robustness, and the full statistics."""

from collections.abc import Iterator

import numpy as np

from glyphlab.formatting import decimal, percent
from glyphlab.report.blocks import Block, Facts, Heading, Plot, Plots, Table, Text
from glyphlab.report.charts import curves
from glyphlab.report.galleries import Tile
from glyphlab.report.wording import named
from glyphlab.results.classification import ClassifierRun
from glyphlab.validation.statistics import plain
from glyphlab.wording import counted

_CURVES_SHOWN = 6


def confidence(run: ClassifierRun) -> Iterator[Block]:
    if (answers := run.answers) is None:
        return
    text = (
        "Each answer comes with a probability. Set the doubtful ones aside, and the rest improve."
    )
    if not run.test:
        text += " The probabilities were calibrated on these same images."
    yield Text(text)
    yield Plots(
        [
            Plot(
                "Reliability",
                "On the dashed line, answers given with 80% are right 80% of the time. Larger "
                "dots hold more images.",
                curves.reliability(answers.confidence),
            ),
            Plot(
                "Accuracy against the share answered",
                "What is gained by passing the least sure images to a person.",
                curves.coverage(answers.confidence),
            ),
        ]
    )
    coverage = answers.confidence.coverage
    cuts = [coverage.at(threshold) for threshold in (0, 0.5, 0.9, 0.99)]
    rows = [
        [
            f"at least {cut.threshold:.0%} sure" if cut.threshold else "always",
            percent(cut.flagged),
            percent(plain(cut.precision)),
        ]
        for cut in cuts
    ]
    yield Table([["Answering", "Images answered", "Accuracy"], *rows])


def one_class(run: ClassifierRun) -> Iterator[Block]:
    if run.answers is None or not (task := run.against_rest(run.answers)):
        return
    label, first = task.label, " of the first repeat" * run.repeated
    yield Text(
        f"Finding {named(task.name)} among the {run.part} images{first}. Always saying no would "
        f"score {percent(task.always_no)}, so judge the model by its precision (how many of those "
        "it flags are right) and its recall (how many it finds)."
    )
    if len(run.candidates) > _CURVES_SHOWN:
        yield Text(f"The curves are of the best {_CURVES_SHOWN} of {len(run.candidates)} recipes.")
    source = dict([*run.candidates.items()][:_CURVES_SHOWN]) or run.answers
    yield Plots(
        [
            Plot("ROC curve", "An area of 1 is perfect.", curves.roc(source, label)),
            Plot(
                "Precision against recall",
                "The stricter view, when the class is rare.",
                curves.precision_recall(source, label),
            ),
            Plot(
                "Both against the threshold",
                "Saying yes when the probability is at least the threshold.",
                curves.thresholds(run.answers, label),
            ),
        ]
    )
    yield Heading("Thresholds")
    if run.test and run.validation:
        yield Text("Chosen on the validation images, and measured on the test images.")
    else:
        yield Text("Chosen and measured on the same images, so new ones will do a little worse.")
    rows = [["Wanted", "Threshold", "Precision", "Recall"]]
    for cut in task.thresholds:
        wanted = f"{cut.wanted:.0%} {cut.of}"
        if cut.threshold is None:
            rows.append([wanted, "out of reach"])
        else:
            # Every digit that a model's float32 answers have: a rounded one is another cut.
            threshold = str(np.float32(cut.threshold))
            rows.append([wanted, threshold, percent(cut.precision), percent(cut.recall)])
    yield Table(rows)


def robustness(run: ClassifierRun) -> Iterator[Block]:
    if not (found := run.robustness):
        return
    text = f"Small changes to {counted(found.images, f'{found.part} image')}."
    if found.part == "training":
        yield Text(
            f"{text} The model has seen them, so no accuracy is given, and new images will fare "
            "worse. For a fair table, give test images with",
            "--test",
        )
    else:
        yield Text(text)
    scored = found.changes[0].accuracy is not None
    rows: list[list[str | Tile]] = [
        ["Change", "Example", "Answers changed", *["Accuracy"] * scored]
    ]
    for change, example in zip(found.changes, found.examples, strict=True):
        shares = [change.answers_changed, *[change.accuracy] * scored]
        rows.append([change.name, Tile(example), *(percent(share, 1) for share in shares)])
    yield Table(rows)
    yield Text(f"The example is {found.origin}.")


def statistics(run: ClassifierRun) -> Iterator[Block]:
    for part, answers in (("test", run.test), ("validation", run.validation)):
        if answers is None:
            continue
        score, found = answers.score, answers.confusion
        first = ", in the first repeat" * run.repeated
        yield Heading(f"On the {counted(score.images, f'{part} image')}{first}")
        if score.grouped:
            yield Text(
                "This interval and these p-values take the images to be independent, but they form "
                f"{counted(score.groups, 'group')}. Allowing for that, the interval is "
                f"{' to '.join(map(decimal, score.accuracy_interval))}."
            )
        extra = {
            "Log loss": score.log_loss,
            "Calibration error": answers.confidence.calibration_error,
        }
        extra |= {
            f"Top-{k} accuracy": v for k, v in answers.confidence.top_k_accuracy.items() if k > 1
        }
        yield Facts(found.overall() | {name: decimal(value) for name, value in extra.items()})
        if part == run.part:
            yield Table(found.by_class())
    if run.answers:
        yield Text(
            "Recall is also called sensitivity, and precision positive predictive value. A ratio "
            "of no images is undefined, and so is the McNemar-Bowker test when some pair of "
            "classes is never confused."
        )
