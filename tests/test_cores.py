import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import glyphlab
from glyphlab import cores


def test_results_keep_their_order_and_threads_divide_the_budget():
    with cores.limit(4):
        assert list(cores.thread_map(lambda i: (i, cores.count()), range(999))) == [
            (i, 1) for i in range(999)
        ]
        assert list(cores.thread_map(lambda _: cores.count(), "ab")) == [2, 2]


def test_a_failure_stops_work_that_would_never_end():
    def work(fails):
        while not fails:
            cores.stop_if_abandoned()
            time.sleep(0.001)
        raise KeyboardInterrupt

    with cores.limit(2), pytest.raises(KeyboardInterrupt):
        list(cores.thread_map(work, [True, False]))


@pytest.fixture
def machine(monkeypatch):
    """Eight cores, of which we may use the first four. Gives a function that lets time pass."""
    clock, busy = SimpleNamespace(wall=0.0, own=0.0), np.zeros(8)
    fake = SimpleNamespace(monotonic=lambda: clock.wall, process_time=lambda: clock.own)
    monkeypatch.setattr(cores, "time", fake)
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _: {0, 1, 2, 3}, raising=False)
    monkeypatch.setattr(
        psutil, "cpu_times", lambda percpu: [SimpleNamespace(user=t, system=0) for t in busy]
    )

    def wait(seconds, own, others):
        clock.wall += seconds
        clock.own += seconds * own
        busy[:4] += seconds * (own + others) / 4
        busy[4:] += seconds

    return wait


def test_cores_that_others_use_are_given_up_and_taken_back(machine):
    with cores.limit(3):
        free, counts = cores.FreeCores(), []
    for own, others in [(3, 0), (3, 1), (2, 2), (0.2, 3.8), (1, 0.3)]:
        machine(0.5, own, others)
        counts.append(free.count())
    assert counts == [3, 3, 2, 1, 3]


def test_long_work_sits_out_a_short_burst(machine):
    with cores.limit(4):
        free = cores.FreeCores()
    for seconds, others in [(60, 0), (1, 2), (6, 0)]:
        machine(seconds, 4 - others, others)
        assert free.count() == 4


def test_blas_has_one_thread_unless_it_is_lent_the_free_cores(machine):
    def blas():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        with cores.limit(4):
            assert blas() == {1}
            with cores.FreeCores().for_blas() as adapt:
                assert blas() == {4}
                machine(1, 3, 1)
                adapt()
                assert blas() == {3}
            assert blas() == {1}
        assert blas() == {2}


def test_the_default_model_does_not_depend_on_the_threads(digits):
    scores = []
    for jobs in (1, 3):
        with cores.limit(jobs):
            model = glyphlab.make("quick").fit(digits[0][:300], digits[1][:300])
        scores.append(model.class_scores(digits[2][:50]))
    np.testing.assert_array_equal(*scores)
