import os
from pathlib import Path

import numpy as np
import pytest

FULL_DATA = os.environ.get("GLYPHLAB_DATA")


@pytest.fixture(autouse=True, scope="session")
def shared_cache(tmp_path_factory):
    """Fixtures that outlive a test must not use the user's cache either."""
    os.environ["GLYPHLAB_CACHE"] = str(tmp_path_factory.mktemp("cache"))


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


@pytest.fixture
def command(capsys):
    """Run the glyphlab command in this process: (exit status, stdout, stderr)."""
    from glyphlab.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def kaggle(digits):
    """Writes train.csv (400 images), labelled.csv and test.csv (100), and gives their labels."""
    x, y, x_test, y_test = digits
    pixels = ",".join(f"pixel{i}" for i in range(784))
    for name, header, table in (
        ("train.csv", f"label,{pixels}", np.column_stack([y[:400], x[:400].reshape(400, -1)])),
        (
            "labelled.csv",
            f"label,{pixels}",
            np.column_stack([y_test, x_test.reshape(-1, 784)])[:100],
        ),
        ("test.csv", pixels, x_test[:100].reshape(100, -1)),
    ):
        np.savetxt(name, table, "%d", ",", header=header, comments="")
    return y_test[:100]
