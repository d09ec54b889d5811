"""A clock that is wrong for a moment."""

from datetime import datetime

import pytest

from tests.support.waiting import eventually
from tests.support.workflows import Workflow
from tockwork_tasks.clock.watch import ClockWatch
from tockwork_tasks.clockwork.timer import Timer
from tockwork_tasks.retention import pruner, trusted_time
from tockwork_tasks.retention.trusted_time import TrustedTime

HOUR, DAY = 3600, 86400
YEAR = 365 * DAY


async def step(live, seconds):
    live.clock.step(seconds)
    await live.hub.service(ClockWatch).look()
    await live.hub.service(Timer).fire_all_due()


async def put(live, name, rule, **more):
    await live.call("clockwork.put", name=name, rule=rule, command="noop", **more)


def seconds_to(live, text):
    return datetime.fromisoformat(text).timestamp() - live.clock()


async def wait_of(live, name):
    return seconds_to(live, (await live.call("clockwork.get", name=name))["next"])


async def runs_of(live, name):
    items = (await live.call("clockwork.history", name=name, limit=1000))["items"]
    return [each for each in items if each["outcome"] not in ("dropped", "skipped")]


async def corrections(live):
    items = (await live.call("inbox.list"))["items"]
    return sum(each["count"] for each in items if each["kind"] == "clock.corrected")


@pytest.mark.parametrize("restart", [False, True], ids=["running", "stopped"])
async def test_schedules_go_on_from_the_true_time_after_a_year_ahead(live_on_each, restart):
    live = live_on_each
    await put(live, "hourly", "every hour")
    await put(live, "once", "in 2 days")
    await live.call("clockwork.pause", name="hourly", until="in 2 hours")
    await step(live, YEAR)
    await put(live, "new", "every 5 minutes")
    await put(live, "soon", "in 20 minutes")
    assert len(await runs_of(live, "once")) == 1
    if restart:
        await live.stop()
        live.clock.step(-YEAR)
        await live.start()
    await step(live, 0 if restart else -YEAR)
    assert 1.9 * HOUR < await wait_of(live, "hourly") <= 3 * HOUR
    assert 0 < await wait_of(live, "new") <= 330
    assert await wait_of(live, "soon") == pytest.approx(1200, abs=30)
    await step(live, 2 * DAY + 60)
    assert len(await runs_of(live, "once")) == 2
    await live.restart()
    await step(live, 0)
    assert await corrections(live) == 1


async def test_a_small_step_back_fires_nothing_twice(live):
    await put(live, "s", "every hour")
    await step(live, 2 * HOUR + 60)
    await step(live, -2 * HOUR)
    await step(live, 2 * HOUR)
    assert (len(await runs_of(live, "s")), await corrections(live)) == (2, 0)


@pytest.mark.parametrize("back", [5 * HOUR, YEAR])
async def test_a_moment_behind_fires_nothing_twice_and_moves_no_time(live, back):
    await put(live, "s", "every 70 minutes")
    await put(live, "once", "in 2 hours")
    for _ in range(3):
        await step(live, 2 * HOUR + 60)
    await put(live, "new", "0 0 * * *")
    names = ("s", "once", "new")

    async def state():
        nexts = [(await live.call("clockwork.get", name=name))["next"] for name in names]
        return nexts, [len(await runs_of(live, name)) for name in names]

    before = await state()
    await step(live, -back)
    assert 0 < await wait_of(live, "s") <= 70 * 60
    await step(live, back)
    assert await state() == before


async def test_waits_that_began_in_the_leap_last_as_long_as_they_were_to(live):
    await live.run("noop")
    await step(live, YEAR)
    id = await live.shell("exit 1", retries=1, retry_delay=600)
    flow = await Workflow(live).start("a", "[[a]]; script = false; execution retry delays = PT10M")
    plan = {"steps": [{"task": "queue.put", "args": {"name": "q", "limit": 1}}]}
    await live.call("plan.propose", plan=plan, reason="Why not")

    async def waits():
        task = (await flow.instances())["1/a"]
        return (
            task["state"] == "waiting"
            and task["error"]
            and (await live.call("job.get", id=id))["retry_at"]
        )

    async def expiry():
        return seconds_to(live, (await live.call("plan.proposals"))["items"][0]["expires"])

    await eventually(waits)
    lifetime = await expiry()
    await step(live, -YEAR)
    assert seconds_to(live, await waits()) == pytest.approx(600, abs=60)
    assert await expiry() == pytest.approx(lifetime, abs=60)
    assert (await flow.instances())["1/a"]["state"] == "waiting"
    flow.step_clock(660)
    assert (await live.ended(id))["attempt"] == 2
    await flow.reaches("1/a", "failed")


async def test_retention_trusts_no_leap_even_across_a_restart(live, monkeypatch):
    monkeypatch.setattr(pruner, "EVERY", 0)
    job = await live.run("noop")
    live.clock.step(YEAR)
    for _ in range(2):
        saved = live.hub.home.trusted_time.read_text
        first = saved()
        await eventually(lambda: saved() != first)  # noqa: B023  (it has pruned once more)
        assert await live.state_of(job["id"]) == "succeeded"
        assert (await live.call("audit.list"))["items"]
        await live.restart()


def test_a_leap_is_trusted_once_it_has_lasted_a_day(tmp_path, monkeypatch):
    ran, leapt = [0.0], [0.0]
    monkeypatch.setattr(trusted_time, "time", type("", (), {"monotonic": lambda: ran[0]}))
    trusted = TrustedTime(tmp_path / "file", lambda: 10 * YEAR + ran[0] + leapt[0])

    def lead_after(hours, leap):
        leapt[0] = leap
        for _ in range(hours):
            ran[0] += HOUR
            seen = trusted.read()
        return seen - 10 * YEAR - ran[0]

    assert [lead_after(23, 0), lead_after(23, YEAR), lead_after(1, 0), lead_after(50, 0)] == [0] * 4
    assert lead_after(24, YEAR) == 0
    assert lead_after(24, YEAR) == YEAR
    assert lead_after(1, -YEAR) == -YEAR
    assert lead_after(48, 0) == 0
