"""As a job, a task that starts several jobs, or a schedule's runs, lasts as long as they do."""

import pytest

from tests.support.waiting import eventually

PAST = {"start": "2020-01-01", "end": "2021-12-31"}


async def put(live, name, command, args, **more):
    await live.call("clockwork.put", name=name, rule="@yearly", command=command, args=args, **more)


async def jobs(live, **filters):
    return (await live.call("job.list", **filters))["items"]


@pytest.fixture(params=["job.submit_many", "clockwork.fire", "clockwork.backfill"])
def start(request, live):
    """Submits the task, for a script. Gives its job's id once the script runs."""

    async def start(script):
        work = {"command": "shell", "args": {"script": script}}
        await put(live, "inner", **work)
        args = {
            "job.submit_many": {"jobs": [work, {"command": "noop"}, work]},
            "clockwork.fire": {"name": "inner"},
            "clockwork.backfill": {"name": "inner", **PAST},
        }
        job = await live.call("job.submit", command=request.param, args=args[request.param])
        await eventually(lambda: jobs(live, command="shell", state="running"))
        return job["id"]

    return start


@pytest.mark.parametrize(("status", "state"), [(0, "succeeded"), (3, "failed")])
async def test_it_ends_after_its_jobs_and_as_they_did(live, start, gate, status, state):
    id = await start(f"{gate.wait}; exit {status}")
    assert await live.state_of(id) == "running"
    gate.open()
    assert (await live.ended(id))["state"] == state
    assert {job["state"] for job in await jobs(live, command="shell")} == {state}


async def test_cancelling_it_cancels_its_jobs_and_starts_no_more(live, start, gate):
    await live.call("job.cancel", id=await start(gate.wait))
    for job in await jobs(live, command="shell"):
        assert (await live.ended(job["id"]))["state"] == "cancelled"
    runs = (await live.call("clockwork.history", name="inner"))["items"]
    assert {run["outcome"] for run in runs} <= {"cancelled", "skipped"}


async def test_it_follows_a_run_that_waits_and_not_one_that_is_skipped(live, gate):
    await put(live, "inner", "shell", {"script": gate.wait})
    await live.call("clockwork.fire", name="inner")
    waiter = await live.call("job.submit", command="clockwork.fire", args={"name": "inner"})

    async def is_in_line():
        return len((await live.call("clockwork.history", name="inner"))["items"]) == 2

    await eventually(is_in_line)
    assert (await live.run("clockwork.fire", {"name": "inner"}))["state"] == "succeeded"
    assert await live.state_of(waiter["id"]) == "running"
    gate.open()
    await live.ended(waiter["id"])
    assert [job["state"] for job in await jobs(live, command="shell")] == ["succeeded"] * 2


@pytest.mark.parametrize("target", ["a", "b"])
async def test_a_schedule_that_fires_itself_fails_and_does_not_wait_for_ever(live, target):
    await put(live, "a", "clockwork.fire", {"name": target})
    back = {"command": "clockwork.backfill", "args": {"name": "a", **PAST}}
    await put(live, "b", "job.submit_many", {"jobs": [back]})
    job = await live.ended((await live.call("clockwork.fire", name="a"))["job"])
    assert job["state"] == "failed"
    assert "and so wait for itself" in job["error"]
    assert len(await jobs(live)) == 1
