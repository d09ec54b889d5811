"""What a release stored, killed in the middle of its work, opens whole and goes on.

`record.py` made the data, and shows what was under way.
"""

from collections import Counter
from datetime import datetime, timedelta

import pytest

from tests.support.hubs import Clock
from tests.support.waiting import PATIENCE, eventually
from tests.support.workflows import Workflow
from tests.upgrade import snapshot

PROCESS, QUEUED, FUNCTION, LOST, RETRY, BACKUP = range(1, 7)


@pytest.mark.no_tables
async def test_the_work_of_0_1_0_goes_on_to_its_end(start_hub, database, tmp_path):
    home, clock = tmp_path / "home", Clock()
    killed = snapshot.lay_out(snapshot.folder_of("0.1.0", database), home, database)
    clock.step(killed + 3600 - clock())
    live = await start_hub(database=database, node="hub", clock=clock)

    await check_jobs(live)
    await check_schedules(live, killed)
    await check_plan(live)
    await check_workflow(live)

    once = ["process", "queued", "function", "lost", "tea", "plan-1", "plan-2"]
    once += [f"{point}/{name}" for point in (1, 2) for name in ("fetch", "model", "publish")]
    ran = Counter((home / "ledger").read_text().split())
    assert ran == Counter(once) + Counter(retry=2, schedule=2)


async def check_jobs(live):
    for id, expected in {
        PROCESS: {"state": "failed", "exit_code": 7, "attempt": 1},
        QUEUED: {"state": "succeeded", "queue": "single", "attempt": 1},
        FUNCTION: {"state": "succeeded", "result": {"doubled": 42}, "attempt": 1},
        LOST: {"state": "lost", "attempt": 1},
        RETRY: {"state": "succeeded", "attempt": 2},
        BACKUP: {"state": "failed", "exit_code": 1},
    }.items():
        job = await live.ended(id)
        assert {key: job[key] for key in expected} == expected, job
    assert (await live.log_of(PROCESS)).endswith("\nend\n")
    attempts = (await live.call("job.get", id=RETRY))["attempts"]
    assert [each["state"] for each in attempts] == ["failed", "succeeded"]
    queues = (await live.call("queue.list"))["items"]
    assert [each["limit"] for each in queues if each["name"] == "single"] == [1]
    args = (await live.call("job.get", id=QUEUED))["args"]
    again = {"command": "shell", "args": args, "queue": "single", "idempotency_key": "once"}
    _, answer = await live.post("/task", {"task": "job.submit", "args": again})
    assert answer["result"]["id"] == QUEUED


async def check_schedules(live, killed):
    async def outcomes(name):
        runs = (await live.call("clockwork.history", name=name))["items"]
        return [run["outcome"] for run in runs]

    async def tea_is_made():
        return await outcomes("Tea") == ["succeeded"]

    async def kinds():
        return [each["kind"] for each in (await live.call("inbox.list"))["items"]]

    await eventually(tea_is_made)  # it fell due while the Hub was off
    backup = await live.call("clockwork.get", name="Backup")
    assert (backup["rule"], backup["zone"]) == ("every 3 days", "Europe/Berlin")
    ahead = timedelta(seconds=datetime.fromisoformat(backup["next"]).timestamp() - killed)
    assert timedelta(days=2, hours=22) < ahead < timedelta(days=3, hours=2)
    assert "schedule.failed" in await kinds()
    await live.ended((await live.call("clockwork.fire", name="Backup"))["job"])
    assert await outcomes("Backup") == ["succeeded", "failed"]
    assert "schedule.recovered" in await kinds()


async def check_plan(live):
    [run] = (await live.call("plan.history"))["items"]
    assert (await live.call("plan.wait", id=run["id"], timeout=PATIENCE))["state"] == "succeeded"
    assert [each["name"] for each in (await live.call("plan.list"))["items"]] == ["Chores"]


async def check_workflow(live):
    flow = Workflow(live, "forecast")
    assert await flow.outcome() == "completed"
    assert await flow.happened(id="1/model") == ["submitted", "started", "half", "succeeded"]
    assert (live.home / "published").read_text() == "1 red\n2 blue\n"
