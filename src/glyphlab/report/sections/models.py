"""The model, and how it was chosen."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from glyphlab.report import anatomy, galleries
from glyphlab.report.blocks import Block, Heading, Plot, Plots, Shelves, Table, Text
from glyphlab.report.context import Context
from glyphlab.report.plots import models
from glyphlab.report.wording import interval, overfits, percent, seconds
from glyphlab.validation.statistics import decimal, p_value
from glyphlab.wording import counted, shown_size

_TRIALS_SHOWN = 20
_COLUMNS: dict[str, tuple[str, Any]] = {
    "accuracy": ("Accuracy", percent),
    "accuracy_interval": ("95% interval", interval),
    "log_loss": ("Log loss", decimal),
    "training_accuracy": ("On training images", percent),
    "fit_seconds": ("Fit", seconds),
    "predict_seconds": ("Predict", seconds),
    "p_value": ("P-value against the best", p_value),
}


def comparison(m: Context) -> Iterator[Block]:
    if not (rows := m.result.get("leaderboard")):
        return
    yield Text(
        f"Every recipe met the same images ({m.result['method']}). Those in bold, and in blue in "
        "the plots, cannot be told from the best by a paired test."
    )
    yield _ranking(rows, [place for place, row in enumerate(rows) if row.get("tied_with_best")])
    size = (4.6, max(3.3, 1 + 0.22 * len(rows)))
    by_time = partial(models.accuracy_against_time, rows)
    yield Plots(
        [
            Plot("Accuracy", "Best first.", partial(models.leaderboard, rows), size),
            Plot("Accuracy against time", "The numbers are ranks. Top left is best.", by_time),
        ]
    )


def search(m: Context) -> Iterator[Block]:
    if (budget := m.result.get("budget")) and budget["candidates"]:
        yield Text(f"The candidates that fitted into {seconds(budget['seconds'])}.")
        yield _ranking(_best_first(budget["candidates"]), [])
    if not (trials := m.result.get("trials")):
        return
    yield Text(
        f"{counted(len(trials), 'trial')}. These scores chose the winner, so they flatter it; the "
        "score at the top of the page did not."
    )
    yield Plots(
        [
            Plot(
                name, "Accuracy for each value tried.", partial(models.score_against, trials, name)
            )
            for name in models.tuned_parameters(trials)
        ]
    )
    shown = sorted(_best_first(trials), key=lambda row: row != m.result["best"])[:_TRIALS_SHOWN]
    yield _ranking(shown, [0])
    if len(trials) > len(shown):
        yield Text(f"These are the best {len(shown)}. All are in", "result.json")


def _best_first(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: (-(row.get("accuracy") or 0), row.get("log_loss") or 0))


def _ranking(rows: list[dict[str, Any]], marked: list[int]) -> Table:
    columns = {key: how for key, how in _COLUMNS.items() if any(key in row for row in rows)}
    table = [["Recipe", *(title for title, _ in columns.values())]]
    for rank, row in enumerate(rows, 1):
        if row.get("error"):
            table.append([row["recipe"], f"Failed: {row['error']}"])
            continue
        cells = ["" if row.get(key) is None else how(row[key]) for key, (_, how) in columns.items()]
        table.append([f"{rank}. {row['recipe']}", *cells])
    return Table(table, marked)


def model(m: Context) -> Iterator[Block]:
    if m.estimator is None or m.data is None:
        return
    yield from _fit(m)
    images = m.data.images[galleries.some_rows(len(m.data), 12)]
    if len(strips := galleries.transforms(m.estimator, images)) > 1:
        yield Heading("What the transforms do")
        yield Shelves(strips, paired=False)
    details = m.result.get("model", {})
    if plots := list(_plots(m.estimator, details)):
        yield Plots(plots)
    if layers := details.get("layers"):
        rows = [[one["name"], shown_size(one["shape"]), f"{one['parameters']:,}"] for one in layers]
        total = ["Total", "", f"{details['parameters']:,}"]
        yield Heading("Layers")
        yield Table([["Layer", "Output", "Parameters"], *rows, total], [len(rows)])


def _fit(m: Context) -> Iterator[Block]:
    parts = [
        part for part in ("training", "validation", "test") if m.result.get(part, {}).get("images")
    ]
    if overfits(m.result):
        yield Text(
            "The model overfits: it does much better on its training images than on held-out "
            "ones, so part of what it learned is particular to them."
        )
    elif m.validation:
        yield Text(
            "The gap from training to validation accuracy gives no sign of serious overfitting."
        )
    rows = [
        [part.capitalize(), percent(m.result[part]["accuracy"]), f"{m.result[part]['images']:,}"]
        for part in parts
    ]
    yield Table([["Images", "Accuracy", "Measured on"], *rows])


def _plots(estimator: Any, details: dict[str, Any]) -> Iterator[Plot]:
    if epochs := details.get("history"):
        caption = "Training figures are means over each epoch, with any augmentation and dropout."
        yield Plot("Loss by epoch", caption, partial(models.history, epochs))
        yield Plot("Accuracy by epoch", "", partial(models.history, epochs, "accuracy"))
    if anatomy.dense_weights(estimator):
        caption = "The most strongly connected units. Blue weights are positive; large ones thick."
        yield Plot("The network", caption, partial(models.network, estimator))
    if anatomy.pixel_importance(estimator) is not None:
        caption = "The trees rely most on the dark pixels."
        yield Plot("Pixel importance", caption, partial(models.pixel_importance, estimator))
