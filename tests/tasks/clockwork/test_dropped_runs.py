"""Dropped runs stay named until they are made up or dismissed."""

import pytest

from tests.support.advice import follow, tasks_of
from tests.support.schedules import NOON
from tockwork_tasks.clockwork import backfill, outcomes

HOUR, DAY = 3600, 86400


def labels(advised):
    return [action["label"] for action in advised["actions"]]


async def made_up(tick):
    return [time for time, *how in await tick.settled() if how == ["backfill", "succeeded"]]


@pytest.fixture
def short_parts(monkeypatch):
    monkeypatch.setattr(backfill, "FIRST_PART", 3)


@pytest.mark.system
async def test_they_outlast_a_hundred_runs_and_retention(tick_on_each):
    tick, hub = tick_on_each, tick_on_each.live.hub
    await tick.put("* * * * * *", missed="none", while_busy="parallel")
    await tick.jump_to(3.5)
    await tick.live_until(110)
    await tick.settled()
    await hub.store.write(lambda tx: outcomes.prune(hub, tx, NOON + DAY))
    why = await tick.call("why")
    assert why["reason"].startswith("3 runs, from 2027-03-01T12:00:01+00:00 to")
    await tick.call("backfill", start="2027-03-01 12:00:01", end="2027-03-01 12:00:01")
    await tick.settled()
    assert labels(await tick.call("why")) == ["Backfill 2 runs", "Dismiss the dropped runs"]
    await follow(tick.live, why, "dropped", "clockwork.backfill")
    assert await made_up(tick) == ["12:00:01", "12:00:02", "12:00:03"]
    assert ((await tick.call("why"))["code"], (await tick.runs())[0]["actions"]) == (
        "succeeded",
        [],
    )


@pytest.mark.system
async def test_a_second_outage_is_told_with_the_first_and_both_are_dismissed(tick):
    await tick.put("0 * * * *", missed="none")
    await tick.jump_to(2.5 * HOUR)
    await tick.jump_to(5.5 * HOUR)
    [notice] = await tick.notices()
    assert ("13:00:00" in notice["message"], "17:00:00" in notice["message"]) == (True, True)
    assert labels(notice) == ["Backfill 3 runs", "Backfill 2 runs", "Dismiss the dropped runs"]
    assert (await tick.call("dismiss", run=2))["dismissed"] == 3
    assert [labels(run) for run in await tick.runs()] == [["Backfill 2 runs"], []]
    await follow(tick.live, notice, "schedule.dropped", "clockwork.dismiss")
    assert [labels(run) for run in await tick.runs()] == [[], []]
    assert (await tick.call("why"))["code"] == "dismissed"
    assert not (await tick.call("dismiss"))["changed"]


async def test_a_backfill_that_fails_makes_nothing_up(tick):
    await tick.put("0 * * * *", "shell", args={"script": "false"}, missed="none")
    await tick.jump_to(1.5 * HOUR)
    await tick.call("backfill", start="today", end="now")
    await tick.settled()
    assert "clockwork.backfill" in tasks_of(await tick.call("why"))


@pytest.mark.system
async def test_a_backfill_after_a_change_of_rule_runs_what_was_dropped(tick_on_each):
    tick = tick_on_each
    await tick.put("0 * * * *", missed="none")
    await tick.jump_to(3.5 * HOUR)
    await tick.call("put", rule="*/20 * * * *", zone="Asia/Kolkata")
    await follow(tick.live, await tick.call("why"), "dropped", "clockwork.backfill")
    assert await made_up(tick) == ["18:30:00", "19:30:00", "20:30:00"]
    assert (await tick.call("why"))["code"] == "succeeded"


async def test_a_long_backfill_goes_on_by_itself(tick_on_each, short_parts):
    tick = tick_on_each
    await tick.put(missed="none")
    await tick.jump_to(10 * 60 + 30)
    await tick.call("backfill", start="2027-03-01 12:06", end="2027-03-01 12:06")
    await tick.settled()
    [action, _] = (await tick.call("why"))["actions"]
    job = await tick.live.call("job.submit", command=action["task"], args=action["args"])
    assert (await tick.live.ended(job["id"]))["state"] == "succeeded"
    started = sorted(await tick.runs(), key=lambda run: run["job"] or 0)[2:]
    assert [int(run["nominal"][14:16]) for run in started] == [1, 2, 3, 4, 5, 7, 8, 9, 10]
    assert (await tick.call("why"))["code"] == "succeeded"


@pytest.mark.system
async def test_a_month_of_seconds_is_one_call_and_a_pause_ends_it(tick):
    await tick.put("* * * * * *", "stuck", missed="none")
    await tick.jump_to(30 * DAY + 0.5)
    [action, _] = (await tick.call("why"))["actions"]
    result = await tick.live.call(action["task"], **action["args"])
    assert (len(result["items"]), result["items"][-1]["count"]) == (1001, 30 * DAY - 1000)
    await follow(tick.live, result["warning_details"][0], "in_parts", "clockwork.pause")
    await tick.live.call("job.cancel", id=1)
    assert set(await tick.outcomes()) == {"skipped"}


async def test_firings_go_on_during_the_rest_of_a_backfill_and_it_survives_a_restart(
    tick, short_parts
):
    await tick.put(command="stuck")
    await tick.call("backfill", start="2027-03-01 11:00", end="2027-03-01 11:04")
    await tick.off_until(1)
    await tick.live_until(60)
    order = []
    for job in range(1, 7):
        order += [run["nominal"][11:16] for run in await tick.runs() if run["outcome"] == "running"]
        await tick.live.call("job.cancel", id=job)
    assert order == ["11:00", "11:01", "11:02", "12:01", "11:03", "11:04"]
