"""The actions of workflow.why, followed until the run completes."""

import pytest

from tests.support.advice import follow, notice_of
from tests.support.cases import on_one_hub
from tests.support.waiting import eventually
from tests.support.workflows import Workflow, cycles, one_line, source

pytestmark = pytest.mark.system  # `follow` runs tockwork

PLAY, TRIGGER = "workflow.play", "workflow.trigger"
QUICK = "[[root]]; run mode = skip"


@pytest.fixture
def flow(live):
    return Workflow(live, "daily bread")


async def mend(flow, code, *tasks, **which):
    async def look():
        why = await flow.why(**which)
        return why["code"] == code and why

    return await follow(flow.live, await eventually(look), code, *tasks)


async def test_a_run_is_started_taken_up_again_and_repeated(flow):
    await flow.put(source=source("a", QUICK))
    await mend(flow, "new", PLAY)
    await mend(flow, "completed", PLAY)
    assert (await flow.outcome(), len((await flow.history())["items"])) == ("completed", 2)
    await flow.play(fresh=True, paused=True)
    await flow.stop()
    await mend(flow, "stopped", PLAY)
    assert await flow.outcome() == "completed"


async def test_a_pause_and_a_hold_are_lifted(flow):
    await flow.start("a", QUICK, play={"paused": True})
    await flow.hold("1/a")
    await mend(flow, "paused", PLAY)
    await mend(flow, "held", "workflow.release")
    assert await flow.outcome() == "completed"


@pytest.mark.parametrize("task", [TRIGGER, "workflow.set"])
async def test_a_stall_is_mended_from_its_notice(flow, tmp_path, task):
    await flow.start("a => b", f"[[a]]; script = cat {tmp_path}/flour")
    assert "flour: No such file" in await mend(flow, "stalled", "job.log")
    of_its_job = await flow.live.call("job.why", id=1)
    assert "# Trigger 1/a" in await follow(flow.live, of_its_job, "failed", "workflow.why")
    [notice] = (await flow.live.call("inbox.list"))["items"]
    (tmp_path / "flour").touch()
    await follow(flow.live, notice, "workflow.stalled", task)
    assert await flow.outcome() == "completed"


async def test_a_run_that_aborted_on_its_stall_is_mended_in_order(flow):
    await flow.start("a", "[[a]]; script = [ $CYLC_TASK_SUBMIT_NUMBER = 2 ]")
    assert await flow.outcome() == "stalled"
    flow.step_clock(3601)
    notice = await notice_of(flow.live, "workflow.aborted")
    assert "# Play paused" in await follow(flow.live, notice, "workflow.aborted", "workflow.why")
    await mend(flow, "aborted", PLAY, TRIGGER, PLAY)
    assert await flow.outcome() == "completed"


async def test_a_stop_that_waits_for_a_job_is_cut_short(flow):
    await flow.start("a", "[[a]]; script = sleep 120")
    await flow.reaches("1/a", "running")
    await mend(flow, "running", "job.log", id="1/a")
    await flow.stop()
    await mend(flow, "stopping", "workflow.stop")
    assert await flow.outcome() == "stopped"


async def test_a_task_of_a_completed_run_is_triggered(flow):
    await flow.start("a", QUICK)
    await flow.outcome()
    await mend(flow, "ended", TRIGGER, id="1/a")
    await flow.reaches("1/a", "succeeded", submits=2)
    assert await flow.outcome() == "completed"


async def test_the_warning_of_a_put_leads_to_the_reload(flow):
    await flow.start("a", QUICK, play={"paused": True})
    *_, warning = (await flow.put(source=source("a => b", QUICK)))["warning_details"]
    await follow(flow.live, warning, "reload_pending", "workflow.reload")
    await flow.play()
    await flow.reaches("1/b", "succeeded")


RETRIES = "[[a]]; script = [ $CYLC_TASK_TRY_NUMBER = 2 ]; execution retry delays = PT1H"
FUTURE = "initial cycle point = 2999; final cycle point = 2999"
EXTERNAL = '[[special tasks]]; external-trigger = a("flour is in")'


@on_one_hub(
    ("code", "task", "parts"),
    [
        ("retry_wait", TRIGGER, ("a", RETRIES)),
        ("clock", TRIGGER, ("@wall_clock => a", QUICK, FUTURE)),
        ("triggers", "workflow.ext_trigger", ("a", QUICK, EXTERNAL)),
        ("stalled", "workflow.remove", ("a? & b => c; a:fail? & b => d", QUICK)),
    ],
)
async def test_a_task_that_waits_is_sent_on(live, code, task, parts):
    flow = Workflow(live, f"daily bread {code}")
    await flow.start(*parts)
    await mend(flow, code, task)
    assert await flow.outcome() == "completed"


@on_one_hub(("code", "id"), [("prerequisites", "1/b"), ("runahead", "3/a"), ("stop_point", "9/a")])
async def test_a_task_that_is_not_due_is_run_even_so(live, code, id):
    flow = Workflow(live, f"daily bread {code}")
    scheduling = cycles(9, "runahead limit = P0; stop after cycle point = 5")
    await flow.start({"P1": "a => b"}, QUICK, scheduling, play={"paused": True})
    await flow.hold("1/a")
    await flow.play()
    await mend(flow, code, TRIGGER, id=id)
    await flow.reaches(id, "succeeded")
    assert (await flow.why(id=id))["code"] == "ended"


@pytest.mark.parametrize(
    ("code", "id", "start"), [("before_start", "1/a", "2"), ("not_reached", "3/new", "1")]
)
async def test_a_task_outside_the_run_so_far_is_run(flow, code, id, start):
    await flow.start({"P1": "a"}, QUICK, cycles(3), play={"paused": True, "start": start})
    if code == "not_reached":  # as a reload leaves a parentless task
        await flow.put(source=source({"P1": "a & new"}, QUICK, cycles(3)))
        await flow.reload()
    await mend(flow, code, TRIGGER, id=id)
    await flow.reaches(id, "succeeded")


async def test_a_run_that_waits_out_its_restart_timeout_is_repeated(flow):
    await flow.start("a", QUICK)
    await flow.outcome()
    await flow.play()
    await mend(flow, "idle", PLAY)
    assert (await flow.outcome(), (await flow.get())["run"]) == ("completed", 2)


@pytest.mark.parametrize(
    ("code", "graph", "a", "scheduling"),
    [
        ("queue_full", "a & b", "script = {wait}", "[[queues]]; [[[default]]]; limit = 1"),
        ("handlers", "a => b", "[[[events]]]; succeeded handlers = {wait} && :", ""),
    ],
)
async def test_a_task_is_sent_past_what_is_ahead_of_it(flow, gate, code, graph, a, scheduling):
    flow.live.clock.freeze(flow.live.clock())
    await flow.start(graph, f"[[a]]; {a.format(wait=one_line(gate.wait))}", scheduling)
    await mend(flow, code, TRIGGER, id="1/b")
    await flow.reaches("1/b", "succeeded")
    gate.open()
    assert await flow.outcome() == "completed"


@pytest.mark.parametrize("task", [TRIGGER, "workflow.set"])
async def test_an_incomplete_task_is_completed(flow, task):
    await flow.start("a => b", "[[a]]; script = [ $CYLC_TASK_SUBMIT_NUMBER = 2 ]")
    await mend(flow, "incomplete", task, id="1/a")
    await flow.reaches("1/b", "succeeded")


async def test_a_submitted_task_leads_to_what_its_job_waits_for(start_hub):
    flow = Workflow(await start_hub(settings="node.slots = 0"))
    await flow.start("a", "[[a]]; script = true")
    assert "no free slot" in await mend(flow, "submitted", "job.why", id="1/a")


async def test_a_task_that_waits_for_its_previous_job_leads_to_that(flow, gate):
    await flow.start("a", f"[[a]]; script = echo kneading && {one_line(gate.wait)}")
    await flow.live.printed((await flow.reaches("1/a", "running"))["job"], "kneading")
    await flow.set("1/a", outputs=["failed"])
    await flow.trigger("1/a")
    assert "kneading" in await mend(flow, "previous_job", "job.log", id="1/a")
    gate.open()
    assert await flow.outcome() == "completed"


async def test_the_job_of_a_task_that_has_ended_is_killed(flow):
    await flow.start("a", "[[a]]; script = sleep 120")
    job = (await flow.reaches("1/a", "running"))["job"]
    await flow.set("1/a")
    await mend(flow, "ended", "workflow.kill", id="1/a")
    assert (await flow.live.ended(job))["state"] == "cancelled"
