"""Figures and findings in words, for the page and the terminal."""

from typing import Any

from glyphlab.data.wording import counted

_OVERFIT_GAP = 0.03


def percent(share: float | None, digits: int = 2) -> str:
    return "undefined" if share is None else f"{share:.{digits}%}"


def interval(score: dict[str, Any]) -> str:
    return " to ".join(map(percent, score["accuracy_interval"]))


def seconds(value: float) -> str:
    return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f} s"


def named(name: object) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{name}\N{RIGHT DOUBLE QUOTATION MARK}"


def confusions(score: dict[str, Any], name: Any = str) -> list[str]:
    """The commonest mistakes of a result's `validation` or `test`."""
    return [
        f"{name(pair['true'])} for {name(pair['predicted'])} ({counted(pair['images'], 'image')})"
        for pair in score["most_confused"][:3]
    ]


def overfits(result: dict[str, Any]) -> bool:
    """Whether training accuracy is well above validation accuracy, and beyond its interval."""
    training, held = result.get("training"), result.get("validation") or {}
    if not training or held.get("accuracy") is None:
        return False
    floor = max(held["accuracy"] + _OVERFIT_GAP, held["accuracy_interval"][1])
    return bool(training["accuracy"] > floor)
