"""Running over the pages of a call, within its limits."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.picture_inputs import Batch, pixels_of
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.pdf import MOST_PAGES

R = TypeVar("R")
Page = tuple[str, Any]  # A name, and a picture in any form.

NO_TABLE = (
    "no table was found. Expected a ruled grid, or at least three lines of writing in two columns."
)


def pages_in(batches: list[Batch], names: list[str]) -> list[Page]:
    if len(names) > MOST_PAGES:
        raise GlyphlabError(
            f"There are {len(names):,} pages, and the limit is {MOST_PAGES:,}. Give fewer."
        )
    if not names:
        raise GlyphlabError("There are no pages.")
    return list(zip(names, (page for batch in batches for page in batch.pictures), strict=True))


def find_on_each(
    find: Callable[[np.ndarray], list[R]], pages: list[Page]
) -> Iterator[list[R] | GlyphlabError]:
    """The tables that `find` gives for each page's (h, w, 3) bytes, or why there are none."""

    def attempt(page: Page) -> list[R] | GlyphlabError:
        try:
            picture = pixels_of(page[1], 3)
        except GlyphlabError as error:
            return error
        try:
            return find(picture) or GlyphlabError(f"{page[0]}: {NO_TABLE}")
        except GlyphlabError as error:
            return GlyphlabError(f"{page[0]}: {error}")

    with progress.task("Finding tables", len(pages)) as task:
        for outcome in cores.thread_map(attempt, pages):
            task.advance()
            yield outcome
