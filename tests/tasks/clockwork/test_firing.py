from datetime import datetime
from functools import partial

import pytest
import sqlalchemy as sa

from tests.support.schedules import NOON, Scheduled
from tests.support.waiting import eventually
from tockwork_server.errors import Conflict
from tockwork_server.jobs import queries as job_table
from tockwork_tasks.clockwork import firing, queries, run_queries
from tockwork_tasks.clockwork.model import RunRow
from tockwork_tasks.clockwork.tables import schedules

FOREVER = {"script": "sleep 600"}


async def stored(tick):
    return await tick.live.hub.store.read(lambda db: queries.get(db, tick.name))


async def test_the_timer_fires_a_real_command_with_its_nominal_time(live_on_each):
    tick = Scheduled(live_on_each)
    script = {"script": "echo $TOCKWORK_NOMINAL_TIME"}
    await tick.put("* * * * * *", "shell", args=script, zone="Asia/Tokyo")
    run = (await eventually(tick.runs))[0]
    await tick.call("pause")
    job = await live_on_each.ended(run["job"])
    assert await live_on_each.log_of(job["id"]) == run["nominal"] + "\n"
    assert (run["nominal"][19:], job["owner"]) == ("+09:00", "tick")
    run = (await tick.runs())[0]
    assert (run["reason"], run["outcome"]) == ("scheduled", "succeeded")
    assert run["nominal"][:19] <= run["started"][:19] <= run["ended"][:19]


async def test_one_firing_waits_and_further_ones_are_skipped(tick_on_each):
    tick = tick_on_each
    await tick.put(command="stuck")
    for minute in (1, 2, 3):
        await tick.live_until(60 * minute)
    assert (await tick.call("fire"))["outcome"] == "skipped"
    assert await tick.outcomes() == ["running", "waiting", "skipped", "skipped"]
    assert (await tick.call("get"))["last"]["outcome"] == "running"
    await tick.end_job(0)
    await tick.live_until(240)
    assert await tick.outcomes() == ["cancelled", "running", "skipped", "skipped", "waiting"]
    assert (await tick.live.call("clockwork.list"))["items"][0]["last"]["number"] == 2


@pytest.mark.parametrize(("policy", "then"), [("skip", "skipped"), ("parallel", "running")])
async def test_a_firing_and_run_now_follow_while_busy(tick, policy, then):
    await tick.put(command="stuck", while_busy=policy)
    await tick.live_until(60)
    await tick.live_until(120)
    await tick.call("fire")
    assert await tick.outcomes() == ["running", then, then]


async def test_a_busy_hub_misses_and_skips_nothing(tick):
    await tick.put("* * * * * *", missed="none", while_busy="skip")
    await tick.live_until(5.5)  # which holds up the event loop for all that time
    assert await tick.settled() == [(f"12:00:0{n}", "scheduled", "succeeded") for n in range(1, 6)]


async def test_jitter_loses_no_firing_and_leaves_the_nominal_time_alone(tick):
    await tick.put("*/10 * * * * *", jitter=25, while_busy="skip")
    delays = set()
    for second in range(5, 130, 5):
        row = await stored(tick)
        delays.add(row.due - row.next)
        await tick.live_until(second)
        runs = await tick.settled()
    times = [f"12:{n // 60:02}:{n % 60:02}" for n in range(10, 101, 10)]
    assert runs[:10] == [(time, "scheduled", "succeeded") for time in times]
    assert len(delays) > 2
    assert all(0 <= delay <= 25 for delay in delays)


async def test_a_put_leaves_a_firing_that_waits_out_its_jitter(tick):
    await tick.put(jitter=86400)
    await tick.live.hub.store.write(lambda tx: tx.run(schedules.update().values(due=NOON + 90)))
    await tick.live_until(70)
    assert not (await tick.put(jitter=86400))["changed"]
    await tick.put(retries=1)
    assert (await stored(tick)).due == NOON + 90
    await tick.call("put", jitter=0, missed="none")
    await tick.live_until(70)
    assert await tick.settled() == [("12:01:00", "scheduled", "succeeded")]


async def test_paused_time_counts_no_missed_run(tick):
    await tick.put()
    assert (await tick.call("pause"))["times"] == []
    assert not (await tick.call("pause"))["changed"]
    await tick.live_until(150)
    assert (await tick.call("resume"))["next"] == "2027-03-01T12:03:00+00:00"
    paused = await tick.call("pause", until="2027-03-01 12:05")
    assert paused["paused_until"] == paused["next"] == "2027-03-01T12:05:00+00:00"
    assert (await tick.put("*/5 * * * *"))["paused"]
    await tick.live_until(300)
    assert not (await tick.call("get"))["paused"]
    assert await tick.settled() == [("12:05:00", "scheduled", "succeeded")]


async def test_a_pause_ends_the_waiting_and_a_switch_to_parallel_starts_it(tick):
    await tick.put(command="stuck")
    await tick.call("fire")
    await tick.call("fire")
    await tick.call("pause")
    await tick.call("fire")
    assert await tick.outcomes() == ["running", "skipped", "waiting"]
    await tick.call("put", while_busy="parallel")
    assert await tick.outcomes() == ["running", "skipped", "running"]


async def test_no_time_fires_again_when_the_clock_steps_back(tick):
    await tick.put()
    await tick.live_until(60)
    await tick.settled()
    await tick.jump_to(10)
    await tick.call("pause")
    await tick.call("resume")
    await tick.put("*/1 * * * *")
    await tick.live_until(120)
    assert [time for time, *_ in await tick.settled()] == ["12:01:00", "12:02:00"]


async def test_an_edited_rule_never_fires_for_the_past(tick):
    await tick.put("0 0 1 1 *")
    await tick.live_until(150)
    assert (await tick.put("* * * * *"))["next"] == "2027-03-01T12:03:00+00:00"
    await tick.live_until(151)
    assert await tick.runs() == []


async def test_deleting_lets_the_running_job_end_and_starts_no_other(tick, gate):
    await tick.put(command="shell", args={"script": gate.wait})
    running = await tick.call("fire")
    await tick.call("fire")
    await tick.call("delete")
    await tick.put(command="stuck")
    assert await tick.runs() == []
    unstarted = await tick.call("fire")
    await tick.call("delete")
    gate.open()
    assert (await tick.live.ended(running["job"]))["state"] == "succeeded"
    assert await tick.live.state_of(unstarted["job"]) == "cancelled"
    assert len((await tick.live.call("job.list"))["items"]) == 2


async def test_a_retried_job_reopens_its_run_unless_another_is_busy(tick):
    await tick.put(command="stuck")
    first = await tick.call("fire")
    await tick.call("fire")
    await tick.end_job(0)
    with pytest.raises(Conflict, match="do not overlap"):
        await tick.live.call("job.retry", id=first["job"])
    await tick.end_job(1)
    await tick.live.call("job.retry", id=first["job"])
    assert await tick.outcomes() == ["running", "cancelled"]


async def test_more_schedules_than_a_batch_each_fire_once(tick_on_each, monkeypatch):
    monkeypatch.setattr(firing, "BATCH", 25)
    for number in range(30):
        await tick_on_each.put(name=f"s{number}", command="stuck", args={"n": number})
    await tick_on_each.live_until(60)
    jobs = {job["id"]: job for job in (await tick_on_each.live.call("job.list"))["items"]}
    listed = (await tick_on_each.live.call("clockwork.list"))["items"]
    assert len(jobs) == len(listed) == 30
    assert all(jobs[each["last"]["job"]]["args"] == each["args"] for each in listed)


async def test_runs_that_fire_together_start_by_priority(tick):
    await tick.live.call("queue.put", name="default", limit=1)
    for number in range(5):
        await tick.put(name=f"s{number}", command="shell", args=FOREVER, priority=number)
    await tick.live_until(60)

    async def running():
        return (await tick.live.call("job.list", state="running"))["items"]

    assert [job["owner"] for job in await eventually(running)] == ["s4"]
    for job in (await tick.live.call("job.list"))["items"][::-1]:
        await tick.live.call("job.cancel", id=job["id"])
    await tick.live.ended(5)


async def test_schedules_that_fire_together_keep_their_own_arguments_and_zones(tick_on_each):
    tick = tick_on_each
    given = [(1, "UTC"), (True, "UTC"), (1.0, "UTC"), (1.0, "Asia/Tokyo")]
    for number, (value, zone) in enumerate(given):
        await tick.put("1 3,12,21 * * *", "stuck", name=f"s{number}", args={"n": value}, zone=zone)
    await tick.live_until(60)
    for number, (value, zone) in enumerate(given):
        schedule = await stored(Scheduled(tick.live, f"s{number}"))
        [run] = await Scheduled(tick.live, schedule.name).runs()
        job = await tick.live.hub.store.read(partial(job_table.get, id=run["job"]))
        assert (job.owner, repr(job.args["n"])) == (schedule.name, repr(value))
        assert job.env == {"TOCKWORK_NOMINAL_TIME": run["nominal"]}
        assert schedule.next == NOON + 60 + 3600 * (9 if zone == "UTC" else 6)


async def test_schedules_of_one_rule_that_fire_together_keep_their_own_anchors(tick):
    days = {"2027-01-30": "2027-03-30", "2027-01-31": "2027-03-31"}
    await tick.jump_to(-2 * 86400)
    for anchor in days:
        await tick.put("every(1).months", name=anchor, anchor=f"{anchor}T12:00:00Z")
    await tick.jump_to(0)
    for anchor, following in days.items():
        assert (await tick.call("get", name=anchor))["next"].startswith(following)
        assert (await Scheduled(tick.live, anchor).runs())[0]["nominal"].startswith("2027-02-28")


async def test_the_database_refuses_a_second_run_for_a_time(tick_on_each):
    await tick_on_each.put()
    await tick_on_each.live_until(60)
    again = RunRow((await stored(tick_on_each)).id, 2, NOON + 60, "catch-up", "waiting", NOON, True)
    with pytest.raises(sa.exc.IntegrityError):
        await tick_on_each.live.hub.store.write(lambda tx: run_queries.add_runs(tx, [again]))


@pytest.mark.logs_errors
async def test_bad_rows_stop_no_other_schedule_and_can_be_mended(tick_on_each):
    tick, live = tick_on_each, tick_on_each.live
    damage = {"rule": {"rule": "nonsense"}, "zone": {"zone": "Mars/Base"}, "time": {"next": None}}
    for name, values in damage.items():
        await tick.put(name=name)
        change = schedules.update().where(schedules.c.name == name).values(values)
        await live.hub.store.write(lambda tx, change=change: tx.run(change))
    await tick.put()
    await tick.live_until(60)
    assert await tick.settled() == [("12:01:00", "scheduled", "succeeded")]
    assert len((await live.call("clockwork.list"))["items"]) == 4
    for name in damage:
        assert (await tick.call("why", name=name))["cause"] == "broken"
        mended = await tick.put(name=name)
        assert datetime.fromisoformat(mended["next"]).timestamp() == NOON + 120
    await tick.live_until(120)
    for name in damage:
        assert (await Scheduled(live, name).settled())[-1] == ("12:02:00", "scheduled", "succeeded")


async def test_a_long_history_adds_no_work_to_a_firing(tick):
    await tick.put("* * * * * *", "stuck", while_busy="skip")
    await tick.live_until(1)
    store, id = tick.live.hub.store, (await stored(tick)).id

    def steps_to_look_for_busy_runs(tx):
        steps, sqlite = [], tx.connection.connection.driver_connection
        run_queries.backlogs(tx, [id, id + 1])
        sqlite.set_progress_handler(lambda: steps.append(1), 1)
        assert list(run_queries.backlogs(tx, [id, id + 1])) == [id]
        sqlite.set_progress_handler(None, 1)
        return len(steps)

    at_first = await store.write(steps_to_look_for_busy_runs)
    old = [RunRow(id, n, n, "scheduled", "skipped", n, ended=n) for n in range(2, 1000)]
    await store.write(lambda tx: run_queries.add_runs(tx, old))
    assert await store.write(steps_to_look_for_busy_runs) < 2 * at_first
