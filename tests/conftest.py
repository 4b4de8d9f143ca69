import os
from pathlib import Path

import numpy as np
import pytest

FULL_DATA = os.environ.get("GLYPHLAB_DATA")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a working folder, a data folder and a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLYPHLAB_DATA", str(tmp_path / "glyphlab-data"))
    monkeypatch.setenv("GLYPHLAB_CACHE", str(tmp_path / "glyphlab-cache"))


@pytest.fixture(scope="session")
def full_data():
    """The path of a data set under $GLYPHLAB_DATA. The test is skipped if it is not there."""

    def find(name):
        if not FULL_DATA or not (Path(FULL_DATA) / name).exists():
            pytest.skip(f"needs {name} in $GLYPHLAB_DATA")
        return Path(FULL_DATA) / name

    return find


@pytest.fixture(scope="session")
def digits():
    """The bundled MNIST sample: (x_train, y_train, x_test, y_test), images as (n, 28, 28)."""
    import glyphlab

    with np.load(Path(glyphlab.__file__).parent / "bundled" / "mnist-sample.npz") as sample:
        return tuple(sample[key] for key in ("x_train", "y_train", "x_test", "y_test"))
