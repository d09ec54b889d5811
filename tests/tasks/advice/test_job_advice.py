"""The actions of each code of job.why, followed until the trouble ends."""

import pytest

from tests.support.advice import follow, notice_of, tasks_of
from tests.support.advice import why_of_job as why
from tests.support.cases import on_one_hub
from tests.support.plans import step
from tests.support.receivers import mailbox, notifiers
from tests.support.schedules import stopped_clock


async def submit(live, command, **options):
    return (await live.call("job.submit", command=command, **options))["id"]


async def end_of(live, id):
    return (await live.ended(id))["state"]


@pytest.mark.system
async def test_a_misspelt_type_is_looked_up_and_its_job_cancelled(live):
    id = await submit(live, "shel")
    advised = await why(live, id, "no_worker")
    assert "shell" in await follow(live, advised, "no_worker", "job.types", "job.cancel")
    assert await end_of(live, id) == "cancelled"


@on_one_hub("name", ["backup", "trove.recurring.run", 'say "größe" \\ twice'])
async def test_the_lines_for_an_unknown_type_are_taken_as_they_are_given(live, name):
    id = await submit(live, name)
    _, lines = (await why(live, id, "no_worker"))["advice"].split("\n", 1)
    live.configure(lines.replace("/path/to/program", "true"))
    assert await end_of(live, id) == "succeeded"


@pytest.mark.system
async def test_a_full_queue_gets_room_whatever_its_name(live, gate):
    queue = "--it's $(slow)"
    await live.call("queue.put", name=queue, limit=1)
    holder, id = await live.shell(gate.wait, queue=queue), await submit(live, "noop", queue=queue)
    await follow(live, await why(live, id, "queue_full"), "queue_full", "queue.put")
    assert await end_of(live, id) == "succeeded"
    await follow(live, await why(live, holder, "running"), "running", "job.log", "job.cancel")
    assert await end_of(live, holder) == "cancelled"


@pytest.mark.system
async def test_a_node_without_slots_gets_one(start_hub):
    live = await start_hub(settings="node.slots = 0")
    id = await submit(live, "noop")
    await follow(live, await why(live, id, "no_slot"), "no_slot", "node.settings")
    assert await end_of(live, id) == "succeeded"


@pytest.mark.system
async def test_a_job_for_a_node_that_never_joined_is_cancelled_and_queued_again(live):
    id = await submit(live, "noop", node="attic")
    await follow(live, await why(live, id, "node_down"), "node_down", "job.cancel")
    advised = await why(live, id, "cancelled")
    assert tasks_of(advised) == ["job.retry"]
    await follow(live, advised, "cancelled", "job.retry")
    assert await live.state_of(id) == "queued"


@pytest.mark.system
@pytest.mark.parametrize(
    ("code", "ending", "retries"),
    [("failed", "exit 1", 0), ("lost", "kill -9 $PPID 0", 0), ("retry_wait", "exit 1", 1)],
)
async def test_a_job_that_went_wrong_is_read_and_retried(live, gate, code, ending, retries):
    script = f'[ "$TOCKWORK_ATTEMPT" = 2 ] || {{ echo no flour; {gate.wait}; {ending}; }}'
    id = await live.shell(script, retries=retries, retry_delay=1000)
    await live.printed(id, "no flour")
    gate.open()
    printed = await follow(live, await why(live, id, code), code, "job.log", "job.retry")
    assert "no flour" in printed
    assert await end_of(live, id) == "succeeded"
    assert (await why(live, id, "succeeded"))["actions"] == []


@pytest.mark.system
async def test_a_failed_job_is_read_and_retried_from_its_notice(start_hub):
    async with mailbox() as box:
        live = await start_hub(settings=notifiers(ops=box.url))
        id = await live.shell('echo no flour; [ "$TOCKWORK_ATTEMPT" = 2 ]', notify=["ops"])
        await box.has(1)
    notice = await notice_of(live, "job.failed")
    assert "no flour" in await follow(live, notice, "job.failed", "job.log", "job.retry")
    assert await end_of(live, id) == "succeeded"


@pytest.mark.system
@pytest.mark.parametrize(("task", "end"), [("job.retry", "succeeded"), ("job.cancel", "cancelled")])
async def test_a_delayed_job_is_started_or_cancelled(live, task, end):
    id = await submit(live, "noop", at="in 2 hours")
    await follow(live, await why(live, id, "delayed"), "delayed", task)
    assert await end_of(live, id) == end


@pytest.mark.system
async def test_a_raised_rate_lets_the_next_job_start_sooner(start_hub):
    live = await start_hub(clock=stopped_clock())
    await live.call("queue.put", name="api", rate=0.001)
    await live.run("noop", queue="api")
    id = await submit(live, "noop", queue="api")
    live.clock.step(300)
    await follow(live, await why(live, id, "rate_limited"), "rate_limited", "queue.put")
    advised = await why(live, id, "rate_limited")
    assert "may start at 2027-03-01T12:08:20" in advised["reason"]  # 500 s after the first
    await follow(live, advised, "rate_limited", "queue.put")
    assert await end_of(live, id) == "succeeded"


@pytest.mark.system
async def test_arguments_that_no_longer_fit_lead_to_those_that_do(live):
    id = await submit(live, "bake")
    live.configure('job_types.bake.argv = ["true", "{loaves}"]')
    assert "loaves" in await follow(
        live, await why(live, id, "arguments"), "arguments", "job.types"
    )


@pytest.mark.system
async def test_a_plans_job_that_succeeded_leads_to_its_run(live):
    id = (await live.run("plan.run", {"plan": step("job.list")}))["id"]
    assert "job.list" in await follow(
        live, await why(live, id, "succeeded"), "succeeded", "plan.get"
    )
