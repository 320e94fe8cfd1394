import os
import threading
import time

import joblib
import pandas as pd
import pytest

import latentsig
from latentsig.core.parallel import Runner, checkpoint, listener


def test_an_error_in_one_task_ends_the_others(monkeypatch):
    # A runner starts no more threads than there are cores, and the two tasks must overlap on any machine.
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    running = threading.Event()
    stopped = threading.Event()

    def task(_, index):
        if index == 0:
            assert running.wait(20)
            raise KeyError
        running.set()
        try:
            for _ in range(3000):
                time.sleep(0.01)
                checkpoint()
        except InterruptedError:
            stopped.set()

    with pytest.raises(KeyError):
        Runner(2).map(task, None, [0, 1], "")
    assert stopped.wait(20)


def test_a_cluster_gives_the_local_result_though_a_worker_dies(cohort, quick):
    distributed = pytest.importorskip("distributed")
    options = {"outcome": "status", "levels": "control,case", "recipe": quick}
    local = latentsig.discover(*cohort, **options)
    killed = []
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 50,
    }
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        workers = list(client.run(os.getpid).values())

        def kill_one(label, done, total):
            if label.startswith("Cross") and done == 1:
                os.kill(workers[0], 9)
                killed.append(total - done)

        token = listener.set(kill_one)
        try:
            remote = latentsig.discover(*cohort, **options, scheduler=cluster.scheduler_address)
        finally:
            listener.reset(token)
        assert workers[0] not in client.run(os.getpid, on_error="ignore").values()
    assert killed[0] > 0
    for name, table in local.tables.items():
        pd.testing.assert_frame_equal(remote.tables[name], table, check_exact=True)
    assert list(remote.permutation.values) == list(local.permutation.values)
    assert list(remote.random_panels.values) == list(local.random_panels.values)


def test_shared_data_go_to_each_worker_once_and_again_if_all_die(tmp_path):
    distributed = pytest.importorskip("distributed")
    log = tmp_path / "unpacked"

    class Counted:
        def __getstate__(self):
            return True

        def __setstate__(self, _):
            with log.open("a") as file:
                file.write(f"{os.getpid()}\n")

    def task(_, index):
        if index == 25 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), 9)
        return index**2

    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=1, **settings) as cluster:
        squares = Runner(scheduler=cluster.scheduler_address).map(task, Counted(), range(30), "")
    assert squares == [index**2 for index in range(30)]
    workers = log.read_text().split()
    assert len(workers) == len(set(workers)) == 2
