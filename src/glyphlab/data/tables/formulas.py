"""Keeping text in a CSV cell from acting as a spreadsheet formula."""

import re

# A spreadsheet runs a cell that starts with one of these, unless it is a number or stands alone.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]\s*\S")  # noqa: RUF001
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def escaped(text: str) -> str:
    """`text`, behind an apostrophe if it would be a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescaped(cell: str) -> str:
    """The reverse, so that a list of labels that glyphlab wrote reads back as it was."""
    return cell[1:] if cell[:1] == "'" and escaped(cell[1:]) == cell else cell
