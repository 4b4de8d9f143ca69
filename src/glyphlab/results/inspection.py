"""The run of `inspect`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from glyphlab.data.analysis.survey import Overlap, Survey
from glyphlab.data.context import MAX_FAULTS
from glyphlab.data.dataset import Dataset
from glyphlab.formatting import table, titled
from glyphlab.results import data_findings
from glyphlab.results.findings import Finding, faults
from glyphlab.results.runs import Run
from glyphlab.wording import counted, shown_size

_CLASSES_SHOWN = 64


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Inspection(Run):
    """The surveys of `data` and `other`, what they share, and what could not be read."""

    data: Dataset
    other: Dataset | None
    survey: Survey
    other_survey: Survey | None
    overlap: Overlap | None
    faults: list[str]
    unreadable: list[str]

    def find(self) -> Iterator[Finding]:
        more = " or more" * (len(self.faults) == MAX_FAULTS)  # Loading keeps only so many.
        text = (
            f"{counted(len(self.faults), 'fault')}{more}, at which other commands stop. Here, bad "
            "pixels count as 0, and other bad rows are left out."
        )
        yield from faults("faults", text, self.faults)
        text = f"{counted(len(self.unreadable), 'picture')} that cannot be opened, and so"
        yield from faults("broken-pictures", f"{text} every command leaves out.", self.unreadable)
        yield from data_findings.in_images(self.survey, self.survey)
        yield from data_findings.in_classes(self.survey)
        if self.other_survey and self.overlap:
            yield from data_findings.between(self.survey, self.other_survey, self.overlap)
            yield from data_findings.in_images(self.other_survey, self.survey)

    def figures(self) -> dict[str, Any]:
        return self.survey.facts | {
            "faults": self.faults + self.unreadable,
            "other": self.other_survey and self.other_survey.facts,
            "overlap": self.overlap and self.overlap.to_dict(),
        }

    def describe(self) -> Iterator[str]:
        if self.notes:
            yield from ("How it was read", *(f"  {note}" for note in self.notes), "")
        yield from _describe_data(self.survey)
        yield from _describe_classes(self["classes"] or [])
        if self.other_survey:
            yield from ("", *_describe_data(self.other_survey))
            if (shared := self["overlap"])["exact"] is not None:
                found = f"{shared['exact']:,} exact and {shared['near']:,} near"
                yield _line("Overlap", f"{found} duplicates of images in {self.data.source}")
        yield "" if self.findings else "\nNothing amiss was found."


def _line(title: str, text: str) -> str:
    return f"  {titled(title, text)}"


def _describe_data(survey: Survey) -> Iterator[str]:
    facts = survey.facts
    height, width = facts["image_size"]
    low, high = facts["value_range"]
    colour = ", in colour" * facts["colour"]
    yield facts["source"]
    yield _line("Images", f"{facts['images']:,} of {shown_size(facts['image_size'])}{colour}")
    yield _line("Values", f"{low} to {high}; {facts['polarity']}")
    flat = facts["near_zero_variance_pixels"]
    yield _line("Near-zero variance", f"{flat:,} of {height * width:,} pixels")
    copies = facts["duplicates"]
    text = f"{copies['exact']:,} exact, {copies['near']:,} near"
    if copies["independent_images"] < facts["images"]:
        text += f"; {counted(copies['independent_images'], 'independent image')}"
    yield _line("Duplicates", text)
    gaps = f"; no label {data_findings.gaps(survey)}" * bool(survey.label_gaps)
    yield _line("Classes", f"{len(survey.classes):,}{gaps}" if survey.classes else "no labels")


def _describe_classes(classes: list[dict[str, Any]]) -> Iterator[str]:
    shown = classes[:_CLASSES_SHOWN]
    most = max((one["images"] for one in classes), default=0)
    rows = [
        [
            f"    {one['label']}" + (f" ({one['name']})" if one["name"] else ""),
            f"{one['images']:>8,}",
            f"{one['share']:.1%}",
            f"{'#' * round(30 * one['images'] / most):<30}",
        ]
        for one in shown
    ]
    if rows:
        yield table(rows, left=0)
    if len(classes) > len(shown):
        yield f"    and {len(classes) - len(shown):,} more, in result.json"
