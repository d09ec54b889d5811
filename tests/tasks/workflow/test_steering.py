"""Steering a run by hand, and what it waits for besides tasks."""

import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR
from tests.support.waiting import eventually
from tests.support.workflows import Workflow, another_workflow, cycles, one_line, source
from tockwork_server.errors import Conflict, Invalid, NotFound

SKIP = {"mode": "skip"}
PAUSED = {"mode": "skip", "paused": True}
SLEEPER = "[[a]]; script = echo up && sleep 100"
Y2030 = 1893456000


async def submits(flow):
    return {id: task["submits"] for id, task in (await flow.instances()).items()}


async def test_a_trigger_runs_a_task_while_paused_and_a_finished_one_again(live_on_each):
    flow = await Workflow(live_on_each).start("a => b", play=PAUSED)
    for count in (1, 2):
        assert (await flow.trigger("1/a", by=OPERATOR))["ids"] == ["1/a"]
        await flow.reaches("1/a", "succeeded", submits=count)
    assert "paused" in (await flow.why(id="1/b"))["reason"]
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {"1/a": 2, "1/b": 1}


async def test_a_triggered_group_runs_again_in_its_order_and_the_rest_does_not(live):
    flow = await Workflow(live).start("a => b => c => d; x => c", play=SKIP)
    assert await flow.outcome() == "completed"
    await flow.play(paused=True)
    await flow.trigger("1/b", "1/c")
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {"1/a": 1, "1/b": 2, "1/c": 2, "1/d": 1, "1/x": 1}
    last = (await flow.events(newest_first=True, limit=7))["items"]
    assert [each["id"] for each in last if each["event"] == "succeeded"] == ["1/c", "1/b"]


async def test_a_future_task_that_was_triggered_is_not_run_twice(live):
    flow = await Workflow(live).start(
        {"P1": "a"}, "", cycles(8, "runahead limit = P1"), play=PAUSED
    )
    await flow.trigger("6/a")
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {f"{point}/a": 1 for point in range(1, 9)}


async def test_a_full_queue_keeps_a_triggered_task_until_a_second_trigger(live):
    queue = "[[queues]]; [[[default]]]; limit = 1"
    flow = await Workflow(live).start("a => b", "", queue, play={"mode": "simulation"})
    await flow.trigger("1/b")
    assert "queue default, whose limit is 1" in (await flow.why(id="1/b"))["reason"]
    await flow.trigger("1/b")
    await flow.reaches("1/b", "running")


async def test_held_tasks_and_families_wait_for_their_release(live):
    runtime = "[[F]]; [[b, c]]; inherit = F"
    flow = await Workflow(live).start({"P1": "a => F"}, runtime, cycles(2), play=PAUSED)
    assert (await flow.hold("1/F"))["ids"] == ["1/b", "1/c"]
    assert (await flow.hold(after="1"))["ids"] == ["2/a"]
    await flow.play()
    await flow.reaches("1/b", "waiting", waits_for="release")
    assert (await flow.why())["actions"][0]["task"] == "workflow.release"
    await flow.release("1/[b]")
    await flow.reaches("1/b", "succeeded")
    assert (await flow.states(active=True)) == {"1/c": "waiting", "2/a": "waiting"}
    await flow.release(all=True)
    assert await flow.outcome() == "completed"


async def test_a_job_that_waits_for_a_slot_does_not_start_once_held_or_paused(start_hub, gate):
    live = await start_hub(settings="[node]\nslots = 1")
    flow = await Workflow(live).start("a & b & c", f"[[a]]; script = {one_line(gate.wait)}")
    await flow.reaches("1/c", "submitted")
    await flow.hold("1/b")
    await flow.pause()
    gate.open()
    await flow.reaches("1/a", "succeeded")
    assert await submits(flow) == {"1/a": 1, "1/b": 0, "1/c": 0}
    await flow.play()
    await flow.release("1/b")
    assert await flow.outcome() == "completed"


async def test_a_killed_task_is_held_before_its_retry_and_then_fails(live):
    flow = await Workflow(live).start("a", f"{SLEEPER}; execution retry delays = PT0S")
    await flow.reaches("1/a", "running")
    await flow.kill("1/a")
    await flow.reaches("1/a", "waiting", held=True, waits_for="release")
    await flow.release("1/a")
    await flow.reaches("1/a", "running", submits=2)
    await flow.kill("*")
    assert await flow.outcome() == "stalled"
    assert "Cancelled by admin" in (await flow.why())["reason"]


async def test_setting_outputs_and_prerequisites_moves_the_run_on(live):
    runtime = "[[a]]; script = false; [[[outputs]]]; x = the file is out"
    flow = await Workflow(live).start(
        "a:x => b; a? => c; a:fail? & c => d", runtime, play={"paused": True}
    )
    with pytest.raises(Invalid, match="Did you mean 'succeeded'"):
        await flow.set("1/a", outputs=["suceeded"])
    await flow.set("1/a", outputs=["the file is out"])
    assert await flow.states() == {"1/a": "waiting", "1/b": "waiting"}
    await flow.set("1/a")
    await flow.play()
    assert await flow.outcome() == "stalled"
    with pytest.raises(Invalid, match="None of them waits for"):
        await flow.set("1/d", prerequisites=["1/b"])
    await flow.set("1/d", prerequisites=["1/a:fail"])
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {"1/a": 0, "1/b": 1, "1/c": 1, "1/d": 1}


async def test_removing_kills_a_task_and_unmakes_what_only_it_had_made(live):
    flow = await Workflow(live).start({"P1": "a:start & a => b"}, SLEEPER, cycles(1))
    job = (await flow.reaches("1/a", "running"))["job"]
    await flow.remove("1/a")
    assert await flow.outcome() == "completed"
    assert await flow.states() == {"1/a": "removed"}
    assert (await live.ended(job))["state"] == "cancelled"


async def test_a_removed_task_that_one_parent_brings_back_needs_the_other_anew(live):
    flow = await Workflow(live).start("a & b & i[^] => c; i", play=PAUSED)
    assert (await flow.remove("1/c"))["ids"] == []
    await flow.set("1/a", "1/i")
    await flow.remove("1/c")
    await flow.play()
    assert await flow.outcome() == "stalled"
    assert "1/c waits for 1/a:succeeded (" in (await flow.why())["reason"]
    await flow.trigger("1/a")
    assert await flow.outcome() == "completed"
    assert (await submits(flow))["1/c"] == 1


async def test_later_cycles_of_a_task_wait_for_its_first_if_only_that_has_a_parent(live):
    flow = await Workflow(live).start({"R1": "install => a", "P1": "a"}, "", cycles(3), play=PAUSED)
    assert await flow.states() == {"1/install": "waiting"}
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {"1/install": 1, "1/a": 1, "2/a": 1, "3/a": 1}


async def test_a_suicide_trigger_from_before_the_initial_point_counts_as_met(live):
    graph = {"P1": "a? => b; a[-P1]:fail? => !b"}
    flow = await Workflow(live).start(graph, "", cycles(2), play=SKIP)
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {"1/a": 1, "1/b": 0, "2/a": 1, "2/b": 1}


async def test_a_triggered_task_whose_parent_in_the_group_fails_stalls_the_run(live):
    runtime = "[[a]]; [[[skip]]]; outputs = failed"
    flow = await Workflow(live).start("a? & x => b; y => x", runtime, play=PAUSED)
    await flow.remove("1/y")
    await flow.trigger("1/a", "1/b")
    await flow.play()
    assert await flow.outcome() == "stalled"
    assert "1/b waits for 1/a:succeeded" in (await flow.why())["reason"]


@pytest.mark.parametrize(("mode", "at_once"), [("clean", "running"), ("now", "stopped")])
async def test_a_stopped_run_lets_its_job_end_and_goes_on_later(live, gate, mode, at_once):
    flow = await Workflow(live).start("a => b", f"[[a]]; script = {one_line(gate.wait)}")
    await flow.reaches("1/a", "running")
    assert (await flow.stop(mode=mode))["state"] == at_once
    with pytest.raises(Conflict):
        await flow.delete()
    gate.open()
    await flow.reaches("1/b", "waiting")
    assert await flow.outcome() == "stopped"
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {"1/a": 1, "1/b": 1}


@pytest.mark.parametrize("ending", ["succeeded", "failed"])
async def test_a_run_stops_once_after_the_task_that_was_named(live, ending):
    graph, runtime = (
        {"P1": f"b[-P1] => a?; a:{ending}? => b"},
        f"[[a]]; [[[skip]]]; outputs = {ending}",
    )
    flow = await Workflow(live).start(graph, runtime, cycles(3), play=PAUSED)
    await flow.stop(after="2/a")
    await flow.play()
    assert await flow.outcome() == "stopped"
    assert await submits(flow) == {"1/a": 1, "1/b": 1, "2/a": 1, "2/b": 0}
    await flow.play()
    assert await flow.outcome() == "completed"


async def test_a_syntax_error_fails_the_submission_and_exit_2_fails_the_task(live):
    runtime = (
        "[[a]]; script = if true; execution retry delays = PT1H; submission retry delays = PT0S; "
        "[[b]]; script = exit 2"
    )
    flow = await Workflow(live).start("a:submit-fail? => mend; a? => never; b?", runtime)
    assert await flow.outcome() == "completed"
    assert await flow.states() == {"1/a": "submit-failed", "1/b": "failed", "1/mend": "succeeded"}
    broken = (await flow.instances())["1/a"]
    assert (broken["submits"], broken["outputs"]) == (2, ["submit-failed"])
    assert "syntax error" in broken["error"]


async def test_a_stop_kills_the_jobs_that_an_earlier_one_left(live):
    flow = await Workflow(live).start("a", SLEEPER)
    await flow.reaches("1/a", "running")
    await flow.stop(mode="now")
    await flow.stop(mode="kill")
    await flow.reaches("1/a", "failed")
    assert await flow.outcome() == "stopped"


async def test_a_reload_brings_new_tasks_settings_and_files(live_on_each, gate):
    def version(word):
        return [{"path": "bin/say", "text": f"#!/bin/sh\necho {word}", "executable": True}]

    runtime = f"[[old]]; script = {one_line(gate.wait)}; [[b]]; script = say"
    flow = Workflow(live_on_each)
    await flow.start("a & old => b & gone", runtime, files=version("one"))
    await flow.reaches("1/a", "succeeded")
    put = await flow.put(source=source("a & new => b", runtime), files=version("two"))
    assert put["reload_pending"]
    reloaded = await flow.reload()
    assert not reloaded["reload_pending"]
    assert reloaded["warning_details"][0]["actions"][0]["args"]["ids"] == ["1/new"]
    assert "1/new" not in await flow.states()
    await flow.set("1/new", prerequisites=["all"])
    await flow.reaches("1/b", "succeeded")
    gate.open()
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/b") == "two"
    assert await flow.states(state="removed") == {"1/gone": "removed"}
    await flow.put(
        source=source({"P1": "a"}, "", "cycling mode = integer; initial cycle point = 5")
    )
    with pytest.raises(Conflict, match="fresh"):
        await flow.reload()


async def test_a_failure_that_a_reload_allows_takes_its_branch(live):
    runtime = "[[a]]; script = false"
    flow = await Workflow(live).start("a => b", runtime)
    assert await flow.outcome() == "stalled"
    await flow.put(source=source("a? => b; a:fail? => mend", runtime))
    await flow.reload()
    assert await flow.outcome() == "completed"
    assert await flow.states() == {"1/a": "failed", "1/mend": "succeeded"}


async def test_the_clock_lets_one_cycle_go_at_a_time_and_expires_a_late_task(live):
    live.clock.freeze(Y2030 - 60)
    scheduling = "initial cycle point = 2030; [[special tasks]]; clock-expire = late(PT1H)"
    graph = {"P1D": "@wall_clock => a => late?; late:expire? => sorry"}
    flow = await Workflow(live).start(graph, "", scheduling, play=SKIP)
    await flow.hold("2030/late")
    assert "2030-01-01T00:00:00" in (await flow.why())["reason"]
    assert await flow.states(active=True) == {"20300101T0000Z/a": "waiting"}
    flow.step_clock(60)
    await flow.reaches("20300101T0000Z/late", "waiting", waits_for="release")
    flow.step_clock(3600)
    await flow.reaches("20300101T0000Z/sorry", "succeeded")
    assert await flow.states(active=True) == {"20300102T0000Z/a": "waiting"}


async def test_an_xtrigger_is_called_until_met_and_its_results_stay_text(live):
    function = (
        "import os\n"
        "def ready(point, folder):\n"
        "    print('looking')\n"
        "    os.stat(folder + '/flag')\n"
        "    return True, {'what': '$(echo run) ' + point}\n"
    )
    scheduling = "[[xtriggers]]; x = ready(%(point)s, %(workflow_share_dir)s):PT1H"
    files = [{"path": "lib/python/ready.py", "text": function}]
    runtime = '[[root]]; script = echo "$x_what"'
    flow = await Workflow(live).start("@x => a & b", runtime, scheduling, files=files)

    async def broke():
        return "FileNotFoundError" in (await flow.why(id="1/a"))["reason"]

    await eventually(broke)
    (live.home / (await flow.get())["folder"] / "share/flag").touch()
    flow.step_clock(3600)
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/b") == "$(echo run) 1"
    assert await flow.happened(tasks=False) == ["startup", "xtrigger error", "xtrigger", "shutdown"]


async def test_an_xtrigger_that_overruns_the_pools_timeout_is_killed(live):
    (live.home / "global.cylc").write_text("[scheduler]\nprocess pool timeout = PT0.1S\n")
    scheduling = "[[xtriggers]]; x = xrandom(100, secs=100):PT1H"
    flow = await Workflow(live).start("@x => a", "", scheduling, play=SKIP)

    async def killed():
        return "process pool timeout" in (await flow.why())["reason"]

    await eventually(killed)
    await flow.set("1/a", prerequisites=["xtrigger/x"])
    assert await flow.outcome() == "completed"


async def test_a_task_waits_for_a_task_of_another_workflow(live_on_each):
    scheduling = cycles(2, "[[xtriggers]]; up = workflow_state(up//%(point)s/make, offset=P1):PT1M")
    down = await Workflow(live_on_each).start({"P1": "@up => use"}, "", scheduling, play=SKIP)
    up = await Workflow(live_on_each, "up").start({"P1": "make"}, "", cycles(2), play=SKIP)
    assert await up.outcome() == "completed"

    async def first_cycle_ran():
        down.step_clock(60)
        return (await down.states())["1/use"] == "succeeded"

    await eventually(first_cycle_ran)
    assert (await down.instances())["2/use"]["waits_for"] == "triggers"


async def test_each_outside_event_lets_one_task_go_even_if_it_comes_early(live_on_each):
    scheduling = cycles(2, '[[special tasks]]; external-trigger = get("data")')
    runtime = '[[use]]; script = echo "$CYLC_EXT_TRIGGER_ID"'
    flow = Workflow(live_on_each)
    await flow.put(source=source({"P1": "get => use"}, runtime, scheduling))
    assert (await flow.ext_trigger(message="data", id="$(echo run)"))["ids"] == []
    await flow.play()
    await flow.reaches("1/use", "succeeded")
    assert (await flow.why(id="2/get"))["actions"][0]["task"] == "workflow.ext_trigger"
    assert (await flow.ext_trigger(message="data", id="second"))["ids"] == ["2/get"]
    assert await flow.outcome() == "completed"
    assert [await flow.printed(id) for id in ("1/use", "2/use")] == ["$(echo run)", "second"]


async def test_a_trigger_on_a_completed_run_runs_the_task_and_completes_it_again(live_on_each):
    flow = await Workflow(live_on_each).start("a => b => c", play=SKIP)
    assert await flow.outcome() == "completed"
    await flow.trigger("1/a", "1/b")
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {"1/a": 2, "1/b": 2, "1/c": 1}


async def test_a_trigger_on_a_stopped_run_starts_nothing_else(live):
    flow = await Workflow(live).start("a => b", play=PAUSED)
    await flow.stop()
    with pytest.raises(NotFound):
        await flow.trigger("1/z")
    assert (await flow.get())["state"] == "stopped"
    assert "now paused" in (await flow.trigger("1/a"))["warnings"][0]
    await flow.reaches("1/b", "waiting", waits_for="queue")
    assert await flow.outcome() == "paused"


async def test_a_pause_says_that_it_cancels_a_stop_and_a_set_that_the_job_goes_on(live):
    flow = await Workflow(live).start("a", SLEEPER)
    await flow.reaches("1/a", "running")
    await flow.stop()
    assert "cancels that stop" in (await flow.pause())["warnings"][0]
    assert "go on, unless you kill them: 1/a" in (await flow.set("1/a"))["warnings"][0]
    await flow.kill("1/a")


async def test_another_workflow_may_be_named_by_its_run_and_why_says_if_it_is_missing(live):
    ids = {"first": "up/run1", "latest": "up/runN", "second": "up/run2"}
    calls = "; ".join(f"{task} = workflow_state({id}//1/make)" for task, id in ids.items())
    up = await Workflow(live, "up").start("make", play=SKIP)
    assert await up.outcome() == "completed"
    graph = "; ".join(f"@{task} => {task}" for task in ids)
    down = await Workflow(live).start(graph, "", f"[[xtriggers]]; {calls}", play=SKIP)
    await down.reaches("1/first", "succeeded")
    await down.reaches("1/latest", "succeeded")
    assert "the workflow 'up/run2' does not exist" in (await down.why())["reason"]
    typo = "[[xtriggers]]; x = workflow_state(up//1/mkae:succeeded)"
    other = await Workflow(live, "other").start("@x => a", "", typo, play=SKIP)
    assert (await other.why())["reason"].endswith("but 'up' has no task 'mkae'.")


@on_one_hub("output", ["submit", "start", "x"])
async def test_a_child_that_is_triggered_with_its_failed_parent_waits_for_the_new_try(live, output):
    runtime = "[[a]]; script = cylc message xx && false; [[[outputs]]]; x = xx"
    flow = await another_workflow(live).start(f"a:{output} => b", runtime)
    assert await flow.outcome() == "stalled"
    await flow.trigger("1/a", "1/b")
    await flow.reaches("1/b", "succeeded")
    assert await flow.outcome() == "stalled"
    assert (await flow.happened(id="1/b")).count("succeeded") == 2
