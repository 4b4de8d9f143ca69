"""Figures and findings in words, for the page and the terminal."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from glyphlab.data.options import MAX_FAULTS
from glyphlab.validation.statistics import exact_interval
from glyphlab.wording import counted

ARROW = "\N{RIGHTWARDS ARROW}"

_OPEN, _CLOSE = "\N{LEFT DOUBLE QUOTATION MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}"
_LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"
_OVERFIT_GAP = 0.03


def percent(share: float | None, digits: int = 2) -> str:
    """With more digits where rounding would claim 100% for less."""
    if share is None:
        return "undefined"
    while share < 1 and round(100 * share, digits) == 100 and digits < 6:
        digits += 1
    return f"{share:.{digits}%}"


def interval(ends: Sequence[float], digits: int = 2, link: str = " to ") -> str:
    low, high = ends
    return f"{percent(low, digits)}{link}{high:.{digits}%}"


def seconds(value: float) -> str:
    return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f} s"


def named(name: object) -> str:
    return f"{_OPEN}{name}{_CLOSE}"


def rewrite_names(text: str, rewrite: Callable[[str], str]) -> str:
    """`text`, with each name that `named` put in it rewritten."""
    return re.sub(f"(?s){_OPEN}(.*?){_CLOSE}", lambda name: named(rewrite(name[1])), text)


def left_to_right(text: str) -> str:
    """Marked so that a right-to-left name stays in its place.

    Unmarked, two such names swap sides of an arrow, and one draws in the number that follows it.
    """
    if text.isascii() or {"R", "AL", "AN"}.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    return re.sub(f"^|(?=[{_CLOSE}{ARROW}])", _LEFT_TO_RIGHT, text)


def confusions(score: dict[str, Any], name: Callable[[str], str] = str) -> list[str]:
    """The commonest mistakes of a result's `validation` or `test`."""
    return [
        f"{name(pair['true'])} for {name(pair['predicted'])} ({counted(pair['images'], 'image')})"
        for pair in score["most_confused"][:3]
    ]


def has_groups(score: dict[str, Any]) -> bool:
    """Whether enough of the scored images are related to be worth a remark."""
    return bool(score["groups"] < 0.99 * score["images"])


def near_copies(score: dict[str, Any]) -> dict[str, Any] | None:
    """The test images that are nearly training images, if there are enough to flatter."""
    near = score.get("near_copies")
    return near if near and near["images"] > 0.01 * score["images"] else None


def or_more(faults: list[str]) -> str:
    """What follows a count of faults, since reading keeps only so many."""
    return " or more" if len(faults) == MAX_FAULTS else ""


def overfits(result: dict[str, Any]) -> bool:
    """Whether training accuracy is well above validation's, each outside the other's interval."""
    training, held = result.get("training"), result.get("validation") or {}
    if not training or held.get("accuracy") is None:
        return False
    floor = max(held["accuracy"] + _OVERFIT_GAP, held["accuracy_interval"][1])
    low, _ = exact_interval(training["accuracy"] * training["images"], training["images"])
    return bool(training["accuracy"] > floor and low > held["accuracy"])
