"""A reminder that is late is sent once, and says so."""

import pytest

HOUR, DAY = 3600, 86400
PILL = {"command": "notify", "args": {"message": "Take your pill now"}}


async def messages(tick):
    await tick.settled()
    notices = (await tick.live.call("inbox.list"))["items"][::-1]
    return [(each["message"], each["count"]) for each in notices]


@pytest.mark.parametrize("missed", ["all", "once"])
async def test_after_a_sleep_one_message_stands_for_all(tick, missed):
    await tick.put("0 * * * *", missed=missed, **PILL)
    await tick.jump_to(14.5 * HOUR)
    late = "(Late: it was due on 2027-03-02 at 02:00. 13 earlier ones were missed.)"
    assert await messages(tick) == [(f"Take your pill now\n\n{late}", 1)]
    assert [(run["count"], run["actions"]) for run in await tick.runs()] == [(13, []), (1, [])]
    await tick.live_until(15 * HOUR)
    assert (await messages(tick))[1:] == [("Take your pill now", 1)]


async def test_waking_at_its_very_time_is_not_lateness(tick):
    await tick.put("in 20 minutes", **PILL)
    await tick.jump_to(1200.5)
    assert await messages(tick) == [("Take your pill now", 1)]


async def test_jitter_is_not_lateness(tick):
    await tick.put("in 1 minute", jitter=3000, **PILL)
    await tick.live_until(3060)
    assert await messages(tick) == [("Take your pill now", 1)]


@pytest.mark.parametrize("how", ["resume", "put", "until", "resume before until"])
async def test_a_one_time_reminder_outlasts_a_pause(tick, how):
    await tick.put("in 20 minutes", **PILL)
    await tick.call("pause", **({"until": "2027-03-01 13:00"} if "until" in how else {}))
    await tick.live_until(HOUR - 1)
    await tick.call("put", jitter=1)
    assert (await messages(tick), (await tick.call("get"))["finished"]) == ([], False)
    if how != "until":
        await (tick.call("put", paused=False) if how == "put" else tick.call("resume"))
    await tick.live_until(HOUR)
    late = [("Take your pill now\n\n(Late: it was due on 2027-03-01 at 12:20.)", 1)]
    assert (await messages(tick), await tick.outcomes()) == (late, ["succeeded"])
    await tick.call("pause")
    assert (await tick.call("resume"))["finished"]


async def test_other_one_time_work_is_not_run_by_a_resume(tick):
    await tick.put("in 20 minutes", paused=True)
    await tick.jump_to(DAY)
    [warning] = (await tick.call("resume"))["warning_details"]
    await tick.live_until(DAY + 1)
    assert (warning["code"], await tick.runs()) == ("finished", [])
