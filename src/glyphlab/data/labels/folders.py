"""What the folders that pictures lie in say about them: their split, their class, their group."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

import numpy as np

from glyphlab.data import names
from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.values import text_array, with_labels
from glyphlab.data.options import LoadOptions
from glyphlab.data.sources import File
from glyphlab.errors import GlyphlabError
from glyphlab.wording import listed

_WRAPPERS = ("images", "image", "imgs", "img", "pictures", "photos", "data")


def picture_splits(pictures: list[File]) -> dict[File, str | None]:
    """Each picture's split. Among class folders, `train` or `test` is one more class."""
    splits = _folder_splits({file.parts[:-1] for file in pictures})
    return {file: splits[file.parts[:-1]] for file in pictures}


def _folder_splits(folders: set[tuple[str, ...]]) -> dict[tuple[str, ...], str | None]:
    for level in range(max(map(len, folders))):
        siblings = {path[level] for path in folders if len(path) > level}
        found = [split for name in siblings if (split := names.split_of(name))]
        if len(set(found)) > 1 and 2 * len(found) > len(siblings):  # Classes lie below this.
            return {path: names.split_of(*path[: level + 1]) for path in folders}
    levels = map(set, zip(*folders, strict=False))
    shared = [level.pop() for level in takewhile(lambda level: len(level) == 1, levels)]
    unnamed = [path for path in folders if not names.split_of(*path[len(shared) :])]
    if len(unnamed) > 1 and len(set(map(len, folders))) == 1:
        return dict.fromkeys(folders, names.split_of(*shared))
    return {path: names.split_of(*path) for path in folders}


def _folders(dataset: Dataset) -> list[list[str]]:
    assert dataset.ids is not None
    return [path.split("/")[:-1] for path in dataset.ids.tolist()]


def _varied_levels(folders: list[list[str]], depth: int) -> dict[str, list[str]]:
    """Each picture's folder at the levels where they differ, as `folder1` and so on."""
    levels = ([path[level] for path in folders] for level in range(depth))
    return {f"folder{n}": v for n, v in enumerate((v for v in levels if len(set(v)) > 1), 1)}


def with_folder_groups(dataset: Dataset, options: LoadOptions) -> Dataset:
    """`dataset` with the level that --groups names, for pictures that are labelled otherwise."""
    folders = _folders(dataset)
    varied = _varied_levels(folders, min(map(len, folders)))
    if (name := options.group_column) not in varied:
        return dataset
    return replace(dataset, extras={name: text_array(varied[name])})


def with_folder_labels(dataset: Dataset, archive: str, options: LoadOptions) -> Dataset:
    """`dataset` labelled by the folders in its ids. `archive` is the name of what was given."""
    folders = _folders(dataset)
    depth = Counter(map(len, folders)).most_common(1)[0][0]
    if depth == 0 and len(set(map(tuple, folders))) < 3:
        return dataset
    depth = depth or 1
    if len({tuple(path) for path in folders if len(path) < depth}) > 1:
        depth = min(len(path) for path in folders if path)  # Only some classes have subfolders.
    kept = np.array([len(path) >= depth for path in folders])
    if dataset.ids is not None and not kept.all():
        outside = listed(dataset.ids[~kept])
        dataset = dataset.take(kept).noting(f"left out {outside}, which is in no class folder")
        folders = [path for path in folders if len(path) >= depth]
    varied = _varied_levels(folders, depth)
    if not varied:
        if _is_wrapper(lone := folders[0][depth - 1], archive):
            return dataset
        varied = {"folder1": [lone] * len(folders)}
    levels = [name for name in varied if name != options.group_column]
    chosen = [options.label_column] if options.label_column in varied else levels or list(varied)
    if len(chosen) > 1:
        kinds = "; ".join(f"{n} is {listed(dict.fromkeys(v), 3)}" for n, v in varied.items())
        raise GlyphlabError(
            f"The pictures of {dataset.source} lie in folders within folders: {kinds}. Say which "
            f"are the classes, with --label-column {' or --label-column '.join(chosen)}."
        )
    labels = varied.pop(chosen[0])
    dataset = replace(dataset, extras={name: text_array(v) for name, v in varied.items()})
    dataset = dataset.noting("labels from the names of the folders")
    return with_labels(dataset, labels, lambda row: f"{dataset.source}, {labels[row]}", options)


def _is_wrapper(folder: str, archive: str) -> bool:
    """Whether the only folder merely holds the pictures, and is not their class."""
    name = names.bare(folder)
    return bool(name and (name in (*_WRAPPERS, names.bare(archive)) or names.split_of(folder)))
