"""What a reader is told beside its file: the options, what to match, and where faults go."""

from dataclasses import dataclass, field, replace
from typing import Self

from glyphlab.data.dataset import Dataset
from glyphlab.data.matching import Template
from glyphlab.data.options import LoadOptions
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.spec import ImageSpec

MAX_FAULTS = 1000  # How many are kept.


@dataclass(frozen=True)
class LoadContext:
    """`expect`, `like`, `faults` and `unreadable` are as for `load_data`.

    With `labels_apart`, the caller gives the first split's labels, so none are looked for, and the
    label column is meant for the caller's file. With `borrowed`, the label column was named for
    another source, and this one may lack it. `channels` is 1 or 3 once colour is settled.
    """

    options: LoadOptions = field(default_factory=LoadOptions)
    expect: ImageSpec | None = None
    like: Template | None = None
    faults: list[str] | None = None
    unreadable: list[str] | None = None
    labels_apart: bool = False
    borrowed: bool = False
    channels: int | None = None

    def following(self, dataset: Dataset) -> Self:
        """For a source that is to match `dataset`, unless something else was to be matched."""
        if self.like or (self.expect and self.expect.size != dataset.size):
            return replace(self, borrowed=True)
        like, channels = Template.of(dataset), self.channels
        # Grey photos leave it open: if colour ones follow, all are to have three channels.
        if dataset.spec.channels == 3 or like.convention.kind == "strokes":
            channels = channels or dataset.spec.channels
        return replace(self, expect=dataset.spec, like=like, borrowed=True, channels=channels)

    def next_shard(self, first: Dataset) -> Self:
        return replace(self, expect=self.expect or first.spec, channels=first.spec.channels)

    def second_split(self, first: Dataset) -> Self:
        return replace(self.next_shard(first), expect=first.spec, labels_apart=False, borrowed=True)

    @property
    def specs(self) -> list[ImageSpec]:
        """What the images are likely to be, likeliest first."""
        specs = [spec for spec in (self.options.size, self.expect) if spec]
        return list(dict.fromkeys(specs + (self.like.specs if self.like else [])))

    @property
    def wants_labels(self) -> bool:
        return self.options.label_column != "none"

    @property
    def seeks_labels(self) -> bool:
        """Whether to look for labels outside the file of images."""
        return self.wants_labels and not self.labels_apart

    def fault(self, message: str) -> None:
        """Stop at a bad cell, row or picture, or record it and carry on."""
        if self.faults is None:
            raise GlyphlabError(message)
        if len(self.faults) < MAX_FAULTS and message not in self.faults:
            self.faults.append(message)
