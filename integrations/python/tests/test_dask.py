import csv
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client, LocalCluster, WorkerPlugin

RECIPE = Path(__file__).parents[1] / "examples/dask_rooms.py"
LOOPBACK = "127.0.0.1"
FILES = 12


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
def files(rooms, tmp_path):
    """With ids that look like numbers or missing values, and quoted grids of several lines."""
    rows = [[room["id"].zfill(6), room["grid"].replace("/", "\n"), room["heading"]] for room in rooms]
    rows[0][0] = "NA"
    paths = [tmp_path / f"rooms-{number:02}.csv" for number in range(FILES)]
    for number, path in enumerate(paths):
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([["id", "grid", "heading"], *rows[number::FILES]])
    return paths


def run_recipe(rule, files, client, output):
    options = ["--output", output, "--scheduler", client.scheduler.address]
    subprocess.run([sys.executable, RECIPE, rule, *files, *options], check=True, timeout=300)
    parts = [path.read_text().splitlines() for path in sorted(output.iterdir())]
    assert len(parts) == len(files)
    return parts[0][:1] + [line for part in parts for line in part[1:]]


def test_rows_equal_the_command_lines(cluster, files, cli, tmp_path):
    client, _ = cluster
    assert run_recipe("octile", files, client, tmp_path / "out") == cli("run", "octile", *files).stdout.splitlines()


def test_rows_are_the_same_when_a_worker_is_killed_midway(cluster, files, cli, tmp_path):
    class KillInSecondTask(WorkerPlugin):
        def setup(self, worker):
            self.is_victim, self.started = worker.name == "a", 0

        def transition(self, key, start, finish, **kwargs):
            self.started += finish == "executing"
            if self.is_victim and self.started == 2:
                signal.raise_signal(signal.SIGKILL)

    client, (victim, survivor) = cluster
    client.register_plugin(KillInSecondTask())
    rows = run_recipe("turn-and-advance", files, client, tmp_path / "out")
    assert (victim.poll(), survivor.poll()) == (-signal.SIGKILL, None)
    assert rows == cli("run", "turn-and-advance", *files).stdout.splitlines()


def test_a_file_without_ids_is_refused(tmp_path):
    path = tmp_path / "rooms.csv"
    path.write_text("grid\nSG\n")
    with pytest.raises(ValueError, match="needs an id column"):
        runpy.run_path(str(RECIPE))["read_rooms"](path)
