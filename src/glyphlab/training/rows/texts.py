"""Where the texts of some rows are, if no list gives them."""

from typing import Any

from glyphlab.data.labels.exports import NO_CLASS
from glyphlab.data.labels.texts import BESIDE
from glyphlab.data.rows import Listed, RowSet
from glyphlab.errors import GlyphlabError
from glyphlab.inference import load_model
from glyphlab.training.inputs import Note
from glyphlab.training.rows.scoring import read_rows

_NAMES_ERROR_RATE = 0.5


def list_rows(data: Any, labels: Any, label_column: Any) -> Listed:
    listed = Listed.of(data, labels, label_column)
    if not (found := listed if listed.known.source else with_texts(listed)):
        raise GlyphlabError(f"{listed.source} has no texts of rows. {_WHERE}")
    return found


def load_test(data: Any, labels: Any, label_column: Any, note: Note) -> RowSet:
    """Rows to score. Of a source with two splits, that is the test split."""
    listed = list_rows(data, labels, label_column)
    first, second = listed.known.parts()
    return listed.open(second or first, note, " (test split)" * bool(second))


_WHERE = (
    "Put a labels.csv with the columns file,label among the pictures, or give --labels FILE or "
    "--labels names."
)


def with_texts(listed: Listed) -> Listed | None:
    """`listed` with the texts of its rows. None if its pictures are single symbols."""
    known = listed.known
    if known.source:
        singles = all(text is None or len(text) == 1 for text in known.texts)
        return None if singles and known.source != BESIDE and not listed.are_wide() else listed
    if (folders := known.columns.get("folder1")) is not None and not any(known.splits):
        by_folders = listed.labelled_by(
            [None if name in NO_CLASS else name for name in folders.tolist()], "the folders' names"
        )
        return by_folders if by_folders.plainly_rows() else None
    if not listed.are_wide() and known.columns:
        return None
    if not names_are_texts(named := listed.by_names()):
        raise GlyphlabError(
            f"{listed.source} has no texts, and its files' names do not look like them. {_WHERE}"
        )
    return named


def names_are_texts(named: Listed) -> bool:
    """Whether `digits` reads something like the names in a few of the pictures."""
    model, some = (
        load_model("digits").rows,
        range(0, len(named.pictures), 1 + len(named.pictures) // 20),
    )
    assert model is not None
    rows = named.open(some, lambda *texts: None)
    return (
        read_rows(model, rows, pattern=any_text_of("".join(rows.texts))).score.character_error_rate
        < _NAMES_ERROR_RATE
    )


def any_text_of(symbols: Any) -> str:
    """A pattern for the texts of these symbols, so that a model is not blamed for other signs."""
    own = "".join(
        f"\\U{ord(c):08x}" if not c.isalnum() else c for c in sorted(set("".join(symbols)))
    )
    return f"[{own}]*" if 0 < len(own) < 400 else ".*"
