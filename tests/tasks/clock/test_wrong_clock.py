"""A clock that is wrong for a moment."""

import time
from datetime import UTC, datetime

import pytest

from tests.support.receivers import notifiers, webhook
from tests.support.waiting import eventually
from tests.support.workflows import Workflow
from tockwork_server import tables
from tockwork_server.clock_steps import DOUBT, Leaps
from tockwork_tasks.clock.watch import ClockWatch
from tockwork_tasks.clockwork.firing import fire_due
from tockwork_tasks.clockwork.timer import Timer
from tockwork_tasks.retention import pruner, trusted_time
from tockwork_tasks.retention.trusted_time import TrustedTime

HOUR, DAY = 3600, 86400
YEAR = 365 * DAY
FAILS = {"script": "exit 1"}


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


@pytest.mark.parametrize("hours", [0, 1, 3])
async def test_after_a_leap_only_the_times_that_have_passed_are_dropped(live_on_each, hours):
    live = live_on_each
    await put(live, "s", "every hour", missed="none")
    await step(live, YEAR + 1800)
    await step(live, -YEAR + hours * HOUR)
    [row] = (await live.call("clockwork.history", name="s"))["items"]
    if hours:
        assert row["count"] == hours
        assert seconds_to(live, row["through"]) == pytest.approx(-1800, abs=60)
    assert (await live.call("clockwork.dismiss", name="s"))["dismissed"] == hours
    assert await wait_of(live, "s") == pytest.approx(1800, abs=60)


async def test_a_leap_between_two_readings_of_the_clock_fires_no_time_that_lies_ahead(live):
    await put(live, "hourly", "every hour")

    def fire(tx):
        tx.now += 2 * HOUR
        fire_due(live.hub, tx, since=tx.now + YEAR)

    await live.hub.store.write(fire)
    assert (
        0
        < max(seconds_to(live, run["nominal"]) for run in await runs_of(live, "hourly"))
        <= 2 * HOUR
    )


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


async def start_timed_workflow(live):
    """All of its clocks ring within three days. The Hub takes each later step for a leap."""
    live.hub.clock.leaps = Leaps(live.clock, time.monotonic)
    today = datetime.fromtimestamp(live.clock(), UTC)
    runtime = "[[expires]]; [[[events]]]; late offset = P2D; [[works]]; script = sleep 600; "
    runtime += "[[[events]]]; execution timeout = PT1H"
    scheduling = (
        f"initial cycle point = {today:%Y%m%dT%HZ}; [[special tasks]]; "
        "clock-expire = expires(P2D); [[xtriggers]]; later = wall_clock(P3D); "
        "[scheduler]; [[events]]; workflow timeout = P1D; [scheduling]"
    )
    graph = "works => expires?; @later => clocked; quick => follows; @later => follows"
    flow = await Workflow(live).start(graph, runtime, scheduling, play={"paused": True})
    await flow.trigger("*/works")
    await flow.hold("*/quick")
    await flow.play()
    await flow.reaches(f"{today:%Y%m%dT%H}00Z/works", "running")
    return flow


async def rung(flow):
    clocks = {"expired", "late", "execution timeout", "workflow timeout"}
    ran = {each["name"] for each in (await flow.instances()).values() if each["job"]}
    return (clocks & set(await flow.happened())) | (ran & {"clocked", "follows"})


async def test_a_leap_that_is_taken_back_sets_off_nothing_in_a_workflow(live):
    flow = await start_timed_workflow(live)
    flow.step_clock(YEAR)
    await flow.trigger("*/quick")

    async def has_moved_on():
        return "succeeded" in await flow.happened()

    await eventually(has_moved_on)
    assert await rung(flow) == set()
    await step(live, -YEAR)
    assert (await rung(flow), await corrections(live)) == (set(), 1)
    await flow.stop(mode="kill")


async def test_a_leap_that_lasts_sets_off_a_workflows_clocks(live):
    flow = await start_timed_workflow(live)
    slept = 0
    live.hub.clock.leaps = Leaps(live.clock, lambda: time.monotonic() + slept)
    live.hub.clock.leaps.in_doubt()
    live.clock.step(YEAR)
    assert live.hub.clock.leaps.in_doubt() == pytest.approx(YEAR, abs=60)
    slept = DOUBT
    flow.step_clock(DOUBT)

    async def has_rung():
        return await rung(flow) >= {"clocked", "execution timeout", "workflow timeout"}

    await eventually(has_rung)
    await flow.stop(mode="kill")


async def test_a_delayed_job_starts_only_in_a_leap_that_lasts(live):
    slept = 0
    live.hub.clock.leaps = Leaps(live.clock, lambda: time.monotonic() + slept)
    live.hub.clock.leaps.in_doubt()
    id = (await live.call("job.submit", command="noop", at="in 2 days"))["id"]
    live.clock.step(YEAR)
    await live.hub.store.write(live.hub.executor._review)
    assert await live.state_of(id) == "queued"
    slept = DOUBT
    live.clock.step(DOUBT)
    await live.hub.store.write(live.hub.executor._review)
    assert (await live.ended(id))["state"] == "succeeded"


def test_neither_sleep_nor_the_return_from_a_step_back_is_a_leap():
    now = uptime = 0
    leaps = Leaps(lambda: now, lambda: uptime)
    doubts = []
    for passed, stepped in [(0, 0), (YEAR, 0), (0, -DAY), (HOUR, DAY), (0, HOUR), (0, DAY)]:
        now, uptime = now + passed + stepped, uptime + passed
        doubts.append(leaps.in_doubt())
    assert doubts == [0, 0, 0, 0, 0, DAY]


async def test_a_workflows_timeout_that_began_in_the_leap_still_runs_out(live):
    await live.run("noop")
    await step(live, YEAR)
    flow = await Workflow(live).start("a", "[[a]]; script = false")
    assert await flow.outcome() == "stalled"
    await step(live, -YEAR)
    assert (await flow.get())["state"] == "stalled"
    flow.step_clock(HOUR + 60)

    async def has_aborted():
        return (await flow.get())["state"] == "aborted"

    await eventually(has_aborted)


async def test_a_delivery_from_the_leap_moves_back_with_the_clock(start_hub):
    async with webhook() as hook:
        live = await start_hub(settings=notifiers(hook=hook.url))
        await live.run("noop")
        await step(live, YEAR)
        await live.call("clockwork.put", name="s", rule="@yearly", command="shell", args=FAILS)
        await live.ended((await live.call("clockwork.fire", name="s"))["job"])
        await eventually(lambda: len(hook.got) == 1)
        await live.ended((await live.call("clockwork.fire", name="s"))["job"])  # held for an hour
        await step(live, -YEAR)
        await step(live, HOUR + 60)
        live.hub.store.signals.wake_all()
        await eventually(lambda: sum("failed" in str(each) for each in hook.got) == 2)


async def test_a_lease_from_the_leap_moves_back_with_the_clock(live):
    await live.run("noop")
    await step(live, YEAR)
    await live.run("noop")
    store, nodes = live.hub.store, tables.nodes
    await store.write(lambda tx: tx.run(nodes.update().values(heard=tx.now, expires=tx.now + 600)))
    await step(live, -YEAR)
    node = await store.read(lambda db: db.one(nodes.select()))
    assert (node.heard - live.clock(), node.expires - live.clock()) == pytest.approx(
        (0, 600), abs=60
    )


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
