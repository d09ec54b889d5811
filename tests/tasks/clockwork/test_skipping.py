"""clockwork.skip, and the run that replaces a busy one."""

import pytest

from tests.support.advice import follow, refusal_of
from tests.support.schedules import NOON, Scheduled
from tests.support.waiting import eventually
from tockwork_tasks.clockwork.tables import schedules

HOUR, DAY = 3600, 86400


async def test_one_firing_is_left_out_and_no_other(tick_on_each):
    tick = tick_on_each
    twins = [Scheduled(tick.live, name) for name in ("before", "twin")]
    for each in (twins[0], tick, twins[1]):
        await each.put()
    skipped = await tick.call("skip", time="2027-03-01 12:02")
    assert [time[11:16] for time in skipped["times"][:2]] == ["12:01", "12:03"]
    assert not (await tick.call("skip", time="2027-03-01 12:02"))["changed"]
    assert "will skip 2027-03-01T12:02" in (await tick.call("why"))["reason"]
    for minute in (1, 2, 3):
        await tick.live_until(60 * minute)
        await tick.settled()
        if minute == 2:
            assert (await tick.call("why"))["code"] == "left_out"
    assert sorted(await tick.settled()) == [
        ("12:01:00", "scheduled", "succeeded"),
        ("12:02:00", "scheduled", "skipped"),
        ("12:03:00", "scheduled", "succeeded"),
    ]
    assert [len(await each.runs()) for each in twins] == [3, 3]
    assert ((await tick.call("why"))["code"], await tick.notices()) == ("succeeded", [])


@pytest.mark.system
async def test_neither_a_catch_up_nor_its_backfill_runs_a_skipped_time(tick):
    await tick.put("0 * * * *", at_most=2)
    for hour in (14, 17):
        await tick.call("skip", time=f"2027-03-01 {hour}:00")
    await tick.off_until(6.5 * HOUR)
    await tick.settled()
    await follow(tick.live, await tick.call("why"), "dropped", "clockwork.backfill")
    ran = sorted(time[:2] for time, _, outcome in await tick.settled() if outcome == "succeeded")
    assert (ran, (await tick.call("why"))["code"]) == (["13", "15", "16", "18"], "succeeded")


@pytest.mark.system
async def test_undo_takes_back_a_skip_or_offers_a_backfill(tick_on_each):
    tick = tick_on_each
    await tick.put()
    await tick.call("skip")
    assert (await tick.call("skip"))["next"][11:16] == "12:03"
    undone = await tick.call("undo")
    assert (undone["undone"], undone["next"][11:16], len(undone["skips"])) == ("skip", "12:02", 1)
    await tick.live_until(90)
    [warning] = (await tick.call("undo"))["warning_details"]
    await follow(tick.live, warning, "passed", "clockwork.backfill")
    assert await tick.settled() == [
        ("12:01:00", "scheduled", "skipped"),
        ("12:01:00", "backfill", "succeeded"),
    ]


async def test_a_skip_outlasts_a_pause_and_goes_with_its_time(tick):
    await tick.put("0 2 * * *", paused=True)
    assert (await tick.call("skip", time="wednesday"))["skipped"] == "2027-03-03T02:00:00+00:00"
    assert [time[8:10] for time in (await tick.call("resume"))["times"][:2]] == ["02", "04"]
    assert len((await tick.call("put", rule="0 2,14 * * *"))["skips"]) == 1
    assert ((await tick.call("put", rule="0 3 * * *"))["skips"], await tick.runs()) == ([], [])
    assert (len((await tick.call("undo"))["skips"]), await tick.outcomes()) == (1, ["skipped"])


async def test_a_firing_that_waits_for_its_jitter_is_the_next(tick):
    await tick.put("0 * * * *", jitter=86400)
    await tick.live.hub.store.write(lambda tx: tx.run(schedules.update().values(due=NOON + DAY)))
    await tick.live_until(HOUR + 1)
    assert (await tick.call("skip"))["next"][11:16] == "14:00"
    assert await tick.outcomes() == ["skipped"]


@pytest.mark.system
async def test_a_time_that_is_unclear_is_refused_with_those_that_can_be_skipped(tick):
    await tick.put("0 2,14 * * *")
    assert (await refusal_of(tick.call("skip", time="yesterday")))["code"] == "passed"
    several = await refusal_of(tick.call("skip", time="tomorrow"))
    await follow(tick.live, several, "several_times", "clockwork.skip")
    wrong = await refusal_of(tick.call("skip", time="2027-03-05 03:00"))
    await follow(tick.live, wrong, "no_such_time", "clockwork.skip")
    skips = ["2027-03-02T02:00:00+00:00", "2027-03-05T14:00:00+00:00"]
    assert (await tick.call("get"))["skips"] == skips
    assert (await refusal_of(tick.call("put", skips=["2027-03-05 03:00"])))["field"] == "skips"
    await tick.call("put", rule="in 5 minutes")
    assert (await tick.call("skip"))["finished"]
    assert (await refusal_of(tick.call("skip")))["code"] == "finished"


async def test_replace_starts_the_new_job_only_once_the_old_one_has_ended(tick_on_each, tmp_path):
    tick, trace = tick_on_each, tmp_path / "trace"
    script = (
        f"trap 'sleep 0.2; echo end >> {trace}; exit' TERM; echo start >> {trace}; sleep 99 & wait"
    )
    await tick.put(command="shell", args={"script": script}, while_busy="replace")

    async def traced(*lines):
        async def look():
            return trace.exists() and len(trace.read_text().split()) >= len(lines)

        await eventually(look)
        assert tuple(trace.read_text().split()) == lines

    await tick.live_until(60)
    await traced("start")
    await tick.live_until(120)
    await traced("start", "end", "start")
    first, second = await tick.runs()
    assert (first["note"], second["outcome"]) == ("Cancelled by the next firing.", "running")
    await tick.end_job(1)
    await tick.settled()


@pytest.mark.system
async def test_only_the_newest_firing_replaces_and_never_finishing_is_told_once(tick):
    await tick.put(command="stuck", while_busy="replace")
    await tick.jump_to(190)
    assert (await tick.call("fire"))["outcome"] == "running"
    assert await tick.outcomes() == ["cancelled", "skipped", "skipped", "running"]
    assert await tick.notices() == []
    for minute in (4, 5, 6):
        await tick.live_until(60 * minute)
    [notice] = await tick.notices()
    assert notice["count"] == 1
    assert "Its next time" in await follow(tick.live, notice, "schedule.overdue", "clockwork.why")
