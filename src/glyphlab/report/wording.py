"""Users' names inside the report's sentences."""

import re
import unicodedata
from collections.abc import Callable

ARROW = "\N{RIGHTWARDS ARROW}"

_OPEN, _CLOSE = "\N{LEFT DOUBLE QUOTATION MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}"
_LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"
_JOINTS = re.compile(r"(?<=[/\\_|,=(])(?=\S)")
_LONG = 14  # A shorter word always fits.


def pieces(word: str) -> list[str]:
    """The parts of a long path or name, between which it may take a new line."""
    return _JOINTS.split(word) if len(word) > _LONG else [word]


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
    return re.sub(f"^|(?=[{_CLOSE}{ARROW},(])", _LEFT_TO_RIGHT, text)
