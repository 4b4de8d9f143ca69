"""Several Datasets as one: end to end, or as a training and a test split."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glyphlab.data.colours import in_channels, looks_grey
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.wording import listed


def with_test(dataset: Dataset, test: Dataset) -> Dataset:
    """`dataset` with `test` as its second split, and labels of one type in both."""
    if dataset.labels is not None and test.labels is not None:
        labels, test_labels = _alike([dataset.labels, test.labels])
        dataset, test = _retyped(dataset, labels), _retyped(test, test_labels)
    return replace(dataset, test=test)


def both_splits(dataset: Dataset) -> Dataset:
    """The images of both splits as one, labelled if both are."""
    if dataset.test is None:
        return dataset
    parts = [replace(dataset, test=None), dataset.test]
    if any(part.labels is None for part in parts):
        parts = [replace(part, labels=None) for part in parts]
    return replace(merge(parts), source=f"{dataset.source} (both splits)")


def merge(parts: Sequence[Dataset]) -> Dataset:
    """The images of all `parts` in order. Ids and extras survive if every part has them."""
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        if part.size != first.size:
            raise GlyphlabError(
                f"{first.source} has {first.spec} images, but {part.source} has {part.spec}. "
                "Bring them to one size with --size HxW."
            )
        if (part.labels is None) != (first.labels is None):
            has, lacks = (part, first) if first.labels is None else (first, part)
            raise GlyphlabError(
                f"{has.source} has labels, but {lacks.source} has none, so they cannot be merged. "
                "To have images labelled, give them to train as --predict."
            )
    parts = [in_channels(part, max(one.spec.channels for one in parts)) for part in parts]
    class_names = _shared_names(parts)
    parts = [_by_class_names(part, class_names) for part in parts]
    if all(name == str(label) for label, name in class_names.items()):
        class_names = {}
    extras = {name: _joined([part.extras.get(name) for part in parts]) for name in first.extras}
    ids = _joined([part.ids for part in parts])
    merged = Dataset(
        images=np.concatenate([part.images for part in parts]),
        origins=np.concatenate([part.origins for part in parts]),
        ids=ids,
        id_name=None if ids is None else first.id_name,
        extras={name: values for name, values in extras.items() if values is not None},
        class_names=class_names,
        source=listed(part.source for part in parts),
        notes=tuple(note for part in parts for note in part.notes),
        convention=next((part.convention for part in parts if part.convention), None),
        pixel_range=first.pixel_range,
        from_pictures=all(part.from_pictures for part in parts),
        parts=tuple((part.source, len(part)) for part in parts),
    )
    if 0 < len(grey := [part.source for part in parts if looks_grey(part)]) < len(parts):
        merged = merged.noting(
            f"the images of {listed(grey)} are grey and the others are not, which a model may "
            "learn to go by; --colour no makes all grey"
        )
    if any(part.tints is not None for part in parts):
        tints = [np.full((len(p), 6), np.nan) if p.tints is None else p.tints for p in parts]
        merged = replace(merged, tints=np.concatenate(tints))
    if (labels := _joined([part.labels for part in parts])) is not None:
        merged = _retyped(merged, labels)
    if ids is None and any(part.ids is not None for part in parts):
        merged = merged.noting("only some of these have ids, so the images are numbered instead")
    tests = [part.test for part in parts if part.test is not None]
    scored = [test for test in tests if test.labels is not None] or tests
    if left := [test.source for test in tests if test not in scored]:
        merged = merged.noting(f"left out {listed(left)}: the other test images have labels")
    return with_test(merged, merge(scored)) if tests else merged


def _shared_names(parts: Sequence[Dataset]) -> dict[int | str, str]:
    class_names: dict[int | str, str] = {}
    for part in parts:
        for label, name in part.class_names.items():
            if class_names.setdefault(label, name) != name:
                raise GlyphlabError(
                    f"Label {label} is {name} in {part.source}, but {class_names[label]} in an "
                    "earlier source. Merging them would mix different classes."
                )
    return class_names


def _by_class_names(part: Dataset, class_names: dict[int | str, str]) -> Dataset:
    """`part` with each text as the label that it names: a folder `A` joins the class A."""
    if part.test is not None:
        part = replace(part, test=_by_class_names(part.test, class_names))
    if not class_names or part.class_names or part.labels is None or part.labels.dtype.kind == "i":
        return part
    known = {name: label for label, name in class_names.items()} | {str(k): k for k in class_names}
    texts = part.labels.tolist()
    named = [text for text in dict.fromkeys(texts) if str(known.get(text, text)) != text]
    if not named:
        return part
    labels = [known.get(text, text) for text in texts]
    whole = all(isinstance(label, int) for label in labels)
    part = replace(part, labels=np.array(labels if whole else list(map(str, labels))))
    return part.noting(f"took {listed(named)} for the classes with those names")


def _retyped(dataset: Dataset, labels: np.ndarray) -> Dataset:
    """`dataset` with `labels`. If they have become text, so do the keys of its class names."""
    names = dataset.class_names
    if labels.dtype.kind in "UO":
        names = {str(label): name for label, name in names.items()}
    return replace(dataset, labels=labels, class_names=names)


def _alike(arrays: list[np.ndarray]) -> list[np.ndarray]:
    """All as text if any is: 7 in one file is the `7` of another that also has `x`."""
    if all(array.dtype.kind in "biuf" for array in arrays):
        return arrays
    return [a if a.dtype.kind in "UO" else np.array(list(map(str, a.tolist()))) for a in arrays]


def _joined(arrays: list[np.ndarray | None]) -> np.ndarray | None:
    present = [array for array in arrays if array is not None]
    return np.concatenate(_alike(present)) if len(present) == len(arrays) else None
