"""Figures and tables as text, for the terminal and the report."""

import math
from collections.abc import Sequence


def percent(share: float | None, digits: int = 2) -> str:
    """With more digits where rounding would claim 100% for less."""
    if share is None:
        return "undefined"
    while share < 1 and round(100 * share, digits) == 100 and digits < 6:
        digits += 1
    return f"{share:.{digits}%}"


def sureness(probability: float) -> str:
    return ">99%" if probability > 0.99 else f"{probability:.0%}"


def interval(ends: Sequence[float], digits: int = 2, link: str = " to ") -> str:
    low, high = ends
    return f"{percent(low, digits)}{link}{high:.{digits}%}"


def seconds(value: float) -> str:
    return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f} s"


def decimal(value: float | None) -> str:
    return "undefined" if value is None or math.isnan(value) else f"{value:.4f}"


def p_value(value: float | None) -> str:
    return "< 0.0001" if value is not None and value < 1e-4 else decimal(value)


def titled(title: str, text: str) -> str:
    """A line of a summary."""
    return f"{title:<20}{text}"


def table(rows: Sequence[Sequence[str]], left: int | None = -1) -> str:
    """Columns aligned to the right, but for the column `left`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = [str.rjust] * len(widths)
    if left is not None:
        sides[left] = str.ljust
    cells = (zip(sides, row, widths, strict=True) for row in rows)
    return "\n".join("  ".join(pad(cell, to) for pad, cell, to in row).rstrip() for row in cells)
