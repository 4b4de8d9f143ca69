"""What `inspect` finds amiss in a set of images, and between two."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from glyphlab.data.analysis.survey import Overlap, Survey, spare
from glyphlab.data.dataset import Dataset
from glyphlab.results.findings import Case, Cases, Finding, pairs, singly
from glyphlab.wording import counted, listed, shown_size

_UNEVEN = 5  # The largest class may be this many times another without a remark.
_OF_A_CLASS = 6  # The images that stand for a class.
_SPARSE = 0.25  # Labels that skip more than this share of their range are not a numbering.
_INKS = {True: "light on dark", False: "dark on light"}


def in_images(survey: Survey, usual: Survey) -> Iterator[Finding]:
    """The images should have the polarity and the size that most of `usual` have."""
    data, source, ink_is_light = survey.data, survey.data.source, usual.ink_is_light
    if sets := survey.conflicts:
        text = f"{counted(len(sets), 'set')} of equal images with different labels, in {source}."
        yield Finding("conflicting-labels", text, _sets(data, sets))
    if len(rows := survey.blank):
        text = f"{counted(len(rows), 'blank image')} in {source}."
        yield Finding("blank-images", text, _each(data, rows))
    if ink_is_light is not None and len(rows := survey.with_ink(not ink_is_light)):
        text = (
            f"{counted(len(rows), 'image')} {_INKS[not ink_is_light]} in {source}, where "
            f"{_INKS[ink_is_light]} is usual."
        )
        yield Finding("inverted-images", text, _each(data, rows))
    if (size := usual.usual_size) is not None and len(rows := survey.not_of_size(size)):
        sizes, wanted = data.origins["size"], shown_size(size.tolist())
        text = f"{counted(len(rows), 'picture')} in {source} not of the usual size."
        # A large JPEG is opened smaller than it is.
        cases = (Case.of(data, r, f"opened at {shown_size(sizes[r])}, not {wanted}") for r in rows)
        yield Finding("other-sizes", text, singly(cases))
    for kind, noun, sets in (
        ("duplicates", "exact duplicate", survey.copies),
        ("near-duplicates", "near-duplicate", survey.near_copies),
    ):
        if sets:
            text = (
                f"{counted(spare(sets), noun)} in {source}, in {counted(len(sets), 'set')}. "
                "glyphlab keeps each set on one side of its own splits."
            )
            yield Finding(kind, text, _sets(data, sets))


def in_classes(survey: Survey) -> Iterator[Finding]:
    source, classes = survey.data.source, survey.classes
    if len(classes) == 1:
        yield Finding("one-class", f"All of {source} has one label, and a classifier needs two.")
    if folders := survey.empty_folders:
        text = f"{counted(len(folders), 'class folder')} of {source} with no picture."
        yield Finding("missing-classes", text, singly(Case(str(folder)) for folder in folders))
    most = max(map(len, classes.values()), default=0)
    small = [
        label for label, rows in classes.items() if _UNEVEN * len(rows) < most or len(rows) < 2
    ]
    if small:
        small.sort(key=lambda label: len(classes[label]))
        names = listed(
            (f"class {survey.data.name_of(c)} has {len(classes[c]):,}" for c in small), 8
        )
        text = f"The largest class of {source} has {counted(most, 'image')}, but {names}."
        yield Finding("small-classes", text, _classes(survey, small))
    skipped = sum(last - first + 1 for first, last in survey.label_gaps)
    if 0 < skipped <= _SPARSE * (skipped + len(classes)):
        text = f"The labels of {source} skip {gaps(survey)}. Is a class missing?"
        yield Finding("skipped-labels", text)


def between(first: Survey, other: Survey, shared: Overlap) -> Iterator[Finding]:
    source, second = first.data.source, other.data.source
    if shared.exact is None or shared.near is None:
        text = (
            f"The sizes differ: {shown_size(first.data.size)} in {source}, and "
            f"{shown_size(other.data.size)} in {second}. To look for overlap, give --size."
        )
        yield Finding("other-sizes", text)
    else:
        for kind, twins, are in (
            ("leaked-images", shared.exact, "Also in"),
            ("nearly-leaked", shared.near, "With a near-duplicate in"),
        ):
            if len(twins):
                text = f"{are} {source}, and so no fair test: {counted(len(twins), 'image')}"
                yield Finding(kind, f"{text} of {second}.", pairs(other.data, twins, first.data))
    for kind, has, lacks, labels in (
        ("new-labels", other, source, shared.new_labels),
        ("missing-classes", first, second, shared.missing_labels),
    ):
        if labels:
            names = listed(map(has.data.name_of, labels), 8)
            text = f"{lacks} lacks {counted(len(labels), 'label')} of {has.data.source}: {names}."
            yield Finding(kind, text, _classes(has, labels))


def gaps(survey: Survey) -> str:
    return listed((str(a) if a == b else f"{a} to {b}" for a, b in survey.label_gaps), 8)


def _each(data: Dataset, rows: np.ndarray) -> list[Cases]:
    return singly(Case.of(data, row) for row in rows.tolist())


def _sets(data: Dataset, sets: Iterable[np.ndarray]) -> list[Cases]:
    return [[Case.of(data, row) for row in rows.tolist()] for rows in sets]


def _classes(survey: Survey, labels: list[Any]) -> list[Cases]:
    return [
        [
            Case.of(survey.data, row, f"{place} of {len(rows):,}")
            for place, row in enumerate(rows[:_OF_A_CLASS], 1)
        ]
        for rows in map(survey.classes.__getitem__, labels)
    ]
