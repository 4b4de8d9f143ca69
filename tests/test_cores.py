import time

import pytest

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
