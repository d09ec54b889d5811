"""What ten times the size costs, and what time does to memory."""

import sqlite3
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from benchmarks import flows
from benchmarks.bench import Bench, pid_of, timed
from benchmarks.report import Figure
from benchmarks.rows import jobs, schedules, workflows
from benchmarks.usage import megabytes

Costs = dict[str, float]  # in seconds


def more_schedules(bench: Bench) -> Iterator[Figure]:
    """From 10,000 schedules to 100,000"""

    def costs(count: int) -> Costs:
        return {"firing one": schedules.burst(bench, count).seconds / count}

    yield from _tenfold(costs, bench.size(10_000))


def more_tasks(bench: Bench) -> Iterator[Figure]:
    """From 5,000 workflow tasks to 50,000"""

    def costs(count: int) -> Costs:
        source = flows.source(flows.tree(count))
        with bench.hub() as hub:
            return {
                "storing one": timed(hub.client.workflow.put, name="flow", source=source) / count,
                "running one in skip mode": timed(workflows.play, hub, "flow", mode="skip") / count,
            }

    yield from _tenfold(costs, bench.size(5000))


def more_history(bench: Bench) -> Iterator[Figure]:
    """From 100,000 finished jobs to a million"""

    def costs(count: int) -> Costs:
        with bench.hub() as hub:
            hub.client.job.wait(id=hub.client.job.submit(command="job")["id"])
            hub.stop()
            _copy_the_job(hub, count)
            return {
                "start-up": bench.median(partial(_start_up, hub)),
                "job.list": _listing(hub),
                "job.list of failed jobs": _listing(hub, state="failed"),
                "a job": jobs.on_hub(hub, bench.size(3000), 100)["seconds"],
            }

    yield from _tenfold(costs, bench.size(100_000))


def soak(bench: Bench) -> Iterator[Figure]:
    """Ten minutes of jobs, schedules and workflows"""
    readings = []
    with bench.hub() as hub:
        client = hub.client
        for n in range(20):
            client.clockwork.put(name=f"tick {n}", rule="every(1).seconds", command="job")
        client.workflow.put(name="flow", source=flows.source(flows.tree(10)))
        end = time.monotonic() + bench.size(600)
        while time.monotonic() < end:
            ids = client.job.submit_many(jobs=[{"command": "job"}] * 100)["ids"]
            workflows.play(hub, "flow")
            client.job.wait(id=ids[-1])
            readings.append(megabytes(pid_of(hub)))
    fifth = len(readings) // 5
    early, late = map(statistics.median, (readings[fifth : 2 * fifth], readings[-fifth:]))
    yield Figure("memory in the second fifth", early, "MB")
    yield Figure("memory in the last fifth", late, "MB")
    yield Figure("growth", late / early, "x", at_most=1.05)


def _tenfold(costs: Callable[[int], Costs], count: int) -> Iterator[Figure]:
    small, large = costs(count), costs(10 * count)
    for what in small:
        yield Figure(f"{what}, among {count:,}", small[what] * 1000, "ms")
        yield Figure(f"{what}, among {10 * count:,}", large[what] * 1000, "ms")
        yield Figure("  growth", large[what] / small[what], "x", at_most=1.5)


def _copy_the_job(hub: Any, count: int) -> None:
    with closing(sqlite3.connect(hub.home / "tockwork.db")) as db, db:
        names = db.execute("SELECT name FROM pragma_table_info('jobs') WHERE name != 'id'")
        columns = ", ".join(f'"{name}"' for (name,) in names)
        numbers = "WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
        copy = f"INSERT INTO jobs ({columns}) {numbers} SELECT {columns} FROM jobs, n WHERE id = 1"
        db.execute(copy, [count])


def _start_up(hub: Any) -> float:
    if hub.process.popen.poll() is None:
        hub.stop()
    return timed(hub.start)


def _listing(hub: Any, **filters: str) -> float:
    return statistics.median(timed(hub.client.job.list, **filters) for _ in range(50))
