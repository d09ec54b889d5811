"""Every limit and every "once", with two nodes on PostgreSQL in open transactions at one moment."""

import asyncio
import json
from collections import Counter
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa

from tests.support.hubs import Clock
from tests.support.races import SIDE_BY_SIDE, WAITED, Held, lock_waiters, race
from tests.support.receivers import notifiers, webhook
from tests.support.relay import Relay
from tests.support.waiting import eventually
from tests.support.workflows import Workflow
from tockwork_server import events, tables
from tockwork_server.errors import Unavailable
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import Cause, End, Outcome
from tockwork_server.store.postgres import COMMIT_LOCK
from tockwork_tasks.clockwork.firing import fire_due
from tockwork_tasks.workflow.engine.queries import timed_runs

# The tests fire, so that either node can. The lease outlasts every pause.
SETTINGS = "node = { slots = 2, run_schedules = false, lease = 600, lost_after = 1200 }"
either_first = pytest.mark.parametrize("order", [1, -1], ids=["in order", "reversed"])


@pytest.fixture
def held():
    return Held()


@pytest.fixture
def start(start_hub, postgres, held):
    usual = {"database": postgres.new_store(), "clock": Clock(), "settings": SETTINGS}

    async def start(name, **options):
        node = await start_hub(name, node=name, extra=[held.namespace], **usual | options)
        await node.hub.store.write(lambda tx: None)  # behind those of its start
        return node

    start.url = usual["database"]
    return start


@pytest.fixture
async def nodes(start, held):
    """Whatever the test, no attempt starts twice, no node overfills, and /events misses nothing."""
    a, b = await start("a"), await start("b")
    first, heard = await b.hub.store.read(events.newest), []
    headers = {"Authorization": f"Bearer {b.token}", "Last-Event-ID": str(first)}

    async def listen(stream):
        async for line in stream:
            if line.startswith(b"data: "):
                heard.append(json.loads(line[6:])["id"])

    async with b.http.get("/events", headers=headers) as response:
        listening = asyncio.create_task(listen(response.content))
        yield a, b
        await b.hub.store.write(lambda tx: events.emit(tx, "test.over"))
        query = tables.events.select().where(tables.events.c.id > first).order_by("id")
        rows = await b.hub.store.read(lambda db: db.all(query))
        stored = [id + 1 for row in rows for id in range(row.id - (row.span or 1), row.id)]
        await eventually(lambda: stored[-1] in heard)
        listening.cancel()
    assert heard[: len(stored)] == stored
    assert set(held.starts.values()) <= {1}
    assert max(held.peaks["a"], held.peaks["b"]) <= 2


async def submit(node, count=1, /, **options):
    return (await node.call("job.submit_many", jobs=[{"command": "held", **options}] * count))[
        "ids"
    ]


async def drain(node, held, ids):
    """End each job once it runs, so none may be left waiting."""
    await asyncio.gather(*map(held.end, ids))
    assert {(await node.ended(id))["state"] for id in ids} == {"succeeded"}


def write(node, operation):
    """Says whether it ran again, as it does when a constraint refuses what no lock kept it from."""

    def run(tx):
        operation(tx)
        return tx.is_careful

    return node.hub.store.write(run, concurrent=True)


def fire(node):
    return write(node, lambda tx: fire_due(node.hub, tx, 0))


async def put_schedule(node, **options):
    await node.call("clockwork.put", name="s", rule="every 10 minutes", command="held", **options)


async def history(node):
    return (await node.call("clockwork.history", name="s"))["items"][::-1]


@pytest.mark.parametrize("waiting", [1, 5])
async def test_two_nodes_that_free_a_slot_start_no_job_twice(nodes, held, waiting):
    a, b = nodes
    ids = await submit(a, 4)
    on = await held.runs(4)
    ids += await submit(a, waiting)
    how, *_ = await race((a, held.end(on["a"])), (b, held.end(on["b"])))
    assert how == (WAITED if waiting == 1 else SIDE_BY_SIDE)
    await drain(a, held, set(ids) - set(on.values()))
    assert held.starts == {(id, 1): 1 for id in ids}


async def test_two_submits_to_a_queue_with_one_place_take_turns(nodes, held):
    a, b = nodes
    await a.call("queue.put", name="q", limit=1)
    how, *ids = await race((a, submit(a, queue="q")), (b, submit(b, queue="q")))
    assert Counter([await a.state_of(id) for [id] in ids]) == {"running": 1, "queued": 1}
    await drain(a, held, [id for [id] in ids])
    assert (how, held.peaks["q"]) == (SIDE_BY_SIDE, 1)


async def test_two_ends_in_a_full_queue_let_two_jobs_in(nodes, held):
    """No place is lost to the queue's lock. The next test is the one that needs that lock."""
    a, b = nodes
    await a.call("queue.put", name="q", limit=2)
    ends = [(node, await submit(node, queue="q", node=node.hub.node.name)) for node in nodes]
    ids = await submit(a, 6, queue="q")
    how, *_ = await race(*((node, held.end(id)) for node, [id] in ends))
    await eventually(lambda: sorted(held.running) == ids[:2])
    await drain(b, held, ids)
    assert (how, held.peaks["q"]) == (SIDE_BY_SIDE, 2)


async def test_two_slots_that_come_free_let_one_job_into_a_queue_with_one_place(nodes, held):
    a, b = nodes
    await a.call("queue.put", name="q", limit=1)
    await submit(a, 4)
    on = await held.runs(4)
    ids = await submit(a, 6, queue="q")
    how, *_ = await race((a, held.end(on["a"])), (b, held.end(on["b"])))
    await b.ended(on["b"])
    assert Counter([await a.state_of(id) for id in ids]) == {"running": 1, "queued": 5}
    await drain(b, held, ids)
    assert (how, held.peaks["q"]) == (SIDE_BY_SIDE, 1)


async def test_a_claim_whose_commit_is_in_doubt_counts_against_the_slots(start, held):
    """The node is hung up on while the server still works on its commit."""
    url = sa.make_url(start.url)
    with closing(Relay(url.port)) as relay, psycopg.connect(start.url) as blocker:
        a = await start("a", database=str(url.set(port=relay.port)))
        blocker.execute(f"SELECT pg_advisory_xact_lock({COMMIT_LOCK})")
        relay.last_words = str(COMMIT_LOCK).encode()
        with pytest.raises(Unavailable):
            await submit(a, 2)
        relay.last_words = None
        second = asyncio.create_task(submit(a, 2))
        await eventually(lambda: lock_waiters(start.url) == 2)
        blocker.commit()
        await second
        states = [job["state"] for job in (await a.call("job.list"))["items"]]
        await a.stop()
    assert states == ["queued", "queued", "running", "running"]


async def test_a_time_that_two_nodes_fire_has_one_run(nodes, held):
    a, b = nodes
    await put_schedule(a, while_busy="parallel")
    a.clock.step(601)
    how, *ran_again = await race((a, fire(a)), (b, fire(b)))
    [run] = await history(a)
    await drain(a, held, [run["job"]])
    assert (how, ran_again, len(held.starts)) == (WAITED, [False, False], 1)


@either_first
@pytest.mark.parametrize("policy", ["wait", "skip"])
async def test_a_firing_at_the_end_of_the_last_run_obeys_while_busy(nodes, held, policy, order):
    a, b = nodes
    await put_schedule(a, while_busy=policy)
    a.clock.step(601)
    await fire(a)
    on = await held.runs(1)
    a.clock.step(600)
    how, *_ = await race(*[(a, held.end(on["a"])), (b, fire(b))][::order])
    await a.ended(on["a"])
    second = "skipped" if (policy, order) == ("skip", -1) else "running"
    assert [run["outcome"] for run in await history(a)] == ["succeeded", second]
    assert how == WAITED


async def test_a_key_that_two_nodes_get_makes_one_job(nodes, held):
    calls = [(node, node.call("job.submit", command="held", idempotency_key="k")) for node in nodes]
    how, one, other = await race(*calls)
    await drain(nodes[0], held, [one["id"]])
    assert [job["id"] for job in (await nodes[0].call("job.list"))["items"]] == [other["id"]]
    assert (how, len(held.starts)) == (WAITED, 1)


async def test_the_same_failure_on_two_nodes_folds_into_one_notice(nodes, held):
    a, b = nodes
    async with webhook() as hook:
        for node in nodes:
            node.configure(f"{SETTINGS}\n{notifiers(hook=hook.url)}")
        ids = {n: (await submit(n, node=n.hub.node.name, notify=["hook"]))[0] for n in nodes}
        how, *_ = await race(*((node, held.end(id, Cause.FAILED)) for node, id in ids.items()))
        await b.ended(ids[b])
        await hook.has(1)
    notices = (await a.call("inbox.list"))["items"]
    assert [each["count"] for each in notices if each["kind"] == "job.failed"] == [2]
    assert how == WAITED


@either_first
async def test_a_job_that_is_cancelled_as_it_fails_ends_once_and_is_not_retried(nodes, held, order):
    a, b = nodes
    [id] = await submit(a, node="a", retries=1, retry_delay=300)
    await held.runs(1)
    acts = [(a, held.end(id, Cause.FAILED)), (b, b.call("job.cancel", id=id))]
    how, *_ = await race(*acts[::order])
    assert (await b.ended(id))["state"] == ("cancelled" if order == 1 else "failed")
    told = await b.hub.store.read(lambda db: events.read_after(db, 0))
    assert [each.kind for each in told].count("job.ended") == 1
    assert how == WAITED


@pytest.mark.parametrize(
    ("graph", "next_up"),
    [("a & b => c", ["1/c"]), ("a => c & d; b => e & f", ["1/c", "1/d"])],
    ids=["a child of both", "a full queue"],
)
async def test_two_tasks_that_end_on_two_nodes_move_their_workflow_on_once(nodes, graph, next_up):
    a, b = nodes
    for node in nodes:
        await node.hub.executor.let_go()
    flow = await Workflow(a).start(graph, scheduling="[[queues]]; [[[default]]]; limit = 2")
    await Workflow(b).graph()  # so that it knows the definition too

    async def submitted():
        found = await flow.instances()
        return {id: it["job"] for id, it in found.items() if it["job"] and not it["ended"]}

    async def begin(jobs):
        ids = list(jobs.values())
        return await a.hub.store.write(lambda tx: a.hub.jobs.start(tx, ids, "a", Needs()))

    def end(node, job):
        ends = [End(job, Outcome(Cause.SUCCEEDED, exit_code=0))]
        return node, write(node, lambda tx: node.hub.jobs.finish(tx, ends))

    how, *ran_again = await race(*map(end, nodes, await begin(await submitted())))
    assert (how, ran_again, sorted(await submitted())) == (WAITED, [False, False], next_up)
    assert len(await a.hub.store.read(lambda db: db.all(sa.select(tables.jobs)))) == 2 + len(
        next_up
    )
    while len(jobs := await begin(await submitted())) == 2:
        await race(*map(end, nodes, jobs))
    for job in jobs:
        await end(b, job)[1]
    assert await flow.outcome() == "completed"
    assert await flow.most_at_once() == 2


@pytest.mark.parametrize(("other", "expected"), [("flow", WAITED), ("other", SIDE_BY_SIDE)])
async def test_a_resume_waits_only_for_a_pause_of_the_same_workflow(nodes, other, expected):
    a, b = nodes
    for node in nodes:
        await node.hub.executor.let_go()
    flow = await Workflow(a).start("a")
    resumed = (
        flow if other == "flow" else await Workflow(b, other).start("a", play={"paused": True})
    )
    await eventually(lambda: has_no_timers(a))
    how, *_ = await race((a, flow.pause()), (b, b.call("workflow.play", name=other)))
    assert (how, (await resumed.get())["state"]) == (expected, "running")
    assert (await resumed.instances())["1/a"]["submits"] == 1


async def has_no_timers(node):
    return not await node.hub.store.read(timed_runs)


async def test_no_event_shows_before_an_earlier_one_is_committed(nodes, start):
    a, b = nodes
    with psycopg.connect(start.url) as blocker:
        blocker.execute(
            """CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
            CREATE TRIGGER linger AFTER INSERT ON events
                FOR EACH ROW WHEN (NEW.kind = 'test.slow') EXECUTE FUNCTION linger();
            COMMIT; SELECT pg_advisory_lock(1)"""
        )
        before, writes = await b.hub.store.read(events.newest), []
        for node, kind in ((a, "test.slow"), (b, "test.quick")):
            write = node.hub.store.write(lambda tx, k=kind: events.emit(tx, k), concurrent=True)
            writes.append(asyncio.create_task(write))
            await eventually(lambda: writes[-1].done() or lock_waiters(start.url) == len(writes))
        seen = await b.hub.store.read(events.newest)
    await asyncio.gather(*writes)
    assert seen == before


async def test_in_a_free_for_all_each_job_runs_once_and_within_its_limits(nodes, held):
    await nodes[0].call("queue.put", name="q", limit=3)

    async def one_after_another(node):
        for number in range(15):
            ids = await submit(node, 1 + number % 3, queue="q" if number % 4 else "wide")
            await drain(node, held, ids)

    await asyncio.gather(*map(one_after_another, nodes * 3))
    assert (len(held.starts), held.peaks["q"]) == (6 * 30, 3)
