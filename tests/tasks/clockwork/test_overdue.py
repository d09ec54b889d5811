"""Runs that take too long, and schedules that have had no success for too long."""

import pytest
import sqlalchemy as sa

from tests.support.advice import follow, tasks_of
from tests.support.schedules import NOON
from tests.support.waiting import eventually
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import Cause, End, Outcome
from tockwork_tasks.clockwork import metrics, outcomes, overdue

MINUTE, HOUR, DAY = 60, 3600, 86400


async def end_busy_job(tick, cause=Cause.SUCCEEDED):
    """As a worker would, for a job whose type no node offers."""
    hub = tick.live.hub
    id = next(run["job"] for run in await tick.runs() if run["outcome"] == "running")

    def end(tx):
        [job] = hub.jobs.start(tx, [id], hub.node.name, Needs())
        hub.jobs.finish(tx, [End(job, Outcome(cause))])

    await hub.store.write(end)


async def wake_for(tick, seconds):
    await tick.jump_to(seconds - 1)
    await tick.live_until(seconds)


@pytest.mark.system
async def test_a_job_that_hangs_is_reported_at_the_next_firing_and_can_be_ended(tick_on_each):
    tick = tick_on_each
    await tick.put(command="shell", args={"script": "echo waiting for the lock; sleep 9999"})
    await tick.live_until(MINUTE)

    async def has_printed():
        return (await tick.live.call("job.log", id=1))["text"]

    await eventually(has_printed)
    await tick.live_until(2 * MINUTE - 1)
    assert await tick.notices() == []
    await tick.live_until(2 * MINUTE)
    [notice] = await tick.notices()
    assert notice["message"].endswith("Its output:\nwaiting for the lock")
    assert (await tick.call("get"))["overdue"]
    assert "overdue" in (await tick.call("why"))["reason"]
    await tick.live_until(10 * MINUTE)
    assert [each["count"] for each in await tick.notices()] == [1]
    await tick.call("put", command="noop", clear=["args"])
    await follow(tick.live, notice, "schedule.overdue", "job.cancel")
    await tick.settled()
    assert await tick.kinds_told() == ["overdue", "recovered"]
    assert not (await tick.call("get"))["overdue"]


@pytest.mark.system
async def test_a_schedule_that_gets_no_slot_says_what_it_waits_for(tick):
    await tick.live.call("node.settings", settings={"slots": 1})
    hog = await tick.live.call("job.submit", command="shell", args={"script": "sleep 9999"})
    await tick.put(command="shell", args={"script": "true"})
    await tick.live_until(MINUTE)
    await tick.live_until(2 * MINUTE)
    [notice] = await tick.notices()
    assert f"no free slot: {tick.live.hub.node.name!r} has 1, and runs job 1" in notice["message"]
    assert tasks_of(notice) == ["node.settings", "job.cancel"]
    await follow(tick.live, notice, "schedule.overdue", "node.settings")
    await tick.settled()
    assert await tick.kinds_told() == ["overdue", "recovered"]
    await tick.live.call("job.cancel", id=hog["id"])


async def test_a_nightly_backup_of_ten_minutes_is_reported_within_the_hour(tick):
    await tick.put("0 12 * * *", "stuck")
    for day, minutes in enumerate([10, 300, 9, 10], 1):
        await wake_for(tick, day * DAY)
        await tick.jump_to(day * DAY + minutes * MINUTE)
        await end_busy_job(tick)
    await tick.live.call("inbox.ack", all=True)
    await wake_for(tick, 5 * DAY)
    await tick.jump_to(5 * DAY + 44 * MINUTE)
    assert await tick.notices() == []
    await tick.off_until(5 * DAY + 45 * MINUTE)
    [notice] = await tick.notices()
    assert "after 45 minutes. Its runs usually take 10 minutes." in notice["message"]
    await tick.off_until(5 * DAY + 2 * HOUR)
    assert [each["count"] for each in await tick.notices()] == [1]


@pytest.mark.parametrize("cause", [Cause.SUCCEEDED, Cause.FAILED])
async def test_runs_that_always_overlap_are_reported_only_the_first_time(tick, cause):
    await tick.put(command="stuck")
    for minute in range(1, 17):
        await tick.live_until(minute * MINUTE)
        await tick.notices()
        if minute % 4 == 0:
            await end_busy_job(tick, cause)
    told = [each["count"] for each in await tick.notices() if each["kind"] == "schedule.overdue"]
    assert told == [1]


async def test_warn_after_sets_the_time_and_a_retry_counts_anew(tick):
    await tick.put(command="stuck", warn_after=600, while_busy="skip")
    await tick.live_until(MINUTE)
    await tick.live_until(10 * MINUTE)
    await tick.end_job(0)
    await tick.live.call("job.retry", id=1)
    await tick.live_until(20 * MINUTE - 1)
    assert await tick.notices() == []
    await tick.live_until(20 * MINUTE)
    assert await tick.kinds_told() == ["overdue"]


async def test_a_parallel_run_that_succeeds_does_not_hide_one_that_hangs(tick):
    await tick.put(command="stuck", while_busy="parallel", warn_after=30)
    await tick.live_until(MINUTE)
    await tick.call("put", command="noop")
    await tick.live_until(90)
    assert await tick.kinds_told() == ["overdue"]
    await tick.live.ended((await tick.call("fire"))["job"])
    assert await tick.kinds_told() == ["overdue"]
    await end_busy_job(tick)
    assert await tick.kinds_told() == ["overdue", "recovered"]


@pytest.mark.system
async def test_a_pause_that_is_forgotten_is_reported(tick_on_each):
    tick = tick_on_each
    await tick.put("0 * * * *", success_within=2 * HOUR)
    await wake_for(tick, HOUR)
    await tick.settled()
    await tick.call("pause")
    await tick.off_until(3 * HOUR - 1)
    assert await tick.notices() == []
    await tick.off_until(3 * HOUR)
    [notice] = await tick.notices()
    assert (
        "no success for 2 hours, since 2027-03-01T13:00:00+00:00. It is paused" in notice["message"]
    )
    await follow(tick.live, notice, "schedule.overdue", "clockwork.resume")
    await follow(tick.live, await tick.call("why"), "overdue", "clockwork.fire")
    await tick.settled()
    assert await tick.kinds_told() == ["overdue", "recovered"]
    await tick.call("pause")
    await tick.jump_to(5 * HOUR)
    assert await tick.kinds_told() == ["recovered", "overdue"]
    assert not (await tick.call("put", clear=["success_within"]))["overdue"]


async def test_retention_keeps_the_last_success(tick):
    await tick.put("* * * * * *", while_busy="skip")
    await tick.live_until(1)
    await tick.settled()
    await tick.call("put", command="stuck")
    await tick.live_until(2)
    await tick.live_until(120)
    hub = tick.live.hub
    await hub.store.write(lambda tx: outcomes.prune(hub, tx, NOON + DAY))
    assert [run["number"] for run in await tick.runs()][:3] == [1, 2, 21]


async def test_idle_schedules_are_not_read(tick):
    def plans(db):
        for query in (overdue._SLOW, overdue._UNPROVEN):
            sql = query.params(now=0).compile(db.connection, compile_kwargs={"literal_binds": True})
            yield from (
                row.detail for row in db.all(sa.text(f"EXPLAIN QUERY PLAN {sql}").columns())
            )

    steps = await tick.live.hub.store.read(lambda db: list(plans(db)))
    assert [step for step in steps if "SCAN" in step] == ["SCAN runs USING INDEX runs_open"]


async def test_metrics_keep_the_troubled_schedules_within_their_cap(tick_on_each):
    tick, hub = tick_on_each, tick_on_each.live.hub
    idle = {"rule": "0 0 1 1 *", "command": "noop", "name": "${each.item}"}
    step = {
        "task": "clockwork.put",
        "args": idle,
        "for_each": [f"s{n}" for n in range(metrics.MOST)],
    }
    await tick.live.call("plan.apply", plan={"name": "many", "steps": [step]})
    await tick.put("0 0 1 1 *", success_within=10)
    await tick.call("fire")
    await tick.settled()
    await tick.jump_to(10)
    await tick.notices()
    found = {
        each.name: each.values for each in await hub.store.read(lambda db: [*metrics.collect(db)])
    }
    assert (found["schedules"], found["schedules_overdue"]) == (metrics.MOST + 1, 1)
    assert found["schedule_last_success_timestamp_seconds"] == {"tick": NOON}
    assert found["schedule_last_duration_seconds"] == {"tick": 0}
    assert (len(found["schedule_overdue"]), found["schedule_overdue"]["tick"]) == (metrics.MOST, 1)
