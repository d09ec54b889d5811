"""The actions of each error, followed until the call that was refused works."""

import pytest

from tests.support.advice import follow, refusal_of, tasks_of
from tests.support.cases import on_one_hub
from tests.support.plans import run, shell, wait_for
from tests.support.schedules import Scheduled
from tests.support.waiting import PATIENCE
from tests.support.workflows import Workflow, cycles, source

pytestmark = pytest.mark.system  # `follow` runs tockwork

PLAY, STOP = "workflow.play", "workflow.stop"
QUICK, SLOW = "[[root]]; run mode = skip", "[[a]]; script = sleep 120"
NO_RUN_LENGTH = "[[[simulation]]]; default run length = PT0S"
PAUSED = {"paused": True}


@pytest.fixture
def flow(live):
    return Workflow(live, "daily bread")


@on_one_hub(
    ("task", "args", "listing", "shown"),
    [
        ("job.get", {"id": 9}, "job.list", "shell"),
        ("inbox.ack", {"ids": [9]}, "inbox.list", "plan.failed"),
        ("plan.run", {"name": "cake"}, "plan.list", "scones"),
        ("plan.get", {"id": 9}, "plan.history", "scones"),
        ("workflow.get", {"name": "cake"}, "workflow.list", "daily bread"),
        ("workflow.get", {"name": "daily bread", "run": 9}, "workflow.history", "daily bread"),
    ],
)
async def test_what_is_not_found_leads_to_its_list(live, flow, task, args, listing, shown):
    await live.call("plan.put", name="scones", plan=[shell("false", "bake"), wait_for("bake")])
    await live.call("plan.run", name="scones", wait=PATIENCE)
    await flow.put(source=source("a"))
    refusal = await refusal_of(live.call(task, **args))
    assert shown in await follow(live, refusal, "not_found", listing)


async def test_a_retry_works_once_the_job_with_its_key_is_cancelled(live):
    job = {"command": "noop", "node": "attic", "unique": "bread"}
    first = (await live.call("job.submit", **job))["id"]
    await live.call("job.cancel", id=first)
    await live.call("job.submit", **job)
    await follow(
        live, await refusal_of(live.call("job.retry", id=first)), "not_unique", "job.cancel"
    )
    assert (await live.call("job.retry", id=first))["state"] == "queued"


async def test_a_resume_works_once_the_failed_job_is_retried(live):
    stopped = await run(live, [shell('[ "$TOCKWORK_ATTEMPT" = 2 ]', "bake"), wait_for("bake")])
    refusal = await refusal_of(live.call("plan.resume", id=stopped["id"]))
    assert "succeeded" in await follow(live, refusal, "job_failed", "job.retry", "plan.resume")


async def refusal_while_busy(live, while_busy):
    """Of a retry of job 1, while job 2 of its schedule waits for a worker. New runs would work."""
    tick = Scheduled(live)
    await tick.put("0 2 1 1 *", "nop", while_busy=while_busy)
    await tick.call("fire")
    await tick.end_job(0)
    await tick.call("fire")
    await tick.call("put", command="noop")
    return await refusal_of(live.call("job.retry", id=1))


async def test_a_retry_works_once_the_job_of_its_busy_schedule_is_cancelled(live):
    refusal = await refusal_while_busy(live, "skip")
    assert tasks_of(refusal) == ["job.cancel"]  # a new run would only be skipped
    await follow(live, refusal, "busy", "job.cancel")
    assert (await live.call("job.retry", id=1))["state"] == "queued"


async def test_a_busy_schedule_gets_a_new_run_in_place_of_a_retry(live):
    await follow(
        live, await refusal_while_busy(live, "wait"), "busy", "clockwork.fire", "job.cancel"
    )
    assert (await Scheduled(live).settled())[-1][1:] == ("manual", "succeeded")


async def test_a_tasks_job_is_not_retried_but_leads_to_its_trigger(live, flow):
    await flow.start("a", "[[a]]; script = false")
    assert await flow.outcome() == "stalled"
    refusal = await refusal_of(live.call("job.retry", id=1))
    assert "# Trigger 1/a" in await follow(live, refusal, "workflow_job", "workflow.why")


async def test_a_trigger_works_once_the_run_plays(live, flow):
    await flow.put(source=source("a & b", f"{SLOW}; [[b]]; run mode = skip"))
    await follow(live, await refusal_of(flow.trigger("1/a")), "not_playing", PLAY)
    await flow.trigger("1/a")
    await flow.reaches("1/a", "running")
    await flow.stop()
    await follow(live, await refusal_of(flow.trigger("1/b")), "stopping", PLAY)
    assert (await flow.trigger("1/b"))["ids"] == ["1/b"]
    await flow.stop(mode="kill")
    assert await flow.outcome() == "stopped"


@pytest.mark.parametrize(
    ("code", "args", "states"),
    [
        ("other_mode", {"mode": "simulation"}, ["1/a", "2/a"]),
        ("run_has_begun", {"start": "2"}, ["2/a"]),
    ],
)
@pytest.mark.parametrize("is_running", [False, True])
async def test_what_a_run_cannot_change_a_fresh_one_has(live, flow, code, args, states, is_running):
    await flow.start({"P1": "a"}, f"{QUICK}; {NO_RUN_LENGTH}", cycles(2), play=PAUSED)
    if is_running:
        await flow.hold("1/a")
        await flow.play()
    await follow(live, await refusal_of(flow.play(**args)), code, *[STOP] * is_running, PLAY)
    await flow.reaches("2/a", "succeeded")
    found = await flow.get()
    assert (found["run"], found["mode"]) == (2, args.get("mode", "live"))
    assert sorted(await flow.states()) == states


async def test_the_final_point_can_change_after_the_reload(live, flow):
    await flow.start({"P1": "a"}, QUICK, cycles(1), play=PAUSED)
    await flow.put(source=source({"P1": "a => b"}, QUICK, cycles(1)))
    await follow(live, await refusal_of(flow.play(final="2")), "reload_pending", "workflow.reload")
    await flow.play(final="2")
    await flow.reaches("2/b", "succeeded")


async def test_a_definition_with_another_start_gets_a_fresh_run(live, flow):
    await flow.start({"P1": "a"}, SLOW, cycles(1))
    await flow.reaches("1/a", "running")
    later = "cycling mode = integer; initial cycle point = 5; final cycle point = 5"
    await flow.put(source=source({"P1": "a"}, QUICK, later))
    refusal = await refusal_of(flow.reload())
    await follow(live, refusal, "other_start", STOP, STOP)
    assert await flow.outcome() == "stopped"
    await follow(live, refusal, "other_start", PLAY)
    await flow.reaches("5/a", "succeeded")


@pytest.mark.parametrize(
    ("verb", "args", "refusals"), [("delete", {}, 1), ("play", {"fresh": True, **PAUSED}, 2)]
)
async def test_a_run_with_a_job_is_stopped_to_make_way(live, flow, verb, args, refusals):
    """The first offer of a play waits for the job, and the next kills it."""
    await flow.start("a", SLOW)
    await flow.reaches("1/a", "running")
    for _ in range(refusals):
        await follow(live, await refusal_of(getattr(flow, verb)(**args)), "running", STOP)
    assert await flow.outcome() == "stopped"
    await getattr(flow, verb)(**args)
    assert [each["run"] for each in (await live.call("workflow.list"))["items"]] == [2] * bool(args)
