"""The user's own groups of images, such as writers."""

from pathlib import Path
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset


def read_groups(spec: Any, dataset: Dataset) -> np.ndarray:
    """(n,) int64 codes from a name in `dataset.extras`, a file or a sequence."""
    if isinstance(spec, str | Path):
        spec = dataset.extras[spec] if spec in dataset.extras else Path(spec).read_text().split()
    return np.unique(spec, return_inverse=True)[1]
