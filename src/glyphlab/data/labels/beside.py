"""The lists that lie among pictures, and which pictures each one is for."""

from collections.abc import Sequence
from pathlib import Path

from glyphlab import progress
from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.labels.exports import export_of
from glyphlab.data.labels.folders import picture_splits
from glyphlab.data.labels.lists import Entry, Listing, NotListed, stand_in
from glyphlab.data.labels.records import records_in
from glyphlab.data.sources import File
from glyphlab.data.tables.text import names_picture, top_rows
from glyphlab.files import output_kind


def is_label_list(file: File, known: Sequence[str], context: LoadContext | None = None) -> bool:
    """Whether a file among pictures lists labels: by its name, or a `known` name in its header.

    So does another tool's export. Where texts are sought, a list in PaddleOCR's form counts.
    """
    kind, name = file.named_kind, file.base.lower()
    if (export := export_of(file)) and not export.describes:
        return True
    if kind == "table" and "submission" not in name:
        header = next(iter(top_rows(file)), [])
    elif export or (name.endswith(".jsonl") and names.says_labels(name)):
        header = list({key for record in records_in(file).values() for key in record})
    elif kind == "text" and "text" in known and not name.endswith(".gt.txt"):
        return {len(row) == 2 and names_picture(row[0]) for row in top_rows(file)[:10]} == {True}
    else:
        return False
    headings = set(map(names.bare, header))
    if "confidence" in headings and not (
        names.says_labels(name) and output_kind(Path(file.name)) == "edited"
    ):
        progress.note(f"{file.name} holds a model's answers. If they are right, give --labels.")
        return False
    column = context and context.options.label_column
    found = not headings.isdisjoint([*known, *[names.bare(column or "")] * bool(column)])
    if export and not found and headings.isdisjoint(names.TEXTS):
        progress.note(f"{file.name} has no column called label. --label-column names another.")
    return found or names.says_labels(name)


def entries_beside(
    pictures: list[File], lists: list[File], known: Sequence[str], context: LoadContext
) -> tuple[dict[File, Entry], dict[File, str | None]]:
    """The entry of each picture that is listed, and each picture's split.

    A list is for the pictures in its folder, or for all if that has none. Where the folders name
    no splits, lists such as train.txt and test.txt do.
    """
    splits = picture_splits(pictures)
    entries: dict[File, Entry] = {}
    strays = []
    lists = sorted(lists, key=lambda f: (not f.split, len(f.parts), not names.says_labels(f.base)))
    lists.sort(key=lambda file: export_of(file) is not None)  # Review corrects one in labels.csv.
    lists_split = not any(splits.values()) and "train" in [file.split for file in lists]
    for file in lists:
        folder = file.parts[:-1]
        near = [picture for picture in pictures if picture.parts[: len(folder)] == folder]
        taken: set[str] = set()  # A test picture must not get the label of its namesake.
        for split in names.SPLITS:
            some = [picture for picture in near or pictures if splits[picture] == split]
            rival = not lists_split and any(picture in entries for picture in some)
            if not some or rival or (file.split and split and split != file.split):
                continue
            ids = ["/".join(picture.parts[len(folder) if near else 0 :]) for picture in some]
            images = stand_in(ids, "the pictures")
            try:
                listing = Listing.of_labels(file, images, context)
                if taken and len(listing.columns) == 1:
                    break
                found = listing.entries(images, known, context)
            except NotListed as error:
                strays.append(error)
                continue
            pairs = zip(some, found, strict=True)
            new = {p: e for p, e in pairs if e and e.place not in taken and p not in entries}
            entries |= new
            taken.update(entry.place for entry in new.values())
            if lists_split:
                splits |= dict.fromkeys(new, file.split)
    if strays and not entries:
        raise strays[0]
    return entries, splits
