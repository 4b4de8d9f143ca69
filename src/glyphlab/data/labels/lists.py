"""Files that give one value for each image: labels or groups."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from unicodedata import normalize

import numpy as np

from glyphlab.data import names
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import labelled
from glyphlab.data.formats.binary import read_array
from glyphlab.data.labels.values import text_array, with_labels
from glyphlab.data.options import LoadOptions
from glyphlab.data.sources import File, in_zip
from glyphlab.data.tables.delimited import read_rows
from glyphlab.data.tables.layout import chosen_label, is_unnamed
from glyphlab.data.tables.roles import best_named
from glyphlab.errors import GlyphlabError
from glyphlab.wording import counted, listed, natural, quoted

_HEADINGS = names.LABELS + names.IDS + names.GROUPS + names.IMAGES
_PATH_FORMS: tuple[Callable[[PurePosixPath], object], ...] = (
    lambda path: path.parts,
    lambda path: path.parts[-2:],
    lambda path: path.name,
    lambda path: path.stem,
)


class NotListed(GlyphlabError):
    """A list names none of the images."""


@dataclass
class Listing:
    """A narrow table: its header if it has one, and the line number and cells of each row."""

    source: str
    header: list[str] | None
    lines: list[int]
    columns: list[list[str]]

    @classmethod
    def read(cls, file: File, count: int | None = None) -> "Listing":
        """A first row of unknown words is a header if, without it, there are `count` rows."""
        rows = read_rows(file)
        if not rows:
            raise GlyphlabError(f"{file.name} is empty.")
        counts = Counter(cell for _, cells in rows for cell in cells)
        headings = (  # A class may be called `letter` too, but then the word recurs.
            at
            for at, (_, cells) in enumerate(rows[:10])
            if any(names.bare(c) in _HEADINGS and len(c) > 1 and counts[c] == 1 for c in cells)
        )
        start = next(headings, None)
        if start and count != len(rows) - start - 1:  # Only then is what lies above a title.
            start = None
        first = rows[start or 0][1]
        words = not first[0] or (not first[-1].isdecimal() and counts[first[-1]] == 1)
        if start is None and words and (count == len(rows) - 1 or _heads_numbers(rows)):
            start = 0
        header, rows = (None, rows) if start is None else (first, rows[start + 1 :])
        width = max(at for at, cell in enumerate(first, 1) if cell)
        columns = [[row[at] if at < len(row) else "" for _, row in rows] for at in range(width)]
        return cls(file.name, header, [line for line, _ in rows], columns)

    def heading(self, column: int) -> str:
        return self.header[column] if self.header else f"column{column + 1}"

    def choose(self, known: Sequence[str], besides: int | None) -> int:
        """The column with a `known` name, or else the only one that could be meant."""
        free = {c: self.heading(c) for c in range(len(self.columns)) if c != besides}
        if (found := best_named(self.source, free, known)) is not None:
            return found
        rest = [c for c, n in free.items() if not is_unnamed(n) and names.bare(n) not in names.IDS]
        if len(rest) == 2 and not self.header and len(set(self.columns[0])) == len(self.lines):
            del rest[0]  # Ids.
        if len(rest) != 1:
            headings = listed(map(self.heading, range(len(self.columns))))
            raise GlyphlabError(
                f"{self.source} has the columns {headings}. "
                f"Expected one called {known[0]}; add or correct the header."
            )
        return rest[0]

    def rows_for(
        self, dataset: Dataset, loosely: bool = True
    ) -> tuple[int | None, list[int | None]]:
        """The column that holds the images' ids, if any, and each image's row in this table."""
        if dataset.ids is not None and len(self.columns) > 1:
            ids = dataset.ids.tolist()
            matches = [_match(ids, cells, dataset.from_pictures, loosely) for cells in self.columns]
            ranks = {  # Labels may look like ids, but they repeat.
                (names.bare(self.heading(c)) in names.IDS, -rows.count(None), -c): c
                for c, rows in enumerate(matches)
                if rows.count(None) < len(ids) and len(set(self.columns[c])) > len(self.lines) / 2
            }
            if ranks:
                key = ranks[max(ranks)]
                counts = Counter(self.columns[key])
                if twice := [cell for cell, count in counts.items() if count > 1 and cell]:
                    raise GlyphlabError(f"{self.source} lists {quoted(twice[0])} more than once.")
                if None in matches[key] and len(ids) == len(counts) and _counts(self.columns[key]):
                    raise GlyphlabError(
                        f"{self.source} numbers its rows from {self.columns[key][0]}, and has none "
                        f"for the id {quoted(ids[matches[key].index(None)])} of {dataset.source}. "
                        "Give the images' own ids, or a single column in the images' order."
                    )
                return key, matches[key]
            raise NotListed(
                f"No column of {self.source} holds the ids of {dataset.source}, such as "
                f"{quoted(ids[0])}. Add one, or give a single column in the images' order."
            )
        if len(self.lines) != len(dataset):
            raise GlyphlabError(
                f"{self.source} has {counted(len(self.lines), 'row')}, but {dataset.source} has "
                f"{counted(len(dataset), 'image')}. Expected one row for each image."
            )
        self._check_order(dataset.source)
        return None, list(range(len(dataset)))

    def values_for(self, dataset: Dataset, known: Sequence[str]) -> list[str | None]:
        """Each image's cell in the column that `choose` finds; None if it is not listed."""
        key, rows = self.rows_for(dataset)
        column = self.columns[self.choose(known, key)]
        return [None if row is None else column[row] for row in rows]

    def _check_order(self, images: str) -> None:
        """Shuffled numbers may be the images' places, or may have been shuffled with them."""
        for at, cells in enumerate(self.columns if len(self.columns) > 1 else ()):
            is_id = names.bare(self.heading(at)) in names.IDS
            if is_id and not _counts(cells) and _counts(sorted(cells, key=natural)):
                raise GlyphlabError(
                    f"The rows of {self.source} are not in the order of {self.heading(at)}, and "
                    f"{images} has no ids to match them by. Sort them by that column, or remove "
                    "it if they are in the images' order."
                )


def _heads_numbers(rows: list[tuple[int, list[str]]]) -> bool:
    """Whether a word stands above many numbers. Taken for a label, it could hide a missing row."""
    first, *rest = (cells[-1] for _, cells in rows)
    return len(first) > 2 and len(rest) >= 10 and all(map(str.isdecimal, rest))


def _counts(cells: list[str]) -> bool:
    """Whether the cells count up from 0 or from 1."""
    return all(cell == str(n) for n, cell in enumerate(cells, int(cells[:1] == ["1"])))


def _match(ids: list[str], cells: list[str], files: bool, loosely: bool) -> list[int | None]:
    """For each id, the row that has it. `loosely`, a file is found without its folder or suffix."""
    if not files:
        rows = {cell: row for row, cell in enumerate(cells)}
        return [rows.get(wanted) for wanted in ids]
    # macOS stores an accent in a file's name apart from its letter, and editors do not.
    paths = [PurePosixPath(normalize("NFC", cell).replace("\\", "/")) for cell in cells]
    own = [PurePosixPath(normalize("NFC", wanted)) for wanted in ids]
    best: list[int | None] = [None] * len(ids)
    for form in _PATH_FORMS[: None if loosely else 2]:
        keys = list(map(form, own))
        by_key = {form(path): row for row, path in enumerate(paths)}
        unique = len(set(keys)) == len(keys) and len(by_key) == len(set(paths))
        if unique and (found := list(map(by_key.get, keys))).count(None) < best.count(None):
            best = found
        if None not in best:
            break
    return best


def stored_array(file: File, wanted: Sequence[str]) -> np.ndarray | None:
    """The array in an IDX, .npy or .npz file; None if `file` is text."""
    kind = file.kind()
    if kind in ("idx", "npy"):
        return read_array(file)
    if kind != "zip":
        return None
    with in_zip(file) as (members, _):
        found = [m for m in members if names.bare(m.base.removesuffix(".npy")) in wanted] or members
        if len(found) != 1:
            raise GlyphlabError(f"{file.name} should hold one array, or one called {wanted[0]}.")
        return read_array(found[0])


def with_label_file(
    dataset: Dataset, file: File, options: LoadOptions, loosely: bool = True
) -> Dataset:
    """`dataset` with the labels in `file`, matched by id or file name if it has such a column."""
    dataset = replace(dataset, labels=None).noting(f"labels from {file.name}")
    if (array := stored_array(file, names.LABELS)) is not None:
        return labelled(dataset, array, file.name, options)
    listing = Listing.read(file, len(dataset))
    key, matched = listing.rows_for(dataset, loosely)
    label = chosen_label(file.name, listing.header, len(listing.columns), options)
    if label is None:
        label = listing.choose(names.LABELS, key)
    rows = [row for row in matched if row is not None]
    if dataset.ids is not None and len(rows) < len(matched):
        kept = np.array([row is not None for row in matched])
        dataset = dataset.take(kept).noting(
            f"left out {counted(len(matched) - len(rows), 'image')} that {file.name} does not "
            f"list: {listed(dataset.ids[~kept])}"
        )
    if unused := len(listing.lines) - len(rows):
        dataset = dataset.noting(f"{file.name} has {counted(unused, 'row')} for other images")
    extras = {
        listing.heading(at): text_array([column[row] for row in rows])
        for at, column in enumerate(listing.columns)
        if at not in (key, label) and not is_unnamed(listing.heading(at))
    }
    return with_labels(
        replace(dataset, extras=dataset.extras | extras),
        [listing.columns[label][row] for row in rows],
        lambda at: f"{file.name}, line {listing.lines[rows[at]]}",
        options,
    )
