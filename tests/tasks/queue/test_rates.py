"""A queue's rate."""

import asyncio
import json
from datetime import datetime
from itertools import pairwise

import pytest

from tockwork_server.errors import Invalid
from tockwork_server.jobs import queries
from tockwork_server.jobs.rates import Pace


async def starts(live, ids):
    for id in ids:
        await live.ended(id)
    return sorted(
        job.started for job in await live.hub.store.read(lambda db: queries.find_all(db, ids))
    )


async def submit(live, count):
    jobs = [{"command": "noop", "queue": "api"}] * count
    return (await live.call("job.submit_many", jobs=jobs))["ids"]


def test_a_slow_queue_starts_one_at_a_time_and_a_fast_one_a_few():
    slow = Pace(0.5, None).after(1, 100)
    assert [slow.allowance(now) for now in (100, 101.9, 102, 5000)] == [0, 0, 1, 1]
    assert slow.allowance(50) == 1  # the clock was set back
    assert Pace(1000, None).allowance(100) == 50


async def test_starts_are_spread_and_other_queues_do_not_wait(live_on_each):
    live = live_on_each
    await live.call("queue.put", name="api", rate=10)
    ids = await submit(live, 6)
    other = await live.run("noop")
    times = await starts(live, ids)
    assert min(b - a for a, b in pairwise(times)) > 0.0999
    assert datetime.fromisoformat(other["started"]).timestamp() < times[-1]


async def test_a_rate_holds_on_two_nodes_together(start_hub, postgres):
    database = postgres.new_database()
    nodes = [await start_hub(name, node=name, database=database) for name in "ab"]
    await nodes[0].call("queue.put", name="api", rate=25)
    calls = (
        node.call("job.submit", command="noop", queue="api", node=node.hub.node.name)
        for node in nodes * 15
    )
    jobs = await asyncio.gather(*calls)
    times = await starts(nodes[0], [job["id"] for job in jobs] + await submit(nodes[1], 10))
    assert min(b - a for a, b in pairwise(times)) > 0.0399


async def test_why_names_the_rate_which_outlasts_a_restart_and_can_be_lifted(live):
    await live.call("queue.put", name="api", limit=3)
    put = await live.call("queue.put", name="api", rate=0.001)
    assert (put["limit"], put["rate"], put["changed"]) == (3, 0.001, True)
    first, second = await submit(live, 2)
    await live.ended(first)
    await live.restart()
    await live.run("noop")
    why = await live.call("job.why", id=second)
    assert (why["code"], "one job every 1000 s" in why["reason"]) == ("rate_limited", True)
    assert why["actions"][0]["args"] == {"name": "api", "rate": 0.002}
    await live.call("queue.put", name="api", rate=0)
    assert (await live.ended(second))["state"] == "succeeded"


async def test_a_put_needs_a_limit_or_a_sane_rate(live):
    for args in ({}, {"rate": 1e-320}, {"rate": -1}):
        with pytest.raises(Invalid, match="rate"):
            await live.call("queue.put", name="api", **args)


async def test_apply_and_export_keep_a_rate_and_starts_are_no_drift(live, cli):
    async def apply(**bounds):
        plan = {"name": "app", "steps": [{"task": "queue.put", "args": {"name": "api", **bounds}}]}
        return (await live.call("plan.apply", plan=plan))["changed"]

    await apply(rate=2)
    await starts(live, await submit(live, 1))
    assert not await apply(rate=2.0)
    [step] = json.loads((await asyncio.to_thread(cli, "export")).stdout)["steps"]
    assert step["args"] == {"name": "api", "rate": 2}
    assert "0.5/s" in (await asyncio.to_thread(cli, "queue", "put", "api", "--rate", "0.5")).stdout
    assert await apply(limit=1)
    assert (await live.call("queue.list"))["items"][0]["rate"] == 0
