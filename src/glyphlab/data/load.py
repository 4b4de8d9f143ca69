"""From any source to a Dataset."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from glyphlab.data.catalog.named import DIGIT_SETS, NAMED, read_named
from glyphlab.data.colours import differing_only_in_hue, in_channels
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import as_array, from_array, from_named_arrays, labelled
from glyphlab.data.formats.discovery import read_path
from glyphlab.data.formats.frames import from_frame
from glyphlab.data.formats.hugging_face import from_hugging_face, is_hugging_face
from glyphlab.data.formats.picture_sets import from_files, open_all, pages_of
from glyphlab.data.formats.torch_sets import from_examples, holds_examples
from glyphlab.data.joining import merge, with_test
from glyphlab.data.labels.lists import with_label_file
from glyphlab.data.labels.values import class_names_for, text_array
from glyphlab.data.matching import Template, resized
from glyphlab.data.options import LoadOptions, parse_colour, parse_range, parse_size
from glyphlab.data.sources import files_in, on_disk
from glyphlab.errors import GlyphlabError, did_you_mean
from glyphlab.files import exists, is_file, user_path
from glyphlab.imaging.spec import ImageSpec
from glyphlab.wording import listed, quoted

_DIGIT_NAMES: dict[int | str, str] = {digit: str(digit) for digit in range(10)}


def load_data(
    source: Any,
    *more: Any,
    labels: Any = None,
    size: str | int | Sequence[int] | None = None,
    colour: str | bool | None = "auto",
    label_column: str | int | None = None,
    pixel_range: str | Sequence[float] | None = None,
    class_names: Any = None,
    groups: Any = None,
    expect: tuple[int, ...] | None = None,
    like: Template | None = None,
    faults: list[str] | None = None,
    unreadable: list[str] | None = None,
) -> Dataset:
    """Read images, with their labels if there are any. Several sources are merged.

    Parameters
    ----------
    source : a file, a folder or a zip; a name such as `mnist`; a Dataset; an array, a tensor, a
        DataFrame or a list of PIL images; a dict of arrays; a tuple (images, labels); a PyTorch
        data set or loader; or a Hugging Face `Dataset` or `DatasetDict`
    labels : a file or a sequence with a label for each image
    size : "HxW" or (height, width): the shape of flat rows, and the size to bring images to.
        Flat rows in colour are "HxWx3", or "3xHxW" if they hold one channel after the other.
    colour : "yes", "no", or "auto", which keeps it for photos and makes writing grey
    label_column : a column's name or number from 1, "first" or "last"; "none" reads no labels
    pixel_range : "LOW:HIGH" or (low, high), if the scale is not 0-255, 0-1 or -1 to 1
    class_names : names to show: a list, a dict by label, a file, or "letters"
    groups : if this names a column, it is kept in `extras` and never taken for anything else
    expect : the shape of the images that these will be compared with. It settles flat rows and is
        the size that pictures are brought to; arrays of another size stay as they are. These
        images may then lack the `label_column`, which is taken to be meant for those.
    like : the same with a convention to bring pictures to, such as `model.template`. Without
        one, raw pictures of writing become white on black, centred and of one size.
    faults : a list. Bad cells, rows and pictures are described in it, and reading carries on.
    unreadable : the same for pictures alone
    """
    shape, planar = (None, False) if size is None else parse_size(size)
    options = LoadOptions(
        size=shape,
        planar=planar,
        label_column=None if label_column is None else str(label_column).strip(),
        group_column=groups if isinstance(groups, str) else None,
        pixel_range=None if pixel_range is None else parse_range(pixel_range),
    )
    spec = like.convention.spec if like else ImageSpec(*expect) if expect else None
    channels = parse_colour(colour) if spec is None else spec.channels
    context = LoadContext(
        options, spec, like, faults, unreadable, borrowed=expect is not None, channels=channels
    )
    sources = [item for given in (source, *more) for item in _listed_sources(given)]
    dataset = _read_labelled(sources, labels, context)
    if pair := differing_only_in_hue(dataset):
        again = replace(context, channels=3, unreadable=None if unreadable is None else [])
        dataset = _read_labelled(sources, labels, again).noting(
            "kept the colours, since {} and {} differ in nothing else".format(*pair)
            + " (--colour no makes them grey)"
        )
    elif dataset.tints is not None:
        dataset = replace(dataset, tints=None)
    if class_names is None or dataset.labels is None:
        return dataset
    names = class_names_for(class_names, dataset.labels)
    test = None if dataset.test is None else replace(dataset.test, class_names=names)
    return replace(dataset, class_names=names, test=test)


def _read_labelled(sources: list[Any], labels: Any, context: LoadContext) -> Dataset:
    dataset = _read_all(sources, replace(context, labels_apart=labels is not None))
    return dataset if labels is None else _relabelled(dataset, labels, context)


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_pair(source: Any) -> bool:
    return isinstance(source, tuple) and len(source) == 2


def _listed_sources(source: Any) -> Sequence[Any]:
    several = isinstance(source, list) and all(
        _is_path(s) or isinstance(s, Dataset) for s in source
    )
    return source if several and source else [source]


def _read_all(sources: list[Any], context: LoadContext) -> Dataset:
    if len(sources) > 1 and all(_is_path(s) and is_file(s) for s in sources):
        files = [replace(on_disk(s), parts=(os.fspath(s),)) for s in sources]
        if all(file.named_kind in ("picture", "pdf") for file in files):  # One set, so one size.
            return from_files(pages_of(files), listed(file.name for file in files), context)
    parts: dict[int, Dataset] = {}
    # Pictures are brought to the convention of the other sources, so those are read first.
    order = sorted(range(len(sources)), key=lambda at: len(sources) > 1 and _raw(sources[at]))
    for at in order:
        source = sources[at]
        part = resized(_read(source, context), context.options.size)
        part = in_channels(part, context.channels or part.spec.channels)
        if len(sources) > 1:
            if not context.wants_labels:
                part = replace(part, labels=None)
            if part.source in DIGIT_SETS:  # So that a 1 is not merged with a set in which 1 is A.
                part = replace(part, class_names=part.class_names or _DIGIT_NAMES)
            if part.from_pictures and part.ids is not None and part.source not in part.ids:
                part = replace(part, ids=text_array([f"{part.source}/{at}" for at in part.ids]))
            context = context.following(part)
        parts[at] = part
    return merge([parts[at] for at in sorted(parts)])


def _raw(source: Any) -> bool:
    """Whether a source is mostly picture files, by their names."""
    if not _is_path(source) or not exists(source):
        return False
    path = user_path(source)
    files = files_in(path) or ([on_disk(path)] if path.is_file() else [])
    return 2 * sum(file.named_kind == "picture" for file in files) > len(files)


def _read(source: Any, context: LoadContext) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if _is_path(source):
        return _read_file_or_name(os.fspath(source), context)
    if _is_pair(source):
        if all(map(_is_pair, source)):  # Two splits, as Keras gives them.
            first = _read(source[0], context)
            return with_test(first, _read(source[1], context.second_split(first)))
        images, labels = source
        dataset = _read(images, replace(context, labels_apart=True))
        return dataset if labels is None else _relabelled(dataset, labels, context)
    if is_hugging_face(source):
        return from_hugging_face(source, context)
    if isinstance(source, Mapping):
        arrays = {str(key): partial(as_array, value, str(key)) for key, value in source.items()}
        return from_named_arrays(arrays, "the dict", context)
    if hasattr(source, "columns") and hasattr(source, "to_numpy"):
        return from_frame(source, context)
    items = source if isinstance(source, list) else [source]
    if items and all(hasattr(item, "getexif") for item in items):
        pictures = [(f"picture {at}", item) for at, item in enumerate(items, 1)]
        return open_all(pictures, "the pictures", context)[0]
    if holds_examples(source):
        return from_examples(source, context)
    return from_array(as_array(source, "the array"), "the array", context)


def _read_file_or_name(name: str, context: LoadContext) -> Dataset:
    path = user_path(name)
    if exists(name):
        return read_path(path, context)
    known = name.lower().replace("_", "-")
    if known in NAMED:
        return read_named(known)
    if path.suffix or len(path.parts) > 1:
        beside = next(os.walk(path.parent), ("", [], []))[2]
        raise GlyphlabError(f"{name} does not exist.{did_you_mean(path.name, beside)}")
    hint = did_you_mean(known, NAMED)
    if "sign" in known:
        hint = " Sign Language MNIST has no public address: give Kaggle's zip or CSV files."
    raise GlyphlabError(
        f"{quoted(name)} is not a file, a folder or a named data set ({', '.join(NAMED)}).{hint}"
    )


def _relabelled(dataset: Dataset, labels: Any, context: LoadContext) -> Dataset:
    if _is_path(labels):
        result = with_label_file(dataset, on_disk(labels), context)
    else:
        result = labelled(dataset, as_array(labels, "the labels"), "the list of labels", context)
    return result if dataset.test is None else with_test(result, dataset.test)
