"""Notices, clockwork.why, and how long history is kept."""

import sqlalchemy as sa

from tests.support.schedules import NOON
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import Cause, End, Outcome
from tockwork_server.tables import notices
from tockwork_tasks.clockwork import outcomes
from tockwork_tasks.clockwork.tables import runs


async def told(tick):
    query = sa.select(notices).where(notices.c.subject == tick.name).order_by(notices.c.id)
    return await tick.live.hub.store.read(lambda db: db.all(query))


async def test_failures_fold_into_one_notice_and_a_recovery_has_its_own(tick):
    await tick.put(command="shell", args={"script": "exit 3"}, retries=1, retry_delay=0)
    for minute in (1, 2):
        await tick.live_until(60 * minute)
        await tick.settled()
    why = await tick.call("why")
    assert why["cause"] == "failed"
    assert "The run of 2027-03-01T12:02:00+00:00 (job 2) failed." in why["reason"]
    assert (await tick.live.call("job.get", id=2))["error"] in why["reason"]
    await tick.call("put", command="noop")
    for minute in (3, 4):
        await tick.live_until(60 * minute)
        await tick.settled()
    assert [(each._mapping["count"], each.kind, each.job) for each in await told(tick)] == [
        (2, "schedule.failed", 2),
        (1, "schedule.recovered", 3),
    ]
    assert (
        "succeeded. Before that: The run of 2027-03-01T12:02" in (await tick.call("why"))["reason"]
    )


async def test_a_lost_run_is_told(tick):
    await tick.put(command="stuck")
    run, hub = await tick.call("fire"), tick.live.hub

    def lose(tx):
        [job] = hub.jobs.start(tx, [run["job"]], hub.node.name, Needs())
        hub.jobs.finish(tx, [End(job, Outcome(Cause.LOST, error="It vanished."))])

    await hub.store.write(lose)
    [notice] = await told(tick)
    assert (notice.kind, await tick.outcomes()) == ("schedule.lost", ["lost"])
    assert "(job 1) was lost. It vanished." in notice.message


async def test_why_follows_a_night_that_the_hub_slept_through(tick):
    await tick.put("0 2 * * *", missed="none")
    assert (await tick.call("why"))["cause"] == "not_due"
    await tick.jump_to(20 * 3600)
    why = await tick.call("why")
    assert why["cause"] == "dropped"
    assert "off or asleep" in why["reason"]
    assert why["actions"][0]["args"]["start"] == "2027-03-02T02:00:00+00:00"
    [notice] = await told(tick)
    assert (notice.kind, why["advice"] in notice.message) == ("schedule.dropped", True)
    await tick.call("backfill", start="2027-03-02", end="2027-03-03")
    await tick.settled()
    assert (await tick.call("why"))["cause"] == "succeeded"
    await tick.call("put", missed="all")
    await tick.jump_to(44 * 3600)
    await tick.settled()
    assert "started late, at 2027-03-03T08:00" in (await tick.call("why"))["reason"]
    await tick.call("pause", until="2027-03-08")
    assert (await tick.call("why"))["reason"].startswith("It is paused until 2027-03-08")


async def test_why_names_the_job_that_has_no_worker(tick):
    await tick.put(command="nop", while_busy="skip")
    await tick.live_until(60)
    await tick.live_until(120)
    why = await tick.call("why")
    assert why["cause"] == "job_waiting"
    assert "Did you mean 'noop'?" in why["reason"]
    assert "12:02:00+00:00 was skipped" in why["reason"]
    assert "of an earlier firing" in (await tick.call("put", command="noop"))["warnings"][0]


async def test_retention_keeps_the_last_hundred_and_the_unfinished(tick_on_each):
    tick, hub = tick_on_each, tick_on_each.live.hub

    async def kept_after_pruning(before):
        assert not await hub.store.write(lambda tx: outcomes.prune(hub, tx, before))
        return await hub.store.read(lambda db: sorted(db.scalars(sa.select(runs.c.number))))

    await tick.put("* * * * * *", "stuck", while_busy="skip")
    await tick.live_until(1)
    await tick.live_until(110)
    assert await kept_after_pruning(NOON) == list(range(1, 111))
    assert await kept_after_pruning(NOON + 1000) == [1, *range(11, 111)]
    await tick.jump_to(0)
    await tick.call("pause")
    assert (await tick.call("resume"))["next"] == "2027-03-01T12:01:51+00:00"
    await tick.call("delete")
    assert await kept_after_pruning(NOON + 1000) == []
