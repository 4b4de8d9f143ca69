"""PyTorch's data sets and loaders, and other sequences of examples, known by what they offer."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset, origins_in
from glyphlab.data.formats.arrays import as_array, from_array, labelled
from glyphlab.data.formats.picture_sets import open_all
from glyphlab.data.labels.values import text_array
from glyphlab.data.pixels import Block, to_bytes
from glyphlab.data.sources import MAX_UNPACKED
from glyphlab.errors import GlyphlabError
from glyphlab.wording import listed, quoted

_KEPT_SIDE = 350  # All examples are held until their size is chosen, so larger ones are reduced.
_WHOLE_SAMPLERS = ("SequentialSampler", "RandomSampler", "WeightedRandomSampler")


def holds_examples(source: Any) -> bool:
    """Whether `source` gives images one by one, each perhaps with its label."""
    if any(kind.__module__.startswith("torch.utils.data") for kind in type(source).__mro__):
        return True
    if hasattr(source, "shape") or not (hasattr(source, "__getitem__") and _length(source)):
        return False
    first = source[0]
    if isinstance(first, tuple | list) and len(first) == 2 and not _is_image(first[1]):
        return _is_image(first[0])
    return isinstance(first, Mapping) or hasattr(first, "getexif")


def from_examples(source: Any, context: LoadContext) -> Dataset:
    """The examples in their set's order, as its transforms give them, but not normalised."""
    examples = _Examples(*_set_and_places(source), context)
    flat, scale = to_bytes(examples.blocks, context)
    name, shapes = examples.name, examples.shapes
    if not shapes:
        raise GlyphlabError(f"{name} holds no images.")
    context = replace(context, options=replace(context.options, pixel_range=None))
    if len(set(shapes)) == 1 and not examples.reduced:
        dataset = from_array(flat.reshape(-1, *shapes[0]), name, context)
    else:
        dataset = open_all(_pictures(flat, shapes, name), name, context)[0]
    dataset = dataset.scaled_from(scale).noting(*examples.notes)
    if len(files := examples.files) == len(dataset):
        origins = origins_in(files, [0] * len(files), dataset.origins["size"])
        ids = text_array(files)
        dataset = replace(dataset, ids=ids, id_name="file", from_pictures=True, origins=origins)
    if not (context.seeks_labels and examples.labels):
        return dataset
    dataset = labelled(dataset, as_array(examples.labels, f"the labels of {name}"), name, context)
    if len(examples.classes) > 1:
        raise GlyphlabError(f"The parts of {name} have other .classes, so their labels differ.")
    classes = next(iter(examples.classes), ())
    if dataset.labels is None or not set(dataset.labels.tolist()) <= set(range(len(classes))):
        return dataset
    return dataset.with_class_list(classes)


def _length(source: Any) -> int | None:
    return len(source) if hasattr(source, "__len__") else None


def _is_image(item: Any) -> bool:
    return hasattr(item, "getexif") or len(getattr(item, "shape", ())) > 1


def _set_and_places(source: Any) -> tuple[Any, Sequence[int] | None]:
    """The set, and which of its examples are meant; None if it can only be gone through."""
    loader = source if hasattr(source, "batch_sampler") else None
    source = source if loader is None else loader.dataset
    streams = any(kind.__name__ == "IterableDataset" for kind in type(source).__mro__)
    if streams or (count := _length(source)) is None:
        return source, None
    if loader is not None:  # A sampler may choose one side of a split.
        sampler = getattr(loader.batch_sampler, "sampler", loader.batch_sampler or loader.sampler)
        if type(sampler).__name__ not in _WHOLE_SAMPLERS:
            return source, np.unique(np.hstack([np.empty(0, int), *sampler])).tolist()
    return source, range(count)


def _holders(source: Any, at: int) -> tuple[list[Any], int]:
    """The sets that an example passes through, outermost first, and its place in the last."""
    if hasattr(source, "cumulative_sizes"):
        part = bisect_right(source.cumulative_sizes, at)
        inner, at = source.datasets[part], at - [0, *source.cumulative_sizes][part]
    elif hasattr(source, "indices") and hasattr(source, "dataset"):
        inner, at = source.dataset, int(source.indices[at])
    else:
        return [source], at
    holders, at = _holders(inner, at)
    return [source, *holders], at


def _steps(transform: Any) -> list[Any]:
    """What a transform, a Compose or a Sequential does, in order."""
    inner = getattr(transform, "transforms", None) or getattr(transform, "children", tuple)()
    return list(chain.from_iterable(map(_steps, inner))) or [transform]


def _normalises(step: Any) -> bool:
    """A transform that adds noise has a mean and a std too."""
    named = any("normali" in kind.__name__.lower() for kind in type(step).__mro__)
    return named and hasattr(step, "mean") and hasattr(step, "std")


def _restored(image: np.ndarray, normaliser: Any) -> np.ndarray:
    """As before `normaliser`. A tensor that was flattened holds one channel after the other."""
    std, mean = np.broadcast_arrays(np.ravel(normaliser.std), np.ravel(normaliser.mean))
    if image.ndim == 1:
        std, mean = (values.repeat(len(image) // len(values)) for values in (std, mean))
    return np.asarray(image * std + mean)


@dataclass
class _Examples:
    """Goes through a set for its pixels, and keeps what else it learns on the way."""

    source: Any
    places: Sequence[int] | None
    context: LoadContext
    shapes: list[tuple[int, ...]] = field(default_factory=list)
    labels: list[Any] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    classes: set[tuple[str, ...]] = field(default_factory=set)
    notes: dict[str, None] = field(default_factory=dict)
    reduced: bool = False
    _normalisers: dict[int, list[Any]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"the {type(self.source).__name__}"

    def blocks(self) -> Iterator[Block]:
        self.shapes, self.labels, self.files = [], [], []  # The blocks may be asked for twice.
        waiting: list[np.ndarray] = []
        total = held = 0
        with progress.task("Reading examples", len(self.places or ())) as task:
            for image in self._images():
                waiting.append(image)
                self.shapes.append(image.shape)
                if (total := total + image.size) > MAX_UNPACKED:
                    raise GlyphlabError(
                        f"{self.name} gives over {MAX_UNPACKED / 2**30:g} GiB of pixels, the "
                        "limit. Have its transform make the images smaller."
                    )
                if total - held > 2**18:
                    yield self._block(waiting)
                    waiting, held = [], total
                task.advance()
        if waiting:
            yield self._block(waiting)

    def _block(self, images: list[np.ndarray]) -> Block:
        values, ends = np.concatenate(images, axis=None), list(accumulate(i.size for i in images))
        return Block(values[None], partial(self._cell, values, ends, len(self.shapes) - len(ends)))

    def _cell(self, values: np.ndarray, ends: list[int], start: int, _: int, pixel: int) -> str:
        return f"{self.name}, at [{start + bisect_right(ends, pixel)}]: {quoted(values[pixel])}"

    def _images(self) -> Iterator[np.ndarray]:
        if self.places is None:
            yield from (self._image(item, [self.source]) for item in self.source)
        for place in self.places or ():
            holders, at = _holders(self.source, place)
            match getattr(holders[-1], "samples", None):
                case list(samples) if isinstance(samples[at], tuple):  # An ImageFolder's.
                    self.files += [part for part in samples[at][:1] if isinstance(part, str)]
            yield self._image(self.source[place], holders)

    def _image(self, item: Any, holders: list[Any]) -> np.ndarray:
        """(h, w), (h, w, channels) or a flat row, on the scale that it had before Normalize."""
        image, label = self._parts(item)
        if label is not None:
            self.labels.append(label.tolist() if hasattr(label, "tolist") else label)
        if hasattr(image, "getexif"):
            from glyphlab.imaging.decode import open_picture

            image = open_picture(image, channels=1 if image.mode in "1LA" else 3)
        array = as_array(image, self.name)
        if array.dtype.kind not in "biuf" or array.ndim not in (1, 2, 3) or not array.size:
            raise GlyphlabError(
                f"{self.name}, at [{len(self.shapes)}], gives {array.dtype.name} values of shape "
                f"{array.shape}. Expected one image, or a pair of an image and its label."
            )
        if array.ndim == 3 and array.shape[2] not in (1, 3, 4):
            array = np.moveaxis(array, 0, 2)
        for normaliser in chain.from_iterable(map(self._learn_about, holders)):
            array = _restored(array, normaliser)
        wanted = max([_KEPT_SIDE, *(max(spec.size) for spec in self.context.specs)])
        if array.ndim > 1 and (factor := min(array.shape[:2]) // wanted) > 1:
            import cv2

            self.reduced, small = True, array if array.dtype == np.uint8 else np.float32(array)
            array = cv2.resize(small, None, None, 1 / factor, 1 / factor, cv2.INTER_AREA)
        return array

    def _parts(self, item: Any) -> tuple[Any, Any]:
        if not isinstance(item, Mapping):
            image, label, *_ = (*item, None) if isinstance(item, tuple | list) else (item, None)
            return image, label
        keys = {names.bare(str(key)): key for key in item}
        chosen = names.bare(self.context.options.label_column or "")
        image, label = (
            next((item[keys[name]] for name in wanted if name in keys), None)
            for wanted in ((*names.IMAGES, "pixelvalues"), (chosen, *names.LABEL_ARRAYS))
        )
        if image is None:
            raise GlyphlabError(f"{self.name} gives {listed(item, 8)}, and none is called image.")
        return image, label

    def _learn_about(self, holder: Any) -> list[Any]:
        """The holder's Normalize transforms, last first. Its classes and its chance are noted."""
        if id(holder) not in self._normalisers:
            steps = _steps(getattr(holder, "transform", None))
            found = list(filter(_normalises, steps))
            self._normalisers[id(holder)] = found[::-1]
            if found:
                self.notes["undid Normalize, since a model takes plain pixels"] = None
            if drawn := [n for n in (type(step).__name__ for step in steps) if "Rand" in n]:
                note = f"took one draw of {listed(drawn)}; leave that out, as glyphlab augments"
                self.notes[note] = None
            classes = getattr(holder, "classes", None)
            if isinstance(classes, list | tuple) and not getattr(holder, "target_transform", None):
                self.classes.add(tuple(map(str, classes)))
        return self._normalisers[id(holder)]


def _pictures(flat: np.ndarray, shapes: list[tuple[int, ...]], name: str) -> list[tuple[str, Any]]:
    if any(len(shape) < 2 or shape[2:] not in ((), (1,), (3,), (4,)) for shape in shapes):
        raise GlyphlabError(f"The items of {name} differ in shape. Give them one size.")
    parts = np.split(flat, np.cumsum(list(map(np.prod, shapes)))[:-1])
    each = enumerate(zip(parts, shapes, strict=True))
    return [(f"{name}, at [{at}]", part.reshape(shape)) for at, (part, shape) in each]
