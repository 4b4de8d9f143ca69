"""The answer in plain words: how good, how sure, what it confuses and what to try next."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from glyphlab.formatting import interval, percent, seconds
from glyphlab.report.blocks import Opening, Replies, Text
from glyphlab.report.sections import findings
from glyphlab.report.wording import named
from glyphlab.results.classification import ClassifierRun, confusions
from glyphlab.results.scored import Scored
from glyphlab.results.selection import Budget, Comparison, Row, Tuning
from glyphlab.validation.scores import Score
from glyphlab.wording import counted, shown_size

_WIDE_INTERVAL = 0.05
_NOISE = 1.0  # Seconds. Caches and other programs move a short fit's time by as much.
_FRAGILE = 0.1  # The share of answers that a small change to the images may alter.
_REMEDIES = {"shift": "shift={}", "rotation": "rotate={}", "stroke": "contrast=(0.33, 3)"}


def opening(run: ClassifierRun) -> Opening:
    if (answers := run.answers) is None:
        reason = "Each class needs two unrelated images, so that one can be held out."
        if run.testing:
            reason = "The model was trained on every one of the test images. Give it new ones."
        why: Replies = {"Why": [Text(reason)], "What to look at": findings.in_brief(run)}
        return Opening("No accuracy could be measured", run.recipe, {}, why)
    score, who = answers.score, "The model"
    if isinstance(run.selection, Comparison):  # Its figures are of all repeats, not of the first.
        best, who = run.selection.rows[0], "The best model"
        count = run.selection.answers
        score = replace(
            score,
            accuracy=best["accuracy"],
            accuracy_interval=best["accuracy_interval"],
            errors=round(count * (1 - best["accuracy"])),
            images=count,
        )
    first = ", first repeat" * run.repeated
    balanced = {f"balanced accuracy{first}": percent(answers.confusion.macro_recall)}
    figures = {
        f"{run.part} accuracy": percent(score.accuracy),
        "95% interval": interval(score.accuracy_interval, 1, "\N{EN DASH}"),
        **(balanced if answers.uneven else {}),
        "wrong answers": f"{score.errors:,} of {score.images:,}",
        f"calibration error{first}": percent(answers.confidence.calibration_error),
    }
    texts: Replies = {
        "How good": [Text(" ".join(_how_good(run, answers, score)))],
        "How sure": [Text(" ".join(_how_sure(run, answers, score)))],
        "What it confuses": [
            Text(_confuses(answers) + " That is in the first repeat." * run.repeated)
        ],
        "What to look at": findings.in_brief(run),
        "What to try next": list(islice(_advice(run, answers, score), 3)),
    }
    which = "the test" if run.testing and run.testing.flattered else "unseen"
    headline = f"{who} gets {percent(score.accuracy)} of {which} images right"
    subject = answers.data.source
    if data := run.data:
        subject = (
            f"{data.source}: {counted(len(data), 'image')} of {shown_size(data.size)} in "
            f"{len(answers.classes):,} classes"
        )
    return Opening(headline, f"{run.recipe} \N{MIDDLE DOT} {subject}", figures, texts)


def _how_good(run: ClassifierRun, answers: Scored, score: Score) -> Iterator[str]:
    how = "test images" if run.test else f"images that it had not seen ({answers.method})"
    if run.repeated:
        how = f"answers, over all the repeats, for {how}"
    yield f"It is right on {score.images - score.errors:,} of {score.images:,} {how}."
    if answers.uneven:
        mean, first = percent(answers.confusion.macro_recall), " in the first repeat" * run.repeated
        yield f"The classes have {answers.uneven}; if each counts alike, it scores {mean}{first}."
    baseline = answers.confusion.no_information_rate
    yield f"Always naming the commonest class would score {percent(baseline)}."
    if score.accuracy_interval[0] <= baseline < 1:
        yield "These images do not show that the model is any better than that."
    if run.test and run.validation:
        yield f"Its validation accuracy is {percent(run.validation.score.accuracy)}."
    if isinstance(run.selection, Comparison):
        if tied := sum(bool(row.get("tied_with_best")) for row in run.selection.rows[1:]):
            yield f"A paired test cannot tell it from {counted(tied, 'other recipe')}."
        else:
            yield "No other recipe tied with it."


def _how_sure(run: ClassifierRun, answers: Scored, score: Score) -> Iterator[str]:
    yield f"On more images like these, expect {interval(score.accuracy_interval)} (a 95% interval)."
    if answers.score.grouped:
        yield f"That allows for their forming only {counted(score.groups, 'independent group')}."
    if run.grouping:
        yield from run.grouping.reasons
    if run.candidates:
        yield "The winner was picked on these same images, so its score is a little flattering."
    gap = answers.confidence.calibration_error
    trust = "can be taken at face value" if gap < 0.02 else "are only a rough guide"
    yield f"Its probabilities {trust}: they miss its accuracy by {100 * gap:.1f} points on average."


def _confuses(answers: Scored) -> str:
    if not answers.score.errors:
        return "Nothing here: it made no mistake on these images."
    if not (pairs := confusions(answers, named)):
        return "None of the classes that it knows."
    found = answers.confusion
    weakest = np.nanargmin(found.recall[: len(answers.classes)])
    return (
        f"Most often it takes {pairs}. Its weakest class is "
        f"{named(found.labels[weakest])}, of which it finds {percent(found.recall[weakest], 1)}."
    )


def _advice(run: ClassifierRun, answers: Scored, score: Score) -> Iterator[Text]:
    """The most pressing first."""
    if isinstance(run.selection, Comparison):
        yield from _after_comparing(run.selection.rows)
    if isinstance(run.selection, Tuning) and (edges := ", ".join(_edges(run.selection))):
        yield Text(f"The winner is at the edge of the search, so look beyond {edges}.")
    surprise = run.testing and run.testing.outside_estimate
    if surprise and surprise.clear and surprise.side == "below":
        yield Text(
            "The test images are clearly harder than the held-out ones. Add training images like "
            "them, or keep related images, such as one writer's, together with",
            "--groups",
        )
    if np.ptp(score.accuracy_interval) > _WIDE_INTERVAL:
        yield Text("Label more independent images. With these, small gains cannot be measured.")
    yield from _about_robustness(run)
    if run.some_labels_unchecked and run.validation and run.validation.suspects.confident:
        yield Text("Search all the images for wrong labels: train with", "--check-labels")
    if not isinstance(run.selection, Budget) and score.errors:
        yield Text("Let glyphlab look for a stronger model: train with", "--budget 10m")
    if not run.test:
        yield Text("Confirm the score on images from another source with", "--test")
    yield Text("Try it on your own pictures with", "glyphlab predict")


def _after_comparing(rows: list[Row]) -> Iterator[Text]:
    recipes = [row for row in rows if "error" not in row and not row.get("foreign")]
    if not recipes:  # Other libraries' classifiers cannot be saved.
        return
    best = recipes[0]
    which = "the winner" if best is rows[0] else "the best recipe"
    yield Text(f"Train {which} on all the images with", _as_option(best["recipe"]))
    tied = (row for row in recipes if row is best or row.get("tied_with_best"))
    fast = min(tied, key=lambda row: row["fit_seconds"])
    saved = best["fit_seconds"] - fast["fit_seconds"]
    if saved > max(fast["fit_seconds"], _NOISE):
        times = f"{seconds(fast['fit_seconds'])} against {seconds(best['fit_seconds'])}"
        text = f"Or take one that is not measurably worse and trains faster ({times}):"
        yield Text(text, _as_option(fast["recipe"]))


def _as_option(recipe: str) -> str:
    """A recipe takes either kind of quote, and a shell's own are hard to read when escaped."""
    return "-m " + shlex.quote(recipe.replace("'", '"'))


def _edges(tuning: Tuning) -> Iterator[str]:
    """The winner's numbers that end a range of several. There is often nothing below 0 or 1."""
    for name, value in tuning.best["parameters"].items():
        tried = [trial["parameters"].get(name) for trial in tuning.trials]
        numbers = sorted({v for v in tried if type(v) in (int, float)})
        if len(numbers) > 2 and (value == numbers[-1] or value == numbers[0] not in (0, 1)):
            yield f"{name}={value}"


def _about_robustness(run: ClassifierRun) -> Iterator[Text]:
    changes = [c for c in (run.robustness.changes if run.robustness else []) if c.kind in _REMEDIES]
    worst = max(changes, key=lambda change: change.answers_changed, default=None)
    if worst and worst.answers_changed > _FRAGILE and "augment(" not in run.recipe:
        remedy = _REMEDIES[worst.kind].format(worst.amount)
        yield Text(
            f"{percent(worst.answers_changed, 0)} of its answers change with "
            f"{worst.name.lower()}. If your images will vary in that way, train with",
            _as_option(f"augment({run.recipe}, {remedy})"),
        )
