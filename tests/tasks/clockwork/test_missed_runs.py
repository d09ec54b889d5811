import re
import time

import pytest

from tests.support.hubs import Clock
from tests.support.schedules import NOON, Scheduled, stopped_clock
from tockwork_server.errors import Invalid
from tockwork_server.tables import nodes
from tockwork_tasks.clockwork.timer import Uptime


async def test_the_newest_missed_runs_go_oldest_first_one_after_another(tick_on_each):
    tick = tick_on_each
    await tick.put(command="stuck", at_most=3, while_busy="parallel")
    await tick.off_until(7 * 60 + 30)
    dropped, *caught = await tick.runs()
    assert (dropped["count"], dropped["nominal"][11:16], dropped["through"][11:16]) == (
        4,
        "12:01",
        "12:04",
    )
    assert [run["nominal"][11:16] for run in caught] == ["12:05", "12:06", "12:07"]
    await tick.live_until(8 * 60)
    assert await tick.outcomes() == ["dropped", "running", "waiting", "waiting", "running"]
    await tick.end_job(1)
    assert await tick.outcomes() == ["dropped", "cancelled", "running", "waiting", "running"]


async def test_each_policy_after_a_sleep(tick):
    policies = {
        "all": {},
        "exactly": {"at_most": 3},
        "once": {"missed": "once"},
        "none": {"missed": "none"},
    }
    for name, options in policies.items():
        await tick.put(name=name, while_busy="skip", **options)
    await tick.jump_to(190)
    ran = [(f"12:0{n}:00", "catch-up", "succeeded") for n in (1, 2, 3)]
    dropped = ("12:01:00", "catch-up", "dropped")
    for name, runs in {"all": ran, "exactly": ran, "once": [dropped, ran[2]]}.items():
        assert await Scheduled(tick.live, name).settled() == runs
    [row] = await Scheduled(tick.live, "none").runs()
    assert (row["outcome"], row["count"]) == ("dropped", 3)


async def test_a_moment_off_is_enough_to_miss_a_run(tick):
    await tick.put(missed="none")
    await tick.live_until(59.9)
    await tick.off_until(60.1)
    assert await tick.outcomes() == ["dropped"]


async def test_thirty_days_of_seconds_make_eleven_rows(tick):
    await tick.put("* * * * * *")
    await tick.off_until(30 * 86400 + 0.5)
    assert len(await tick.settled()) == 11
    assert sum(run["count"] for run in await tick.runs()) == 30 * 86400


async def test_times_with_run_schedules_off_are_missed(tick):
    await tick.live.call("node.settings", settings={"run_schedules": False})
    assert "No node fires" in (await tick.put(missed="once"))["warnings"][0]
    await tick.live_until(150)
    status = await tick.live.call("clockwork.status")
    assert (status["run_schedules"], status["firing_node"], await tick.runs()) == (False, None, [])
    assert (await tick.call("why"))["cause"] == "not_firing"
    await tick.live.call("node.settings", settings={"run_schedules": True})
    await tick.live_until(150)
    assert [run[1:] for run in await tick.settled()] == [
        ("catch-up", "dropped"),
        ("catch-up", "succeeded"),
    ]


async def test_times_that_pass_while_the_lease_has_lapsed_are_missed(tick):
    await tick.put(missed="none")
    await tick.live_until(59.8)

    def come_back(tx):
        tx.run(nodes.update().values(up_since=NOON + 60.2))
        tick.live.clock.step(0.4)

    await tick.live.hub.store.write(come_back)
    await tick.live_until(60.2)
    assert await tick.outcomes() == ["dropped"]


async def test_a_temporary_hub_fires_nothing(start_hub):
    tick = Scheduled(await start_hub(clock=stopped_clock(), temporary=True))
    assert "tockwork serve" in (await tick.put())["warnings"][0]
    await tick.live_until(150)
    assert await tick.runs() == []
    await tick.call("pause")
    [row] = await tick.runs()
    assert (row["outcome"], row["count"]) == ("dropped", 2)


@pytest.mark.parametrize(("cpu", "since"), [(0, NOON + 30), (10, NOON)])
def test_a_frozen_process_was_away_and_a_busy_one_was_not(monkeypatch, cpu, since):
    clock, used = stopped_clock(), Clock()
    used.freeze(0)
    monkeypatch.setattr(time, "monotonic", clock)
    monkeypatch.setattr(time, "process_time", used)
    uptime = Uptime(clock)
    uptime.since(firing=True)
    clock.step(30)
    used.step(cpu)
    assert uptime.since(firing=True) == since


async def test_backfill_runs_what_was_dropped_and_nothing_twice(tick_on_each):
    tick = tick_on_each
    await tick.put(missed="once")
    await tick.jump_to(190)
    await tick.settled()
    span = {"start": (await tick.runs())[0]["nominal"], "end": "2027-03-02"}
    filled = await tick.call("backfill", **span)
    assert [run["outcome"] for run in filled["items"]] == ["running", "waiting"]
    assert (await tick.settled())[2:] == [(f"12:0{n}:00", "backfill", "succeeded") for n in (1, 2)]
    nothing = await tick.call("backfill", **span)
    assert nothing["items"] == []
    assert re.fullmatch(r"Times that .*\b3\b.*", nothing["warnings"][0])
    assert len((await tick.call("backfill", again=True, **span))["items"]) == 3


async def test_a_backfill_that_makes_no_sense_is_refused(tick):
    await tick.put()
    for start, end, error, text in [
        ("2027-02-02", "2027-02-01", Invalid, "before"),
        ("2027-04-01", "2027-04-02", Invalid, "future"),
    ]:
        with pytest.raises(error, match=text):
            await tick.call("backfill", start=start, end=end)
    assert await tick.runs() == []
