"""What `predict` and `read` share: guarding the file that they write, and --show."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.data.sources import on_disk
from glyphlab.errors import GlyphlabError


def check_output(output: str | os.PathLike[str] | None, *inputs: Any) -> None:
    """Refuse to write over an input, a picture or a model. An input may be a list of them."""
    if output is None:
        return
    path = Path(output).expanduser()
    sources = [item for given in inputs for item in (given if isinstance(given, list) else [given])]
    paths = [Path(item).expanduser() for item in sources if isinstance(item, str | os.PathLike)]
    taken = path.is_file() and (
        any(other.exists() and other.samefile(path) for other in paths)
        or on_disk(path).named_kind == "picture"
    )
    if taken or path.suffix.lower() == ".onnx":
        raise GlyphlabError(
            f"Predictions would replace {output}, an input or a model. Name a CSV file to write."
        )


def show_images(
    folder: str | os.PathLike[str], names: Sequence[object], images: Iterable[np.ndarray]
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
    progress.note(f"Saved what the model saw in {folder}")
