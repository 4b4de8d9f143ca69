"""What a fresh process writes, and what it needs to be able to write."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import glyphlab

_CACHES = ("XDG_", "NUMBA_CACHE", "MPLCONFIG", "GLYPHLAB_", "ORT_")


def run(code, **variables):
    env = {k: v for k, v in os.environ.items() if not k.startswith(_CACHES)}
    env |= {"HOME": str(Path("home").absolute()), **variables}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_predicting_leaves_no_telemetry_in_the_home_folder():
    Path("home").mkdir()
    run("import glyphlab, numpy; glyphlab.load_model('digits').predict(numpy.eye(28)[None])")
    assert list(Path("home").iterdir()) == []


@pytest.mark.parametrize(
    ("variables", "expected"), [({}, "off\n1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")]
)
def test_telemetry_is_turned_off_after_an_earlier_import_unless_the_user_chose(variables, expected):
    Path("onnxruntime.py").write_text("def disable_telemetry_events(): print('off')")
    code = "import onnxruntime, glyphlab, os; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert run(code, **variables) == expected


def test_the_default_training_imports_no_slow_library(kaggle):
    """But for a first run, which compiles. The report is included."""
    glyphlab.train("train.csv", report=False)
    code = """import atexit, sys; from glyphlab.cli import main
atexit.register(lambda: print(*sys.modules))
main(["train", "train.csv", "--predict", "test.csv", "--out", "run"])"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    slow = {"sklearn", "scipy", "numba", "onnx", "matplotlib", "pandas", "pydantic", "torch"}
    assert "llvmlite" in loaded and not slow & loaded
    assert Path("run/report.html").exists()


def test_training_with_no_folder_for_any_cache():
    """Files stand where the folders would be made, since root can write to a read-only folder."""
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(glyphlab.__file__).parent, Path("glyphlab"), ignore=ignore)
    for source in list(package.rglob("__init__.py")):
        source.with_name("__pycache__").touch()
    Path("home").touch()
    code = """import glyphlab, numpy
sample = numpy.load("glyphlab/bundled/mnist-sample.npz")
glyphlab.train((sample["x_train"][:100], sample["y_train"][:100]), "svm", out="run")
print(glyphlab.__file__)"""
    assert run(code) == str(package.absolute() / "__init__.py")
    assert Path("run/report.html").exists()
