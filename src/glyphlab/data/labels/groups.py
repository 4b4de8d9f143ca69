"""The user's own groups of images, such as writers."""

from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import as_array, one_each
from glyphlab.data.formats.binary import stored_array
from glyphlab.data.labels.lists import Listing
from glyphlab.data.labels.values import as_texts
from glyphlab.data.names import GROUPS, position
from glyphlab.data.sources import File, on_disk
from glyphlab.errors import GlyphlabError, did_you_mean
from glyphlab.files import exists
from glyphlab.wording import listed


def read_groups(spec: Any, dataset: Dataset) -> np.ndarray:
    """(n,) int64 codes from a name in `dataset.extras`, a file or a sequence."""
    source = str(spec) if isinstance(spec, str | Path) else "groups"
    known = list(dataset.extras)
    if not isinstance(spec, str | Path):
        values = as_array(spec, source)
    elif (found := position(known, source)) is not None:
        values = dataset.extras[known[found]]
    elif exists(spec):
        values = _from_file(on_disk(spec), dataset)
    else:
        has = f"It has: {listed(known, 8)}." if known else "It has only pixels, labels and ids."
        raise GlyphlabError(
            f"--groups {spec} is neither a file nor a column or array of {dataset.source}."
            f"{did_you_mean(source, known)} {has}"
        )
    # An accent may be typed in two ways, which must not make two writers of one.
    texts = [normalize("NFC", text) for text in as_texts(one_each(values, source, dataset))]
    if "" in texts:
        raise GlyphlabError(
            f"{source} gives no group for image {texts.index('') + 1} of {dataset.source}. "
            "Give every image one; an image may be a group of its own."
        )
    codes: dict[str, int] = {}  # In order of appearance, so that 7 and "7" make the same folds.
    return np.array([codes.setdefault(text, len(codes)) for text in texts], np.int64)


def _from_file(file: File, dataset: Dataset) -> np.ndarray:
    if (array := stored_array(file, GROUPS)) is not None:
        return array
    entries = Listing.read(file, len(dataset)).entries(dataset, GROUPS)
    return np.array([entry.value if entry else "" for entry in entries], object)
