"""Claims among more lanes than one of them reads."""

import random
from collections import Counter

import pytest

from tests.support.hubs import ADMIN
from tockwork_server.jobs import queries
from tockwork_server.jobs.claim import Claimant, Claims
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import Cause, End, NewJob, Outcome
from tockwork_server.tables import queues

MANY = 3 * queries.WINDOW


@pytest.fixture
async def table(live_on_each):
    """Claims by hand, as a node that offers the types a and b, of which the Hub knows nothing."""
    hub = live_on_each.hub
    await hub.executor.let_go()
    claims, needs = Claims(hub.jobs), {"a": Needs(), "b": Needs()}

    class Table:
        async def add(self, specs, limits=None):
            def add(tx):
                tx.insert(queues, [{"name": n, "limit": it} for n, it in (limits or {}).items()])
                return hub.jobs.enqueue(tx, [NewJob(spec, ADMIN) for spec in specs])

            return await hub.store.write(add)

        async def claim(self, slots):
            node = Claimant(hub.node.name, hub.node.id, slots, needs.get, lambda db: ())
            claim = await hub.store.write(lambda tx: claims.make(tx, node))
            return [job for batch in claim.batches for job in batch]

        async def finish(self, jobs):
            ends = [End(job, Outcome(Cause.SUCCEEDED)) for job in jobs]
            await hub.store.write(lambda tx: hub.jobs.finish(tx, ends))

    return Table()


async def test_every_queue_has_one_turn_before_any_has_a_second(table):
    await table.add([{"command": "a", "queue": f"q{n}"} for n in range(MANY)] * 2)
    served = []
    while len(served) < MANY:
        await table.finish(jobs := await table.claim(6))
        served += [job.queue for job in jobs]
    assert len(set(served)) == MANY


async def test_a_job_is_found_behind_full_queues_and_types_that_no_node_offers(table):
    names = [f"q{n}" for n in range(MANY)]
    full = [{"command": "a", "queue": name} for name in names] * 2
    await table.add(full, limits=dict.fromkeys(names, 1))
    assert len(await table.claim(1000)) == MANY
    await table.add([{"command": "0", "queue": name} for name in names])
    ids = await table.add([{"command": "a", "queue": "z", "priority": -1}, {"command": "b"}])
    assert sorted(job.id for job in await table.claim(1000)) == ids


@pytest.mark.parametrize("seed", range(2))
async def test_priorities_and_limits_hold_in_any_mix_and_no_job_is_left(table, seed):
    draw = random.Random(seed).choice
    names, limits = [f"q{n}" for n in range(40)], {f"q{n}": 1 + n % 2 for n in range(0, 40, 3)}
    specs = [
        {"command": draw("ab"), "queue": draw(names), "priority": draw([0, 0, 1, 5])}
        for _ in range(200)
    ]
    waiting, running = dict(zip(await table.add(specs, limits), specs, strict=True)), []
    while waiting:
        running += (started := await table.claim(12))
        for job in started:
            del waiting[job.id]
        load = Counter(job.queue for job in running)
        assert all(load[name] <= limit for name, limit in limits.items())
        ready = [s for s in waiting.values() if load[s["queue"]] < limits.get(s["queue"], 99)]
        assert len(running) == 12 or not ready
        assert all(job.priority >= spec["priority"] for job in started for spec in ready)
        await table.finish(running[:7])
        del running[:7]
