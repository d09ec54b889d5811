"""Rules with clauses, as stored schedules."""

import pytest

from tests.support.advice import follow, refusal_of
from tests.support.waiting import PATIENCE
from tockwork_server.errors import Invalid

DAY = 86400


async def test_a_counted_schedule_fires_so_often_and_is_finished(tick):
    await tick.put("every minute, 2 times", while_busy="parallel")
    await tick.live_until(200)
    assert [run[0] for run in await tick.settled()] == ["12:01:00", "12:02:00"]
    changed = await tick.put("every minute, 2 times", retries=1)
    assert (changed["finished"], changed["next"], changed["retries"]) == (True, None, 1)
    with pytest.raises(Invalid, match="give the anchor 'now'"):
        await tick.put("every minute, 3 times")
    assert len((await tick.call("put", anchor="now"))["times"]) == 2


async def test_an_rrule_without_a_start_fires_its_whole_count(tick):
    stored = await tick.put("FREQ=DAILY;COUNT=2")
    assert stored["times"] == ["2027-03-02T12:00:00+00:00", "2027-03-03T12:00:00+00:00"]
    assert (await tick.call("put", anchor="now"))["times"] == stored["times"]
    assert (await tick.put("every 5 minutes"))["next"] == "2027-03-01T12:05:00+00:00"


async def test_schedules_of_one_rule_keep_their_own_counts(tick):
    await tick.put("* * * * *, 2 times", while_busy="parallel")
    await tick.live_until(70)
    await tick.put("* * * * *, 2 times", name="later", while_busy="parallel")
    await tick.live_until(130)
    assert (await tick.call("get"))["finished"]
    assert (await tick.call("get", name="later"))["next"] == "2027-03-01T12:03:00+00:00"


async def test_missed_runs_and_backfill_keep_to_the_clauses(tick_on_each):
    tick = tick_on_each
    await tick.put("every weekday at 9 except holidays in DE-BE, 2027-03-03", at_most=2)
    await tick.off_until(8 * DAY)
    runs = [(run["nominal"][5:10], run["count"]) for run in await tick.runs()]
    assert runs == [("03-02", 2), ("03-05", 1), ("03-09", 1)]  # The 8th is Women's Day.
    made_up = await tick.call("backfill", start="2027-03-02", end="2027-03-04")
    assert [run["nominal"][5:10] for run in made_up["items"]] == ["03-02", "03-04"]


async def test_a_rule_may_name_its_zone(tick):
    stored = await tick.call("put", rule="CRON_TZ=Asia/Tokyo 0 9 * * *", command="noop")
    assert (stored["zone"], stored["next"]) == ("Asia/Tokyo", "2027-03-02T09:00:00+09:00")
    with pytest.raises(Invalid, match="names the zone Asia/Tokyo"):
        await tick.call("put", zone="UTC")


async def test_a_future_anchor_that_would_be_ignored_points_to_starting(tick):
    with pytest.raises(Invalid, match="'starting 2027-06-01'"):
        await tick.put("every monday at 9", anchor="2027-06-01")
    assert (await tick.put("every monday at 9 starting 2027-06-01"))["next"][:10] == "2027-06-07"


@pytest.mark.parametrize(
    ("clause", "advice"), [("until friday", "2027-03-05"), ("30 times", "9 of its times")]
)
async def test_a_new_clause_is_not_counted_from_an_old_anchor_unseen(tick, clause, advice):
    await tick.put("every day at 9", anchor="2027-02-21")
    with pytest.raises(Invalid, match=advice):
        await tick.put(f"every day at 9 {clause}")
    stored = await tick.put(f"every day at 9 {clause}", anchor="now")
    await tick.off_until(DAY)
    assert (await tick.put(f"every day at 10 {clause}"))["anchor"] == stored["anchor"]


@pytest.mark.system
@pytest.mark.parametrize(
    ("change", "code", "shown"),
    [
        ({"rule": "rate(5 minutes)"}, "other_dialect", "Every 5 minutes"),
        ({"rule": "0 9 * * 1", "anchor": "2027-06-01"}, "idle_anchor", "2027-06-07T09:00"),
        ({"rule": "every day at 9, 30 times"}, "old_anchor", "2027-03-02T09:00"),
        ({"rule": "every day at 9 until friday"}, "old_anchor", "2027-03-05T09:00"),
    ],
)
async def test_a_refused_rule_leads_to_one_that_works(tick, change, code, shown):
    await tick.put("every day at 9", anchor="2027-02-21")
    refusal = await refusal_of(tick.call("put", **change))
    assert shown in await follow(tick.live, refusal, code, "clockwork.preview")


async def test_a_plan_stores_a_rule_with_clauses_and_skips_one_time(tick_on_each):
    tick, rule = tick_on_each, "every weekday at 9 except holidays in DE-BE starting 2027-03-04"
    put = {"name": "tick", "rule": rule, "zone": "Europe/Berlin", "command": "noop"}
    steps = [
        {"task": "clockwork.put", "args": put},
        {"task": "clockwork.skip", "args": {"name": "tick", "time": "friday"}},
    ]
    assert (await tick.live.call("plan.run", plan=steps, wait=PATIENCE))["state"] == "succeeded"
    assert [time[5:10] for time in (await tick.call("get"))["times"][:2]] == ["03-04", "03-09"]


async def test_a_preview_of_a_change_has_the_times_of_the_put(tick):
    await tick.put("every 3 days at 9", anchor="2027-02-21 12:00", zone="Asia/Tokyo")
    shown = await tick.live.call("clockwork.preview", rule="every 3 days at 18", schedule="tick")
    assert shown["times"] == (await tick.call("put", rule="every 3 days at 18"))["times"]


async def test_a_months_days_say_why_they_are_left_out(tick):
    rule = (
        "every weekday at 9 and 17 except holidays in US, 2027-12-27 "
        "starting 2027-12-02 until 2027-12-29"
    )
    shown = await tick.live.call("clockwork.preview", rule=rule, zone="UTC", month="2027-12")
    days = {int(day.pop("date")[-2:]): day for day in shown["days"]}
    assert {number: day["left_out"] for number, day in days.items() if day["left_out"]} == {
        1: "before_start",
        24: "holiday",
        27: "excepted",
        30: "after_end",
        31: "after_end",
    }
    assert days[24]["holiday"] == "Christmas Day (observed)"
    assert (days[2]["count"], days[2]["first"]) == (2, "2027-12-02T09:00:00+00:00")
    assert days[4] == {"count": 0, "first": None, "left_out": None, "holiday": None}
    with pytest.raises(Invalid, match="no month"):
        await tick.live.call("clockwork.preview", rule=rule, month="2027-13")


async def test_thirty_missed_days_of_seconds_with_clauses_make_eleven_rows(tick):
    await tick.put("every second from 9 to 11 on weekdays except holidays in DE")
    await tick.off_until(30 * DAY)
    runs = await tick.runs()
    # 22 weekdays, less Good Friday and Easter Monday
    assert (len(runs), sum(run["count"] for run in runs)) == (11, 20 * 7201)
