"""The `budget` option."""

import re

from glyphlab.errors import GlyphlabError

_UNITS = {"s": 1, "m": 60, "h": 3600}


def check_budget(budget: str | float, model: str | None, check_labels: bool) -> float:
    """Its seconds, if it goes with the other options."""
    if model is not None or check_labels:
        raise GlyphlabError(
            "A budget chooses the model and the validation, so it does not go with --model or "
            "--check-labels. To give a network a time, use a recipe such as cnn(seconds=60)."
        )
    return parse_seconds(budget)


def parse_seconds(budget: str | float) -> float:
    """Seconds, from a number of them or from a text such as 90s, 2m, 1.5h or 1m30s."""
    text = str(budget).lower().replace(" ", "").replace(",", ".")
    part = r"(\d+\.?\d*)(s|m|h|$)(?:econds?|ecs?|inutes?|ins?|ours?|rs?)?"
    parts = re.findall(part, text) if re.fullmatch(f"(?:{part})+", text[:50]) else []
    seconds = sum(float(number) * _UNITS[unit or "s"] for number, unit in parts)
    if seconds <= 0 or (len(parts) > 1 and not parts[-1][1]):
        raise GlyphlabError(f"The budget {budget!r} is not a time. Give one such as 90s, 2m or 1h.")
    return seconds
