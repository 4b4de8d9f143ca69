"""The pictures that `predict` and `read` save for --show."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from glyphlab import progress
from glyphlab.errors import GlyphlabError


def show_images(
    folder: str | os.PathLike[str],
    names: Sequence[object],
    images: Iterable[np.ndarray],
    what: str = "what the model saw",
) -> None:
    """Save each image as NAME.seen.png, an ending that no picture of the user's own will have."""
    from PIL import Image

    stems = [re.sub(r"[^\w.-]+", "_", str(name))[-50:].lstrip("._") for name in names]
    uses = Counter(stem.casefold() for stem in stems)
    place = Path(folder).expanduser()
    try:
        place.mkdir(parents=True, exist_ok=True)
        for number, (stem, image) in enumerate(zip(stems, images, strict=True), 1):
            unique = stem if stem and uses[stem.casefold()] == 1 else f"{stem}({number})"
            Image.fromarray(image).save(place / f"{unique}.seen.png")
    except OSError as error:
        raise GlyphlabError(f"Cannot write in {folder}: {error.strerror}.") from error
    progress.note(f"Saved {what} in {folder}")
