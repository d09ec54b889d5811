"""Operators and other workflows still learn how the instances ended that retention has deleted."""

import sqlalchemy as sa

from tests.support.workflows import Workflow, cycles
from tockwork_tasks.workflow import history, tables


async def test_only_a_pruned_instance_that_succeeded_satisfies_a_trigger(live_on_each, monkeypatch):
    hub = live_on_each.hub
    runtime = "[[root]]; [[[simulation]]]; default run length = PT0S; "
    runtime += "[[a]]; [[[simulation]]]; fail cycle points = 7"
    up = await Workflow(live_on_each, "up").start(
        {"P2": "a? => b"}, runtime, cycles(21), play={"mode": "simulation", "paused": True}
    )
    await up.hold("21/a")
    await up.play()
    await up.reaches("19/b", "succeeded")
    monkeypatch.setattr(history, "BATCH", 3)
    while await hub.store.write(lambda tx: history.prune(hub, tx, tx.now + 1)):
        pass
    assert "9/a" not in await up.states()
    assert len(await hub.store.read(lambda db: db.all(sa.select(tables.pruned)))) <= 6
    assert (await up.why(id="9/b"))["reason"].startswith(
        "9/b has ended as succeeded, and retention"
    )
    assert (await up.why(id="7/b"))["reason"] == "The run has finished the cycle 7 without 7/b."
    await up.hold("5/b")  # its new row must not hide how it ended

    calls = "[[xtriggers]]; ok = workflow_state(up//%(point)s/b); "
    calls += "bad = workflow_state(up//%(point)s/a:failed)"
    down = await Workflow(live_on_each).start(
        {"P1": "@ok => use; @bad => mend"},
        "",
        cycles(9, f"runahead limit = P9; {calls}"),
        play={"mode": "skip"},
    )
    expected = ["1/use", "3/use", "5/use", "7/mend", "9/use"]
    for id in expected:
        await down.reaches(id, "succeeded")
    assert list(await down.states(state="succeeded")) == expected


async def test_an_instance_is_kept_while_its_job_runs(live_on_each):
    hub = live_on_each.hub
    runtime = "[[root]]; [[[simulation]]]; default run length = PT1H"
    flow = await Workflow(live_on_each).start(
        {"P1": "a; b"}, runtime, cycles(5), play={"mode": "simulation", "paused": True}
    )
    await flow.trigger("1/a")
    await flow.reaches("1/a", "running")
    await flow.set("1", "2", "3", "4")
    await hub.store.write(lambda tx: history.prune(hub, tx, tx.now + 1))
    assert [id for id in await flow.states() if id < "3"] == ["1/a"]


async def pruned_before_ten(live):
    flow = await Workflow(live).start(
        {"P1": "a[-P1] => a => b"}, "", cycles(12), play={"mode": "skip", "paused": True}
    )
    await flow.hold("12/a")
    await flow.play()
    await flow.reaches("11/b", "succeeded")
    await live.hub.store.write(lambda tx: history.prune(live.hub, tx, tx.now + 1))
    assert next(iter(await flow.states())) == "10/a"
    return flow


async def test_a_pruned_instance_and_a_pruned_parent_are_shown_as_they_ended(live_on_each):
    flow = await pruned_before_ten(live_on_each)
    for task in (await flow.show(ids=["3/b", "10/a"]))["items"]:
        assert (task["state"], task["complete"]) == ("succeeded", True)
        assert [each["met"] for each in task["prerequisites"]] == [True]


async def test_the_graph_of_the_past_begins_no_earlier_than_the_run(live):
    flow = await Workflow(live).start(
        {"P1": "a"}, "", cycles(12), play={"mode": "skip", "paused": True, "start": "10"}
    )
    await flow.trigger("2/a")
    await flow.reaches("2/a", "succeeded")
    await live.hub.store.write(lambda tx: history.prune(live.hub, tx, tx.now + 1))
    assert "2/a" not in await flow.states()
    assert sorted((await flow.graph(window=True, past=True))["nodes"]) == ["10/a", "11/a", "12/a"]


async def test_a_glob_in_a_trigger_reaches_pruned_cycles(live_on_each):
    flow = await pruned_before_ten(live_on_each)
    assert (await flow.trigger("[34]/b:succeeded", dry_run=True))["ids"] == ["3/b", "4/b"]
    assert (await flow.trigger("[34]/*"))["ids"] == ["3/a", "3/b", "4/a", "4/b"]
    await flow.reaches("3/b", "succeeded")
    await flow.reaches("4/b", "succeeded")
    assert "5/a" not in await flow.states()
