"""From many pictures to one array, and from their folders to labels."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.data import names
from glyphlab.data.dataset import Dataset
from glyphlab.data.labels import text_array, with_labels
from glyphlab.data.options import Reading, Size
from glyphlab.data.sources import MAX_UNPACKED, File
from glyphlab.data.wording import counted, listed, shown_size
from glyphlab.errors import GlyphlabError

USUAL_SIZE = (28, 28)
_LARGEST_KEPT = 128 * 128  # Pixels. Larger pictures are photos or scans, not yet samples.
_SIZES_SAMPLED = 15

Picture = tuple[str, Any]  # A name for messages, and a File, a picture file's bytes or a PIL image.


def _open(picture: Picture, at_least: int) -> np.ndarray:
    from glyphlab.pictures.opening import open_picture

    name, content = picture
    if not isinstance(content, File):
        encoded = content is None or isinstance(content, bytes)
        return open_picture(io.BytesIO(content or b"") if encoded else content, name, at_least)
    with content.open() as stream:
        return open_picture(stream, name, at_least)


def _own_size(pictures: Sequence[Picture]) -> Size:
    """The size of most of the pictures, if they have one and it is small."""
    sizes: Counter[Any] = Counter()
    for at in np.unique(np.linspace(0, len(pictures) - 1, _SIZES_SAMPLED).astype(int)):
        try:
            sizes[_open(pictures[at], at_least=256).shape] += 1
        except GlyphlabError:
            continue  # It is reported in its turn.
    for size, count in sizes.items():
        if 2 * count > sizes.total() and size[0] * size[1] <= _LARGEST_KEPT:
            return size
    return USUAL_SIZE


def open_all(
    pictures: Sequence[Picture], source: str, reading: Reading
) -> tuple[Dataset, list[int]]:
    """The pictures at one size, and the positions of those that could be opened."""
    from glyphlab.pictures.opening import resize

    size = reading.size or reading.expect or _own_size(pictures)
    images = blank_images(len(pictures), size, source)
    opened: list[int] = []
    resized = 0
    with progress.task("Opening pictures", len(pictures)) as task:
        for at, picture in enumerate(pictures):
            try:
                image = _open(picture, at_least=4 * max(size))
            except GlyphlabError as error:
                reading.fault(str(error))
            else:
                images[len(opened)] = resize(image, size)
                opened.append(at)
                resized += image.shape != size
            task.advance()
    if not opened:
        raise GlyphlabError(f"None of the pictures of {source} can be opened.")
    dataset = Dataset(images[: len(opened)], source=source)
    if resized:
        choice = "" if reading.size or reading.expect else " (--size chooses another)"
        dataset = dataset.noting(
            f"brought {counted(resized, 'picture')} to {shown_size(size)}{choice}"
        )
    return dataset, opened


def blank_images(count: int, size: Size, source: str) -> np.ndarray:
    """Room for `count` images, within the limit on unpacked size."""
    if count * size[0] * size[1] > MAX_UNPACKED:
        raise GlyphlabError(
            f"{source}: {count:,} images of {shown_size(size)} are over the limit of "
            f"{MAX_UNPACKED / 2**30:g} GiB. Choose a smaller --size."
        )
    return np.empty((count, *size), np.uint8)


def from_files(files: Sequence[File], source: str, reading: Reading) -> Dataset:
    """Unlabelled images, whose ids are the files' paths inside `source`."""
    dataset, opened = open_all([(file.name, file) for file in files], source, reading)
    paths = ("/".join(files[at].parts) for at in opened)
    ids = text_array([path.encode(errors="backslashreplace").decode() for path in paths])
    return replace(dataset, ids=ids, id_name="file", from_pictures=True)


def with_folder_labels(dataset: Dataset, archive: str, reading: Reading) -> Dataset:
    """`dataset` labelled by the folders in its ids. `archive` is the name of what was given."""
    assert dataset.ids is not None
    folders = [path.split("/")[:-1] for path in dataset.ids.tolist()]
    depth = Counter(map(len, folders)).most_common(1)[0][0]
    if depth == 0 and len({tuple(path) for path in folders}) < 3:
        return dataset
    depth = depth or 1
    if loose := [at for at, path in enumerate(folders) if len(path) < depth]:
        if len({tuple(folders[at]) for at in loose}) > 1:
            depth = min(
                len(path) for path in folders if path
            )  # Classes with and without subfolders.
        kept = np.array([len(path) >= depth for path in folders])
        if not kept.all():
            outside = listed(dataset.ids[~kept])
            dataset = dataset.take(kept).noting(f"left out {outside}, which is in no class folder")
            folders = [path for path in folders if len(path) >= depth]
    levels = [[path[level] for path in folders] for level in range(depth)]
    varied = {f"folder{n}": v for n, v in enumerate((v for v in levels if len(set(v)) > 1), 1)}
    if not varied:
        lone = levels[-1][0]
        wrapper = names.bare(lone) in (*names.IMAGES, "pictures", "photos", names.bare(archive))
        if wrapper or names.split_of(lone):
            return dataset
        varied = {"folder1": levels[-1]}
    options = [name for name in varied if name != reading.group_column]
    chosen = [reading.label_column] if reading.label_column in varied else options or list(varied)
    if len(chosen) > 1:
        kinds = "; ".join(f"{n} is {listed(dict.fromkeys(v), 3)}" for n, v in varied.items())
        raise GlyphlabError(
            f"The pictures of {dataset.source} lie in folders within folders: {kinds}. Say which "
            f"are the classes, with --label-column {' or --label-column '.join(chosen)}."
        )
    labels = varied.pop(chosen[0])
    dataset = replace(dataset, extras={name: text_array(v) for name, v in varied.items()})
    dataset = dataset.noting("labels from the names of the folders")
    return with_labels(dataset, labels, lambda row: f"{dataset.source}, {labels[row]}", reading)
