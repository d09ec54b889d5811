"""An output with very many children tells them in steps, and means the same."""

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow, cycles
from tockwork_tasks.workflow.engine import queries, task_pool

SKIP = {"mode": "skip"}
SEVEN = "n = 1..7"


@pytest.fixture(autouse=True)
def _small_steps(monkeypatch):
    monkeypatch.setattr(task_pool, "FANOUT_STEP", 2)


@pytest.fixture
def added(monkeypatch):
    """How many instances each write has made."""
    counts, known, save = [], set(), queries.save_tasks

    def count_and_save(tx, rows):
        counts.append(len(new := {row[:3] for row in rows} - known))
        known.update(new)
        save(tx, rows)

    monkeypatch.setattr(queries, "save_tasks", count_and_save)
    return counts


async def submits(flow):
    return {id: task["submits"] for id, task in (await flow.instances()).items()}


async def test_each_child_runs_once_and_no_step_makes_more_than_its_share(live_on_each, added):
    flow = await Workflow(live_on_each).start("a => b<n>", "", "", SEVEN, play=SKIP)
    assert await flow.outcome() == "completed"
    assert await submits(flow) == {"1/a": 1} | {f"1/b_n{n}": 1 for n in range(1, 8)}
    assert max(added) == 2


async def test_the_next_cycle_does_not_overtake_a_pending_fanout(live):
    limit = cycles(3, "runahead limit = P0")
    flow = await Workflow(live).start({"P1": "a => b<n>"}, "", limit, SEVEN, play=SKIP)
    assert await flow.outcome() == "completed"
    in_order = sorted((await flow.instances()).values(), key=lambda task: task["job"])
    assert [task["point"] for task in in_order] == ["1"] * 8 + ["2"] * 8 + ["3"] * 8


async def test_a_suicide_trigger_comes_before_any_step(live):
    flow = await Workflow(live).start(
        "a => b<n> & !c; b<n=1>:submit => c", "", "", SEVEN, play=SKIP
    )
    assert await flow.outcome() == "completed"
    assert [id for id, count in (await submits(flow)).items() if not count] == ["1/c"]


async def test_a_command_finds_every_child(live, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            task_pool, "continue_fanout", lambda run: setattr(run, "wake_at", lambda moment: None)
        )
        flow = await Workflow(live).start("a => b<n>", "", "", SEVEN, play=SKIP)
        await flow.reaches("1/a", "succeeded")

        async def timer_has_rung():
            return not await live.hub.store.read(queries.timed_runs)

        await eventually(timer_has_rung)
        assert (await flow.get())["state"] == "running"
    await flow.pause()
    assert list((await flow.states()).values()).count("waiting") == 7


@pytest.mark.parametrize("numbers", ["157", "12467"], ids=["some", "most"])
async def test_a_command_on_many_instances_changes_those_alone(live_on_each, monkeypatch, numbers):
    monkeypatch.setattr(queries, "MOST_NAMES", 2)
    flow = await Workflow(live_on_each).start("b<n>", "", "", SEVEN, play={"paused": True})
    ids = [f"1/b_n{n}" for n in numbers]
    assert (await flow.hold(*ids))["ids"] == ids
    found = await flow.instances()
    assert (len(found), [id for id in sorted(found) if found[id]["held"]]) == (7, ids)
    await flow.set(*ids)
    assert [id for id, it in sorted((await flow.states()).items()) if it == "succeeded"] == ids


@pytest.mark.parametrize(("graph", "count", "made"), [("b<n>", 2, 14), ("a", 12, 12)])
async def test_parentless_tasks_and_a_far_runahead_limit_come_in_steps(
    live_on_each, added, graph, count, made
):
    limit = cycles(count, "runahead limit = P100")
    flow = await Workflow(live_on_each).start({"P1": graph}, "", limit, SEVEN, play=SKIP)
    assert await flow.outcome() == "completed"
    assert list((await submits(flow)).values()) == [1] * made
    assert max(added) <= 3
    assert "stall" not in await flow.happened()
