"""clockwork.undo takes back the last put or delete."""

import pytest

from tests.support.hubs import OPERATOR
from tests.support.plans import step
from tockwork_server.errors import Conflict, Forbidden, NotFound
from tockwork_tasks.clockwork.tables import changes, runs
from tockwork_tasks.retention.pruner import Pruner

DAY = 86400
SCRIPT = {"command": "shell", "args": {"script": "true"}}


async def rows(tick, table):
    return await tick.live.hub.store.read(lambda db: len(db.all(table.select())))


async def test_puts_are_taken_back_one_by_one(tick_on_each):
    tick = tick_on_each
    first = await tick.put("every 7 minutes", args={"a": 1})
    await tick.live_until(60)
    second = await tick.call("put", args={"a": True}, timeout=5)
    await tick.call("put", rule="@daily", zone="Asia/Tokyo", anchor="now")
    await tick.call("put", rule="@daily")  # changes nothing, so it does not count
    for was in second, first:
        undone = await tick.call("undo")
        assert (undone["undone"], undone["removed"]) == ("put", False)
        now = await tick.call("get")
        assert now | {"now": was["now"]} == {key: was[key] for key in now}
        assert now["args"]["a"] is was["args"]["a"]


async def test_a_pause_that_came_after_the_put_stays(tick):
    await tick.put()
    await tick.call("put", retries=3)
    await tick.call("pause")
    undone = await tick.call("undo")
    assert (undone["retries"], undone["paused"]) == (0, True)


async def test_a_deleted_schedule_comes_back_with_its_history_and_makes_up_for_nothing(
    tick_on_each,
):
    tick = tick_on_each
    await tick.put()
    await tick.live_until(61)
    await tick.settled()
    await tick.call("delete")
    await tick.live_until(200)
    assert (await tick.call("undo"))["undone"] == "delete"
    await tick.live_until(241)
    assert await tick.settled() == [
        ("12:01:00", "scheduled", "succeeded"),
        ("12:02:00", "catch-up", "dropped"),
        ("12:04:00", "scheduled", "succeeded"),
    ]
    await tick.put(name="next")  # its id is not in the way


async def test_the_put_that_made_it_is_undone_by_deleting_it_which_can_be_undone(tick):
    await tick.put("@daily")
    assert (await tick.call("undo"))["removed"]
    with pytest.raises(NotFound):
        await tick.call("get")
    assert (await tick.call("undo"))["rule"] == "@daily"
    with pytest.raises(Conflict, match="no put, skip or delete left"):
        await tick.call("undo")


async def test_a_schedule_comes_back_after_another_has_had_its_name(tick):
    await tick.put("@daily")
    await tick.call("delete")
    await tick.put("@hourly")
    await tick.call("undo")
    assert (await tick.call("undo"))["rule"] == "@daily"


async def test_an_operator_undoes_only_what_it_could_do_by_hand(tick):
    await tick.put(by=OPERATOR)
    await tick.call("put", **SCRIPT)
    await tick.call("put", rule="@daily")
    assert (await tick.call("undo", by=OPERATOR))["rule"] == "* * * * *"
    with pytest.raises(Forbidden):  # it would take the script away
        await tick.call("undo", by=OPERATOR)
    await tick.call("put", command="noop", clear=["args"])
    with pytest.raises(Forbidden):  # it would bring the script back
        await tick.call("undo", by=OPERATOR)
    await tick.call("undo")
    await tick.call("delete")
    with pytest.raises(Forbidden):
        await tick.call("undo", by=OPERATOR)
    await tick.call("undo")
    assert (await tick.call("undo"))["role"] == "operate"


async def test_its_history_is_kept_for_as_long_as_it_can_come_back(tick):
    days, pruner = tick.live.hub.shared.retention_days, tick.live.hub.service(Pruner)
    await tick.put("@yearly")
    await tick.call("fire")
    await tick.settled()
    await tick.jump_to((days + 1) * DAY)
    await tick.call("delete")
    await pruner.prune()
    assert (await rows(tick, changes), await rows(tick, runs)) == (1, 1)
    await tick.jump_to((2 * days + 2) * DAY)
    with pytest.raises(NotFound):
        await tick.call("undo")
    await pruner.prune()
    assert (await rows(tick, changes), await rows(tick, runs)) == (0, 0)


async def test_what_an_apply_removed_comes_back_as_its_files(tick):
    steps = [
        step("clockwork.put", name=name, rule="@daily", command="noop") for name in ("a", "tick")
    ]
    for some in steps, steps[:1], steps[:1]:
        await tick.live.call("plan.apply", plan={"name": "site", "steps": some})
    await tick.call("undo")
    again = await tick.live.call("plan.apply", plan={"name": "site", "steps": steps})
    assert not again["changed"]
