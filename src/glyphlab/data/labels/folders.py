"""What the folders that pictures lie in say about them: their split, their class, their group."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import takewhile

import numpy as np

from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.exports import NO_CLASS
from glyphlab.data.labels.values import text_array, with_names
from glyphlab.data.sources import File
from glyphlab.errors import GlyphlabError
from glyphlab.wording import counted, listed

_WRAPPERS = ("images", "image", "imgs", "img", "pictures", "photos", "data")


def picture_splits(pictures: list[File]) -> dict[File, str | None]:
    """Each picture's split. Among class folders, `train` or `valid` is one more class."""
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
    below = [path[len(shared) :] for path in folders]
    classes = [p for p in below if p and not names.split_of(*p) and p[-1].lower() not in _WRAPPERS]
    if classes and len(set(map(len, below))) == 1:
        return dict.fromkeys(folders, names.split_of(*shared))
    return {path: names.split_of(*path) for path in folders}


def folder_levels(ids: list[str], depth: int | None = None) -> dict[str, np.ndarray]:
    """Each picture's folder at the first `depth` levels where they differ: `folder1` and so on."""
    levels = zip(*(path.split("/")[:-1][:depth] for path in ids), strict=False)
    varied = (level for level in levels if len(set(level)) > 1)
    return {f"folder{number}": text_array(level) for number, level in enumerate(varied, 1)}


def with_folder_labels(dataset: Dataset, archive: str, context: LoadContext) -> Dataset:
    """`dataset` labelled by the folders in its ids. `archive` is the name of what was given."""
    ids = np.asarray(dataset.ids)
    folders = [tuple(path.split("/")[:-1]) for path in ids.tolist()]
    depth = Counter(map(len, folders)).most_common(1)[0][0]
    if depth == 0 and len(set(folders)) < 3:
        return dataset
    depth = depth or 1
    if len({path for path in folders if len(path) < depth}) > 1:
        depth = min(len(path) for path in folders if path)  # Only some classes have subfolders.
    kept = np.array([len(path) >= depth for path in folders])
    if not kept.all():
        outside = f"left out {listed(ids[~kept])}, which is in no class folder"
        dataset, ids = dataset.take(kept).noting(outside), ids[kept]
    if not (varied := folder_levels(ids.tolist(), depth)):
        lone = ids[0].split("/")[depth - 1]
        wrappers = (*_WRAPPERS, names.bare(archive) or None)
        if names.bare(lone) in wrappers or names.split_of(lone):  # It is not the pictures' class.
            return dataset
        varied = {"folder1": np.full(len(ids), lone)}
    label, group = context.options.label_column, context.options.group_column
    chosen = [label] if label in varied else [n for n in varied if n != group] or list(varied)
    if len(chosen) > 1:
        kinds = "; ".join(f"{n} is {listed(dict.fromkeys(v), 3)}" for n, v in varied.items())
        raise GlyphlabError(
            f"The pictures of {dataset.source} lie in folders within folders: {kinds}. Say which "
            f"are the classes, with --label-column {' or --label-column '.join(chosen)}."
        )
    labels = varied.pop(chosen[0])
    if (unfiled := np.isin(labels, list(NO_CLASS))).all():
        return dataset
    dataset = replace(dataset, extras=varied).noting("labels from the names of the folders")
    if unfiled.any():
        dataset = dataset.take(~unfiled).noting(
            f"left out {counted(int(unfiled.sum()), 'picture')} in {labels[unfiled][0]}, which is "
            "no class"
        )
    return with_names(_noting_copies(dataset, labels[~unfiled]), labels[~unfiled].tolist())


def _noting_copies(dataset: Dataset, labels: np.ndarray) -> Dataset:
    """A tool that exports class folders copies a picture into the folder of each of its labels."""
    folders: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    for path, label, image in zip(
        np.asarray(dataset.ids).tolist(), labels.tolist(), dataset.images, strict=True
    ):
        folders[path.rpartition("/")[2], hash(image.tobytes())][label] = path
    several = [" = ".join(paths.values()) for paths in folders.values() if len(paths) > 1]
    if not several:
        return dataset
    return dataset.noting(
        f"{counted(len(several), 'picture')} with several labels, as copies in several class "
        f"folders: {listed(several, 2)}. A model gives one answer for a picture, so keep one copy"
    )
