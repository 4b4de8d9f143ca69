"""What reads a picture, and running that over many pictures."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.picture_inputs import Batch, pixels_of
from glyphlab.errors import GlyphlabError
from glyphlab.reading.results import Reading

_FILES_AT_ONCE = 8


class Recognizer(Protocol):
    """A model with the options of one call. Any number of threads may use it.

    Attributes
    ----------
    channels : 1 if it takes (h, w) bytes, and 3 for (h, w, 3). A grey stack is given as it is
    words : the symbols that it may write, as they are written
    separator : what it writes between them
    """

    channels: int
    words: list[str]
    separator: str

    def read(self, pictures: Sequence[np.ndarray]) -> list[Reading]: ...


def read_all(recognizer: Recognizer, batches: list[Batch]) -> Iterator[Reading | GlyphlabError]:
    """Each picture's reading or what kept it from being read, in order, on all threads."""
    parts = [(b, part) for b in batches for part in cores.slices(len(b.names), _at_once(b))]
    with progress.task("Reading", sum(len(batch.names) for batch in batches)) as task:
        for outcomes in cores.thread_map(partial(_read_part, recognizer), parts):
            task.advance(len(outcomes))
            yield from outcomes


def _at_once(batch: Batch) -> int:
    if isinstance(batch.pictures, np.ndarray):
        return max(1, 2**19 // batch.pictures[0].size)
    return _FILES_AT_ONCE if len(batch.names) > 8 * _FILES_AT_ONCE else 1


def _read_part(
    recognizer: Recognizer, job: tuple[Batch, slice]
) -> Sequence[Reading | GlyphlabError]:
    batch, part = job
    if isinstance(batch.pictures, np.ndarray):
        return recognizer.read(list(batch.pictures[part]))
    return [_read_one(recognizer, batch, at) for at in range(part.start, part.stop)]


def _read_one(recognizer: Recognizer, batch: Batch, at: int) -> Reading | GlyphlabError:
    try:
        pixels = pixels_of(batch.pictures[at], recognizer.channels)
    except GlyphlabError as error:
        return error
    try:
        return recognizer.read([pixels])[0]
    except GlyphlabError as error:
        return GlyphlabError(f"{batch.names[at]}: {error}")
