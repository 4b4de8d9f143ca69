"""The answer in plain words: how good, how sure, what it confuses and what to try next."""

import shlex
from collections.abc import Iterator
from itertools import islice
from typing import Any

from glyphlab.report.blocks import Opening, Text
from glyphlab.report.context import Context
from glyphlab.report.wording import (
    confusions,
    has_groups,
    interval,
    named,
    near_copies,
    overfits,
    percent,
    seconds,
)
from glyphlab.wording import counted, shown_size

_WIDE_INTERVAL = 0.05
_FRAGILE = 0.1  # The share of answers that a small change to the images may alter.
_REMEDIES = {"shift": "shift={}", "rotation": "rotate={}", "stroke": "contrast=(0.33, 3)"}


def opening(m: Context) -> Opening:
    result = m.result
    recipe = result.get("recipe") or result["leaderboard"][0]["recipe"]
    if m.answers is None:
        reason = "Each class needs two unrelated images, so that one can be held out."
        if result.get("test"):
            reason = "The model was trained on every one of the test images. Give it new ones."
        return Opening("No accuracy could be measured", recipe, {}, {"Why": [Text(reason)]})
    score = m.score
    figures = {
        f"{m.part} accuracy": percent(score["accuracy"]),
        "95% interval": interval(score["accuracy_interval"], 1, "\N{EN DASH}"),
        "wrong answers": f"{score['errors']:,} of {score['images']:,}",
        "calibration error": percent(score["calibration_error"]),
    }
    answers = {
        "How good": [Text(" ".join(_how_good(m)))],
        "How sure": [Text(" ".join(_how_sure(m)))],
        "What it confuses": [Text(_confuses(score))],
        "What to try next": list(islice(_advice(m, recipe), 3)),
    }
    who = "The best model" if "leaderboard" in result else "The model"
    which = "the test" if near_copies(score) else "unseen"
    headline = f"{who} gets {percent(score['accuracy'])} of {which} images right"
    return Opening(headline, f"{recipe} \N{MIDDLE DOT} {_subject(result)}", figures, answers)


def _subject(result: dict[str, Any]) -> str:
    if "data" not in result:
        return result["test"]["source"]
    data = result["data"]
    return (
        f"{data['source']}: {counted(data['images'], 'image')} of "
        f"{shown_size(result['image_size'])} in {len(result['classes']):,} classes"
    )


def _how_good(m: Context) -> Iterator[str]:
    score = m.score
    how = "test images" if m.test else f"images that it had not seen ({score['method']})"
    if score["accuracy"] != m.result[m.part]["accuracy"]:
        how += ", in the first repeat"
    yield f"It is right on {score['images'] - score['errors']:,} of {score['images']:,} {how}."
    if near := near_copies(score):
        yield f"Of those, {near['images']:,} are near-copies of training images."
        if near["accuracy_without"] is not None:
            yield f"Without them, it scores {percent(near['accuracy_without'])}."
    baseline = score["confusion"]["no_information_rate"]
    yield f"Always naming the commonest class would score {percent(baseline)}."
    if score["accuracy_interval"][0] <= baseline < 1:
        yield "These images do not show that the model is any better than that."
    if m.test and m.validation:
        yield f"Its validation accuracy is {percent(m.result['validation']['accuracy'])}."
    if seen := score.get("seen_in_training", {}).get("images"):
        yield f"Left out as being in the training data: {counted(seen, 'test image')}."
    if rows := m.result.get("leaderboard"):
        tied = sum(bool(row.get("tied_with_best")) for row in rows[1:])
        if tied:
            yield f"A paired test cannot tell it from {counted(tied, 'other recipe')}."
        else:
            yield "No other recipe tied with it."


def _how_sure(m: Context) -> Iterator[str]:
    score = m.score
    expected = interval(score["accuracy_interval"])
    yield f"On more images like these, expect {expected} (a 95% interval)."
    if has_groups(score):
        yield f"That allows for their forming only {counted(score['groups'], 'independent group')}."
    if "leaderboard" in m.result:
        yield "The winner was picked on these same images, so its score is a little flattering."
    gap = score["calibration_error"]
    trust = "can be taken at face value" if gap < 0.02 else "are only a rough guide"
    yield f"Its probabilities {trust}: they miss its accuracy by {100 * gap:.1f} points on average."


def _confuses(score: dict[str, Any]) -> str:
    if not score["errors"]:
        return "Nothing here: it made no mistake on these images."
    table = score["confusion"]
    pairs = zip(table["recall"], table["labels"], strict=True)
    recall, weakest = min(pair for pair in pairs if pair[0] is not None)
    return (
        f"Most often it takes {', '.join(confusions(score, named))}. Its weakest class is "
        f"{named(weakest)}, of which it finds {percent(recall, 1)}."
    )


def _advice(m: Context, recipe: str) -> Iterator[Text]:
    """The most pressing first."""
    result, (low, high) = m.result, m.score["accuracy_interval"]
    if "leaderboard" in result:
        yield from _after_comparing(result["leaderboard"])
    if "trials" in result and (edges := list(_edges(result))):
        yield Text(f"The winner is at the edge of the search, so look beyond {', '.join(edges)}.")
    if m.test and m.validation and high < result["validation"]["accuracy_interval"][0]:
        yield Text(
            "The test images are clearly harder than the held-out ones. Add training images like "
            "them, or keep related images, such as one writer's, together with",
            "--groups",
        )
    if overfits(result):
        yield Text(
            f"It overfits, scoring {percent(result['training']['accuracy'], 1)} on its training "
            "images. Regularise it, or give it more images or more varied ones."
        )
    if high - low > _WIDE_INTERVAL:
        yield Text("Label more independent images. With these, small gains cannot be measured.")
    yield from _about_robustness(result, recipe)
    yield from _about_labels(m)
    if "budget" not in result and m.score["errors"]:
        yield Text("Let glyphlab look for a stronger model: train with", "--budget 10m")
    if not m.test:
        yield Text("Confirm the score on images from another source with", "--test")
    yield Text("Try it on your own pictures with", "glyphlab predict")


def _after_comparing(rows: list[dict[str, Any]]) -> Iterator[Text]:
    best = rows[0]
    yield Text("Train the winner on all the images with", f"-m {shlex.quote(best['recipe'])}")
    tied = (row for row in rows if row is best or row.get("tied_with_best"))
    fast = min(tied, key=lambda row: row["fit_seconds"])
    if 2 * fast["fit_seconds"] < best["fit_seconds"]:
        times = f"{seconds(fast['fit_seconds'])} against {seconds(best['fit_seconds'])}"
        text = f"Or take one that is not measurably worse and trains faster ({times}):"
        yield Text(text, f"-m {shlex.quote(fast['recipe'])}")


def _edges(result: dict[str, Any]) -> Iterator[str]:
    """The winner's numbers that end a range of several. There is often nothing below 0 or 1."""
    for name, value in result["best"]["parameters"].items():
        tried = [trial["parameters"].get(name) for trial in result["trials"]]
        numbers = sorted({v for v in tried if type(v) in (int, float)})
        if len(numbers) > 2 and (value == numbers[-1] or value == numbers[0] not in (0, 1)):
            yield f"{name}={value}"


def _about_labels(m: Context) -> Iterator[Text]:
    doubts = m.result["suspect_labels"]
    if not doubts["confident"]:
        return
    text = f"Check {counted(doubts['confident'], 'label')} that the model strongly disputes"
    if m.some_labels_unchecked:
        yield Text(f"{text}, shown below. To search all the images, train with", "--check-labels")
    else:
        yield Text(f"{text}, shown below and listed in", doubts["file"])


def _about_robustness(result: dict[str, Any], recipe: str) -> Iterator[Text]:
    changes = [c for c in result.get("robustness", {}).get("changes", []) if c["kind"] in _REMEDIES]
    worst = max(changes, key=lambda change: change["answers_changed"], default=None)
    if worst and worst["answers_changed"] > _FRAGILE and "augment(" not in recipe:
        remedy = _REMEDIES[worst["kind"]].format(worst["amount"])
        yield Text(
            f"{percent(worst['answers_changed'], 0)} of its answers change with "
            f"{worst['name'].lower()}. If your images will vary in that way, train with",
            "-m " + shlex.quote(f"augment({recipe}, {remedy})"),
        )
