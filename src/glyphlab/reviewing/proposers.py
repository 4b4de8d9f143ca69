"""Three ways to propose labels: reading rows, classifying symbols, and grouping look-alikes."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from glyphlab import cores
from glyphlab.data.labels.values import as_texts
from glyphlab.data.picture_inputs import pixels_for, pixels_of
from glyphlab.data.sources import File
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.hues import tint_of
from glyphlab.inference import Model
from glyphlab.reading.options import ReadOptions

UNREADABLE = "unreadable"
_POOL, _FIRST_LOOK = 1500, 150  # Pictures that are clustered together.
_UNLIKE_HUE = 100  # Levels.


class Proposal(NamedTuple):
    """Pictures of one `group` share a screen. Without a model, `text` is None."""

    text: str | None = None
    confidence: float = 0.0
    status: str = ""
    reason: str = ""
    group: str = ""


class Proposer(Protocol):
    def parts(self, count: int) -> list[slice]:
        """Which of so many pictures to give to `propose` together."""

    def propose(self, pictures: Sequence[File]) -> list[Proposal]: ...


def proposer_for(
    model: Model | None, rows: bool, pattern: str | None, used: Collection[str]
) -> Proposer:
    """`used` are the labels that the folder has so far."""
    if pattern is not None and not (model and rows):
        raise GlyphlabError("--pattern is for a model that reads rows. Give one, and --rows.")
    if model is None:
        return _Nothing() if rows else _LookAlikes()
    return _Rows(model, pattern) if rows else _Symbols(model, class_labels(model, used))


def class_labels(model: Model, used: Collection[str]) -> list[str]:
    """The model's classes as the folder writes them: by their labels, or their display names."""
    spellings = as_texts(model.classes), model.class_names
    return max(spellings, key=lambda own: len(set(own).intersection(used)))


class _Nothing:
    def parts(self, count: int) -> list[slice]:
        return [slice(count)]

    def propose(self, pictures: Sequence[File]) -> list[Proposal]:
        return [Proposal()] * len(pictures)


class _Rows:
    def __init__(self, model: Model, pattern: str | None) -> None:
        self._reader = model.recognizer(ReadOptions(pattern=pattern))

    def parts(self, count: int) -> list[slice]:
        return cores.slices(count, 1)

    def propose(self, pictures: Sequence[File]) -> list[Proposal]:
        try:
            readings = self._reader.read([pixels_of(p, self._reader.channels) for p in pictures])
        except GlyphlabError as error:
            return [_failed(error)] * len(pictures)
        # A list of labels has a line for each picture.
        return [
            Proposal(" ".join(r.text.split()), r.confidence, r.status, r.reason) for r in readings
        ]


@dataclass(frozen=True)
class _Symbols:
    model: Model
    labels: list[str]

    def parts(self, count: int) -> list[slice]:
        return cores.slices(count, 16)

    def propose(self, pictures: Sequence[File]) -> list[Proposal]:
        template, images, proposals = self.model.template, {}, {}
        for at, picture in enumerate(pictures):
            try:
                images[at] = pixels_for(template, picture)
            except GlyphlabError as error:
                proposals[at] = _failed(error)
        if images:
            found = self.model.classifier.judge(np.array(list(images.values())))
            texts = [self.labels[column] for column in found.probabilities.argmax(axis=1)]
            each = images, texts, found.confidence.tolist(), found.status.tolist()
            for at, text, confidence, status in zip(*each, strict=True):
                proposals[at] = Proposal(text, confidence, status, group=text)
        return [proposals[at] for at in range(len(pictures))]


class _LookAlikes:
    """Ward's clusters of the default recipe's features. The confidence is how typical one is.

    Those features are slow to import, and a large folder was slow to list. So its first screen
    comes from a first look at the pixels of a few pictures, which are then taken again.
    """

    _large = False

    def parts(self, count: int) -> list[slice]:
        self._large = count > _POOL
        size = math.ceil(count / math.ceil(count / _POOL))
        return [slice(_FIRST_LOOK)] * self._large + cores.slices(count, size)

    def propose(self, pictures: Sequence[File]) -> list[Proposal]:
        from glyphlab.data.context import LoadContext
        from glyphlab.data.formats.picture_sets import open_all
        from glyphlab.data.matching import convention_of

        proposals = [Proposal(status=UNREADABLE, reason="it cannot be opened")] * len(pictures)
        try:
            data, opened = open_all([(p.name, p) for p in pictures], "", LoadContext(faults=[]))
        except GlyphlabError:
            return proposals
        if self._large and len(pictures) == _FIRST_LOOK:
            features = _pixel_features(data.images)
        else:
            features = _features(data.images, convention_of(data).kind == "strokes")
        clusters = _clusters(features)
        for cluster in np.unique(clusters):
            members = np.flatnonzero(clusters == cluster)
            likeness = features[members] @ features[members].mean(axis=0)
            for at, like in zip(members, likeness.tolist(), strict=True):
                group = f"{pictures[0].id} {len(pictures)} {cluster}"
                proposals[opened[at]] = Proposal(None, like, group=group)
        return proposals


def _pixel_features(images: np.ndarray) -> np.ndarray:
    rows = images.reshape(len(images), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1))


def _features(images: np.ndarray, strokes: bool) -> np.ndarray:
    from glyphlab.steps.chain import fit_transforms  # scikit-learn is slow to import.
    from glyphlab.steps.transforms.gradients import Gradients
    from glyphlab.steps.transforms.moments import Moments

    shapes = fit_transforms([Moments(), Gradients()] if strokes else [Gradients()], images)
    if images.ndim == 3:
        return shapes
    # Gradients do not see hue. A change of it weighs as much as an unlike shape.
    tints = np.array([tint_of(image) for image in images]) / _UNLIKE_HUE
    return np.hstack([shapes, tints * np.linalg.norm(shapes.std(axis=0))])


def _clusters(features: np.ndarray) -> np.ndarray:
    """More than there are classes, as a rule: a screen costs one key, and an odd picture two."""
    from scipy.cluster.hierarchy import fcluster, ward

    if len(features) < 2:
        return np.zeros(1)
    return np.asarray(fcluster(ward(features), math.isqrt(len(features)), "maxclust"))


def _failed(error: GlyphlabError) -> Proposal:
    return Proposal(status=UNREADABLE, reason=str(error))
