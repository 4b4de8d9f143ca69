"""From arrays of images, alone or with others under names as in an .npz file, to a Dataset."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from glyphlab.cores import slices
from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.joining import with_test
from glyphlab.data.labels.values import as_texts, text_array, with_labels
from glyphlab.data.pixels import Block, Range, to_bytes
from glyphlab.data.stacks import from_stack
from glyphlab.data.tables.roles import read_table
from glyphlab.data.tables.table import ColumnTable
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.spec import as_stack
from glyphlab.wording import counted, listed, quoted

Loaders = Mapping[str, Callable[[], np.ndarray]]


def as_array(values: Any, source: str) -> np.ndarray:
    """A NumPy array from a sequence, a Series, a sparse matrix or a tensor on any device."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() else values
    try:
        return np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError as error:
        raise GlyphlabError(
            f"The items of {source} differ in shape. Give them one size."
        ) from error


def from_array(array: np.ndarray, source: str, context: LoadContext) -> Dataset:
    """Images from (n, h, w), the same with a channel axis, flat rows, or one image."""
    if array.size == 0:
        raise GlyphlabError(f"{source} holds no images.")
    flat, array = array.ndim <= 2, as_stack(array, *context.specs)
    if array.ndim == 2 and array.shape[1] <= 2**16:  # Perhaps a table, with labels at one end.
        return read_table(ColumnTable(source, None, list(array.T)), context)
    images, scale = stack_to_bytes(array, source, context)
    return from_stack(images, source, context, flat).scaled_from(scale)


def stack_to_bytes(
    array: np.ndarray, source: str, context: LoadContext
) -> tuple[np.ndarray, Range | None]:
    """Bytes of the same shape, from (n, h, w) numbers with any channels last; and their scale."""
    shaped = array.size and array.ndim >= 3 and array.shape[3:] in ((), (1,), (3,), (4,))
    if array.dtype.kind not in "biuf" or not shaped:
        raise GlyphlabError(
            f"{source} holds {array.dtype.name} values of shape {array.shape}. Expected numbers "
            "of shape (images, height, width), with or without channels, or (images, pixels)."
        )
    if array.dtype != np.uint8 or context.options.pixel_range or _two_tone(array):
        flat, scale = to_bytes(partial(_blocks, array, source), context)
        return flat.reshape(array.shape), scale
    return array, None


def _two_tone(array: np.ndarray) -> bool:
    return bool(array[:1].max() <= 1 and array.max() == 1)


def _blocks(array: np.ndarray, source: str) -> Iterator[Block]:
    def cell(start: int, row: int, pixel: int) -> str:
        at = (start + row, *map(int, np.unravel_index(pixel, array.shape[1:])))
        return f"{source}, at [{', '.join(map(str, at))}]: {quoted(array[at])}"

    for rows in slices(len(array), max(1, 2**18 // array[0].size)):
        yield Block(array[rows].reshape(-1, array[0].size), partial(cell, rows.start))


def one_each(values: np.ndarray, source: str, dataset: Dataset) -> np.ndarray:
    """(n,) values for the images of `dataset`, from (n,), a column, a row, or one-hot rows."""
    if values.ndim == 2 and 1 not in values.shape and values.dtype.kind in "biuf":
        if ((values != 0).sum(axis=1) == 1).all() and (values.sum(axis=1) == 1).all():
            values = values.argmax(axis=1)
    elif values.size in (1, *values.shape) and len(values.shape) != 1:
        values = values.ravel() if values.size == len(dataset) else values
    if values.shape != (len(dataset),):
        found = counted(len(values), "value") if values.ndim == 1 else f"shape {values.shape}"
        raise GlyphlabError(
            f"{source} has {found}, but {dataset.source} has {counted(len(dataset), 'image')} "
            f"of {dataset.spec}. Expected one value for each image."
        )
    return values


def labelled(dataset: Dataset, values: np.ndarray, source: str, context: LoadContext) -> Dataset:
    """`dataset` with an array of labels."""
    values = one_each(values, source, dataset)
    return with_labels(dataset, values, lambda row: f"{source}, at [{row}]", context)


def from_named_arrays(arrays: Loaders, source: str, context: LoadContext) -> Dataset:
    """Images, labels and other values by their usual names, for one split or two."""
    main, second, rest = names.by_split(arrays, names.split_of)
    dataset = _one_split({key: arrays[key] for key in main}, source, context)
    if rest:
        dataset = dataset.noting(f"left out {listed(rest)}")
    if not second:
        return dataset
    context = context.second_split(dataset)
    test = _one_split({key: arrays[key] for key in second}, f"{source} (test split)", context)
    return with_test(dataset, test)


def _one_split(arrays: Loaders, source: str, context: LoadContext) -> Dataset:
    keys = {names.without_split(key): key for key in arrays}

    def take(*wanted: str | None) -> str | None:
        """Remove the array with a wanted name, or else with that word in its name."""
        exact = (k for w in wanted if w for k in keys if names.bare(k) == names.bare(w))
        partly = (k for w in wanted if len(wanted) > 1 for k in keys if w in names.words(k))
        short = next(chain(exact, partly), None)
        return None if short is None else keys.pop(short)

    chosen = context.options.label_column
    group, label = take(context.options.group_column), take(chosen)
    if chosen and context.seeks_labels and not (label or context.borrowed):
        raise GlyphlabError(f"{source} has no array {chosen}. It has: {listed(arrays, 8)}.")
    label = label or take(*names.LABEL_ARRAYS, "arr_1")
    image = take(*names.IMAGES, "arr_0")
    if image is None and len(keys) == 1:
        image = keys.popitem()[1]
    if image is None:
        raise GlyphlabError(
            f"{source} holds the arrays {listed(arrays, 8) or '(none)'}, and none is named as "
            "images. Expected images and labels, or x_train, y_train, x_test and y_test."
        )
    dataset = from_array(arrays[image](), source, context)
    if group:
        keys[names.without_split(group)] = group
    extras, skipped = {}, []
    for short, key in keys.items():
        try:
            extras[short] = one_each(arrays[key](), key, dataset)
        except GlyphlabError:
            if key == group:
                raise
            skipped.append(key)
    if id_name := next((short for short in extras if names.bare(short) in names.IDS), None):
        dataset = replace(dataset, ids=text_array(as_texts(extras[id_name])), id_name=id_name)
        if keys[id_name] != group:
            del extras[id_name]
    said = f"images in {image}" + (f"; labels in {label}" if label else "")
    said += f"; other values: {listed(extras)}" if extras else ""
    said += f"; left out {listed(skipped)}" if skipped else ""
    dataset = replace(dataset, extras=dataset.extras | extras).noting(said)
    if label is None or not context.wants_labels:
        return dataset
    return labelled(dataset, arrays[label](), f"{source}, array {label}", context)
