import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import glyphlab

FAST = ("--model", "knn(1)", "--no-report")


def test_from_kaggles_files_to_a_submission(command, kaggle):
    arguments = ("train.csv", "--test", "labelled.csv", "--predict", "test.csv", "--out", "run")
    status, out, err = command("train", *arguments, "--json")
    result = json.loads(out)
    assert status == 0 and "400 images of 28x28" in err
    assert result == json.loads(Path("run/result.json").read_text())
    assert result["validation"]["method"] == "5-fold cross-validation"
    low, high = result["validation"]["accuracy_interval"]
    assert 0.94 < low < result["validation"]["accuracy"] < high < 1
    assert result["data"]["images"] == 400

    submission = Path("run/predictions.csv").read_text()
    ids, labels = np.loadtxt(submission.splitlines()[1:], int, delimiter=",").T
    assert submission.startswith("ImageId,Label\n") and ids.tolist() == list(range(1, 101))
    assert np.mean(labels == kaggle) == result["test"]["accuracy"] > 0.95

    assert command("predict", "run/model.onnx", "test.csv")[1] == submission
    evaluated = json.loads(command("evaluate", "run", "labelled.csv", "--json", "--no-report")[1])
    assert evaluated["test"]["accuracy"] == result["test"]["accuracy"]

    command("predict", "run/model.onnx", "test.csv", "--probabilities", "-o", "p.csv")
    assert Path("p.csv").read_text().startswith("ImageId,Label,0,1,2,3,4,5,6,7,8,9\n")
    table = np.loadtxt("p.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(table[:, 2:].sum(axis=1), 1, atol=1e-4)
    np.testing.assert_array_equal(table[:, 2:].argmax(axis=1), labels)


def test_demo(command):
    status, out, _ = command("demo", "--json")
    (folder,) = Path("glyphlab-runs").iterdir()
    assert status == 0 and json.loads(out)["test"]["accuracy"] > 0.98
    assert {"model.onnx", "predictions.csv", "report.html"} < {p.name for p in folder.iterdir()}


def test_models(command):
    assert "svm(C=None, kernel='rbf'" in command("models")[1]
    assert "k: how many neighbours vote" in command("models", "knn")[1]
    assert json.loads(command("models", "--json")[1])["pca"]["kind"] == "transform"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "trian.csv"], "trian.csv does not exist"),
        (["train", "test.csv"], "has no labels"),
        (["train", "train.csv", "-m", "svn"], "Did you mean svm"),
        (["train", "train.csv", "-m", "pca"], "must end in a classifier"),
        (["train", "train.csv", "--seed", "-1"], "seed must be"),
        (["train", "train.csv", "--jobs", "0"], "jobs must be"),
        (["train", "train.csv", "--device", "gpu"], "device must be"),
        (["train", "train.csv", "--budget", "soon"], "not a time"),
        (["train", "train.csv", "--budget", "1m", "-m", "svm"], "does not go with --model"),
        (["train", "train.csv", "--positive", "x"], "has no label x"),
        (["train", "train.csv", "--test", "test.csv"], "has no labels"),
        (["train", "train.csv", "--like", "test.csv"], "needs --predict"),
        (["train", "train.csv", "--out", "train.csv"], "Cannot make the folder"),
        (["train", "one-class.npz"], "has the label 3"),
        (["predict", "train.csv", "test.csv"], "not a model file"),
        (["predict", "absent.onnx", "test.csv"], "Cannot read the model"),
        (["predict", "absent.onnx", "test.csv", "-o", "test.csv"], "is one of the inputs"),
        (["compare", "train.csv", "--folds", "3", "--holdout", "0.2"], "not both"),
        (["compare", "train.csv", "--sample", "0.001"], "too few to split"),
        (["tune", "train.csv", "-m", "svm(C=[1, -1])"], "C must be"),
        (["tune", "train.csv", "--search", "randm"], "Did you mean random"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(command, kaggle, digits, arguments, message):
    np.savez("one-class.npz", images=digits[0][:5], labels=[3] * 5)
    before = set(Path().iterdir())
    status, out, err = command(*arguments)
    assert (status, out, err.count("Error:")) == (2, "", 1)
    assert message in err
    assert set(Path().iterdir()) == before


def test_an_earlier_run_is_never_overwritten(command, kaggle):
    command("train", "train.csv", *FAST, "--out", "run")
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    status, _, err = command("train", "labelled.csv", *FAST, "--out", "run")
    assert status == 2 and "earlier run" in err
    assert {path: path.read_bytes() for path in Path("run").iterdir()} == before
    for _ in range(2):
        command("train", "train.csv", *FAST)
    assert len(list(Path("glyphlab-runs").glob("*/model.onnx"))) == 2


def test_predicting_imports_no_training_library(kaggle):
    glyphlab.train("train.csv", "knn", out="run", report=False)
    program = (
        "import atexit, sys; from glyphlab.cli import main;"
        "atexit.register(lambda: print(*sys.modules)); main(['predict', 'run', 'test.csv'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    heavy = {"sklearn", "scipy", "numba", "torch", "onnx", "matplotlib", "lightgbm", "pandas"}
    assert "onnxruntime" in done.stdout.split()
    assert not heavy & set(done.stdout.split())
