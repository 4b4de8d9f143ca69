"""A cell's text, from one or two readings of it and from the rest of its column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from glyphlab.reading.results import NO_FIT, Reading
from glyphlab.reading.tables.results import Cell

_FEWEST, _USUAL = 8, 0.75  # A column has a form if so many cells, and such a share, are of it.
_ODDS = 30  # Against a cell of another form.


def is_read(reading: Reading) -> bool:
    return reading.status in ("ok", "unsure") and reading.reason != NO_FIT


def form_of(text: str) -> str:
    """The same for -7.25 and 130.00: a column fixes the decimals, but not the size or the sign."""
    return re.sub(r"\d", "0", re.sub(r"^[-+]?\d+", "0", text))


def usual_form(column: Sequence[Reading]) -> str | None:
    forms = Counter(form_of(reading.text) for reading in column if is_read(reading))
    form, count = forms.most_common(1)[0] if forms else ("", 0)
    return form if count >= max(_FEWEST, _USUAL * forms.total()) else None


def voted(cell: Cell, readings: Sequence[Reading], form: str | None) -> Cell:
    """It is ok only if its readings agree, one of them is ok, and it has its column's `form`."""
    if not (read := [reading for reading in readings if is_read(reading)]):
        first = readings[0]
        if first.status == "blank":
            return replace(cell, confidence=0.0, status="unsure", reason="holds an unread mark")
        return replace(cell, confidence=0.0, status=first.status, reason=first.reason)
    votes: dict[str, float] = {}
    for reading in read:
        votes[reading.text] = votes.get(reading.text, 0) + reading.confidence / len(readings)
    odd = {text for text in votes if form is not None and form_of(text) != form}
    best = max(votes, key=lambda text: votes[text] / (_ODDS if text in odd else 1))
    others = [reading.text for reading in read if reading.text != best]
    status, reason = "unsure", read[0].reason or "hard to read"
    if others:
        reason = f"may be {_in_line(others[0]) or 'empty'}"
    elif best in odd:
        reason = "is unlike the rest of its column"
    elif len(read) == len(readings) and any(reading.status == "ok" for reading in read):
        status, reason = "ok", ""
    return Cell(_in_line(best), votes[best], status, reason, cell.box)


def _in_line(text: str) -> str:
    return " ".join(text.split())
