"""Real nodes that crash, freeze and stop while they run a workflow."""

import pytest

from tests.support.clusters import listed, log, start_nodes
from tests.support.gates import Gate
from tests.support.waiting import PATIENCE, until
from tests.support.workflows import one_line, source


@pytest.fixture
def nodes(serve, postgres):
    return start_nodes(serve, postgres.new_database(), alpha="lease = 2", beta="")


def play(node, graph, runtime):
    node.client.workflow.put(name="flow", source=source(graph, runtime))
    node.client.workflow.play(name="flow")


def tasks(node):
    return {task["id"]: task for task in node.client.workflow.tasks(name="flow")["items"]}


def outcome(node):
    found = node.client.workflow.wait(name="flow", timeout=PATIENCE)
    return found["state"], found["node"]


@pytest.mark.parametrize("mishap", ["kill", "stop", "suspend"])
def test_the_run_moves_and_each_task_runs_once(nodes, gate, tmp_path, mishap):
    (alpha, beta), ledger, last = nodes, tmp_path / "ledger", Gate(tmp_path / "last")
    script = one_line(f"{gate.wait};cylc message half;{last.wait};echo goodbye")
    play(
        alpha,
        "a:half => b; a => c",
        f"[[root]]; pre-script = echo $CYLC_TASK_NAME >>{ledger}; "
        f"[[a]]; script = {script}; execution retry delays = PT0S; [[[outputs]]]; half = half",
    )
    until(ledger.exists)
    getattr(alpha, mishap)()
    gate.open()
    until(lambda: tasks(beta).get("1/b", {}).get("state") == "succeeded")
    assert tasks(beta)["1/a"]["state"] == "running"
    last.open()
    assert outcome(beta) == ("completed", "beta")
    before = beta.client.workflow.events(name="flow")["items"]
    assert log(beta, tasks(beta)["1/a"]["job"]).endswith("goodbye\n")

    alpha.resume() if mishap == "suspend" else alpha.start()
    until(lambda: listed(beta)["alpha"]["state"] == "up")
    until(lambda: not list((alpha.home / "attempts").iterdir()))
    assert outcome(alpha) == ("completed", "beta")
    assert alpha.client.workflow.events(name="flow")["items"] == before
    assert ledger.read_text().split() == ["a", "b", "c"]


def test_a_thawed_owner_drops_the_answer_that_it_was_waiting_for(nodes, gate, tmp_path):
    alpha, beta = nodes
    calls = tmp_path / "calls"
    function = (
        "import os, time\n"
        "def first():\n"
        f"    if os.path.exists('{calls}'): return False, {{}}\n"
        f"    open('{calls}', 'w').close()\n"
        f"    os.system('{gate.wait}')\n"
        "    return True, {}\n"
    )
    text = source("@first => a", scheduling="[[xtriggers]]; first = first():PT1H")
    files = [{"path": "lib/python/first.py", "text": function}]
    alpha.client.workflow.put(name="flow", source=text, files=files)
    alpha.client.workflow.play(name="flow")
    until(calls.exists)
    alpha.suspend()
    gate.open()
    until(lambda: beta.client.workflow.get(name="flow")["node"] == "beta")
    alpha.resume()
    until(lambda: listed(beta)["alpha"]["state"] == "up")
    job = alpha.client.job.submit(command="shell", args={"script": "sleep 0.5"}, node="alpha")
    alpha.client.job.wait(id=job["id"], timeout=PATIENCE)
    assert tasks(beta)["1/a"]["waits_for"] == "triggers"


def test_a_finished_task_is_not_lost_with_its_base_folder(serve, postgres, gate, tmp_path):
    database = postgres.new_database()
    (alpha,) = start_nodes(serve, database, alpha="")
    begun = tmp_path / "begun"
    play(alpha, "a => b", f"[[a]]; script = touch {begun} && {one_line(gate.wait)}")
    until(begun.exists)
    alpha.stop()
    gate.open()
    until(lambda: any(path.read_text() for path in alpha.home.rglob("job.*.exit")))
    assert outcome(serve("other", node="alpha", database=database)) == ("completed", "alpha")


def test_a_run_that_came_from_sqlite_goes_on_under_any_name(serve, postgres):
    lone, database = serve("alpha"), postgres.new_database()
    lone.client.workflow.put(name="flow", source=source("a", "[[a]]; script = pwd"))
    lone.client.workflow.play(name="flow", paused=True)
    lone.client.workflow.trigger(name="flow", ids=["1/a"])
    until(lambda: tasks(lone)["1/a"]["state"] == "succeeded")
    lone.stop()
    lone.cli("move-store", database)
    alpha = serve("alpha", node="alpha", database=database)
    until(lambda: alpha.client.workflow.get(name="flow")["node"] == "alpha")
    assert alpha.client.workflow.get(name="flow")["folder"].startswith(str(alpha.home))
