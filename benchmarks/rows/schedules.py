"""Many schedules: all due at once, and none due."""

import asyncio
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from benchmarks.bench import PEERS, Bench, answer_of, pid_of, timed
from benchmarks.report import Figure
from benchmarks.usage import cpu_seconds, megabytes
from tockwork import AsyncClient

MANY = 10_000
HALF_A_DAY = 43_200


class Burst(NamedTuple):
    seconds: float  # until the last job has run
    slowest_call: float
    missed: int


def firing(bench: Bench) -> Iterator[Figure]:
    """10,000 schedules due in one second, until all have run"""
    count = bench.size(MANY)
    ours, slowest, missed = burst(bench, count)
    program = PEERS / "python", "-m", "benchmarks.peers.fire_apscheduler"
    theirs = answer_of(*program, bench.folder(), count)
    yield Figure("tockwork", ours, "s")
    yield Figure("APScheduler", theirs, "s")
    yield Figure("speed of tockwork to APScheduler's", theirs / ours, "x", at_least=4)
    yield Figure("missed", missed, "", at_most=0)
    yield Figure("slowest call meanwhile", slowest * 1000, "ms", at_most=100)


def idle(bench: Bench) -> Iterator[Figure]:
    """An idle Hub with 10,000 schedules"""
    seconds = bench.size(20)
    with bench.hub() as hub:
        put(hub, bench.size(MANY), time.time() + HALF_A_DAY)
        time.sleep(1)
        before = cpu_seconds([pid_of(hub)])
        time.sleep(seconds)
        share = (cpu_seconds([pid_of(hub)]) - before) / seconds
        yield Figure("memory", megabytes(pid_of(hub)), "MB", at_most=120)
        yield Figure("share of a core", share * 100, "%", at_most=1)


def burst(bench: Bench, count: int) -> Burst:
    with bench.hub() as hub:
        sample = count // 10
        pace = timed(put, hub, sample, time.time() + HALF_A_DAY) / sample
        due = int(time.time() + 1.5 * pace * count + 2)
        put(hub, count, due)
        if time.time() > due:
            raise SystemExit("The schedules were due before all were stored. Is the machine busy?")
        time.sleep(due - time.time())
        calls: list[float] = []
        while time.time() < due + 60 + count / 1000:
            calls.append(timed(hub.client.queue.put, name="probe", limit=len(calls) + 1))
            began = time.monotonic()
            newest = hub.client.job.list(limit=1)["items"]
            calls.append(time.monotonic() - began)
            if newest and newest[0]["id"] >= count and is_idle(hub.client):
                break
            time.sleep(0.01)
        seconds = time.time() - due
        ran = hub.client.items("job.list", state="succeeded", limit=1000)
        fired = {job["owner"] for job in ran}
    return Burst(seconds, max(calls), count - len(fired))


def is_idle(client: Any) -> bool:
    return not any(queue["queued"] or queue["running"] for queue in client.queue.list()["items"])


def put(hub: Any, count: int, due: float) -> None:
    """Store daily schedules, each with arguments of its own."""
    rule = f"every(1).days.at({datetime.fromtimestamp(due, UTC):%H:%M:%S})"
    numbers = iter(range(count))

    async def some(client: AsyncClient) -> None:
        for n in numbers:
            job = {"command": "job", "args": {"sent": n}}
            await client.call("clockwork.put", name=f"schedule {n}", rule=rule, zone="UTC", **job)

    async def every() -> None:
        async with AsyncClient(home=hub.home) as client:
            await asyncio.gather(*(some(client) for _ in range(32)))

    asyncio.run(every())
