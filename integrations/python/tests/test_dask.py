import signal
import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from pandas.testing import assert_frame_equal

from roomwalk import compare, evaluate, states

LOOPBACK = "127.0.0.1"
RULES = ["turn-and-advance", "octile"]
STUDY = {"sweep": {"longest": [1, 3]}, "keep": "heading", "by": "heading", "summary": True}


@pytest.fixture
def cluster(tmp_path):
    """A client, and two worker processes that nothing restarts."""
    # Without a dashboard there is still a health-check port, which this keeps on loopback.
    http = f"{LOOPBACK}:0"
    scheduler = {"dashboard": False, "dashboard_address": http}
    with LocalCluster(n_workers=0, host=LOOPBACK, scheduler_kwargs=scheduler) as local, Client(local) as client:
        command = [sys.executable, "-m", "dask", "worker", local.scheduler_address, "--host", LOOPBACK]
        command += ["--no-nanny", "--nthreads", "1", "--no-dashboard", "--dashboard-address", http]
        workers = [subprocess.Popen([*command, "--name", name, "--local-directory", tmp_path]) for name in "ab"]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.fixture
def frame(rooms):
    return pd.DataFrame(rooms).drop(columns="id")


@pytest.mark.parametrize("ids", [None, ["007", None, "NA"] * 1000, range(5000, 8000)])
def test_rows_and_ids_equal_those_of_one_machine(frame, ids):
    frame = frame if ids is None else frame.assign(id=ids)
    lazy = evaluate("octile", dd.from_pandas(frame, npartitions=7), columns="path")
    assert isinstance(lazy, dd.DataFrame)
    assert_frame_equal(lazy.compute(), evaluate("octile", frame, columns="path"))
    assert lazy.dtypes.equals(lazy.compute().dtypes)


def test_partitions_may_be_empty(frame):
    frame = frame[:40].assign(batch=np.arange(40) % 20)
    lazy, frame = dd.from_pandas(frame, npartitions=8).query("batch < 3"), frame.query("batch < 3")
    assert_frame_equal(evaluate("octile", lazy).compute(), evaluate("octile", frame))
    assert_frame_equal(states("octile", lazy).compute().reset_index(drop=True), states("octile", frame))


@pytest.mark.parametrize(
    "make",
    [
        lambda frame: dd.from_pandas(frame, npartitions=3),
        lambda frame: dd.from_map(lambda first: frame[first : first + 2], [0, 2, 4]).repartition(npartitions=2),
    ],
)
def test_grids_may_be_arrays_too_large_to_print(make):
    grids = list(np.random.default_rng(1).integers(1, 9, (6, 40, 40)) / 3)
    frame = pd.DataFrame({"grid": [grid + 1 for grid in grids], "start": [(0, 1)] * 6, "goal": "bottom-right"})
    results = evaluate("terrain", make(frame), keep="start").compute()
    assert_frame_equal(results, evaluate("terrain", frame, keep="start"))
    assert set(results["outcome"]) == {"goal"}


def test_a_bad_option_is_refused_before_any_work(frame):
    with pytest.raises(ValueError, match="no rule has the param"):
        compare(RULES, dd.from_pandas(frame, npartitions=2), sweep={"longst": [1]})


def test_a_study_is_the_same_when_a_worker_is_killed_midway(cluster, frame):
    class KillInSecondPartition(WorkerPlugin):
        def setup(self, worker):
            self.is_victim, self.started = worker.name == "a", 0

        def transition(self, key, start, finish, **kwargs):
            self.started += finish == "executing" and str(key).startswith("rows-")
            if self.is_victim and self.started == 2:
                signal.raise_signal(signal.SIGKILL)

    client, (victim, survivor) = cluster
    client.register_plugin(KillInSecondPartition())
    found = dd.compute(*compare(RULES, dd.from_pandas(frame, npartitions=24), **STUDY))
    assert (victim.wait(timeout=10), survivor.poll()) == (-signal.SIGKILL, None)
    for ours, expected in zip(found, compare(RULES, frame, **STUDY), strict=True):
        assert_frame_equal(ours, expected)
