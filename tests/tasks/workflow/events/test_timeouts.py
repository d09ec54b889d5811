"""Timeouts, aborts and the grace period, on a clock that the tests step."""

import pytest

from tests.support.events import Eventful
from tests.support.sites import write_site
from tests.support.waiting import eventually
from tests.support.workflows import one_line
from tockwork_tasks.workflow.engine import hooks

TIMEOUTS = "workflow timeout, stall timeout, inactivity timeout, restart timeout"
ALL = f"handlers = tell %(event)s; handler events = stall, shutdown, abort, {TIMEOUTS}"
PAUSED = {"paused": True}


async def notices(live):
    return sorted(each["kind"] for each in (await live.call("inbox.list"))["items"])


async def test_a_stall_aborts_after_an_hour_and_the_run_can_be_mended(live_on_each):
    runtime = "[[a]]; script = test $CYLC_TASK_SUBMIT_NUMBER = 2"
    flow = await Eventful(live_on_each).begin(ALL, "a => b", runtime)
    assert await flow.outcome() == "stalled"
    flow.step_clock(3000)
    assert not (await flow.reload())["changed"]
    assert await flow.outcome() == "stalled"
    flow.step_clock(600)
    await flow.hears("shutdown")
    assert await flow.outcome() == "aborted"
    assert await flow.told() == ["stall", "stall timeout", "shutdown"]
    assert await notices(live_on_each) == ["workflow.aborted", "workflow.stalled"]
    why = await flow.why()
    assert "stall timeout" in why["reason"]
    assert "1/a failed" in why["reason"]
    assert why["actions"][0]["args"]["paused"]
    assert "workflow.trigger" in [action["task"] for action in why["actions"]]
    await flow.play(paused=True)
    await flow.trigger("1/a")
    await flow.play()
    assert await flow.outcome() == "completed"


async def test_a_stall_timeout_that_does_not_abort_rings_once_for_each_stall(live):
    write_site(
        live, "[scheduler]; [[events]]; abort on stall timeout = False; stall timeout = PT0S"
    )
    flow = await Eventful(live).begin(ALL, "a", "[[a]]; script = false")
    assert await flow.outcome() == "stalled"
    await flow.hold("1/a")
    await flow.trigger("1/a")
    assert await flow.outcome() == "stalled"
    assert await flow.told() == ["stall", "stall timeout"] * 2


async def test_a_reload_of_the_same_definition_takes_the_sites_new_timeout(live):
    flow = await Eventful(live).begin(ALL, play=PAUSED)
    write_site(live, "[scheduler]; [[events]]; workflow timeout = PT1H")
    assert [(await flow.reload())["changed"] for _ in range(2)] == [True, False]
    flow.step_clock(3600)
    await flow.hears("workflow timeout")


@pytest.mark.parametrize("timeout", ["workflow timeout", "inactivity timeout"])
async def test_a_restart_of_the_hub_is_a_startup_and_resets_a_timeout(live, timeout):
    events = (
        f"{ALL}; {timeout} = PT1H; abort on {timeout} = True; startup handlers = tell %(event)s"
    )
    flow = await Eventful(live).begin(events, play=PAUSED)
    assert await flow.told() == ["startup"]
    await live.stop()
    live.clock.step(7200)
    await live.start()

    async def has_started_twice():
        return await flow.happened(tasks=False) == ["startup", "startup"]

    await eventually(has_started_twice)
    flow.step_clock(3600)
    await flow.hears("shutdown")
    assert await flow.outcome() == "aborted"
    assert await flow.told() == ["startup", "startup", timeout, "shutdown"]
    await flow.play()
    assert await flow.outcome() == "completed"


async def test_activity_puts_the_inactivity_timeout_off(live):
    flow = await Eventful(live).begin(f"{ALL}; inactivity timeout = PT1H", "a & b", play=PAUSED)
    flow.step_clock(3000)
    await flow.trigger("1/a")
    await flow.reaches("1/a", "succeeded")
    flow.step_clock(3000)
    await flow.hold("1/b")
    assert "inactivity timeout" not in await flow.happened()
    flow.step_clock(600)
    await flow.hears("inactivity timeout")
    assert (await flow.outcome(), await flow.told()) == ("paused", ["inactivity timeout"])


async def completed(live):
    flow = await Eventful(live).begin(ALL)
    assert await flow.outcome() == "completed"
    return flow


async def test_a_completed_run_that_is_played_waits_out_its_restart_timeout(live):
    flow = await completed(live)
    assert (await flow.play())["state"] == "running"
    assert "restart timeout" in (await flow.why())["reason"]
    flow.step_clock(300)
    assert await flow.outcome() == "completed"
    assert await flow.told() == ["shutdown", "restart timeout", "shutdown"]


async def test_a_trigger_or_a_fresh_run_ends_the_grace_period(live):
    flow = await completed(live)
    await flow.play()
    await flow.trigger("1/a")
    assert await flow.outcome() == "completed"
    assert (await flow.instances())["1/a"]["submits"] == 2
    await flow.play()
    assert (await flow.play(fresh=True))["run"] == 2


async def test_a_job_that_plays_a_completed_run_does_not_wait(live):
    await completed(live)
    assert (await live.run("workflow.play", {"name": "flow"}))["state"] == "succeeded"


@pytest.mark.logs_errors
async def test_a_fatal_error_raises_abort_and_not_shutdown(live, monkeypatch):
    monkeypatch.setattr(hooks, "tick", lambda *_: 1 / 0)
    flow = await Eventful(live).begin(ALL, play=PAUSED)
    await flow.hears("abort")
    assert (await flow.told(), await notices(live)) == (["abort"], ["workflow.aborted"])


async def test_a_job_that_waits_or_runs_too_long_raises_an_event_and_goes_on(start_hub, gate):
    live = await start_hub(settings="[node]\nslots = 1\n")
    events = "execution timeout = PT1M; submission timeout = PT1M; handlers = tell %(event)s %(id)s"
    events += "; handler events = execution timeout, submission timeout"
    runtime = f"[[root]]; script = {one_line(gate.wait)}; [[[events]]]; {events}"
    flow = await Eventful(live).begin("", "a:start => b", runtime)
    await flow.reaches("1/b", "submitted")
    flow.step_clock(60)
    await flow.hears("submission timeout")
    gate.open()
    assert await flow.outcome() == "completed"
    assert sorted(await flow.told()) == ["execution timeout|1/a", "submission timeout|1/b"]


async def test_a_task_is_late_once_and_then_expires(live):
    live.clock.freeze(1893456000)  # 2030
    scheduling = "initial cycle point = 2030; hold after cycle point = 2030; "
    scheduling += "[[special tasks]]; clock-expire = a(PT2H)"
    events = "late offset = PT1H; late handlers = tell %(event)s; expired handlers = tell %(event)s"
    flow = await Eventful(live).begin(
        "", "a:expired?", f"[[a]]; [[[events]]]; {events}", scheduling=scheduling, play=PAUSED
    )
    assert await flow.told() == []
    flow.step_clock(3600)
    await flow.hears("late")
    await flow.hold("2030/a")
    flow.step_clock(3600)
    await flow.hears("expired")
    assert await flow.told() == ["late", "expired"]
