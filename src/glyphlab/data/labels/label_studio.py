"""Label Studio's exports: JSON has a record for each task, and JSON-MIN, CSV and TSV a flat one
for each annotation. They hold no pictures, only the addresses that its server gave them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from glyphlab.data import names
from glyphlab.data.labels.records import Record, Records, parsed, records_in, start_of
from glyphlab.data.sources import File
from glyphlab.data.tables.text import names_picture
from glyphlab.errors import GlyphlabError
from glyphlab.wording import listed

_CANCELLED = ("wascancelled", "skipped")
_BOOKKEEPING = (
    *("id", "annotator", "annotationid", "createdat", "updatedat", "leadtime", "agreement"),
    *_CANCELLED,
)
_FIELDS = ("choice", "choices", "caption", "answer", *names.TEXTS)  # As in its templates.
_UPLOAD = re.compile(r"(?:.*/)?upload/\d+/([0-9a-f]{8}-(.+))")


def holds(file: File) -> bool:
    start = start_of(file).lower()
    if "annotation_id" in start and "annotator" in start:
        return True
    return start[:1] == "[" and '"annotations"' in start and '"result"' in start


def read(file: File, pictures: Sequence[str], column: str | None) -> Records:
    """A record for each picture. Each field lists the different values that it was given."""
    find = _finder(file, pictures)
    places: dict[str, str] = {}
    merged: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for place, data, result in (annotations := list(_annotations(file))):
        key = next((key for key, value in data.items() if names_picture(_path(value))), None)
        if key is None:
            raise GlyphlabError(
                f"{file.name}, {place} names no picture. Expected a project of pictures."
            )
        places.setdefault(picture := find(_path(data[key])), place)
        for name, value in (data | (result or {})).items():
            if name != key and names.bare(name) not in (*_BOOKKEEPING, "file"):
                own = merged[picture][name]
                own += [item for item in _values(value) if item not in own]
    fields = {name: name for own in merged.values() for name in own}
    if names.position(list(fields), column) is None:
        label = _label_field(file, list(fields), [result for *_, result in annotations])
        fields = {name: name for name in fields if name != label and not _is_label(name)}
        fields["label"] = label
    return {
        place: {"file": picture} | {new: merged[picture][old] for new, old in fields.items()}
        for picture, place in places.items()
    }


def _annotations(file: File) -> Iterator[tuple[str, Record, Record | None]]:
    """Each one's place, its task's data, and its results. A flat record does not tell them apart.

    Skipped tasks, drafts and a model's predictions are no labels.
    """
    for place, record in records_in(file).items():
        if not isinstance(record.get("data"), dict):
            if record.get("annotation_id", 1) not in ("", None) and not _is_cancelled(record):
                yield place, record, None
            continue
        try:
            done = [one for one in record.get("annotations") or () if not _is_cancelled(one)]
            for annotation in [one for one in done if one.get("ground_truth")] or done:
                result = defaultdict(list)
                for part in annotation["result"]:
                    if "from_name" in part:  # A relation has none.
                        result[part["from_name"]].append(part["value"])
                yield place, record["data"], result
        except (LookupError, TypeError, AttributeError) as error:
            raise GlyphlabError(
                f"{file.name}, {place} is not a task as Label Studio writes it. Export it again."
            ) from error


def _is_cancelled(annotation: Record) -> bool:
    flags = (value for key, value in annotation.items() if names.bare(key) in _CANCELLED)
    return any(str(flag).lower() in ("true", "1") for flag in flags)


def _values(value: Any) -> list[Any]:
    """The choices or texts in a field. A region stays a dict."""
    if isinstance(value, str) and value.startswith(('{"', '["', '[{"')):  # JSON in a CSV cell.
        value = parsed(value) or value
    if isinstance(value, list):
        return [item for part in value for item in _values(part)]
    if isinstance(value, dict) and len(value) == 1:
        return _values(next(iter(value.values())))
    return [] if value in ("", None) else [value]


def _is_label(name: str) -> bool:
    return names.bare(name) in _FIELDS


def _label_field(file: File, fields: list[str], results: list[Record | None]) -> str:
    found = [name for name in fields if any(name in result for result in results if result)]
    if None in results:
        found = list(filter(_is_label, fields)) or fields
    if not found:
        raise GlyphlabError(f"{file.name} has no annotations. Submit some, and export it again.")
    if len(found) > 1:
        raise GlyphlabError(
            f"{file.name} has the fields {listed(found, 8)}. Say which one labels the whole "
            "picture, with --label-column."
        )
    return found[0]


def _path(address: Any) -> str:
    """The path in /data/local-files/?d=PATH, or in a URL that may be signed."""
    before, local, after = str(address).partition("local-files/?d=")
    return after if local else before.partition("?")[0]


def _as_uploaded(name: str) -> str:
    """A file's name as Django stores it."""
    return re.sub(r"[^-\w.]", "", normalize("NFC", name).strip().replace(" ", "_"))


def _finder(file: File, pictures: Sequence[str]) -> Callable[[str], str]:
    """From a path on the server to the picture: the server's own copy, or the original."""
    by_path = {normalize("NFC", picture): picture for picture in pictures}
    by_name = defaultdict(list)
    for picture in pictures:
        by_name[_as_uploaded(picture.rpartition("/")[2])].append(picture)

    def find(path: str) -> str:
        plain = unquote(path)
        if upload := _UPLOAD.fullmatch(plain):
            found = by_name[_as_uploaded(upload[1])] or by_name[_as_uploaded(upload[2])]
            if len(found) > 1:
                raise GlyphlabError(
                    f"{file.name} labels the upload {upload[1]}, which may be any of "
                    f"{listed(found)}. Give Label Studio's own copies, in its media/upload folder."
                )
            return found[0] if found else plain
        for form in (plain, path):  # Older versions do not encode local paths.
            parts = normalize("NFC", form).replace("\\", "/").split("/")
            for start in range(len(parts)):
                if picture := by_path.get("/".join(parts[start:])):
                    return picture
        return plain

    return find
