"""A real Hub, stopped and killed while its jobs run."""

import itertools
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime

import pytest

from tests.support.waiting import PATIENCE, until
from tests.support.watching import is_gone
from tockwork import Client
from tockwork.errors import Unavailable

PYTHON = 'job_types.py.python = "chores:run"\n'
MODULE = """
import subprocess

def run(script):
    return subprocess.run(["bash", "-c", script]).returncode
"""


@pytest.fixture
def hub(serve, database):
    hub = serve(settings=PYTHON, database=database)
    (hub.home / "chores.py").write_text(MODULE)
    return hub


def begin(client, command, script):
    id = client.job.submit(command=command, args={"script": f"echo $$; {script}"})["id"]
    return id, int(until(lambda: client.job.log(id=id)["text"]))


@pytest.mark.parametrize("database", [None], ids=["sqlite"])
def test_jobs_keep_their_true_status_and_whole_log_through_each_kind_of_stop(hub, gate, tmp_path):
    client, script = hub.client, f"{gate.wait}; seq 20000; exit 7"
    through_all = begin(client, "shell", script)
    hub.restart()
    function = begin(client, "py", script)
    doomed = begin(
        client, "shell", f"until [ -e {tmp_path}/die ]; do sleep 0.05; done; kill -9 $PPID 0"
    )
    hub.kill()
    (tmp_path / "die").touch()
    gate.open()
    until(lambda: all(is_gone(pid) for _, pid in (through_all, function, doomed)))
    hub.start()
    numbers = "".join(f"{n}\n" for n in range(1, 20001))
    for (id, pid), expected, log in [
        (through_all, {"state": "failed", "exit_code": 7}, numbers),
        (function, {"state": "succeeded", "result": 7}, numbers),
        (doomed, {"state": "lost"}, ""),
    ]:
        job = client.job.wait(id=id, timeout=PATIENCE)
        assert (expected | {"attempt": 1}).items() <= job.items()
        assert client.job.log(id=id)["text"] == f"{pid}\n{log}"

    victims = [begin(client, command, "sleep 300") for command in ("shell", "py")]
    hub.kill()
    hub.start()
    client.node.stop(name=job["node"], force=True)
    assert hub.process.wait() == 0
    until(lambda: all(is_gone(pid) for _, pid in victims))
    hub.start()
    for id, _ in victims:
        job = client.job.get(id=id)
        assert (job["state"], "forced stop" in job["error"]) == ("failed", True)


def submit_until(done, home, ledger, acknowledged, seed):
    """Submit jobs that write their ids in a ledger, and note the status that each must end in."""
    chance = random.Random(seed)
    with Client(home=home) as client:
        while not done.wait(chance.uniform(0, 0.05)):
            status, pause = chance.choice([0, 0, 3]), chance.choice([0, 0, 0.05, 0.5, 2])
            script = f"echo $TOCKWORK_JOB_ID >> {ledger}; sleep {pause}; exit {status}"
            command = chance.choice(["shell"] * 9 + ["py"])
            with suppress(Unavailable):
                job = client.job.submit(command=command, args={"script": script})
                assert job["id"] not in acknowledged
                acknowledged[job["id"]] = status


def test_every_acknowledged_job_and_each_firing_runs_once_through_random_kills(
    hub, database, tmp_path
):
    client, ledger, firings = hub.client, tmp_path / "ledger", tmp_path / "firings"
    script = f"echo $TOCKWORK_JOB_ID >> {ledger}; echo $TOCKWORK_NOMINAL_TIME >> {firings}"
    client.clockwork.put(
        name="Pulse",
        rule="* * * * * *",
        command="shell",
        args={"script": script},
        while_busy="parallel",
        at_most=1000,
    )
    chance, done, acknowledged = random.Random(20270615), threading.Event(), {}
    caller = threading.Thread(target=submit_until, args=(done, hub.home, ledger, acknowledged, 1))
    caller.start()
    try:
        for _ in range(3 if database else 6):
            enough = len(acknowledged) + chance.randint(1, 25)
            until(lambda enough=enough: len(acknowledged) >= enough)
            time.sleep(chance.uniform(0, 0.05))
            hub.kill()
            hub.start()
    finally:
        done.set()
        caller.join()

    def is_calm():
        runs = client.items("clockwork.history", name="Pulse")
        return not any(run["outcome"] in ("waiting", "running") for run in runs)

    until(is_calm)
    client.clockwork.pause(name="Pulse")
    until(is_calm)
    jobs = {job["id"]: client.job.wait(id=job["id"]) for job in client.items("job.list")}
    assert Counter(map(int, ledger.read_text().split())) == dict.fromkeys(jobs, 1)
    for id, status in acknowledged.items():
        job = jobs[id]
        if job["command"] == "py":
            assert (job["state"], job["result"]) == ("succeeded", status)
        else:
            assert (job["state"], job["exit_code"]) == ("failed" if status else "succeeded", status)
    times = sorted(datetime.fromisoformat(line) for line in firings.read_text().split())
    assert {(late - early).total_seconds() for early, late in itertools.pairwise(times)} == {1}
