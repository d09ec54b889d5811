"""Jobs that are handed to one worker together: each runs once, and none suffers from another."""

import pytest

from tests.support.waiting import PATIENCE, eventually
from tests.support.watching import is_gone
from tockwork_server.runners import python, status

MODULE = """
import os, subprocess, threading, time

def run(ledger, code=""):
    id = os.environ["TOCKWORK_JOB_ID"]
    with open(ledger, "a") as file:
        print(id, file=file)
    print(id)
    exec(code)
    return os.getpid()
"""
STALL = """
def stall(fd, *more, read=os.pread):
    found, os.pread = read(fd, *more), read
    while not os.fstat(fd).st_size:
        time.sleep(0.01)
    return found
os.pread = stall
"""
SETTINGS = """
node = { kill_grace = 0.3, stop_grace = 0 }
job_types.py.python = "chores:run"
"""


@pytest.fixture
async def live(start_hub, monkeypatch):
    """A Hub with one warm worker, which is never found slow."""
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.setattr(python, "BATCH_SECONDS", PATIENCE)
    monkeypatch.setattr(python, "PATIENCE", PATIENCE)
    live = await start_hub(settings=SETTINGS)
    (live.home / "chores.py").write_text(MODULE)
    await live.run("py", {"ledger": "/dev/null"})
    return live


async def submit_around(live, code):
    """Five jobs, of which the third runs the code."""
    args = {"ledger": str(live.home / "ledger")}
    jobs = [{"command": "py", "args": args | {"code": each}} for each in ("", "", code, "", "")]
    return (await live.call("job.submit_many", jobs=jobs))["ids"]


async def ends_of(live, ids):
    jobs = [await live.ended(id) for id in ids]
    assert sorted(map(int, (live.home / "ledger").read_text().split())) == ids
    assert [await live.log_of(id) for id in ids] == [f"{id}\n" for id in ids]
    assert {job["attempt"] for job in jobs} == {1}
    return jobs


async def test_short_jobs_share_a_worker(live):
    jobs = await ends_of(live, await submit_around(live, ""))
    assert [job["result"] for job in jobs] == [jobs[0]["result"]] * 5
    assert jobs[0]["state"] == "succeeded"


async def test_a_crash_fails_only_its_own_job(live):
    jobs = await ends_of(live, await submit_around(live, "os._exit(4)"))
    errors = [None, None, "Its Python worker exited with status 4.", None, None]
    assert [job["error"] for job in jobs] == errors


async def test_the_jobs_behind_one_that_leaves_a_thread_go_elsewhere(live):
    code = "threading.Thread(target=time.sleep, args=[300]).start()"
    workers = [job["result"] for job in await ends_of(live, await submit_around(live, code))]
    assert [pid == workers[0] for pid in workers] == [True, True, True, False, False]


async def test_a_job_that_hangs_holds_up_no_other_and_is_cancelled_alone(live, monkeypatch):
    monkeypatch.setattr(python, "PATIENCE", 0.3)
    ids = await submit_around(live, "time.sleep(300)")
    for id in ids[:2] + ids[3:]:
        await live.ended(id)
    await live.printed(ids[2], str(ids[2]))
    await live.call("job.cancel", id=ids[2])
    states = [job["state"] for job in await ends_of(live, ids)]
    assert states == ["succeeded", "succeeded", "cancelled", "succeeded", "succeeded"]


async def test_a_restart_in_the_middle_runs_each_once(live, gate):
    ids = await submit_around(live, f"subprocess.run(['bash', '-c', {gate.wait!r}])")
    ledger = live.home / "ledger"
    await eventually(lambda: ledger.exists() and len(ledger.read_text().split()) == 3)
    await live.restart()
    await live.ended(ids[4])
    gate.open()
    assert {job["state"] for job in await ends_of(live, ids)} == {"succeeded"}


async def test_the_retry_of_a_batchs_first_job_needs_a_slot_of_its_own(live, monkeypatch):
    monkeypatch.setattr(python, "PATIENCE", 0.3)
    await live.call("node.settings", settings={"slots": 2})
    codes = ["assert os.environ['TOCKWORK_ATTEMPT'] != '1'; time.sleep(300)", "time.sleep(300)"]
    jobs = [{"command": "py", "args": {"ledger": "/dev/null", "code": code}} for code in codes]
    jobs[0] |= {"retries": 1, "retry_delay": 0}
    ids = (await live.call("job.submit_many", jobs=jobs))["ids"]

    async def is_retried():
        return (await live.call("job.get", id=ids[0]))["attempt"] == 2

    await eventually(is_retried)
    state = await live.state_of(await live.shell("sleep 1"))
    for id in ids:
        await live.call("job.cancel", id=id)
    assert state == "queued"


async def test_why_counts_a_batch_as_one_slot(live, gate):
    await live.call("node.settings", settings={"slots": 1})
    await live.call("queue.put", name="slow", rate=0.0001)
    await live.run("shell", {"script": "true"}, queue="slow")
    ids = await submit_around(live, f"subprocess.run(['bash', '-c', {gate.wait!r}])")
    assert [await live.state_of(id) for id in ids] == ["running"] * 5
    waiting = await live.shell("true", queue="slow")
    why = await live.call("job.why", id=waiting)
    assert (why["code"], why["actions"][0]["args"]["settings"]) == ("no_slot", {"slots": 2})
    await live.call("node.settings", settings={"slots": 2})
    assert (await live.call("job.why", id=waiting))["code"] == "rate_limited"
    gate.open()
    await ends_of(live, ids)


def test_a_stop_at_any_byte_spoils_no_line_and_lets_only_whole_ones_begin(tmp_path):
    """On a full disk a worker writes its lines in pieces."""
    outcome = b'outcome {"state": "succeeded", "result": 7}\n'
    first, second = b"\npid 1\nnext 1\n", outcome + b"next 12\n"
    for cut in range(len(second) + 1):
        (tmp_path / "status").write_bytes(first + second[:cut] + status.STOP + second[cut:])
        found = status.read(tmp_path / "status")
        outcomes = found.earlier | {found.job: found.outcome}
        results = {id: each and each.result for id, each in outcomes.items()}
        assert results == ({1: 7, 12: None} if cut == len(second) else {1: 7})


async def test_a_batch_that_is_stopped_as_its_worker_takes_it_runs_once(live, monkeypatch):
    """The worker stalls between finding the status file empty and writing to it."""
    worker = (await live.run("py", {"ledger": "/dev/null", "code": STALL}))["result"]
    monkeypatch.setattr(python, "PATIENCE", 0.1)
    ids = await submit_around(live, "")
    await ends_of(live, ids)
    live.hub.python_pool.retire_all()
    await eventually(lambda: is_gone(worker))
    await ends_of(live, ids)


async def test_a_crowd_that_waits_for_new_workers_all_succeed(start_hub):
    live = await start_hub("cold", settings='job_types.pid.python = "os:getpid"')
    for _ in range(3):
        live.hub.python_pool.retire_all()
        ids = (await live.call("job.submit_many", jobs=[{"command": "pid"}] * 16))["ids"]
        assert {(await live.ended(id))["state"] for id in ids} == {"succeeded"}


async def test_a_silent_job_of_a_batch_makes_no_file(live):
    jobs = [{"command": "py", "args": {"ledger": "/dev/null", "code": "os.ftruncate(1, 0)"}}] * 5
    ids = (await live.call("job.submit_many", jobs=jobs))["ids"]
    assert {(await live.ended(id))["state"] for id in ids} == {"succeeded"}
    await eventually(lambda: [path.name for path in live.home.glob("logs/0/*")] == ["1.1.log"])


async def test_what_c_code_prints_is_in_its_own_jobs_log(live):
    ids = await submit_around(live, "import ctypes; ctypes.CDLL(None).printf(b'from C')")
    for id in ids:
        await live.ended(id)
    logs = [(await live.log_of(id)).removeprefix(f"{id}\n") for id in ids]
    assert logs == ["", "", "from C", "", ""]
