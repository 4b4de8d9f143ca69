"""The right text of each picture, exactly as it is written: 007, 1.50, or nothing at all."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.formats.binary import stored_array
from glyphlab.data.labels.beside import entries_beside, is_label_list
from glyphlab.data.labels.folders import folder_levels
from glyphlab.data.labels.lists import Entry, Listing, other_columns, stand_in
from glyphlab.data.labels.values import as_texts
from glyphlab.data.options import LoadOptions
from glyphlab.data.picture_inputs import Batch
from glyphlab.data.sources import File, on_disk
from glyphlab.data.tables.text import lines_of
from glyphlab.errors import GlyphlabError
from glyphlab.files import StrPath
from glyphlab.wording import listed

BESIDE = "the .gt.txt files"


@dataclass(frozen=True, eq=False)
class Texts:
    """What is known of some pictures before they are opened, in the order of their batches.

    Attributes
    ----------
    files : each picture's name
    texts : its text, which is empty for an empty row; None if it has no label
    columns : its other values by name, for --groups: a list's columns, and `folder1` and so on
    splits : "train", "test", "validation" or None
    source : where the texts came from; empty if there are none
    """

    files: list[str]
    texts: list[str | None]
    columns: dict[str, np.ndarray]
    splits: list[str | None]
    source: str

    def parts(self) -> tuple[list[int], list[int]]:
        """The positions of the pictures to learn from, and those of the second split."""
        return names.by_split(range(len(self.files)), self.splits.__getitem__)[:2]


def texts_of(
    batches: list[Batch],
    labels: StrPath | Sequence[str] | None = None,
    label_column: str | None = None,
) -> Texts:
    """The texts of the pictures that `gather` found. No picture is opened.

    `labels` is a file, a text for each picture, "names" for the files' names up to any `_`, or
    "none". By default they come from what lies among the pictures: labels.csv, a tool's export,
    PaddleOCR's list, or NAME.gt.txt.
    """
    files = [
        name if batch.source == batch.names[0] or len(batches) == 1 else f"{batch.source}/{name}"
        for batch in batches
        for name in batch.names
    ]
    context = LoadContext(LoadOptions(label_column=label_column))
    own = [pair for batch in batches for pair in _own(batch, labels is None, context)]
    entries = [entry for entry, _ in own]
    if labels is not None and labels != "none":
        entries = _given(labels, files, all(batch.are_files for batch in batches), context)
    return Texts(
        files,
        [entry and entry.value for entry in entries],
        folder_levels(files) | other_columns(entries),
        [split for _, split in own],
        listed(dict.fromkeys(entry.source for entry in entries if entry)),
    )


def _own(batch: Batch, seek: bool, context: LoadContext) -> list[tuple[Entry | None, str | None]]:
    """Each picture's entry, and its split."""
    if batch.beside is None:
        texts = batch.labels if seek and batch.labels else [None] * len(batch.names)
        return [(None if text is None else Entry(text, {}, batch.source), None) for text in texts]
    others = {file.parts: file for file in batch.beside if seek}
    lists = [file for file in others.values() if is_label_list(file, names.TEXTS, context)]
    entries, splits = entries_beside(batch.pictures, lists, names.TEXTS, context)
    return [(entries.get(file) or _truth(file, others), splits[file]) for file in batch.pictures]


def _truth(picture: File, others: dict[tuple[str, ...], File]) -> Entry | None:
    """The text in a.gt.txt, for a.png, or for a.bin.png as kraken and Calamari write it."""
    *folder, name = picture.parts
    for stem in (name.rpartition(".")[0], name.partition(".")[0]):
        if "#" not in name[len(stem) :] and (file := others.get((*folder, f"{stem}.gt.txt"))):
            return Entry("\n".join(lines_of(file)).strip(), {}, BESIDE)
    return None


def _given(
    labels: StrPath | Sequence[str], files: list[str], are_files: bool, context: LoadContext
) -> list[Entry | None]:
    if not isinstance(labels, str | os.PathLike):
        texts, source = list(map(str, labels)), "the list of labels"
    elif labels == "names":
        texts = [PurePosixPath(file).stem.partition("_")[0] for file in files]
        source = "the files' names"
    elif (array := stored_array(file := on_disk(labels), names.TEXTS)) is not None:
        texts, source = as_texts(array.ravel()), file.name
    else:
        images = stand_in(files, "the input", are_files)
        return Listing.of_labels(file, images, context).entries(images, names.TEXTS, context)
    if len(texts) != len(files):
        raise GlyphlabError(f"There are {len(texts):,} labels for {len(files):,} pictures.")
    return [Entry(text, {}, source) for text in texts]
