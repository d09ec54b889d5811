"""A stop at a time, and an abort at the first failure. Cylc 8.7.0 ends its runs the same way."""

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow, one_line
from tockwork_server.errors import Conflict, Invalid

ABORTING = {"abort_on_failure": True}


async def becomes(flow, state):
    async def look():
        return (await flow.get())["state"] == state

    await eventually(look)


async def test_a_run_goes_on_until_its_stop_time_and_then_waits_for_its_jobs(live_on_each, gate):
    flow = await Workflow(live_on_each).start("a => b", f"[[a]]; script = {one_line(gate.wait)}")
    await flow.reaches("1/a", "running")
    await flow.stop(at="in 5 minutes")
    assert (await flow.stop(at="in 1 hour"))["stop_at"]
    flow.step_clock(600)
    assert (await flow.play())["reason"] is None
    flow.step_clock(3000)

    async def is_stopping():
        return "stop time" in ((await flow.get())["reason"] or "")

    await eventually(is_stopping)
    gate.open()
    assert await flow.outcome() == "stopped"
    assert await flow.states() == {"1/a": "succeeded", "1/b": "waiting"}
    await flow.play()
    assert await flow.outcome() == "completed"


async def test_a_stop_time_outlasts_a_restart_and_ends_a_paused_run(live):
    flow = await Workflow(live).start("a", play={"paused": True})
    await flow.stop(at="in 1 hour")
    await live.stop()
    live.clock.step(7200)
    await live.start()
    await becomes(flow, "stopped")
    assert await flow.states() == {"1/a": "waiting"}


async def test_a_play_keeps_a_stop_time_only_while_it_lies_ahead(live):
    flow = await Workflow(live).start("a", play={"paused": True})
    await flow.stop(at="in 1 hour")
    await flow.stop()
    assert "stop_at" in await flow.play(paused=True)
    await flow.stop()
    flow.step_clock(7200)
    await flow.play()
    assert await flow.outcome() == "completed"


async def test_a_stop_time_needs_a_time_and_a_run_under_way(live):
    flow = await Workflow(live).start("a", play={"paused": True})
    with pytest.raises(Invalid, match="repeats"):
        await flow.stop(at="every hour")
    with pytest.raises(Invalid, match="always clean"):
        await flow.stop(at="in 1 hour", mode="kill")
    assert (await flow.stop(at="2001-01-01T00:00Z"))["state"] == "stopped"
    with pytest.raises(Conflict, match="nothing to stop"):
        await flow.stop(at="in 1 hour")


async def test_the_last_try_of_a_task_aborts_the_run_though_its_failure_is_optional(live, gate):
    runtime = "[[a]]; script = false; execution retry delays = PT0S; "
    runtime += f"[[slow]]; script = {one_line(gate.wait)}"
    flow = await Workflow(live).start("slow:start => a?; a:fail? => mend", runtime, play=ABORTING)
    assert await flow.outcome() == "aborted"
    assert "1/a failed" in (await flow.get())["reason"]
    tasks = await flow.instances()
    assert [tasks[id]["submits"] for id in ("1/a", "1/mend")] == [2, 0]
    assert tasks["1/slow"]["state"] == "running"
    gate.open()


async def test_the_next_play_aborts_no_more(live):
    flow = await Workflow(live).start("a:fail? => b?", "[[root]]; script = false", play=ABORTING)
    assert await flow.outcome() == "aborted"
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.states() == {"1/a": "failed", "1/b": "failed"}


async def test_a_failed_submission_aborts_nothing(live):
    flow = await Workflow(live).start("a:submit-fail? => b", "[[a]]; script = if", play=ABORTING)
    assert await flow.outcome() == "completed"
