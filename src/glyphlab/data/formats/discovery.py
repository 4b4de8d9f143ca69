"""From a file of any format, or a folder or zip of them, to a Dataset."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from glyphlab.data import names
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats import picture_sets
from glyphlab.data.formats.arrays import from_array, from_named_arrays
from glyphlab.data.formats.binary import read_array
from glyphlab.data.formats.frames import read_parquet
from glyphlab.data.joining import merge, with_test
from glyphlab.data.labels.folders import picture_splits, with_folder_groups, with_folder_labels
from glyphlab.data.labels.lists import NotListed, with_label_file
from glyphlab.data.options import LoadOptions
from glyphlab.data.sources import File, in_folder, in_zip, on_disk
from glyphlab.data.tables.delimited import TextTable
from glyphlab.data.tables.roles import read_table
from glyphlab.errors import GlyphlabError
from glyphlab.wording import listed

# Downloads often hold the same images in several of these. The first that is there is read.
_PREFERRED = ("idx", "npz", "npy", "parquet", "table", "text")
_LABEL_WORDS = set(names.LABEL_ARRAYS)
_MOST_ILLUSTRATIONS = 10  # So few pictures beside a data file only illustrate it.
_NARROW = 9  # Columns.


def read_path(path: Path, options: LoadOptions) -> Dataset:
    """The images at `path`, with the labels in a file beside them if they have none."""
    if path.is_dir():
        return _read_collection(*in_folder(path), str(path), options)
    file = on_disk(path)
    dataset = read_file(file, options)
    may_pair = options.seeks_labels and set(names.words(file.base)) & set(names.IMAGES)
    if may_pair and dataset.labels is None and path.is_file():
        beside = [on_disk(other) for other in sorted(path.parent.iterdir()) if other.is_file()]
        if labels := _partner(file, _by_stem(filter(_names_labels, beside))):
            return with_label_file(dataset, labels, options)
    return dataset


def read_file(file: File, options: LoadOptions) -> Dataset:
    """The images in one file."""
    match file.kind():
        case "idx" | "npy":
            array = read_array(file)
            if array.ndim == 1 and (_names_labels(file) or file.kind() == "idx"):
                raise GlyphlabError(
                    f"{file.name} holds labels, not images. Give the file of images, and this "
                    "one with --labels."
                )
            return from_array(array, file.name, options)
        case "zip":
            with in_zip(file) as (files, hidden):
                if files and all(m.named_kind == "npy" and len(m.parts) == 1 for m in files):
                    arrays = {m.base[:-4]: partial(read_array, m) for m in files}
                    return from_named_arrays(arrays, file.name, options)
                if any(member.base == "[Content_Types].xml" for member in files):
                    raise GlyphlabError(f'{file.name} is a workbook. Save it as "CSV UTF-8".')
                return _read_collection(files, hidden, file.name, options)
        case "parquet":
            return read_parquet(file, options)
        case "picture":
            return picture_sets.from_files([replace(file, parts=(file.name,))], file.name, options)
        case "pickle":
            raise GlyphlabError(
                f"{file.name} is a pickle, which glyphlab never loads, as that could run code. "
                "Save the arrays with numpy.savez(path, images=..., labels=...)."
            )
    return read_table(TextTable(file, options), options)


def _names_labels(file: File) -> bool:
    return file.named_kind in _PREFERRED and not _LABEL_WORDS.isdisjoint(names.words(file.base))


def _stem(file: File) -> tuple[str, ...]:
    """What the names of a file of images and of its file of labels have in common."""
    name = re.sub(r"idx\d|ubyte|\.\w+$", " ", file.base, flags=re.IGNORECASE)
    return tuple(w for w in names.words(name) if w not in _LABEL_WORDS and w not in names.IMAGES)


def _by_stem(files: Iterable[File]) -> dict[tuple[str, ...], list[File]]:
    found = defaultdict(list)
    for file in files:
        found[_stem(file)].append(file)
    return found


def _partner(images: File, lists: dict[tuple[str, ...], list[File]]) -> File | None:
    same = [other for other in lists.get(_stem(images), ()) if other.name != images.name]
    return min(same, key=lambda other: other.parts[:-1] != images.parts[:-1], default=None)


def _is_narrow(file: File) -> bool:
    """Whether this is text that cannot be a table of pixels: a list, or a read-me."""
    if file.named_kind not in ("table", "text"):
        return False
    with file.open() as stream:
        lines = stream.read(2**16).splitlines()[:60]
    cells = (re.split(rb'[,;\t| "]+', re.sub(rb'"[^"]{30,}"', b"", line)) for line in lines)
    return not any(sum(bool(re.match(rb"-?\.?\d", c)) for c in row) >= _NARROW for row in cells)


def _read_collection(
    files: list[File], hidden: list[str], source: str, options: LoadOptions
) -> Dataset:
    """A folder or a zip: data files for one split or two, or else pictures."""
    pictures = [file for file in files if file.named_kind == "picture"]
    data = [file for file in files if file.named_kind in _PREFERRED]
    many = len(pictures) > _MOST_ILLUSTRATIONS
    lists = data if many else [file for file in data if _names_labels(file) or _is_narrow(file)]
    holders = _without(data, lists)
    if not holders and not pictures:  # Such as train_with_labels.csv, or very small images.
        holders = [file for file in data if not _is_narrow(file)] or data[: len(data) == 1]
    used: list[File] = []
    if holders:
        kind = next(k for k in _PREFERRED if any(file.named_kind == k for file in holders))
        holders = _without_copies([file for file in holders if file.named_kind == kind])
        main, second, _ = names.by_split(holders, lambda file: names.split_of(*file.parts))
        read = partial(_read_split, _without(lists, holders), used)
    elif pictures:
        splits = picture_splits(pictures)
        main, second, _ = names.by_split(pictures, splits.__getitem__)
        read = partial(_read_pictures, list(filter(_lists_labels, lists)), splits, main, used)
    else:
        found = f"only {listed('/'.join(file.parts) for file in files)}" if files else "no files"
        raise GlyphlabError(
            f"{source} holds {found}. Expected pictures, or CSV, IDX, .npy, .npz or Parquet files."
        )
    dataset = read(main, source, options)
    if second:
        if dataset.test is not None:
            raise GlyphlabError(f"{source} holds several test splits. Give one of its files.")
        options = options.following(dataset) if dataset.convention else options
        test = read(second, f"{source} (test split)", options.second_split(dataset.size))
        if test.from_pictures and test.labels is not None and dataset.labels is not None:
            lone = test.labels.dtype.kind == "U" and len(set(test.labels.tolist())) == 1
            if lone and test.labels[0] not in dataset.labels.astype(str):
                test = replace(test, labels=None)  # Such as test/unknown/.
        dataset = with_test(dataset, test)
    skipped = hidden + ["/".join(file.parts) for file in _without(files, main + second + used)]
    return dataset.noting(f"skipped {listed(skipped)}", about=source) if skipped else dataset


def _without(files: list[File], others: list[File]) -> list[File]:
    unwanted = set(others)
    return [file for file in files if file not in unwanted]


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


def _read_split(
    lists: list[File], used: list[File], files: list[File], source: str, options: LoadOptions
) -> Dataset:
    """The data files of one split: a single one, or numbered shards."""
    series = {re.sub(r"-of-.*|\d+", "", "/".join(file.parts)) for file in files}
    if len(series) > 1:
        raise GlyphlabError(
            f"{source} holds several data files: {listed('/'.join(f.parts) for f in files)}. "
            "Give the one that you mean, or several to merge them."
        )
    split = names.split_of(*files[0].parts)
    lists = [f for f in lists if _names_labels(f) and names.split_of(*f.parts) == split]
    partners, lone = _by_stem(lists), lists[0] if len(lists) == len(files) == 1 else None
    parts = []
    for file in files:
        part = read_file(file, options)
        labels = _partner(file, partners) or lone
        if labels and part.labels is None and options.seeks_labels:
            used.append(labels)
            part = with_label_file(part, labels, options)
        parts.append(part)
        options = replace(options, expect=options.expect or part.size)
    return replace(merge(parts), parts=())  # Shards are one source, however small the last.


def _lists_labels(file: File) -> bool:
    """Whether a table beside pictures gives their labels, by its name or its header."""
    if file.named_kind != "table" or "submission" in file.base.lower():
        return False
    with file.open() as stream:
        header = re.split(r"[,;\t\r]", stream.readline(1000).decode(errors="replace"))
    return _names_labels(file) or any(names.bare(cell) in names.LABELS for cell in header)


def _read_pictures(
    lists: list[File],
    splits: dict[File, str | None],
    main: list[File],
    used: list[File],
    files: list[File],
    source: str,
    options: LoadOptions,
) -> Dataset:
    """The pictures of one split, labelled by a list that lies with them, or by their folders."""
    dataset = with_folder_groups(picture_sets.from_files(files, source, options), options)
    if not options.wants_labels:
        return dataset
    split = splits[files[0]]
    fitting = [split, None] if split else [None, "train", "test", "validation"]
    file = next((f for own in fitting for f in lists if names.split_of(*f.parts) == own), None)
    is_first_use = file not in used
    if file:
        used.append(file)
    if options.labels_apart:
        return dataset
    if file and is_first_use:
        return with_label_file(dataset, file, options)
    if file:
        # A list that has served the first split may leave out the second, whose pictures must
        # not get the labels of their namesakes.
        stems = {Path(other.base).stem for other in main}
        with suppress(NotListed):
            loosely = stems.isdisjoint(Path(own.base).stem for own in files)
            return with_label_file(dataset, file, options, loosely)
    return with_folder_labels(dataset, Path(source).stem, options)
