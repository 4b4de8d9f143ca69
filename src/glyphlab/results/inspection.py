"""The run of `inspect`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from glyphlab.data.context import MAX_FAULTS
from glyphlab.data.dataset import Dataset
from glyphlab.formatting import table, titled
from glyphlab.results.runs import Run
from glyphlab.wording import counted, listed, shown_size

_CLASSES_SHOWN = 64
_FAULTS_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Inspection(Run):
    """The surveys of `data` and `other`, what they share, and what could not be read."""

    data: Dataset
    other: Dataset | None
    survey: dict[str, Any]
    other_survey: dict[str, Any] | None
    overlap: dict[str, Any] | None
    faults: list[str]

    @property
    def or_more(self) -> str:
        """What follows the count of faults, since loading keeps only so many."""
        return " or more" if len(self.faults) == MAX_FAULTS else ""

    def figures(self) -> dict[str, Any]:
        others = {"other": self.other_survey, "overlap": self.overlap}
        return self.survey | {"faults": self.faults} | others

    def describe(self) -> Iterator[str]:
        if self.notes:
            yield from ("How it was read", *(f"  {note}" for note in self.notes), "")
        yield from _describe_data(self.survey)
        if self.other_survey and self.overlap:
            yield from ("", *_describe_data(self.other_survey, shares=False))
            yield from _describe_overlap(self.overlap, self.data.source)
        if self.faults:
            yield f"\nFaults, at which other commands stop: {len(self.faults):,}{self.or_more}"
            yield from (f"  {fault}" for fault in self.faults[:_FAULTS_SHOWN])
            if len(self.faults) > _FAULTS_SHOWN:
                yield "  result.json lists more."
            yield "  Above, bad pixels count as 0, and other bad rows and pictures are left out."


def _line(title: str, text: str) -> str:
    return f"  {titled(title, text)}"


def _describe_data(facts: dict[str, Any], shares: bool = True) -> Iterator[str]:
    height, width = facts["image_size"]
    low, high = facts["value_range"]
    blank = f"; {facts['blank_images']:,} blank" if facts["blank_images"] else ""
    yield facts["source"]
    yield _line("Images", f"{facts['images']:,} of {shown_size(facts['image_size'])}{blank}")
    yield _line("Values", f"{low} to {high}; {facts['polarity']}")
    flat = facts["near_zero_variance_pixels"]
    yield _line("Near-zero variance", f"{flat:,} of {height * width:,} pixels")
    copies = facts["duplicates"]
    text = f"{copies['exact']:,} exact, {copies['near']:,} near"
    if copies["independent_images"] < facts["images"]:
        text += f"; {counted(copies['independent_images'], 'independent image')}"
    yield _line("Duplicates", text)
    if copies["conflicting"]:
        yield _line(
            "Conflicting labels", f"{counted(copies['conflicting'], 'set')} of equal images"
        )
        for example in copies["conflicting_examples"][:5]:
            yield _line("", f"{'; '.join(example['origins'][:4])}: {listed(example['labels'])}")
    yield from _describe_classes(facts, shares)


def _describe_classes(facts: dict[str, Any], shares: bool) -> Iterator[str]:
    classes = facts["classes"]
    if classes is None:
        yield _line("Classes", "no labels")
        return
    gaps = [str(a) if a == b else f"{a} to {b}" for a, b in facts["label_gaps"]]
    yield _line("Classes", f"{len(classes):,}" + (f"; no label {listed(gaps)}" if gaps else ""))
    if not shares:
        return
    shown = classes[:_CLASSES_SHOWN]
    most = max(one["images"] for one in classes)
    rows = [
        [
            f"    {one['label']}" + (f" ({one['name']})" if one["name"] else ""),
            f"{one['images']:>8,}",
            f"{one['share']:.1%}",
            f"{'#' * round(30 * one['images'] / most):<30}",
        ]
        for one in shown
    ]
    yield table(rows, left=0)
    if len(classes) > len(shown):
        yield f"    and {len(classes) - len(shown):,} more, in result.json"


def _describe_overlap(shared: dict[str, Any], source: str) -> Iterator[str]:
    if shared["exact"] is None:
        yield _line("Overlap", "not looked for: the sizes differ (--size brings them to one)")
    else:
        found = f"{shared['exact']:,} exact and {shared['near']:,} near"
        yield _line("Overlap", f"{found} duplicates of images in {source}")
    if shared["new_labels"]:
        yield _line("New labels", listed(shared["new_labels"], 8))
