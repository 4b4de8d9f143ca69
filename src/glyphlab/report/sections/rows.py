"""The pages of a row model, and of a look at pictures of rows."""

from collections.abc import Iterator

from glyphlab.data.rows import RowSet
from glyphlab.formatting import interval, percent
from glyphlab.report.blocks import (
    Block,
    Facts,
    Line,
    Lines,
    Link,
    Opening,
    Plot,
    Plots,
    Replies,
    Table,
    Text,
)
from glyphlab.report.charts import curves
from glyphlab.report.sections import findings
from glyphlab.results.findings import verdict
from glyphlab.results.row_inspection import RowInspection
from glyphlab.results.rows import REVIEW_TARGETS, RowRun, ScoredRows
from glyphlab.validation.schemes import some_rows
from glyphlab.wording import counted

_SHOWN, _EDITS_SHOWN = 60, 12
_SYMBOL_NAMES = {"": "nothing", " ": "a space"}


def opening(run: RowRun) -> Opening:
    source = run.data.source if run.data is not None else run.testing and run.testing.source
    subject = f"{source}; a model of {run['recipe']}"
    if not (found := run.answers):
        why = [*map(Text, run.describe()), *findings.in_brief(run)]
        return Opening("No accuracy", subject, {}, {"Why?": why})
    score, part = found.score, "test" if run.test else "held-out"
    figures = {
        "Rows read exactly": percent(score.accuracy),
        "95% interval": interval(score.accuracy_interval, 1),
        "Character error rate": percent(score.character_error_rate),
        f"{part.capitalize()} rows": f"{score.pictures:,}",
    }
    answers: Replies = {}
    if (held := run.validation) and held.start:
        shares = f"{percent(held.start.accuracy, 1)} of the held-out rows, and this one "
        answers["Did it learn?"] = [
            Text(f"The starting model read {shares}{percent(held.score.accuracy, 1)}.")
        ]
    if score.ok:
        share, right = percent(score.ok / score.pictures, 0), percent(score.ok_accuracy, 1)
        ok = f"{share} of the rows, and {right}"
        answers["Can ok be trusted?"] = [Text(f"The status is ok for {ok} of those are right.")]
    answers["How much to review?"] = [Text(_review(found, wanted)) for wanted in REVIEW_TARGETS]
    answers["What to look at"] = findings.in_brief(run)
    return Opening(
        f"{percent(score.accuracy, 1)} of {part} rows are read exactly", subject, figures, answers
    )


def _review(found: ScoredRows, wanted: float) -> str:
    count, total = found.to_review(wanted), len(found.data)
    some = f"{count / total:.0%} ({count:,} of {total:,})"
    text = f"For {100 * wanted:g}% right, check the least sure {some}."
    return text + " These are too few rows to be sure of that." * (total * (1 - wanted) < 1)


def mistakes(run: RowRun) -> Iterator[Block]:
    if not (found := run.answers) or not found.wrong:
        return
    shown = f"The first {_SHOWN} of the" if len(found.wrong) > _SHOWN else "The"
    text = f"{shown} {counted(len(found.wrong), 'wrong row')}, the most confident first."
    files = [file for file, checked in run.checked.items() if checked is found]
    yield Link(f"{text} All are in", files[0]) if files else Text(text)
    yield _lines(found, found.wrong[:_SHOWN])


def confusions(run: RowRun) -> Iterator[Block]:
    if (found := run.answers) and found.wrong:
        names, edits = _SYMBOL_NAMES, found.most_confused(None)
        rows = [[names.get(a, a), names.get(b, b), f"{n:,}"] for a, b, n in edits[:_EDITS_SHOWN]]
        if len(edits) > len(rows):
            yield Text(f"The {len(rows)} commonest of {len(edits):,} kinds of mistake.")
        yield Table([["The text has", "It was read as", "Times"], *rows])


def review(run: RowRun) -> Iterator[Block]:
    if (found := run.answers) and found.wrong:
        caption = "The share of all rows that is right once the least sure ones are put right."
        chart = curves.review_gain(found.right, found.confidence)
        yield Plots([Plot("What reviewing gains", caption, chart)])


def inspection_opening(run: RowInspection) -> Opening:
    answers: Replies = {
        "What to look at": findings.in_brief(run),
        "What to try next": [Text("Learn to read them with", "glyphlab train")],
    }
    headline = f"{counted(len(run.data), 'row')}, {verdict(run.findings)}"
    return Opening(headline, run.data.source, run.facts(), answers)


def symbols(run: RowInspection) -> Iterator[Block]:
    yield Facts({_SYMBOL_NAMES.get(symbol, symbol): f"{n:,}" for symbol, n in run.symbols.items()})


def samples(rows: object) -> Iterator[Block]:
    if isinstance(rows, RowSet):
        some = some_rows(len(rows), 24).tolist()
        yield Lines(
            [Line(rows.pictures[at], rows.origins[at], [(rows.texts[at],) * 2]) for at in some]
        )


def _lines(found: ScoredRows, places: list[int]) -> Lines:
    data = found.data
    return Lines(
        [
            Line(
                data.pictures[at],
                data.origins[at],
                found.aligned(at),
                percent(found.confidence[at], 0),
            )
            for at in places
        ]
    )
