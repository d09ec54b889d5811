"""Two nodes on PostgreSQL: where a workflow is played, and how it leaves a condemned node."""

import shutil
from pathlib import Path

import pytest

from tests.support.sites import run_hosts, write_site
from tests.support.waiting import eventually
from tests.support.workflows import Workflow, one_line, source
from tockwork_server import nodes
from tockwork_server.errors import Conflict, Unavailable
from tockwork_tasks.workflow.hosts import probes
from tockwork_tasks.workflow.running import folders

PAUSED = {"paused": True}


async def comes_to(flow, **wanted):
    async def look():
        found = await flow.get()
        return found if wanted.items() <= found.items() else None

    return await eventually(look)


async def ran_on(flow):
    jobs = {id: task["job"] for id, task in (await flow.instances()).items()}
    return {id: (await flow.live.call("job.get", id=job))["node"] for id, job in jobs.items()}


async def says(flow, words, **args):
    async def look():
        return words in (await flow.why(**args))["reason"]

    await eventually(look)


async def test_it_runs_where_it_was_played_and_any_node_steers_and_shows_it(pair, gate):
    alpha, beta = pair
    here, there = Workflow(beta), Workflow(alpha)
    files = [{"path": "bin/greet", "text": "#!/bin/sh\necho hello", "executable": True}]
    runtime = f"[[a]]; script = greet && {one_line(gate.wait)}; [[b, c]]; script = greet"
    await there.put(source=source("a => b => c", runtime), files=files)
    assert (await here.play())["node"] == "beta"
    await alpha.printed((await there.reaches("1/a", "running"))["job"], "hello")
    await there.hold("1/c")
    await there.kill("1/a")
    assert await there.outcome() == "stalled"
    await there.trigger("1/b")
    await there.reaches("1/c", "waiting", held=True)
    await there.set("1/a")
    await there.pause()
    await there.release("1/c")
    assert (await there.play())["node"] == "beta"
    assert (await there.outcome(), await there.printed("1/c")) == ("completed", "hello")
    assert set((await ran_on(there)).values()) == {"beta"}


async def test_play_spreads_runs_over_the_available_nodes(pair):
    alpha, _ = pair
    run_hosts(alpha, "available = gone, beta, alpha")
    flows = [await Workflow(alpha, name).start("a", play=PAUSED) for name in "xyz"]
    assert [(await flow.get())["node"] for flow in flows] == ["beta", "alpha", "beta"]
    await flows[0].play()
    assert (await flows[0].outcome(), await ran_on(flows[0])) == ("completed", {"1/a": "beta"})


async def test_the_ranking_chooses_by_each_nodes_own_readings(pair, monkeypatch):
    alpha, beta = pair
    alpha.hub.node.busy, beta.hub.node.busy = 80, 20
    monkeypatch.setattr(type(alpha.hub.node), "readings", _Fixed(), raising=False)
    flow = Workflow(alpha)
    await flow.put(source=source("a"))
    run_hosts(alpha, "available = alpha, beta, gamma; ranking = cpu_percent() < 10")
    with pytest.raises(Conflict) as refused:
        await flow.play()
    assert refused.value.message == (
        "No node can run 'flow'. "
        "'alpha' fails the ranking's 'cpu_percent() < 10' (cpu_percent() = 80). "
        "'beta' fails the ranking's 'cpu_percent() < 10' (cpu_percent() = 20). "
        "'gamma' is not a node of this Hub."
    )
    assert (await flow.get())["state"] == "new"
    for ranking, best in ("cpu_percent()", "beta"), ("-1 * cpu_percent()", "alpha"):
        run_hosts(alpha, f"available = alpha, beta; ranking = {ranking}")
        assert (await flow.play(fresh=True, paused=True))["node"] == best


class _Fixed:
    """Both nodes are on one machine, so one reading is set apart for each."""

    def __get__(self, node, _):
        return vars(node)["readings"] | {"cpu_percent": node.busy}

    def __set__(self, node, value):
        vars(node)["readings"] = value


async def test_the_run_root_is_a_setting(pair, tmp_path):
    alpha, beta = pair
    write_site(alpha, "[install]; [[symlink dirs]]; [[[localhost]]]; run = $NOT_SET_HERE/runs")
    flow = Workflow(alpha)
    with pytest.raises(Conflict, match="must be a full path"):
        await flow.start("a", "[[a]]; script = echo $CYLC_WORKFLOW_RUN_DIR")
    write_site(beta, f"[install]; [[symlink dirs]]; [[[localhost]]]; run = {tmp_path}/shared")
    folder = (await Workflow(beta).play())["folder"]
    assert (await flow.outcome(), await flow.printed("1/a")) == ("completed", folder)
    assert Path(folder).is_relative_to(tmp_path / "shared")


@pytest.mark.parametrize("by_file", [True, False])
async def test_it_leaves_a_condemned_node_with_its_jobs_and_timers(pair, gate, by_file):
    alpha, beta = pair
    await alpha.call("node.settings", settings={"slots": 1})
    script = one_line(f"echo kept >$CYLC_WORKFLOW_SHARE_DIR/file;{gate.wait};cylc message half")
    flow = await Workflow(alpha).start(
        "a:started => queued & again; a:half => b",
        f"[[a]]; script = {script}; [[[outputs]]]; half = half; "
        "[[b]]; script = echo $(cat $CYLC_WORKFLOW_SHARE_DIR/file) $TOO; "
        "[[again]]; script = test $CYLC_TASK_TRY_NUMBER = 2; execution retry delays = PT1S",
    )
    await flow.reaches("1/queued", "submitted")
    await alpha.call("broadcast.put", workflow="flow", settings=["[environment]TOO=too"])
    if by_file:
        run_hosts(beta, "available = alpha, beta; condemned = alpha")
    else:
        await beta.call("node.condemn", name="alpha")
    await flow.reaches("1/again", "succeeded")
    assert (await flow.states())["1/a"] == "running"
    gate.open()
    assert (await flow.outcome(), await flow.printed("1/b")) == ("completed", "kept too")
    assert await ran_on(flow) == {"1/a": "alpha"} | dict.fromkeys(
        ["1/b", "1/queued", "1/again"], "beta"
    )
    happened = [event for event in await flow.happened(tasks=False) if event != "broadcast"]
    assert happened == ["startup", "moved", "shutdown"]
    assert (await flow.play(fresh=True, paused=True))["node"] == "beta"


async def test_a_timeout_that_began_before_a_move_rings_on_the_new_node(pair, tmp_path):
    alpha, beta = pair
    rung = tmp_path / "rung"
    events = f"stall timeout = PT2S; stall timeout handlers = echo %(event)s >>{rung}"
    write_site(alpha, f"[scheduler]; [[events]]; {events}")
    flow = await Workflow(alpha).start("a", "[[a]]; script = false")
    assert await flow.outcome() == "stalled"
    await alpha.stop()
    await comes_to(Workflow(beta), state="aborted", node="beta")
    assert await eventually(lambda: rung.exists() and rung.read_text()) == "stall timeout\n"


async def test_a_forced_condemning_stops_it_and_leaves_its_job(pair, gate):
    alpha, _ = pair
    flow = await Workflow(alpha).start("a => b", f"[[a]]; script = {one_line(gate.wait)}")
    await flow.reaches("1/a", "running")
    run_hosts(alpha, "condemned = alpha!")
    assert "condemning" in (await comes_to(flow, state="stopped", node="alpha"))["reason"]
    gate.open()
    await flow.reaches("1/a", "succeeded")
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await ran_on(flow) == {"1/a": "alpha", "1/b": "beta"}


async def test_a_lone_node_that_is_condemned_by_force_stops_its_runs(start_hub):
    live = await start_hub(node="alpha")
    flow = await Workflow(live).start("a", play=PAUSED)
    await live.call("node.condemn", name="alpha")
    await says(flow, "no other can take it")
    await live.call("node.condemn", name="alpha", force=True)
    await comes_to(flow, state="stopped")


async def test_it_waits_while_no_other_node_sees_its_folder(pair):
    alpha, beta = pair
    flow = await Workflow(alpha).start("a", play=PAUSED)
    folder = Path((await flow.get())["folder"])
    shutil.rmtree(folder)
    await alpha.call("node.condemn", name="alpha")
    await says(flow, "'beta' does not see the run folder")
    await says(flow, "waits to move", id="1/a")
    assert [n["kind"] for n in (await beta.call("inbox.list"))["items"]] == ["workflow.stranded"]
    await alpha.call("node.restore", name="alpha")
    await says(flow, "It is paused")
    await flow.stop()
    run_hosts(alpha, "available = beta")
    with pytest.raises(Conflict, match="'beta' does not see the run folder"):
        await flow.play()
    folders.mark(folder)
    assert (await flow.play())["node"] == "beta"


async def test_a_node_that_does_not_answer_is_passed_over(pair, monkeypatch):
    alpha, beta = pair
    monkeypatch.setattr(probes, "PATIENCE", 0.3)
    monkeypatch.setattr(beta.hub.service(probes.ProbeResponder), "_reply", lambda *_: None)
    run_hosts(alpha, "available = beta")
    with pytest.raises(Conflict, match="'beta' did not answer"):
        await Workflow(alpha).start("a")


async def test_a_simulated_task_goes_on_when_its_node_stops(pair):
    alpha, beta = pair
    runtime = "[[a]]; [[[simulation]]]; default run length = PT2S"
    await beta.call("node.stop", name="beta")
    flow = await Workflow(alpha).start("a", runtime, play={"mode": "simulation"})
    await flow.reaches("1/a", "running")
    await alpha.stop()
    await beta.restart()
    await comes_to(Workflow(beta), state="completed", node="beta")


async def test_the_list_of_nodes_shows_what_the_file_condemns_and_restore_says_so(pair):
    alpha, beta = pair

    async def condemned():
        return [node["condemned"] for node in (await beta.call("node.list"))["items"]]

    async def is_taken():
        return await condemned() == ["graceful", "forced"]

    run_hosts(alpha, "condemned = alpha, beta!")
    await eventually(is_taken)
    with pytest.raises(Conflict, match=r"condemned in global\.cylc"):
        await beta.call("node.restore", name="alpha")
    await beta.call("node.condemn", name="alpha", force=True)
    assert await condemned() == ["forced", "forced"]
    assert all(node["condemned_in_file"] for node in (await beta.call("node.list"))["items"])
    assert (await beta.call("node.restore", name="alpha"))["condemned"] == "graceful"


@pytest.mark.parametrize("state", ["stopping", "down"])
async def test_a_play_may_be_tried_again_if_its_own_node_is_not_up(live, state):
    async def become(state):
        name = live.hub.node.name
        await live.hub.store.write(lambda tx: nodes.change_quietly(tx, name, state=state))

    flow = Workflow(live)
    await flow.put(source=source("a"))
    await become(state)
    with pytest.raises(Unavailable, match="Try again"):
        await flow.play()
    await become("up")
    await flow.play()
    assert await flow.outcome() == "completed"
