"""The model, and how it was chosen."""

from collections.abc import Iterator
from typing import Any

from glyphlab.formatting import percent, seconds
from glyphlab.report import anatomy, galleries
from glyphlab.report.blocks import Block, Heading, Link, Plot, Plots, Shelves, Table, Text
from glyphlab.report.charts import models
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.selection import Budget, Comparison, Row, Tuning, figures_of, rank
from glyphlab.wording import counted, shown_size

_TRIALS_SHOWN = 20


def comparison(run: ClassifierRun) -> Iterator[Block]:
    if not isinstance(run.selection, Comparison):
        return
    rows = run.selection.rows
    yield Text(
        f"Every recipe met the same images ({run.selection.method}). Those in bold, and in blue in "
        "the plots, cannot be told from the best by a paired test."
    )
    yield _ranking(rows, [place for place, row in enumerate(rows) if row.get("tied_with_best")])
    by_time = models.accuracy_against_time(rows)
    yield Plots(
        [
            Plot("Accuracy", "Best first.", models.leaderboard(rows)),
            Plot("Accuracy against time", "The numbers are ranks. Top left is best.", by_time),
        ]
    )


def search(run: ClassifierRun) -> Iterator[Block]:
    if isinstance(budget := run.selection, Budget) and budget.candidates:
        yield Text(f"The candidates that fitted into {seconds(budget.seconds)}.")
        yield _ranking(sorted(budget.candidates, key=rank), [])
    if not isinstance(run.selection, Tuning):
        return
    trials = run.selection.trials
    yield Text(
        f"{counted(len(trials), 'trial')}. These scores chose the winner, so they flatter it; the "
        "score at the top of the page did not."
    )
    caption, names = "Accuracy for each value tried.", models.tuned_parameters(trials)
    yield Plots([Plot(n, caption, models.score_against(trials, n)) for n in names])
    shown = sorted(trials, key=rank)[:_TRIALS_SHOWN]
    yield _ranking(shown, [0])
    if len(trials) > len(shown):
        yield Link(f"These are the best {len(shown)}. All are in", "result.json")


def _ranking(rows: list[Row], marked: list[int]) -> Table:
    """Of ranked rows, in which failures come last."""
    headings, *cells = figures_of(rows)
    table = [[f"{i}. {rows[i - 1]['recipe']}", *own] for i, own in enumerate(cells, 1)]
    failures = [[row["recipe"], f"Failed: {row['error']}"] for row in rows[len(cells) :]]
    return Table([["Recipe", *headings], *table, *failures], marked)


def model(run: ClassifierRun) -> Iterator[Block]:
    if run.fitted is None or run.data is None:
        return
    yield from _fit(run)
    if len(strips := galleries.transforms(run.fitted, run.data, 8)) > 1:
        yield Heading("What the transforms do")
        yield Shelves(strips, paired=False)
    details = run.fitted.details()
    if plots := list(_plots(run.fitted, details)):
        yield Plots(plots)
    if layers := details.get("layers"):
        rows = [[one["name"], shown_size(one["shape"]), f"{one['parameters']:,}"] for one in layers]
        total = ["Total", "", f"{details['parameters']:,}"]
        yield Heading("Layers")
        yield Table([["Layer", "Output", "Parameters"], *rows, total], [len(rows)])


def _fit(run: ClassifierRun) -> Iterator[Block]:
    if run.validation and not run.overfits:
        yield Text(
            "The gap from training to validation accuracy gives no sign of serious overfitting."
        )
    parts = {"Validation": run.validation, "Test": run.test}
    scores = {"Training": run.training} | {name: p.score for name, p in parts.items() if p}
    rows = [[name, percent(s.accuracy), f"{s.images:,}"] for name, s in scores.items() if s]
    yield Table([["Images", "Accuracy", "Measured on"], *rows])


def _plots(estimator: Any, details: dict[str, Any]) -> Iterator[Plot]:
    if epochs := details.get("history"):
        caption = "Training figures are means over each epoch, with any augmentation and dropout."
        yield Plot("Loss by epoch", caption, models.history(epochs))
        yield Plot("Accuracy by epoch", "", models.history(epochs, "accuracy"))
    if anatomy.dense_weights(estimator):
        caption = "The most strongly connected units. Blue weights are positive; large ones thick."
        yield Plot("The network", caption, models.network(estimator))
    if anatomy.pixel_importance(estimator) is not None:
        caption = "The trees rely most on the dark pixels."
        yield Plot("Pixel importance", caption, models.pixel_importance(estimator))
