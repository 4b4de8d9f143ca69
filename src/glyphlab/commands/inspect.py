"""Say what is in some data, and what is wrong with it."""

from collections.abc import Iterator
from typing import Annotated, Any, Unpack

from glyphlab import options
from glyphlab.data.analysis.survey import overlap, survey
from glyphlab.data.joining import both_splits
from glyphlab.options import Option, command
from glyphlab.report.wording import or_more
from glyphlab.results.runs import Run, running
from glyphlab.training.inputs import load
from glyphlab.wording import counted, listed, shown_size

_CLASSES_SHOWN = 64
_FAULTS_SHOWN = 20


@command
def inspect(
    data: Annotated[Any, Option("A file, a folder or a named set.", "DATA")],
    other: Annotated[
        Any,
        Option(
            "Data to look for overlap with; by default, the test split.", "OTHER", argument=True
        ),
    ] = None,
    *,
    out: options.Out = None,
    report: options.Report = True,
    jobs: options.Jobs = None,
    verbose: bool = True,
    **reading: Unpack[options.Loading],
) -> Run:
    """Say what is in some data, and what is wrong with it.

    Bad cells, rows and pictures are listed, and do not stop it.
    """
    with running("inspect", out, jobs, verbose, report) as run:
        faults: list[str] = []

        def keep(*notes: str) -> None:  # Here they are the result, not remarks on the way.
            run.result["notes"].extend(notes)

        run.data = first = load(data, keep, faults=faults, **reading)
        second = first.test
        if other is not None:
            reading |= {"labels": None, "class_names": None}
            second = load(other, keep, faults=faults, expect=first.size, **reading)
            second = both_splits(second)
        elif second is not None:
            keep(*second.notes)
        run.result |= survey(first) | {"faults": faults, "other": None, "overlap": None}
        if second is not None:
            run.other = second
            run.result |= {"other": survey(second), "overlap": overlap(first, second)}
        run.summary = "\n".join(_describe(run.result))
    return run


def _line(title: str, text: str) -> str:
    return f"  {title:<20}{text}"


def _describe(result: dict[str, Any]) -> Iterator[str]:
    if result["notes"]:
        yield from ("How it was read", *(f"  {note}" for note in result["notes"]), "")
    yield from _describe_data(result)
    if result["other"]:
        yield from ("", *_describe_data(result["other"], shares=False), *_describe_overlap(result))
    if faults := result["faults"]:
        yield f"\nFaults, at which other commands stop: {len(faults):,}{or_more(faults)}"
        yield from (f"  {fault}" for fault in faults[:_FAULTS_SHOWN])
        if len(faults) > _FAULTS_SHOWN:
            yield "  result.json lists more."
        yield "  Above, bad pixels count as 0, and other bad rows and pictures are left out."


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
            yield _line("", f"images {listed(example['images'])}: {listed(example['labels'])}")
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
    titles = [f"{c['label']} ({c['name']})" if c["name"] else str(c["label"]) for c in shown]
    width, most = max(map(len, titles)), max(c["images"] for c in classes)
    for title, one in zip(titles, shown, strict=True):
        bar = "#" * round(30 * one["images"] / most)
        yield f"    {title:<{width}}{one['images']:>10,}{one['share']:>8.1%}  {bar}".rstrip()
    if len(classes) > len(shown):
        yield f"    and {len(classes) - len(shown):,} more, in result.json"


def _describe_overlap(result: dict[str, Any]) -> Iterator[str]:
    shared = result["overlap"]
    if shared["exact"] is None:
        yield _line("Overlap", "not looked for: the sizes differ (--size brings them to one)")
    else:
        found = f"{shared['exact']:,} exact and {shared['near']:,} near"
        yield _line("Overlap", f"{found} duplicates of images in {result['source']}")
    if shared["new_labels"]:
        yield _line("New labels", listed(shared["new_labels"], 8))
