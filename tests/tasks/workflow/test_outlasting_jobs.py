"""A job that goes on after its instance was set or removed is still the run's own."""

import pytest

from tests.support.cases import on_one_hub
from tests.support.waiting import eventually
from tests.support.workflows import Workflow, another_workflow, one_line
from tockwork_server.errors import Conflict

# It takes a while to die, and the lock tells a second copy of the first.
SLOW_TO_DIE = one_line(
    'exec 9>"$CYLC_WORKFLOW_SHARE_DIR/lock"; flock -n 9; ((CYLC_TASK_SUBMIT_NUMBER > 1)) && exit; '
    "trap 'sleep 0.3' EXIT; echo up; sleep 100"
)
ENDINGS = {
    "succeeded": lambda flow: flow.set("1/a"),
    "failed": lambda flow: flow.set("1/a", outputs=["failed"]),
    "expired": lambda flow: flow.set("1/a", outputs=["expired"]),
    "suicide": lambda flow: flow.set("1/x"),
}


async def running(live):
    """Gives a paused run in which only 1/a has a job, and that job."""
    runtime = f"[[a]]; script = {SLOW_TO_DIE}"
    flow = await another_workflow(live).start("a; x => !a; y", runtime, play={"paused": True})
    await flow.trigger("1/a")
    await flow.reaches("1/a", "running")

    async def is_up():
        return await flow.printed("1/a") == "up"

    await eventually(is_up)
    return flow, (await flow.instances())["1/a"]["job"]


@on_one_hub("ending", [*ENDINGS, "remove"])
async def test_the_next_job_starts_only_once_the_last_has_ended(live, ending):
    flow, job = await running(live)
    await (flow.remove("1/a") if ending == "remove" else ENDINGS[ending](flow))
    await flow.trigger("1/a")
    await flow.reaches("1/a", "succeeded", submits=2)
    first = await live.call("job.get", id=job)
    assert first["state"] == "cancelled"
    assert first["ended"] <= (await flow.instances())["1/a"]["started"]


@on_one_hub("ending", ENDINGS)
async def test_a_stop_waits_for_it_and_can_kill_it(live, ending):
    flow, job = await running(live)
    await ENDINGS[ending](flow)
    assert (await flow.stop())["state"] == "running"
    await flow.stop(mode="kill")
    assert await flow.outcome() == "stopped"
    assert (await live.call("job.get", id=job))["state"] == "cancelled"


async def test_after_the_run_it_can_be_killed_and_keeps_the_run_from_deletion(live_on_each):
    flow, job = await running(live_on_each)
    await flow.set("1/a", "1/x", "1/y")
    await flow.play()
    assert await flow.outcome() == "completed"
    assert f"its job {job} still runs" in (await flow.why(id="1/a"))["reason"]
    with pytest.raises(Conflict, match="has jobs"):
        await flow.delete()
    assert (await flow.kill("1/a"))["ids"] == ["1/a"]
    assert (await live_on_each.ended(job))["state"] == "cancelled"
    assert (await flow.states())["1/a"] == "succeeded"
    await flow.delete()


async def test_a_suicide_trigger_cancels_a_job_that_has_not_started(start_hub, gate):
    live = await start_hub(settings="[node]\nslots = 1")
    runtime = f"[[a]]; script = {one_line(gate.wait)}; [[[outputs]]]; x = x"
    flow = await Workflow(live).start("a:x? => !b; b", runtime)
    job = (await flow.reaches("1/b", "submitted"))["job"]
    await flow.set("1/a", outputs=["x"])
    gate.open()
    assert (await live.ended(job))["state"] == "cancelled"
