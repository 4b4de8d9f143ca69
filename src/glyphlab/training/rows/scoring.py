"""Reading labelled rows with a row model."""

from typing import Any

import numpy as np

from glyphlab.data.picture_inputs import Batch
from glyphlab.data.rows import RowSet
from glyphlab.model.rows import RowModel
from glyphlab.reading.ctc.recognizer import RowRecognizer
from glyphlab.reading.options import ReadOptions
from glyphlab.reading.recognizer import read_all
from glyphlab.reading.results import Reading
from glyphlab.results.rows import RowTest, ScoredRows
from glyphlab.training.groups import choose_groups
from glyphlab.validation.grouping import Grouping

_COMMON = 0.2  # A text that more of the rows have is no sign of their being related.


def read_rows(
    model: RowModel, rows: RowSet, groups: np.ndarray | None = None, pattern: str | None = None
) -> ScoredRows:
    recognizer = RowRecognizer(model, ReadOptions(pattern=pattern))
    readings = []
    for outcome in read_all(recognizer, [Batch(rows.source, rows.pictures, rows.files)]):
        if not isinstance(outcome, Reading):
            raise outcome
        readings.append(outcome)
    groups = np.arange(len(rows)) if groups is None else groups
    return ScoredRows(rows, readings, groups, model.alphabet)


def row_groups(rows: RowSet, groups: Any) -> Grouping:
    """Frames and changed copies share their text, whose symbols other rows teach as well."""
    _, texts, counts = np.unique(rows.texts, return_inverse=True, return_counts=True)
    telling = (counts[texts] <= _COMMON * len(rows)) & (np.char.str_len(rows.texts) > 1)
    usual = np.where(telling, texts, len(rows) + np.arange(len(rows)))
    return choose_groups(rows.thumbnails(), groups, usual)


def score_test(model: RowModel, rows: RowSet, groups: Any, pattern: str | None = None) -> RowTest:
    """Rows that the model was trained on are left out."""
    seen, scored = np.isin(rows.hashes, model.file.hashes), None
    if len(new := np.flatnonzero(~seen)):
        scored = read_rows(model, rows.take(new), row_groups(rows, groups).groups[new], pattern)
    return RowTest(rows.source, scored, rows.take(np.flatnonzero(seen)))
