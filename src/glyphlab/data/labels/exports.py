"""How other tools hand over labels. Each reader gives a plain list, with a record a picture."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from glyphlab.data import names
from glyphlab.data.labels import label_studio
from glyphlab.data.labels.records import Records, records_in, start_of
from glyphlab.data.sources import File
from glyphlab.data.tables.text import top_rows
from glyphlab.errors import GlyphlabError
from glyphlab.wording import quoted

_SAMPLE = re.compile(r"(.+)-!-\d+\.\w+")


class Export(NamedTuple):
    """One tool's way.

    Attributes
    ----------
    holds : whether a file is this tool's list
    read : its records, given the pictures' paths and any --label-column
    no_class : the class under which the tool files the pictures that have none
    describes : whether its list may describe the pictures without labelling them
    """

    tool: str
    holds: Callable[[File], bool] = lambda file: False
    read: Callable[[File, Sequence[str], str | None], Records] = lambda file, *_: records_in(file)
    no_class: str | None = None
    describes: bool = False


def _is_metadata(file: File) -> bool:
    stem, _, ending = file.base.lower().rpartition(".")
    own = ending in ("jsonl", "parquet")
    return stem == "metadata" and (own or (ending == "csv" and "file_name" in start_of(file)))


def _is_one_hot(file: File) -> bool:
    """An export of masks has a _classes.csv too, and people add a column of labels to theirs."""
    if file.named_kind != "table" or not file.base.lower().startswith("_classes"):
        return False
    headers = ([names.bare(cell) for cell in row] for row in top_rows(file))
    return any("filename" in row and {"label", "class"}.isdisjoint(row) for row in headers)


def _one_hot(file: File, pictures: Sequence[str], column: str | None) -> Records:
    records = {}
    for place, record in records_in(file).items():
        picture = record.pop(next((key for key in record if names.bare(key) == "filename"), ""), "")
        for name, mark in record.items():
            if not re.fullmatch(r"[01]([.,]0*)?", mark):
                raise GlyphlabError(
                    f"{file.name}, {place}, column {name}: {quoted(mark)} is not 0 or 1, which say "
                    "whether the picture is of that class."
                )
        records[place] = {"file": picture, "label": [c for c in record if record[c][0] == "1"]}
    return records


def _is_manifest(file: File) -> bool:
    kind = r'"type"\s*:\s*"(image|pose)"'
    return file.base == "manifest.json" and re.search(kind, start_of(file)) is not None


def _samples(file: File, pictures: Sequence[str], column: str | None) -> Records:
    """The manifest lists nothing: a sample is called CLASS-!-NUMBER.jpg."""
    found = filter(None, map(_SAMPLE.fullmatch, pictures))
    return {f"sample {name[0]}": {"file": name[0], "label": name[1]} for name in found}


EXPORTS = (
    Export("Hugging Face", _is_metadata, describes=True),
    Export("Roboflow", _is_one_hot, _one_hot, no_class="Unlabeled"),
    Export("Label Studio", label_studio.holds, label_studio.read),
    Export("Teachable Machine", _is_manifest, _samples),
    Export("CVAT", no_class="no_label"),  # Class folders, with no list.
)
NO_CLASS = frozenset(export.no_class for export in EXPORTS if export.no_class)


def export_of(file: File) -> Export | None:
    if file.named_kind not in ("table", "json", "parquet"):
        return None
    return next((export for export in EXPORTS if export.holds(file)), None)
