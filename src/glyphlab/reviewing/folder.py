"""The folder under review: its pictures, the labels that it came with, and what it shows."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from glyphlab import progress
from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.labels.beside import is_label_list
from glyphlab.data.labels.folders import with_folder_labels
from glyphlab.data.labels.lists import stand_in
from glyphlab.data.labels.texts import texts_of
from glyphlab.data.labels.values import as_texts
from glyphlab.data.picture_inputs import Batch, gather, pixels_of
from glyphlab.data.rows import are_wide
from glyphlab.data.sources import File, on_disk
from glyphlab.data.tables.export import csv_text
from glyphlab.errors import GlyphlabError
from glyphlab.files import StrPath, exists, output_kind, user_path
from glyphlab.inference import Model
from glyphlab.wording import counted

LIST, EMPTY_LIST = "labels.csv", b"file,label\n"
_SAMPLED = 7


@dataclass(frozen=True, eq=False)
class Folder:
    """`rows` says whether its pictures show rows or single symbols.

    Attributes
    ----------
    files : each picture's path inside it
    first_list : what labels.csv starts as. It holds the labels that are given in other ways, since
        training goes by the list once there is one
    """

    path: Path
    pictures: list[File]
    files: list[str]
    rows: bool
    first_list: bytes

    @cached_property
    def places(self) -> dict[str, int]:
        return {file: at for at, file in enumerate(self.files)}

    @classmethod
    def open(cls, given: StrPath, model: Model | None, rows: bool | None, labels: Any) -> Self:
        path = user_path(given).resolve()
        if not exists(path) or not path.is_dir():
            raise GlyphlabError(f"{given} is not a folder. Usage: glyphlab review [MODEL] DIR")
        (batch,) = gather(given)
        if not batch.are_files:
            raise GlyphlabError(f"{given} holds no picture files, which is what review shows.")
        if odd := [name for name in batch.names if "\n" in name or "\r" in name]:
            raise GlyphlabError(f"{odd[0]!r} has a line break in its name. Rename it.")
        rows = _shows_rows(batch, model) if rows is None else rows
        if not rows and model and not model.classifies:
            raise GlyphlabError("This model reads rows, so it does not go with --no-rows.")
        if not (path / LIST).exists():
            first = _first_list(batch, model, rows, labels)
        else:
            _check_list(path / LIST, labels)
            first = EMPTY_LIST
        return cls(path, batch.pictures, batch.names, rows, first)


def _shows_rows(batch: Batch, model: Model | None) -> bool:
    if model and not model.classifies:
        return True
    if model and model.rows:
        lengths = []
        for picture in batch.pictures[:: 1 + len(batch.pictures) // _SAMPLED]:
            with suppress(GlyphlabError):  # It is reported in its turn.
                lengths.append(len(model.read(pixels_of(picture, 3, at_least=256)).text))
        return bool(lengths) and bool(np.median(lengths) > 1)
    if model:
        height, width = model.image_size
        return are_wide(batch.pictures, width / height) and not _class_folders(batch, model)
    return are_wide(batch.pictures) and not _class_folders(batch, None)


def _class_folders(batch: Batch, model: Model | None) -> dict[str, str]:
    """Each file's folder, where that is its class. Others, such as one for each day, are not."""
    if not any("/" in name for name in batch.names):
        return {}
    try:
        found = with_folder_labels(stand_in(batch.names, batch.source), batch.source, LoadContext())
    except GlyphlabError:  # Folders within folders.
        return {}
    if found.labels is None:
        return {}
    labels = dict(zip(as_texts(np.asarray(found.ids)), as_texts(found.labels), strict=True))
    if model and set(labels.values()).isdisjoint([*as_texts(model.classes), *model.class_names]):
        return {}
    return labels


def _first_list(batch: Batch, model: Model | None, rows: bool, labels: Any) -> bytes:
    given: dict[str, str] = {}
    others: dict[str, np.ndarray] = {}
    if (batch.beside or labels) and (known := texts_of([batch], labels)).source:
        pairs = zip(batch.names, known.texts, strict=True)
        given = {file: " ".join(text.split()) for file, text in pairs if text}
        listed = np.array([file in given for file in batch.names])
        others = {h: v[listed] for h, v in known.columns.items() if not h.startswith("folder")}
        source = known.source
    elif labels is None and not rows:
        given, source = _class_folders(batch, model), "the folders' names (--labels none: ignore)"
    if given:
        progress.note(f"{counted(len(given), 'label')} from {source}")
    columns: list[Any] = [list(given), list(given.values()), *others.values()]
    return csv_text(["file", "label", *others], columns).encode()


def _check_list(path: Path, labels: Any) -> None:
    if labels is not None:
        raise GlyphlabError(f"{path} gives the labels already. Leave out --labels.")
    if output_kind(path) not in (None, "edited") or not is_label_list(on_disk(path), names.TEXTS):
        raise GlyphlabError(
            f"{path} holds a model's answers, and review keeps only a person's labels there. "
            "Rename that file."
        )
