"""Workers and clusters that go away."""

import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest

import glyphlab
from glyphlab.training import workers

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 0}


def wait_until(done):
    deadline = time.monotonic() + 120
    while not done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_end_when_their_run_is_killed(digits):
    np.savez("data.npz", images=digits[0][:1500], labels=digits[1][:1500])
    command = [sys.executable, "-m", "glyphlab", "compare", "data.npz", "--jobs=2"]
    with subprocess.Popen([*command, "--model=knn", "--model=sgd(epochs=100000)"]) as run:
        wait_until(lambda: glyphlab.cache_info()["jobs"] or run.poll() is not None)
        children = psutil.Process(run.pid).children()
        run.kill()
    try:
        assert len(children) >= 2
        wait_until(lambda: all(map(is_gone, children)))
    finally:
        for child in children:
            if not is_gone(child):
                child.kill()


def test_a_cluster_without_workers_is_reported(digits, monkeypatch, capsys):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_SECONDS_WITHOUT_WORKERS", 2)
    data = digits[0][:50], digits[1][:50]
    with (
        distributed.LocalCluster(**LOOPBACK) as cluster,
        pytest.raises(glyphlab.GlyphlabError, match="no workers for 2 seconds"),
    ):
        glyphlab.compare(data, ["knn"], cluster=cluster.scheduler_address)
    assert "Waiting for: dask worker" in capsys.readouterr().err


def test_a_scheduler_that_dies_is_a_plain_error(digits, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 1)
    data = digits[0][:50], digits[1][:50]
    impatient = pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "1s"})
    with impatient, distributed.LocalCluster(**LOOPBACK) as cluster:

        def end():
            wait_until(lambda: len(cluster.scheduler.tasks) > 1)
            cluster.sync(cluster.scheduler.close)

        threading.Thread(target=end).start()
        with pytest.raises(glyphlab.GlyphlabError, match="scheduler must keep running"):
            glyphlab.compare(data, ["knn"], cluster=cluster.scheduler_address)
