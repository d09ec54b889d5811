"""The actions of each warning, followed until what it warns of is mended."""

import pytest

from tests.support.advice import follow, warning_of
from tests.support.plans import shell, step, wait_for
from tests.support.schedules import Scheduled, stopped_clock
from tests.support.workflows import Workflow, cycles, source

pytestmark = pytest.mark.system  # `follow` runs tockwork

QUICK, SLOW = "[[root]]; run mode = skip", "[[a]]; script = sleep 120"
PAUSED = {"paused": True}


@pytest.fixture
async def tick(start_hub):
    return Scheduled(await start_hub(clock=stopped_clock()))


@pytest.fixture
def flow(live):
    return Workflow(live, "daily bread")


async def heed(live, call, code, *tasks):
    return await follow(live, await warning_of(call, code), code, *tasks)


@pytest.mark.parametrize(
    ("task", "args", "code", "listing", "shown"),
    [
        ("job.submit", {"command": "shel"}, "no_worker", "job.types", "shell"),
        ("job.submit", {"command": "noop", "node": "atic"}, "unknown_node", "node.list", "attic"),
        (
            "plan.check",
            {"plan": step("clockwork.fire", name="tack", go_on=True)},
            "would_fail",
            "clockwork.list",
            "tick",
        ),
    ],
)
async def test_a_doubtful_name_leads_to_its_list(start_hub, task, args, code, listing, shown):
    live = await start_hub(node="attic")
    await Scheduled(live).put("0 2 1 1 *")
    assert shown in await heed(live, live.call(task, **args), code, listing)


async def test_a_plan_that_starts_over_is_cancelled(live):
    plan = [shell("false", "mix"), wait_for("mix")]
    id = (await live.run("plan.run", {"plan": plan}, queue="oven"))["id"]
    await live.call("queue.put", name="oven", limit=1)
    holder = await live.shell("sleep 120", queue="oven")
    await heed(live, live.call("job.retry", id=id), "starts_over", "job.cancel")
    assert await live.state_of(id) == "cancelled"
    await live.call("job.cancel", id=holder)


async def test_the_job_of_an_earlier_version_is_cancelled(tick):
    await tick.put(command="nop")
    await tick.live_until(60)
    await heed(tick.live, tick.call("put", command="noop"), "stale_job", "job.cancel")
    await tick.live_until(120)
    assert [outcome for *_, outcome in await tick.settled()] == ["cancelled", "succeeded"]


async def test_a_schedule_with_no_time_left_is_run(tick):
    await tick.put("2027-03-01 12:01", paused=True)
    await tick.jump_to(3600)
    await heed(tick.live, tick.call("resume"), "finished", "clockwork.fire")
    assert await tick.settled() == [("13:00:00", "manual", "succeeded")]


async def test_a_schedule_that_no_node_would_fire_is_fired(start_hub):
    tick = Scheduled(await start_hub(clock=stopped_clock(), settings="node.run_schedules = false"))
    await heed(tick.live, tick.put(), "not_firing", "node.settings")
    assert (await tick.put())["warnings"] == []


async def test_a_backfill_repeats_what_it_left_out(tick):
    await tick.put()
    await tick.live_until(60)
    await tick.settled()
    backfill = tick.call("backfill", start="2027-03-01 12:01", end="2027-03-01 12:01")
    await heed(tick.live, backfill, "left_out", "clockwork.backfill")
    assert (await tick.settled())[1:] == [("12:01:00", "backfill", "succeeded")]


async def test_the_job_of_a_task_that_was_set_is_killed(live, flow):
    await flow.start("a", SLOW)
    job = (await flow.reaches("1/a", "running"))["job"]
    await heed(live, flow.set("1/a"), "job_goes_on", "workflow.kill")
    assert (await live.ended(job))["state"] == "cancelled"


async def test_a_stop_that_a_pause_cancelled_is_made_again(live, flow):
    await flow.start("a => b", SLOW)
    await flow.reaches("1/a", "running")
    await flow.stop()
    await heed(live, flow.pause(), "stop_cancelled", "workflow.stop")
    await flow.kill("1/a")
    assert await flow.outcome() == "stopped"


async def test_a_run_that_a_trigger_paused_goes_on_and_is_then_repeated(live, flow):
    await flow.start("a => b", QUICK, play=PAUSED)
    await flow.stop()
    await heed(live, flow.trigger("1/a"), "paused", "workflow.play")
    assert await flow.outcome() == "completed"
    await heed(live, flow.play(), "completed", "workflow.play")
    assert (await flow.outcome(), (await flow.get())["run"]) == ("completed", 2)


@pytest.mark.parametrize(
    ("graph", "code", "task", "id"),
    [
        ("a; new", "unstarted", "workflow.set", "2/new"),
        ("a => new", "instances_left_out", "workflow.trigger", "1/new"),
    ],
)
async def test_a_task_that_a_reload_left_out_is_run(live, flow, graph, code, task, id):
    await flow.start({"P1": "a"}, QUICK, cycles(2), play=PAUSED)
    await flow.hold("2/a")
    await flow.play()
    await flow.reaches("1/a", "succeeded")
    await flow.put(source=source({"P1": graph}, QUICK, cycles(2)))
    await heed(live, flow.reload(), code, task)
    await flow.reaches(id, "succeeded")
