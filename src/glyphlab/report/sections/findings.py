"""A run's findings: in a line each at the top of the page, and with their images below."""

from collections.abc import Iterator, Sequence

from glyphlab.report.blocks import (
    Block,
    Gallery,
    Heading,
    Items,
    Line,
    Lines,
    Link,
    Shelves,
    Text,
)
from glyphlab.report.galleries import Tile
from glyphlab.results.findings import Case, Finding
from glyphlab.results.folders import FINDINGS
from glyphlab.results.runs import Run

_SHOWN, _SETS_SHOWN, _OF_A_SET = 24, 12, 6
_TO_CHECK = 100  # These are each to be looked at, and not only examples.
_CHECKED = ("suspect-labels", "suspect-test-labels", "faults", "broken-pictures")


def in_brief(run: Run) -> list[Text | Link]:
    return [
        Link(finding.text, "See which", f"#finding-{number}")
        if finding.sets
        else Text(finding.text)
        for number, finding in enumerate(run.findings, 1)
    ]


def in_full(run: Run, as_rows: bool = False) -> Iterator[Block]:
    for number, finding in enumerate(run.findings, 1):
        if finding.sets:
            yield Heading(finding.title, f"finding-{number}")
            yield Text(finding.text)
            yield from _cases(finding, as_rows)


def _cases(finding: Finding, as_rows: bool) -> Iterator[Block]:
    single = all(len(cases) == 1 for cases in finding.sets)
    most = _TO_CHECK if finding.kind in _CHECKED else _SHOWN if single else _SETS_SHOWN
    sets, cut = finding.sets[:most], len(finding.sets) > most
    firsts = [cases[0] for cases in sets]
    if firsts[0].image is None:
        yield Items(list(map(str, firsts)))
    elif as_rows:
        for cases in [firsts] if single else sets:
            yield Lines(list(map(_line, cases if single else cases[:_OF_A_SET])))
    elif single:
        yield Gallery(list(map(_tile, firsts)))
    else:
        yield Shelves([(_some_of(cases), list(map(_tile, cases[:_OF_A_SET]))) for cases in sets])
    if cut:
        yield Link(f"These are the first {most} of {len(finding.sets):,}. All are in", FINDINGS)
    elif any(len(cases) > _OF_A_SET for cases in sets):
        yield Link(f"These are at most {_OF_A_SET} of a set. All are in", FINDINGS)
    else:
        yield Link("They are also listed in", FINDINGS)


def _some_of(cases: Sequence[Case]) -> str:
    return f"{_OF_A_SET} of {len(cases):,}" * (len(cases) > _OF_A_SET)


def _tile(case: Case) -> Tile:
    assert case.image is not None
    return Tile(case.image, case.label, case.remark, case.origin)


def _line(case: Case) -> Line:
    assert case.image is not None
    return Line(case.image, case.origin, [(case.label, case.label)], remark=case.remark)
