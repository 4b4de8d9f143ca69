"""Files that give a value for each image: labels, texts or groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import labelled
from glyphlab.data.formats.binary import stored_array
from glyphlab.data.labels.exports import export_of
from glyphlab.data.labels.paths import match_rows
from glyphlab.data.labels.records import Records, has_fields, records_in
from glyphlab.data.labels.values import text_array, with_labels
from glyphlab.data.sources import File
from glyphlab.data.tables.layout import chosen_label
from glyphlab.data.tables.text import check_widths, names_picture, read_rows
from glyphlab.errors import GlyphlabError
from glyphlab.wording import counted, listed, natural, quoted

_HEADINGS = names.TEXTS + names.IDS + names.GROUPS + names.IMAGES


class NotListed(GlyphlabError):
    """A list names none of the images."""


class Entry(NamedTuple):
    """What a list says of one image, and where."""

    value: str
    others: dict[str, str]
    source: str
    place: str = ""


@dataclass
class Listing:
    """A narrow table: its header if it has one, and the line number and cells of each row.

    Attributes
    ----------
    places : where each row is, if not on a line of its own
    compound : the cells that hold no value, several or an object, as lists by (column, row)
    """

    source: str
    header: list[str] | None
    lines: Sequence[int]
    columns: list[list[str]]
    places: Sequence[str] = ()
    compound: dict[tuple[int, int], list[Any]] = field(default_factory=dict)

    @classmethod
    def of_labels(cls, file: File, images: Dataset, context: LoadContext) -> Self:
        """A list of labels for `images`, which may be another tool's export."""
        if (export := export_of(file)) is None:
            return cls.read(file, len(images))
        ids = [] if images.ids is None else images.ids.tolist()
        records = export.read(file, ids, context.options.label_column)
        if not records:
            raise NotListed(f"{file.name}, from {export.tool}, labels none of {images.source}.")
        return cls._of_records(file.name, records, export.no_class)

    @classmethod
    def _of_records(cls, source: str, records: Records, no_class: str | None = None) -> Self:
        if not records:
            raise GlyphlabError(f"{source} is empty.")
        header = list(dict.fromkeys(key for record in records.values() for key in record))
        columns: list[list[str]] = [[] for _ in header]
        compound = {}
        for row, record in enumerate(records.values()):
            for at, key in enumerate(header):
                items = cell if isinstance(cell := record.get(key, ""), list) else [cell]
                items = [item for item in items if item not in (None, no_class)]
                columns[at].append(", ".join(map(str, items)))
                if len(items) != 1 or isinstance(items[0], dict | list):
                    compound[at, row] = items
        return cls(source, header, range(len(records)), columns, list(records), compound)

    @classmethod
    def read(cls, file: File, count: int | None = None) -> Self:
        """A first row of unknown words is a header if, without it, there are `count` rows."""
        if has_fields(file):
            return cls._of_records(file.name, records_in(file))
        if not (rows := read_rows(file)):
            raise GlyphlabError(f"{file.name} is empty.")
        start = _header_row([cells for _, cells in rows], count)
        header, rows = (None, rows) if start is None else (rows[start][1], rows[start + 1 :])
        if header:
            check_widths(file, header, rows)
        widths = (max(at for at, cell in enumerate(row, 1) if cell) for _, row in rows)
        width = len(header) if header else max(widths)
        while header and not header[width - 1]:
            width -= 1
        columns = [[row[at] if at < len(row) else "" for _, row in rows] for at in range(width)]
        return cls(file.name, header, [line for line, _ in rows], columns)

    def entries(
        self, images: Dataset, known: Sequence[str], context: LoadContext | None = None
    ) -> list[Entry | None]:
        """Each image's entry, if any. Its value is in the label column, or in a `known` one."""
        key, rows = self.rows_for(images)
        context = context or LoadContext()
        chosen = chosen_label(self.source, self.header, len(self.columns), context)
        chosen = self.choose(known, key) if chosen is None else chosen
        if key is None and all(map(names_picture, self.columns[chosen])):
            raise NotListed(f"{self.source} holds only names of pictures. Add a column of labels.")
        rest = {h: self.columns[at] for at, h in self._headings.items() if at not in (key, chosen)}

        def entry(row: int) -> Entry:
            others = {name: cells[row] for name, cells in rest.items() if not names.unnamed(name)}
            return Entry(self.columns[chosen][row], others, self.source, self._place(row))

        odd = {
            row: items
            for row in rows
            if row is not None and (items := self.compound.get((chosen, row))) is not None
        }
        self._refuse({row: items for row, items in odd.items() if items}, key, context)
        return [None if row is None or row in odd else entry(row) for row in rows]

    def _place(self, row: int) -> str:
        return self.places[row] if self.places else f"line {self.lines[row]}"

    def _refuse(self, cells: dict[int, list[Any]], key: int | None, context: LoadContext) -> None:
        """These rows give a picture several labels, or label parts of it."""
        more = f" So do {len(cells) - 1:,} more." * (len(cells) > 1)
        for row, items in cells.items():
            where = f"{self.source}, {self._place(row)}"
            picture = "a picture" if key is None else self.columns[key][row]
            if any(isinstance(item, dict | list) for item in items):
                raise GlyphlabError(
                    f"{where} marks regions in {picture}. Expected a label for the whole picture: "
                    "crop each region, or name another field with --label-column."
                )
            context.fault(
                f"{where} gives {picture} several labels: {listed(map(quoted, items))}.{more} "
                "A model gives one answer for a picture, so keep one label for each."
            )

    @property
    def _headings(self) -> dict[int, str]:
        places = range(len(self.columns))
        return {at: self.header[at] if self.header else f"column{at + 1}" for at in places}

    def _holds_ids(self, column: int) -> bool:
        return names.bare(self._headings[column]) in names.IDS

    def choose(self, known: Sequence[str], besides: int | None) -> int:
        """The column with a `known` name, or else the only one that could be meant."""
        free = {at: name for at, name in self._headings.items() if at != besides}
        if (found := names.best_named(self.source, free, known)) is not None:
            return found
        rest = [at for at in free if not names.unnamed(free[at]) and not self._holds_ids(at)]
        numbered = besides is None and len(set(self.columns[0])) == len(self.lines)
        if len(rest) != 1 and not (len(rest) == 2 and numbered and not self.header):
            raise GlyphlabError(
                f"{self.source} has the columns {listed(self._headings.values())}. "
                f"Expected one called {known[0]}; add or correct the header."
            )
        return rest[-1]

    def rows_for(self, images: Dataset) -> tuple[int | None, Sequence[int | None]]:
        """The column that holds the images' ids, if any, and each image's row."""
        if images.ids is None or len(self.columns) == 1:
            self._check_order(images)
            return None, range(len(images))
        ids = images.ids.tolist()
        if exact := self._exact_rows(ids):
            return exact
        matches = [match_rows(ids, cells, images.from_pictures) for cells in self.columns]
        ranks = {  # Labels may look like ids, but they repeat.
            (self._holds_ids(at), -rows.count(None), -at): at
            for at, rows in enumerate(matches)
            if rows.count(None) < len(ids) and len(set(self.columns[at])) > len(self.lines) / 2
        }
        if not ranks:
            raise NotListed(
                f"No column of {self.source} holds the ids of {images.source}, such as "
                f"{quoted(ids[0])}. Add one, or give a single column in the images' order."
            )
        key = ranks[max(ranks)]
        cells, rows = self.columns[key], matches[key]
        if twice := [cell for cell, count in Counter(cells).items() if count > 1 and cell]:
            raise GlyphlabError(f"{self.source} lists {quoted(twice[0])} more than once.")
        if None in rows and len(ids) == len(cells) and _counts(cells):
            raise GlyphlabError(
                f"{self.source} numbers its rows from {cells[0]}, and has none for the id "
                f"{quoted(ids[rows.index(None)])} of {images.source}. Give the images' own ids, "
                "or a single column in the images' order."
            )
        return key, rows

    def _exact_rows(self, ids: list[str]) -> tuple[int, Sequence[int | None]] | None:
        """The usual case, and a quick one: the first column of ids names only these, once each."""
        if (key := next(filter(self._holds_ids, self._headings), None)) is None:
            return None
        rows = {cell: row for row, cell in enumerate(self.columns[key])}
        exact = len(rows) == len(self.lines) > 0 and rows.keys() <= set(ids)
        return (key, list(map(rows.get, ids))) if exact else None

    def _check_order(self, images: Dataset) -> None:
        if len(self.lines) != len(images):
            raise GlyphlabError(
                f"{self.source} has {counted(len(self.lines), 'row')}, but {images.source} has "
                f"{counted(len(images), 'image')}. Expected one row for each image."
            )
        # Shuffled numbers may be the images' places, or may have been shuffled with them.
        for at, cells in enumerate(self.columns if len(self.columns) > 1 else ()):
            if self._holds_ids(at) and not _counts(cells) and _counts(sorted(cells, key=natural)):
                raise GlyphlabError(
                    f"The rows of {self.source} are not in the order of {self._headings[at]}, and "
                    f"{images.source} has no ids to match them by. Sort them by that column, or "
                    "remove it if they are in the images' order."
                )


def _header_row(rows: list[list[str]], count: int | None) -> int | None:
    if any(map(names_picture, rows[0])):
        return None
    uses = Counter(cell for cells in rows for cell in cells)
    for at, cells in enumerate(rows[:10]):  # A class may be called `letter`, but then it recurs.
        known = any(names.bare(c) in _HEADINGS and len(c) > 1 and uses[c] == 1 for c in cells)
        if known and (not at or count == len(rows) - at - 1):  # What lies above is a title.
            return at
    first, *rest = (cells[-1] for cells in rows)
    words = not rows[0][0] or (not first.isdecimal() and uses[first] == 1)
    # Taken for a label, a word above many numbers could hide a missing row.
    heads_numbers = len(first) > 2 and len(rest) >= 10 and all(map(str.isdecimal, rest))
    return 0 if words and (count == len(rest) or heads_numbers) else None


def _counts(cells: list[str]) -> bool:
    """Whether the cells count up from 0 or from 1."""
    return all(cell == str(n) for n, cell in enumerate(cells, int(cells[:1] == ["1"])))


def with_label_file(dataset: Dataset, file: File, context: LoadContext) -> Dataset:
    """`dataset` with the labels in `file`, matched by id or file name if it has such a column."""
    dataset = replace(dataset, labels=None)
    if (array := stored_array(file, names.LABELS)) is not None:
        return labelled(dataset.noting(f"labels from {file.name}"), array, file.name, context)
    listing = Listing.of_labels(file, dataset, context)
    entries = listing.entries(dataset, names.TEXTS, context)
    if not any(entries):
        raise GlyphlabError(f"{file.name} labels none of the images of {dataset.source}.")
    dataset = with_entries(dataset, entries, context)
    unused = len(listing.lines) - len(entries) + entries.count(None)
    why = "for other images" + " or without a label" * bool(listing.compound)
    return dataset.noting(*[f"{file.name} has {counted(unused, 'row')} {why}"][:unused])


def with_entries(dataset: Dataset, entries: list[Entry | None], context: LoadContext) -> Dataset:
    """The images that have an entry, with its value as their label and its others as extras."""
    found = list(filter(None, entries))
    source = listed(dict.fromkeys(entry.source for entry in found))
    dataset = dataset.noting(f"labels from {source}")
    if len(found) < len(entries):
        kept = np.array(list(map(bool, entries)))
        missing = np.flatnonzero(~kept) + 1 if dataset.ids is None else dataset.ids[~kept]
        dataset = dataset.take(kept).noting(
            f"left out {counted(len(missing), 'image')} that {source} does not label: "
            f"{listed(missing)}"
        )
    return with_labels(
        replace(dataset, extras=dataset.extras | other_columns(found)),
        [entry.value for entry in found],
        lambda at: f"{found[at].source}, {found[at].place}",
        context,
    )


def other_columns(entries: Sequence[Entry | None]) -> dict[str, np.ndarray]:
    rows = [entry.others if entry else {} for entry in entries]
    headings = dict.fromkeys(name for row in rows for name in row)
    return {name: text_array([row.get(name, "") for row in rows]) for name in headings}


def stand_in(ids: list[str], source: str, are_files: bool = True) -> Dataset:
    """Images that are not yet opened, for a list to be matched with."""
    nothing = np.empty((len(ids), 0, 0), np.uint8)
    return Dataset(nothing, ids=text_array(ids), source=source, from_pictures=are_files)
