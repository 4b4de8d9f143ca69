import subprocess
import sys
from pathlib import Path

import pytest

import glyphlab
from glyphlab.results import session


@pytest.fixture
def train(digits):
    data = digits[0][:40], digits[1][:40]
    return lambda out=None: glyphlab.train(data, "knn", out=out, report=False, verbose=False)


def names(folder):
    return {path.name for path in Path(folder).iterdir()}


def test_a_folder_is_one_runs_until_that_ends_or_is_killed(train):
    program = (
        "from glyphlab.results.folders import claimed\n"
        "with claimed('run'): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as other:
        other.stdout.readline()
        for attempt in (train, train().save):
            with pytest.raises(glyphlab.GlyphlabError, match="Another run is at work in run"):
                attempt("run")
        other.kill()
    assert train("run").folder == Path("run")
    assert names("run") == {"model.onnx", "model.json", "result.json", "suspect-labels.csv"}


def test_another_runs_checkpoint_is_kept_and_pointed_to(train, command, monkeypatch):
    train().model.save("run/model-so-far.onnx")
    Path("run/model-so-far-2.onnx").write_text("another")
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    status, _, err = command("predict", "run", "images.npy")
    assert status == 2 and str(Path("run/model-so-far.onnx")) in err

    monkeypatch.setattr(session, "_WORTH_KEEPING", 0)
    train("run")
    assert {path: path.read_bytes() for path in Path("run").glob("model-so-far*")} == before


def test_saving_later_takes_a_new_folder_each_time(train):
    run = train()
    assert run.folder is None and "folder" not in run
    first, second = run.save(), run.save()
    assert first != second == run.folder and run["folder"] == str(second)
    assert names(first) == names(second) >= {"model.onnx", "result.json"}
