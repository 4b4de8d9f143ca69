"""The page of `inspect`: what is in the data, and what is wrong with it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.report import galleries
from glyphlab.report.blocks import Block, Gallery, Heading, Items, Opening, Shelves, Text
from glyphlab.results.inspection import Inspection
from glyphlab.wording import counted, listed, shown_size

_FAULTS_SHOWN = 50
_UNEVEN = 5  # The largest class may be this many times the smallest without a remark.


def opening(run: Inspection) -> Opening:
    result = run.survey
    classes, (low, high) = result["classes"], result["value_range"]
    kinds = "no labels" if classes is None else f"{len(classes):,} class{'es' * (len(classes) > 1)}"
    found = list(_problems(run))
    verdict = f"{counted(len(found), 'thing')} to look at" if found else "nothing amiss"
    figures = {
        "images": f"{result['images']:,}",
        "independent images": f"{result['duplicates']['independent_images']:,}",
        "pixels": shown_size(result["image_size"]),
        "faults": f"{len(run.faults):,}{run.or_more}",
    }
    holds = (
        f"Values run from {low} to {high} ({result['polarity']}), and "
        f"there is hardly any variation in {counted(result['near_zero_variance_pixels'], 'pixel')}."
    )
    step = Text("Train a model on it with", "glyphlab train")
    if run.faults:
        step = Text("Correct the faults, which are listed below, and inspect it again.")
    elif classes is None:
        step = Text("Label it with", "glyphlab predict")
    answers = {
        "What it holds": [Text(holds)],
        "What is wrong": list(map(Text, found))
        or [Text("No fault, blank image or copy was found.")],
        "What to try next": [step],
    }
    headline = f"{counted(result['images'], 'image')}, {kinds}, {verdict}"
    return Opening(headline, result["source"], figures, answers)


def _problems(run: Inspection) -> Iterator[str]:
    result, shared, other = run.survey, run.overlap or {}, run.other and run.other.source
    copies = result["duplicates"]
    if faults := run.faults:
        yield f"{counted(len(faults), 'fault')}{run.or_more}, at which other commands stop."
    if copies["conflicting"]:
        yield f"{counted(copies['conflicting'], 'set')} of equal images with different labels."
    if shared.get("exact") or shared.get("near"):
        yield (
            f"Of the images of {other}, {shared['exact']:,} are also here and "
            f"{shared['near']:,} more have a near-duplicate here. They are no fair test."
        )
    if shared.get("new_labels"):
        yield f"Only {other} has the labels {listed(shared['new_labels'], 8)}."
    if copies["exact"] or copies["near"]:
        yield (
            f"{counted(copies['exact'], 'exact duplicate')} and {copies['near']:,} near ones. "
            "glyphlab keeps them on one side of each split; a random split would score too high."
        )
    if result["blank_images"]:
        yield f"{counted(result['blank_images'], 'blank image')}."
    if result["polarity"] == "mixed":
        yield "Some images are light on dark, and others dark on light."
    counts = [one["images"] for one in result["classes"] or []]
    if counts and max(counts) > _UNEVEN * min(counts):
        yield f"The classes are uneven, with {min(counts):,} to {max(counts):,} images each."


def problems(run: Inspection) -> Iterator[Block]:
    if faults := run.faults:
        yield Heading("Faults")
        yield Items(faults[:_FAULTS_SHOWN])
        if len(faults) > _FAULTS_SHOWN:
            yield Text("More are listed in", "result.json")
    for key, title in (("conflicting", "Equal images, different labels"), ("exact", "Duplicates")):
        if sets := run.survey["duplicates"][f"{key}_examples"][:6]:
            yield Heading(title)
            yield Shelves([("", _tiles(run.data, one["images"][:6])) for one in sets])
    if run.survey["blank_images"]:
        blank = np.flatnonzero(np.ptp(run.data.images, axis=(1, 2)) == 0)
        yield Heading("Blank images")
        yield Gallery([galleries.tile(run.data, row) for row in blank[:12]])


def _tiles(data: Dataset, names: list[Any]) -> list[galleries.Tile]:
    """Of images that are named by id, or else by number. An id that several share shows none."""
    if data.ids is None:
        return [galleries.tile(data, number - 1) for number in names]
    matches = (np.flatnonzero(data.ids == name) for name in names)
    return [galleries.tile(data, rows[0]) for rows in matches if len(rows) == 1]
