"""How a recipe was chosen: by comparing, by tuning or within a budget."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from glyphlab.formatting import decimal, interval, p_value, percent, seconds, table

_TRIALS_SHOWN = 10
_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "accuracy": ("Accuracy", percent),
    "accuracy_interval": ("95% interval", interval),
    "log_loss": ("Log loss", decimal),
    "roc_auc": ("ROC area", decimal),
    "training_accuracy": ("Training", percent),
    "fit_seconds": ("Fit", seconds),
    "predict_seconds": ("Predict", seconds),
    "p_value": ("P-value against the best", p_value),
}

Row = dict[str, Any]  # A recipe with those figures or an "error", as users pass it to the plots.


def rank(row: Row) -> tuple[float, float, str]:
    """Sorts rows best first, whatever order they ended in."""
    return -row.get("accuracy", -1), row.get("log_loss", 0), row.get("recipe", "")


def figures_of(rows: Sequence[Row], keys: Sequence[str] = (*_COLUMNS,)) -> list[list[str]]:
    """Headings, then the cells of each row that did not fail."""
    rows = [row for row in rows if "error" not in row]
    columns = [(key, *_COLUMNS[key]) for key in keys if all(key in row for row in rows)]
    cells = [[write(row[key]) for key, _, write in columns] for row in rows]
    return [[title for _, title, _ in columns], *cells]


def _table(rows: Sequence[Row], keys: Sequence[str]) -> str:
    """Of ranked rows, in which failures come last."""
    names = [{"recipe": "Recipe"}, *rows]
    lines = zip(names, figures_of(rows, keys), strict=False)
    return table([["*" * row.get("tied_with_best", 0), *at, row["recipe"]] for row, at in lines])


@dataclass(frozen=True, eq=False)
class Comparison:
    """Ranked `rows`. docs/comparing.md describes the arrays of `out_of_fold`."""

    method: str
    rows: list[Row]
    out_of_fold: dict[str, Any]

    @property
    def repeats(self) -> int:
        return int(self.out_of_fold["repeat"].max()) + 1

    @property
    def answers(self) -> int:
        """How many each recipe gave, over all the repeats."""
        return len(self.out_of_fold["rows"])

    def to_dict(self) -> dict[str, Any]:
        return {"method": self.method, "leaderboard": self.rows, "best": self.rows[0]}

    def to_npz(self) -> bytes:
        np.savez(content := io.BytesIO(), **self.out_of_fold)
        return content.getvalue()

    def describe(self) -> Iterator[str]:
        yield _table(self.rows, [*_COLUMNS][:-1])
        yield from (f"Failed: {r['recipe']}: {r['error']}" for r in self.rows if "error" in r)
        by = f"By {self.method}; times are for one fit."
        yield f"* the best, or level with it in a paired test. {by}"


@dataclass(frozen=True)
class Tuning:
    """`trials` are in the order of ending, and also hold their "parameters" and "pass"."""

    search: str
    method: str
    trials: list[Row]

    @property
    def best(self) -> Row:
        return min(self.trials, key=rank)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"best": self.best}

    def describe(self) -> Iterator[str]:
        rows = [row for row in sorted(self.trials, key=rank) if "error" not in row]
        failed = len(self.trials) - len(rows)
        yield _table(rows[:_TRIALS_SHOWN], ["accuracy", "log_loss", "fit_seconds"])
        yield (
            f"The best {len(rows[:_TRIALS_SHOWN])} of {len(self.trials):,} trials"
            f"{f' ({failed} failed)' if failed else ''}, by {self.method}."
        )
        yield f"On images that the search never saw, {self.best['recipe']} has:"


@dataclass(frozen=True)
class Budget:
    seconds: float
    candidates: list[Row]

    def to_dict(self) -> dict[str, Any]:
        return {"budget": asdict(self)}

    def describe(self) -> Iterator[str]:
        return iter(())


Selection = Comparison | Tuning | Budget
