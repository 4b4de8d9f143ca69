"""From a file of any format, or a folder or zip of them, to a Dataset."""

import re
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import from_array, from_named_arrays
from glyphlab.data.formats.binary import read_array
from glyphlab.data.formats.frames import read_parquet
from glyphlab.data.formats.picture_sets import from_files, pages_of, pictures_among
from glyphlab.data.joining import merge, with_test
from glyphlab.data.labels.beside import entries_beside, is_label_list
from glyphlab.data.labels.exports import export_of
from glyphlab.data.labels.folders import folder_levels, picture_splits, with_folder_labels
from glyphlab.data.labels.lists import Entry, with_entries, with_label_file
from glyphlab.data.sources import File, in_folder, in_zip, on_disk
from glyphlab.data.tables.delimited import TextTable, numbers_in
from glyphlab.data.tables.roles import read_table
from glyphlab.data.tables.text import top_rows
from glyphlab.errors import GlyphlabError
from glyphlab.files import outputs_in
from glyphlab.wording import listed

# Downloads often hold the same images in several of these. The first that is there is read.
_PREFERRED = ("idx", "npz", "npy", "parquet", "table", "text")
_MOST_ILLUSTRATIONS = 10  # So few pictures beside a data file only illustrate it.
_NARROW = 9  # Columns.
_EMNIST = re.compile(r"emnist-[a-z]+-(train|test)(-images[-.]idx3-ubyte|\.csv)")


def read_path(path: Path, context: LoadContext) -> Dataset:
    """The images at `path`, with the labels in a file beside them if they have none."""
    if path.is_dir():
        return _read_collection(*in_folder(path), str(path), context)
    file = on_disk(path)
    dataset = read_file(file, context)
    may_pair = context.seeks_labels and set(names.words(file.base)) & set(names.IMAGES)
    if may_pair and dataset.labels is None and path.is_file():
        outputs, others = outputs_in(path.parent), sorted(path.parent.iterdir())
        beside = [on_disk(p) for p in others if p.is_file() and p.name not in outputs]
        if labels := _partner(file, list(filter(_names_labels, beside))):
            return with_label_file(dataset, labels, context)
    return dataset


def read_file(file: File, context: LoadContext) -> Dataset:
    """The images in one file."""
    dataset = _read_format(file, context)
    if _EMNIST.fullmatch(file.base):
        upright = np.ascontiguousarray(dataset.images.swapaxes(1, 2))
        return replace(dataset, images=upright).noting("EMNIST is stored transposed; set upright")
    return dataset


def _read_format(file: File, context: LoadContext) -> Dataset:
    match file.kind():
        case "idx" | "npy":
            array = read_array(file)
            if array.ndim == 1 and (_names_labels(file) or file.kind() == "idx"):
                raise GlyphlabError(
                    f"{file.name} holds labels, not images. Give the file of images, and this "
                    "one with --labels."
                )
            return from_array(array, file.name, context)
        case "zip":
            files, skipped = in_zip(file)
            if files and all(m.named_kind == "npy" and len(m.parts) == 1 for m in files):
                arrays = {m.base[:-4]: partial(read_array, m) for m in files}
                return from_named_arrays(arrays, file.name, context)
            if any(member.base == "[Content_Types].xml" for member in files):
                raise GlyphlabError(f'{file.name} is a workbook. Save it as "CSV UTF-8".')
            return _read_collection(files, skipped, file.name, context)
        case "parquet":
            return read_parquet(file, context)
        case "picture":
            return from_files(pages_of([replace(file, parts=(file.name,))]), file.name, context)
        case "pickle":
            raise GlyphlabError(
                f"{file.name} is a pickle, which glyphlab never loads, as that could run code. "
                "Save the arrays with numpy.savez(path, images=..., labels=...)."
            )
    if export := export_of(file):
        raise GlyphlabError(
            f"{file.name} holds labels from {export.tool}, not images. Give the folder or zip of "
            f"the pictures, with --labels {file.name} unless it lies among them."
        )
    return read_table(TextTable(file), context)


def _names_labels(file: File) -> bool:
    return file.named_kind in _PREFERRED and names.says_labels(file.base)


@cache
def _stem(name: str) -> list[str]:
    """What the names of a file of images and of its file of labels have in common."""
    words = names.words(re.sub(r"idx\d|ubyte|\.\w+$", " ", name, flags=re.IGNORECASE))
    return [word for word in words if word not in names.LABEL_ARRAYS + names.IMAGES]


def _partner(images: File, lists: list[File]) -> File | None:
    same = [f for f in lists if _stem(f.base) == _stem(images.base) and f.name != images.name]
    return min(same, key=lambda other: other.parts[:-1] != images.parts[:-1], default=None)


def _is_narrow(file: File) -> bool:
    """Whether this is text that cannot be a table of pixels: a list, or a read-me."""
    if file.named_kind not in ("table", "text"):
        return False
    return all(len(numbers_in(cells)) < _NARROW for cells in top_rows(file))


def data_files(files: list[File]) -> list[File]:
    """Those of a folder's or a zip's files that hold its images, unless pictures do."""
    if len(pictures := pictures_among(files)) > _MOST_ILLUSTRATIONS:
        return []
    data = [file for file in files if file.named_kind in _PREFERRED]
    wide = [file for file in data if not _is_narrow(file) and not (pictures and export_of(file))]
    holders = [file for file in wide if not _names_labels(file)]
    if holders or pictures:
        return holders
    return wide or data[: len(data) == 1]  # Such as train_with_labels.csv, or very small images.


def _read_collection(
    files: list[File], skipped: list[str], source: str, context: LoadContext
) -> Dataset:
    """A folder or a zip: data files for one split or two, or else pictures."""
    pictures, holders = pictures_among(files), data_files(files)
    used: set[str] = set()
    if holders:
        kind = next(k for k in _PREFERRED if any(file.named_kind == k for file in holders))
        holders = _without_copies([file for file in holders if file.named_kind == kind])
        main, second, _ = names.by_split(holders, lambda file: file.split)
        lists = [file for file in files if _names_labels(file) and file not in holders]
        read = partial(_read_data_files, lists, used)
    elif pictures:
        two_splits = len(set(picture_splits(pictures).values())) > 1
        seek = context.wants_labels if two_splits else context.seeks_labels
        lists = [file for file in files if seek and is_label_list(file, names.LABELS, context)]
        entries, splits = entries_beside(pages_of(pictures), lists, names.TEXTS, context)
        main, second, _ = names.by_split(splits, splits.__getitem__)
        used.update(entry.source for entry in entries.values())
        read = partial(_read_pictures, {file.id: entry for file, entry in entries.items()})
    else:
        found = listed([file.id for file in files] + skipped)
        raise GlyphlabError(
            f"{source} holds {f'only {found}' if found else 'no files'}. Expected pictures, or "
            "CSV, IDX, .npy, .npz or Parquet files that glyphlab did not write."
        )
    dataset = read(main, source, context)
    if second:
        if dataset.test is not None:
            raise GlyphlabError(f"{source} holds several test splits. Give one of its files.")
        context = context.following(dataset) if dataset.convention else context
        test = read(second, f"{source} (test split)", context.second_split(dataset))
        if test.from_pictures and test.labels is not None and dataset.labels is not None:
            lone = test.labels.dtype.kind == "U" and len(set(test.labels.tolist())) == 1
            if lone and test.labels[0] not in dataset.labels.astype(str):
                test = replace(test, labels=None)  # Such as test/unknown/.
        dataset = with_test(dataset, test)
    used.update(file.name for file in main + second)
    skipped = skipped + [file.id for file in files if file.name not in used]
    return dataset.noting(f"skipped {listed(skipped)}", about=source) if skipped else dataset


def _without_copies(files: list[File]) -> list[File]:
    """One of `a.csv`, `a.csv.gz` and `a/a.csv`: downloads often have two of them."""
    first: dict[object, File] = {}
    for file in files:
        same = (names.bare(file.base), names.bare(file.base.rpartition(".")[0]))
        folders = file.parts[:-1]
        if folders and names.bare(folders[-1]) in same:
            folders = folders[:-1]
        first.setdefault((folders, *names.words(file.base)), file)
    return list(first.values())


def _read_data_files(
    lists: list[File], used: set[str], files: list[File], source: str, context: LoadContext
) -> Dataset:
    """The data files of one split: a single one, or numbered shards."""
    if len({re.sub(r"-of-.*|\d+", "", file.id) for file in files}) > 1:
        raise GlyphlabError(
            f"{source} holds several data files: {listed(file.id for file in files)}. "
            "Give the one that you mean, or several to merge them."
        )
    lists = [file for file in lists if file.split == files[0].split]
    parts = []
    for file in files:
        part = read_file(file, context)
        labels = lists[0] if len(lists) == len(files) == 1 else _partner(file, lists)
        if labels and part.labels is None and context.seeks_labels:
            used.add(labels.name)
            part = with_label_file(part, labels, context)
        parts.append(part)
        context = context.next_shard(part)
    return replace(merge(parts), parts=())  # Shards are one source, however small the last.


def _read_pictures(
    entries: dict[str, Entry], files: list[File], source: str, context: LoadContext
) -> Dataset:
    """The pictures of one split, labelled by a list that lies with them, or by their folders."""
    dataset = from_files(files, source, context)
    ids = np.asarray(dataset.ids).tolist()
    if (group := context.options.group_column) in (levels := folder_levels(ids)):
        dataset = replace(dataset, extras={group: levels[group]})
    if not context.seeks_labels:
        return dataset
    if any(own := list(map(entries.get, ids))):
        return with_entries(dataset, own, context)
    return with_folder_labels(dataset, Path(source).stem, context)
