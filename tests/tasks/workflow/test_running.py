"""Storing and playing workflows: the core, on both databases."""

from pathlib import Path

import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR, READER
from tests.support.waiting import eventually
from tests.support.workflows import Workflow, another_workflow, cycles, one_line, source
from tockwork_server.errors import Conflict, Forbidden, Invalid, NotFound
from tockwork_tasks.workflow import history
from tockwork_tasks.workflow.engine import task_pool, tries

SKIP = {"mode": "skip"}
MENU = "open => main<n> => sweet<n>"
COURSES = "[[MAINS]]; [[DESSERT]]; [[main<n>]]; inherit = MAINS; [[sweet<n>]]; inherit = DESSERT"
CHEFS = "[[queues]]; [[[m]]]; limit = 3; members = MAINS; [[[d]]]; limit = 2; members = DESSERT"
NOOPS = {"graph": "a => b", "tasks": {"a, b": {"command": "noop"}}}


async def test_a_workflow_runs_in_order_with_its_files_and_variables(live_on_each):
    flow = Workflow(live_on_each, "site/my flow")
    tool = {"path": "bin/greet", "text": "#!/bin/sh\necho hello $1", "executable": True}
    runtime = (
        "[[a]]; script = greet {{ WHO }} > \"{{ environ['CYLC_WORKFLOW_SHARE_DIR'] }}/said\"; "
        '[[b]]; script = cat "$CYLC_WORKFLOW_SHARE_DIR/said" && echo "$CYLC_WORKFLOW_ID $TONE"'
    )
    rose = {"path": "rose-suite.conf", "text": "[env]\nTONE=warm\n"}
    args = {"source": "#!jinja2\n" + source("a => b", runtime), "vars": {"WHO": "you"}}
    first = await flow.put(**args, files=[tool, rose])
    assert (first["state"], first["created"], first["changed"]) == ("new", True, True)
    stored = await flow.source()
    assert stored.pop("role") == "admin"
    assert not (await live_on_each.call("workflow.put", **stored))["changed"]
    await flow.play()
    assert (await flow.wait())["counts"] == {"succeeded": 2}
    assert await flow.printed("1/b") == "hello you\nsite/my flow warm"
    assert await flow.happened(tasks=False) == ["startup", "shutdown"]
    assert await flow.happened(id="1/a") == ["submitted", "started", "succeeded"]


async def test_the_restaurant_has_nine_mains_at_once_without_queues(live):
    flow = await Workflow(live).start(MENU, COURSES, "", "n = 1..9")
    assert await flow.outcome() == "completed"
    assert await flow.most_at_once("/main") == 9
    started = [task["started"] for id, task in (await flow.instances()).items() if "main" in id]
    assert len(started) == 9
    assert len(set(started)) == 1


async def test_the_restaurants_queues_are_reached_and_never_passed(live_on_each, gate):
    runtime = f"{COURSES}; [[DESSERT]]; script = {one_line(gate.wait)}"
    flow = await Workflow(live_on_each).start(MENU, runtime, CHEFS, "n = 1..9")

    async def queued():
        tasks = (await flow.instances()).values()
        return [task["waits_for"] for task in tasks if task["queue"] == "d"].count("queue") == 7

    await eventually(queued)
    await flow.pause()
    await live_on_each.restart()
    await flow.play()
    gate.open()
    assert await flow.outcome() == "completed"
    assert (await flow.most_at_once("/main"), await flow.most_at_once("/sweet")) == (3, 2)


async def test_a_stall_is_reported_with_the_call_that_mends_it(live_on_each):
    runtime = '[[a]]; script = test "$CYLC_TASK_SUBMIT_NUMBER" = 2'
    flow = await Workflow(live_on_each).start("a & b => c", runtime)
    assert await flow.outcome() == "stalled"
    why = await flow.why()
    assert "1/a failed" in why["reason"]
    assert "1/c waits for 1/a:succeeded" in why["reason"]
    assert why["actions"][1]["args"] == {"name": "flow", "ids": ["1/a"]}
    (notice,) = (await live_on_each.call("inbox.list"))["items"]
    assert (notice["kind"], notice["subject"]) == ("workflow.stalled", "flow")
    with pytest.raises(Conflict, match="trigger it"):
        await live_on_each.call("job.retry", id=(await flow.instances())["1/a"]["job"])
    await flow.trigger("*/*:failed")
    assert await flow.outcome() == "completed"


async def test_a_retry_waits_for_its_delay_and_outputs_add_up_over_tries(live):
    runtime = (
        "[[a]]; execution retry delays = PT1H; "
        "script = cylc message got$CYLC_TASK_TRY_NUMBER && test $CYLC_TASK_TRY_NUMBER = 2; "
        "[[[outputs]]]; x = got1; y = got2"
    )
    flow = await Workflow(live).start("a:x & a:y & a => b", runtime)
    await flow.reaches("1/a", "waiting", waits_for="retry")
    assert "tried again at" in (await flow.why())["reason"]
    flow.step_clock(3600)
    assert await flow.outcome() == "completed"
    assert (await flow.instances())["1/a"]["try"] == 2


async def test_a_job_past_its_time_limit_fails(live):
    runtime = "[[a]]; script = sleep 100; execution time limit = PT0.1S"
    flow = await Workflow(live).start("a", runtime)
    assert await flow.outcome() == "stalled"
    assert "Timed out" in (await flow.instances())["1/a"]["error"]


async def test_an_unknown_platform_fails_each_submission(live):
    runtime = "[[a]]; platform = moon; submission retry delays = PT0S"
    flow = await Workflow(live).start("a:submit-fail? => b", runtime)
    assert await flow.outcome() == "completed"
    assert await flow.happened(id="1/a") == ["submission retry", "submission failed"]
    assert await flow.states() == {"1/a": "submit-failed", "1/b": "succeeded"}


async def test_an_output_starts_a_child_while_the_job_runs_and_its_token_ends_with_it(live, gate):
    script = f'printenv TOCKWORK_TOKEN >"$CYLC_WORKFLOW_RUN_DIR/t";cylc message half;{gate.wait}'
    runtime = f"[[a]]; script = {one_line(script)}; [[[outputs]]]; half = half"
    flow = await Workflow(live).start("a:half => b", runtime)
    await flow.reaches("1/b", "succeeded")
    folder = live.home / (await flow.get())["folder"]
    token = (folder / "t").read_text().strip()

    async def status_of(task, **args):
        return (await live.post("/task", {"task": task, "args": args}, token=token))[0]

    assert [await status_of("workflow.pause", name=it) for it in ("flow", "other")] == [200, 403]
    assert await status_of("job.list") == 403
    assert "flow//1/a" in [each["caller"] for each in (await live.call("audit.list"))["items"]]
    await flow.play()
    assert token not in str(await live.call("job.list"))
    assert token not in (folder / "log/job/1/a/01/job").read_text()
    gate.open()
    assert await flow.outcome() == "completed"
    assert (await flow.happened(id="1/a")).count("half") == 1
    assert await status_of("workflow.get", name="flow") == 401


async def test_simulation_takes_simulated_time_and_runs_nothing(live):
    runtime = (
        "[[root]]; script = false; [[[simulation]]]; default run length = PT0S; "
        "[[a]]; execution retry delays = PT0S; [[[outputs]]]; x = x; "
        "[[[simulation]]]; fail cycle points = all; "
        "[[b]]; execution time limit = PT10H; [[[simulation]]]; speedup factor = 10"
    )
    flow = await Workflow(live).start("a:x & a => b", runtime, play={"mode": "simulation"})
    await flow.reaches("1/b", "running")
    flow.step_clock(3600)
    assert await flow.outcome() == "completed"
    assert (await flow.instances())["1/a"]["try"] == 2


async def test_a_skipped_task_gives_its_required_or_chosen_outputs(live):
    runtime = (
        "[[a, b]]; script = false; run mode = skip; [[[outputs]]]; x = x; y = y; "
        "[[b]]; [[[skip]]]; outputs = y, failed"
    )
    flow = await Workflow(live).start("a:x => b?; a:y? => no; b:y & b:fail? => c", runtime)
    assert await flow.outcome() == "completed"
    assert await flow.states() == {"1/a": "succeeded", "1/b": "failed", "1/c": "succeeded"}


async def test_the_inputs_of_public_bug_reports_run(live):
    graph = {"P1": "old; now; old[-P2] | now => use", "R1": "(go & leg<n+1>) => end<n>"}
    flow = await Workflow(live).start(graph, "", cycles(3), "n = 1..2", play=SKIP)
    assert await flow.outcome() == "completed"
    assert {"1/use", "2/use", "3/use", "1/end_n1", "1/end_n2"} <= set(await flow.states())


async def test_a_fresh_run_keeps_the_old_ones_record_and_a_job_lasts_as_long(live_on_each):
    flow = Workflow(live_on_each)
    await flow.put(definition=NOOPS, by=OPERATOR)
    for number in (1, 2):
        job = await live_on_each.run("workflow.play", {"name": "flow", "fresh": True})
        assert (job["state"], job["result"]["run"]) == ("succeeded", number)
    assert [run["state"] for run in (await flow.history())["items"]] == ["completed"] * 2
    old, new = await flow.instances(run=1), await flow.instances()
    assert old["1/b"]["job"] < new["1/a"]["job"]
    assert (await live_on_each.call("job.get", id=new["1/a"]["job"]))["author"] == "olga"
    assert "from the start" in (await flow.play())["warnings"][0]
    assert (await flow.instances())["1/a"]["submits"] == 1


async def test_cancelling_the_job_that_plays_it_stops_the_run(live):
    flow = Workflow(live)
    await flow.put(source=source("a", "[[a]]; script = sleep 100"))
    job = await live.call("job.submit", command="workflow.play", args={"name": "flow"})
    await flow.reaches("1/a", "running")
    with pytest.raises(Conflict, match="under way"):
        await flow.play(fresh=True)
    await live.call("job.cancel", id=job["id"])
    assert await flow.outcome() == "stopped"


async def test_now_is_the_start_of_the_run_and_stays_over_a_restart(live):
    flow = Workflow(live)
    live.clock.freeze(1893456000)
    await flow.put(source=source({"R1": "a"}, "", "initial cycle point = now"))
    live.clock.step(86400)
    assert (await flow.play(paused=True))["initial"] == "20300102T0000Z"
    live.clock.step(86400)
    await live.restart()
    await flow.play()
    assert await flow.outcome() == "completed"
    assert list(await flow.states()) == ["20300102T0000Z/a"]
    assert (await flow.play(fresh=True, **SKIP))["initial"] == "20300103T0000Z"


@on_one_hub(
    "graph",
    [
        "cold[^]? | model[-P1] => model",
        "cold[^]? & model[-P1] => model",
        "cold[^]? => model; model[-P1] => model",
    ],
)
async def test_a_fixed_parent_beside_one_before_the_start_makes_the_first_instance(live, graph):
    """The results are those of Cylc 8.7.0."""
    flow = await another_workflow(live).start(
        {"R1": "cold?", "P1": graph}, "", cycles(2), play=SKIP | {"paused": True}
    )
    await flow.set("1/cold", outputs=["failed"])
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.states() == {"1/cold": "failed"}
    await flow.trigger("1/cold", downstream=True)
    assert await flow.outcome() == "completed"
    assert await flow.states() == dict.fromkeys(["1/cold", "1/model", "2/model"], "succeeded")


async def test_an_endless_workflow_has_a_small_pool_a_window_and_a_pruned_past(live_on_each):
    graph = {"R1": "prep", "P1": "prep[^] & a[-P1] => a => b"}
    flow = Workflow(live_on_each)
    runtime = "[[F]]; [[b]]; inherit = F"
    await flow.put(source=source(graph, runtime, cycles(None, "runahead limit = P1")))
    await flow.hold("12/b")
    await flow.play(**SKIP)
    await flow.reaches("13/b", "succeeded")
    assert await flow.states(active=True) == {"12/b": "waiting", "14/a": "waiting"}
    assert "runahead limit" in (await flow.why(id="14/a"))["reason"]
    window = await flow.graph()
    assert (window["nodes"][0], window["nodes"][-1]) == ("11/a", "13/b")
    assert window["families"] == {"b": ["F"]}
    hub = live_on_each.hub
    await hub.store.write(lambda tx: history.prune(hub, tx, tx.now + 1))
    first = await flow.tasks(limit=4)
    assert [task["id"] for task in first["items"]] == ["1/a", "1/b", "1/prep", "10/a"]
    assert (await flow.tasks(cursor=first["next"]))["items"][0]["id"] == "10/b"
    await flow.stop(after="15")
    await flow.release("12/b")
    assert await flow.outcome() == "stopped"
    assert await flow.states(since="15") == {
        "15/a": "succeeded",
        "15/b": "succeeded",
        "16/a": "waiting",
    }


async def test_old_runs_and_deleted_workflows_leave_nothing(live):
    flow = await Workflow(live, "a/b").start("a")
    folders = [live.home / (await flow.wait())["folder"]]
    await flow.play(fresh=True)
    folders.append(live.home / (await flow.wait())["folder"])
    assert all(map(Path.exists, folders))
    await live.hub.store.write(lambda tx: history.prune(live.hub, tx, tx.now + 1))
    assert [run["run"] for run in (await flow.history())["items"]] == [2]
    await flow.delete()
    await eventually(lambda: not any(map(Path.exists, folders)))
    assert (await live.call("workflow.list"))["items"] == []


async def test_an_operator_cannot_choose_code(live):
    flow = Workflow(live)
    refused = [
        {"source": source("a")},
        {"definition": NOOPS, "files": [{"path": "bin/x", "text": ""}]},
        {"definition": {"graph": "a", "tasks": {"a": {"script": "id"}}}},
        {"definition": {"graph": "a", "tasks": {"a": {"command": "shell", "args": {}}}}},
        {"definition": {"graph": "a", "tasks": {"a": {"command": "workflow.script"}}}},
    ]
    for args in refused:
        with pytest.raises(Forbidden):
            await flow.put(**args, by=OPERATOR)
        with pytest.raises(Forbidden):
            await live.call("workflow.validate", **args, by=OPERATOR)
    await flow.put(source=source("a"))
    with pytest.raises(Forbidden):
        await flow.source(by=OPERATOR)
    await flow.delete()
    await flow.put(definition=NOOPS, by=OPERATOR)
    assert await flow.source(by=READER) == {"name": "flow", "definition": NOOPS, "role": "operate"}


async def test_bad_calls_are_refused_with_the_cause(live):
    for name in ("../out", "/abs", "a/../b", "a//b", ".hidden", "a/"):
        with pytest.raises(Invalid, match="cannot name a workflow"):
            await Workflow(live, name).put(definition=NOOPS)
    flow = Workflow(live)
    with pytest.raises(Invalid, match="either"):
        await flow.put()
    blocked = source("bake", "[[bake]]; [[[remote]]]; owner = ann")
    assert "owner" in (await flow.put(source=blocked))["warnings"][-1]
    with pytest.raises(Conflict, match="would not run as written"):
        await flow.play()
    with pytest.raises(Conflict, match="has not been played"):
        await flow.trigger("1/bake")
    with pytest.raises(NotFound, match="Did you mean 'bake'"):
        await flow.hold("1/bake", "1/baek")
    with pytest.raises(NotFound, match="Did you mean 'flow'"):
        await Workflow(live, "flwo").play()
    assert await flow.states() == {}


async def test_the_site_gives_template_variables_and_runtime_names_each_source(live):
    (live.home / "global.cylc").write_text('[template variables]\nSITE = "north"\n')
    runtime = "[[F]]; [[[environment]]]; X = {{ SITE }}; [[a]]; inherit = F"
    flow = Workflow(live)
    await flow.put(source="#!jinja2\n" + source("a", runtime))
    found = await flow.runtime(id="1/a")
    assert found["settings"]["[environment]X"] == {
        "value": "north",
        "source": "F",
        "visible_to": "admin",
    }
    assert found["families"] == ["F", "root"]


async def test_a_temporary_hub_takes_up_only_what_it_plays(start_hub, database):
    first = await start_hub(database=database)
    runtime = "[[a]]; script = test $CYLC_TASK_TRY_NUMBER = 2; execution retry delays = PT1H"
    await (await Workflow(first, "old").start("a", runtime)).reaches("1/a", "waiting", submits=1)
    await first.stop()
    live = await start_hub(database=database, temporary=True)
    new = await Workflow(live, "new").start("a", runtime)
    await new.reaches("1/a", "waiting", submits=1)
    new.step_clock(3600)
    assert await new.outcome() == "completed"
    old = Workflow(live, "old")
    assert (await old.instances())["1/a"]["submits"] == 1
    await old.play()
    assert await old.outcome() == "completed"


async def test_a_temporary_hub_follows_the_jobs_of_a_run_that_it_plays(start_hub, database, gate):
    first = await start_hub(database=database, settings="[node]\nslots = 1")
    flow = await Workflow(first).start("a & b", f"[[a]]; script = echo up;{one_line(gate.wait)}")
    await first.printed((await flow.reaches("1/a", "running"))["job"], "up")
    await first.stop()
    flow = Workflow(await start_hub(database=database, temporary=True))
    await flow.play()
    gate.open()
    assert await flow.outcome() == "completed"
    assert [task["submits"] for task in (await flow.instances()).values()] == [1, 1]


@pytest.mark.logs_errors
async def test_a_fatal_error_aborts_the_run_which_can_then_go_on(live, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(task_pool, "finish", None)
        flow = await Workflow(live).start("a => b")
        assert await flow.outcome() == "aborted"
    assert await flow.happened(tasks=False) == ["startup", "abort"]
    assert "workflow.aborted" in str(await live.call("inbox.list"))
    await flow.play()
    assert await flow.outcome() == "completed"
    assert (await flow.instances())["1/a"]["submits"] == 1


async def test_an_error_in_one_of_the_jobs_that_start_together_loses_no_news(live, monkeypatch):
    take_news, seen = tries.take_news, []

    def fail_at_the_second(run, task, job):
        seen.append(task.name)
        if len(seen) == 2:
            raise RuntimeError("planted")
        take_news(run, task, job)

    monkeypatch.setattr(tries, "take_news", fail_at_the_second)
    flow = await Workflow(live).start("a & b & c => d")
    assert await flow.outcome() == "completed"
    assert seen[:5] == ["a", "b", "a", "b", "c"]
    for name in "abcd":
        assert await flow.happened(id=f"1/{name}") == ["submitted", "started", "succeeded"]


async def test_a_plan_puts_holds_and_plays_in_one_transaction(live):
    steps = [
        {"task": "workflow.put", "args": {"name": "flow", "definition": NOOPS}},
        {"task": "workflow.hold", "args": {"name": "flow", "ids": ["1/b"]}},
        {"task": "workflow.play", "args": {"name": "flow"}},
    ]
    run = await live.call("plan.run", plan={"atomic": True, "steps": steps}, wait=60)
    assert run["state"] == "succeeded"
    await Workflow(live).reaches("1/b", "waiting", waits_for="release")
