import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import glyphlab
from glyphlab.steps.classifiers.linear.sgd import SGD
from glyphlab.training import cache, warmup, workers

RECIPES = ["knn(1)", "knn(3)", "pca(20) | svm", "forest(10)", "sgd(epochs=5)"]


def compare(data, recipes=RECIPES, **options):
    return glyphlab.compare(data, recipes, **{"jobs": 1, "verbose": False, **options})


def figures(run):
    return [(r["recipe"], r["accuracy"], r["log_loss"], r["p_value"]) for r in run["leaderboard"]]


def test_the_leaderboard_and_its_saved_probabilities(data):
    recipes = ["pca(1) | knn", "knn(1)", "svm", "svm(C=5.01)", "nzv(1, 1) | svm"]
    run = compare(data, recipes, folds=4, repeats=2, out="run", report=False)
    best, twin, neighbours, poor, failed = run["leaderboard"]
    assert best["tied_with_best"] and twin["tied_with_best"] and not poor["tied_with_best"]
    assert "nzv would drop every pixel" in failed["error"]
    assert neighbours["training_accuracy"] == 1 and poor["recipe"] == "pca(1) | knn"

    saved = np.load("run/out-of-fold.npz")
    assert saved["probabilities"].shape == (4, 800, 10)
    x, y = data[0].reshape(400, -1), data[1]
    chosen = (saved["repeat"] == 1) & (saved["fold"] == 2)
    held = saved["rows"][chosen]
    peer = KNeighborsClassifier(1).fit(np.delete(x, held, 0), np.delete(y, held))
    answers = saved["probabilities"][2].argmax(axis=1)
    np.testing.assert_array_equal(answers[chosen], peer.predict(x[held]))
    assert np.mean(answers == saved["labels"]) == neighbours["accuracy"]


def test_a_sample_and_a_hold_out(data):
    run = compare(data, ["knn"], sample=0.5, holdout=0.25)
    halves = np.ceil(np.bincount(data[1]) / 2).sum()
    assert run["method"] == f"hold-out of 50 of {halves:.0f} images"
    assert len(run.validation.rows) == 50


def test_an_interrupted_run_resumes(data, jobs_run, monkeypatch):
    counted = workers.run_job

    def interrupted(job, problem):
        if len(jobs_run) == 7:
            raise KeyboardInterrupt
        return counted(job, problem)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(workers, "run_job", interrupted)
        compare(data, out="run", report=False)
    resumed = compare(data, out="run", report=False)
    assert len(jobs_run) == 5 * 5
    assert glyphlab.cache_info(clear=True)["jobs"] == 0
    assert figures(resumed) == figures(compare(data))


def test_other_data_or_another_seed_is_not_taken_from_the_cache(data, jobs_run):
    changed = data[0].copy()
    changed[0, 0, 0] = 1
    for images, seed in ((data[0], 0), (data[0], 0), (changed, 0), (data[0], 1)):
        compare((images, data[1]), ["knn"], seed=seed, folds=2)
    assert len(jobs_run) == 6


def test_a_damaged_cache_and_a_full_disk_cost_only_time(data, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    first = compare(data, ["knn"])
    for number, path in enumerate(cache.cache_folder().iterdir()):
        path.write_bytes(path.read_bytes()[: 500 * number])
    monkeypatch.setattr(os, "fsync", full)
    assert figures(compare(data, ["knn"])) == figures(first)


def test_a_cache_entry_that_claims_to_be_encrypted_is_computed_again(data):
    first = compare(data, ["knn"])
    for path in cache.cache_folder().iterdir():
        content = bytearray(path.read_bytes())
        content[content.index(b"PK\x01\x02") + 8] |= 1  # The flag in the zip's directory.
        path.write_bytes(content)
    assert figures(compare(data, ["knn"])) == figures(first)


def test_the_cache_is_bounded_and_touches_only_its_own_files(data, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 30_000)
    compare(data)
    assert 0 < glyphlab.cache_info()["bytes"] <= 30_000
    (cache.cache_folder() / "mine.txt").write_text("mine")
    glyphlab.cache_info(clear=True)
    assert [path.name for path in cache.cache_folder().iterdir()] == ["mine.txt"]


def test_two_processes_give_what_one_does(data, monkeypatch):
    monkeypatch.setattr(workers, "_POOL_SECONDS", 0)
    alone = compare(data)
    glyphlab.cache_info(clear=True)
    assert figures(compare(data, jobs=2)) == figures(alone)


def wait_for_a_job():
    deadline = time.monotonic() + 300
    while not glyphlab.cache_info()["jobs"] and time.monotonic() < deadline:
        time.sleep(0.01)


def test_two_runs_at_once_of_which_one_is_killed(data):
    np.savez("data.npz", images=data[0], labels=data[1])
    command = [sys.executable, "-m", "glyphlab", "compare", "data.npz", "--jobs=1", "--no-report"]
    command += [f"--model={recipe}" for recipe in RECIPES]
    killed, other = (subprocess.Popen([*command, f"--out={name}"]) for name in "ab")
    wait_for_a_job()
    killed.kill()
    assert (killed.wait(), other.wait()) == (-signal.SIGKILL, 0)
    resumed = compare(data)
    glyphlab.cache_info(clear=True)
    assert figures(resumed) == figures(compare(data))
    assert Path("b/result.json").exists()


def test_a_cluster_gives_the_same_though_a_worker_is_killed(data):
    distributed = pytest.importorskip("distributed")
    alone = compare(data, repeats=2)
    glyphlab.cache_info(clear=True)
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **settings) as cluster:
        victim, done_at_kill = cluster.workers[0].pid, []

        def kill():
            wait_for_a_job()
            os.kill(victim, signal.SIGKILL)
            done_at_kill.append(glyphlab.cache_info()["jobs"])

        threading.Thread(target=kill).start()
        spread = compare(data, repeats=2, cluster=cluster.scheduler_address)
    assert 0 < done_at_kill[0] < 50
    assert figures(spread) == figures(alone)


def test_no_scheduler_at_the_address(data, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with (
        socket.socket() as closed,
        pytest.raises(glyphlab.GlyphlabError, match="No Dask scheduler"),
    ):
        closed.bind(("127.0.0.1", 0))
        compare(data, cluster=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_scores_that_overflow_are_a_failure_of_that_recipe_alone(data, monkeypatch):
    monkeypatch.setattr(SGD, "class_scores", lambda self, x: np.full((len(x), 10), np.nan))
    good, bad = compare(data, ["knn", "sgd(epochs=1)"], folds=2)["leaderboard"]
    assert good["recipe"] == "knn" and "overflowed" in bad["error"]


def test_two_classes_get_their_roc_area(data):
    run = compare(data, ["knn(9)", "sgd"], positive=8, folds=2)
    for row in run["leaderboard"]:
        answers = run.candidates[row["recipe"]]
        area = roc_auc_score(answers.truth == 0, answers.probabilities[:, 0])
        assert row["roc_auc"] == pytest.approx(area, abs=1e-4) and f"{area:.3f}"[:4] in str(run)


def test_short_work_on_little_data_starts_no_process(data, jobs_run, monkeypatch):
    monkeypatch.setattr(workers, "_POOL_SECONDS", 1000)
    compare(data, ["knn", "sgd(epochs=1)"], jobs=2)
    assert len(jobs_run) == 10


def test_the_first_recipe_is_not_charged_the_start_up(data, monkeypatch):
    """On a clock that only the first fit in a process moves, as an import would."""
    fits, fit = [], SGD._fit
    monkeypatch.setattr(SGD, "_fit", lambda *arguments: fits.append(fit(*arguments)))
    monkeypatch.setattr(time, "perf_counter", lambda: 60.0 * bool(fits))
    for recipe in ("sgd(epochs=2)", "vote(knn, sgd(epochs=2))"):
        glyphlab.train(data, recipe, verbose=False)  # Its folds are cached with the start-up.
        fits.clear()
        warmup._rehearse.cache_clear()
        assert compare(data, [recipe])["best"]["fit_seconds"] == 0 and len(fits) == 1 + 5
