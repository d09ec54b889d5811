"""A task as a job type lasts as long as the work that it starts."""

import json
from types import SimpleNamespace

import pytest

from tests.support.waiting import eventually
from tockwork_server.handlers import Work, writes
from tockwork_server.jobs import queries
from tockwork_server.jobs.model import Cause, NewJob, Outcome, job_topic
from tockwork_server.namespace import Namespace


async def follow(hub, result):
    id = result["inner"]
    job = await hub.store.wait(
        job_topic(id), lambda db: queries.get(db, id), lambda job: job.is_final
    )
    return Outcome(Cause(job.state), result)


def cancel(hub, tx, result):
    hub.jobs.cancel(tx, queries.get(tx, result["inner"]), "the errand")


@writes("errand.run", work=Work(follow, cancel))
def run_errand(tx, call):
    spec = {"command": "shell", "args": call.args}
    return {"inner": call.hub.jobs.enqueue(tx, [NewJob(spec, call.caller)])[0]}


@pytest.fixture
async def live(start_hub, tmp_path, database):
    schema = {"description": "Run a script as a job.", "role": "admin", "args": {}, "result": {}}
    (tmp_path / "errand.run.json").write_text(json.dumps(schema))
    errands = Namespace("errand", [SimpleNamespace(run=run_errand)], tmp_path)
    return await start_hub(settings="node.slots = 1", extra=[errands], database=database)


async def begin(live, gate):
    args = {"script": f"echo ready; {gate.wait}"}
    outer = (await live.call("job.submit", command="errand.run", args=args))["id"]

    async def inner():
        return (await live.call("job.list", command="shell"))["items"]

    id = (await eventually(inner))[0]["id"]
    await live.printed(id, "ready")  # in the only slot, so the outer job holds none
    return outer, id


async def test_it_follows_its_work_through_a_restart_and_starts_it_once(live, gate):
    outer, inner = await begin(live, gate)
    await live.restart()
    assert (await live.call("job.wait", id=outer, timeout=0.2))["ended"] is None
    gate.open()
    job = await live.ended(outer)
    assert (job["state"], job["result"]) == ("succeeded", {"inner": inner})
    assert len((await live.call("job.list"))["items"]) == 2


async def test_cancelling_it_ends_its_work(live, gate):
    outer, inner = await begin(live, gate)
    await live.call("job.cancel", id=outer)
    assert [(await live.ended(id))["state"] for id in (outer, inner)] == ["cancelled"] * 2


async def test_a_job_that_submits_or_retries_a_job_ends_as_that_one_does(live):
    outer = await live.run("job.submit", {"command": "shell", "args": {"script": "exit 3"}})
    inner = outer["result"]["id"]
    assert (outer["state"], outer["error"]) == ("failed", f"Job {inner}: It exited with status 3.")
    again = await live.run("job.retry", {"id": inner})
    assert (again["state"], again["result"]["attempt"]) == ("failed", 2)
