"""Which job starts next: limits, priorities and fairness."""

import asyncio

from tests.support.hubs import ADMIN, OPERATOR
from tests.support.waiting import eventually
from tockwork_server.jobs.model import NewJob


async def started_in_order(live, specs):
    """Queue jobs on a node with no slot, give it one, and tell their names as they start."""
    await live.call("job.submit_many", jobs=[{"command": "note", **spec} for spec in specs])
    ledger = live.home / "ledger"
    argv = f"""["sh", "-c", 'printf %s "$0" >> {ledger}', "{{name}}"]"""
    live.configure(f"node.slots = 1\njob_types.note.argv = {argv}")
    for job in (await live.call("job.list"))["items"]:
        await live.ended(job["id"])
    return ledger.read_text()


async def test_a_higher_priority_goes_first_and_then_the_oldest(live_on_each):
    priorities = {"a": 0, "b": -1, "c": 5, "d": 0, "e": 5}
    specs = [{"args": {"name": name}, "priority": each} for name, each in priorities.items()]
    assert await started_in_order(live_on_each, specs) == "ceadb"


async def test_queues_take_turns(live_on_each):
    specs = [{"args": {"name": name}, "queue": name} for name in "aaaabbc"]
    assert await started_in_order(live_on_each, specs) == "abcabaa"


async def test_a_limit_holds_its_own_queue_alone_and_can_be_raised(live_on_each, gate):
    live = live_on_each

    async def use():
        queues = {each["name"]: each for each in (await live.call("queue.list"))["items"]}
        return queues["slow"]["running"], queues["slow"]["queued"]

    put = await live.call("queue.put", name="slow", limit=1)
    again = await live.call("queue.put", name="slow", limit=1)
    assert (put["created"], put["changed"], again["changed"]) == (True, True, False)
    ids = await asyncio.gather(*(live.shell(gate.wait, queue="slow") for _ in range(4)))
    assert (await live.run("noop"))["state"] == "succeeded"
    assert await use() == (1, 3)
    await live.call("queue.put", name="slow", limit=2)
    assert await use() == (2, 2)
    await live.call("queue.put", name="slow", limit=1)
    assert await use() == (2, 2)
    gate.open()
    assert {(await live.ended(id))["state"] for id in ids} == {"succeeded"}


async def test_a_cancelled_job_never_starts(live_on_each):
    live = live_on_each
    id = (await live.call("job.submit", command="late"))["id"]
    await live.call("job.cancel", id=id)
    live.configure('job_types.late.argv = ["true"]')
    await live.run("late")
    job = await live.call("job.cancel", id=id)
    assert (job["state"], job["attempt"]) == ("cancelled", 0)


async def test_100_000_queued_jobs_starve_neither_a_schedule_nor_another_queue(start_hub):
    live = await start_hub(settings="node.slots = 1")

    def backlog(tx):
        live.hub.jobs.enqueue(tx, [NewJob({"command": "noop"}, ADMIN)] * 100_000)

    async def fired():
        return (await live.call("job.list", origin="clockwork", state="succeeded"))["items"]

    await live.hub.store.write(backlog)
    assert (await live.run("noop", queue="other"))["state"] == "succeeded"
    await live.call("clockwork.put", name="Pulse", rule="every 1 second", command="noop")
    await eventually(fired)
    assert await live.state_of(100_000) == "queued"


async def test_other_calls_are_answered_while_a_large_one_is_checked(live):
    large = {"jobs": [{"command": "absent"}] * 5000}
    checking = asyncio.create_task(live.hub.call(ADMIN, "job.submit_many", large))
    await asyncio.sleep(0)
    small = await live.hub.call(ADMIN, "job.submit", {"command": "absent"})
    assert small["id"] < (await checking)["ids"][0]


async def test_an_idempotency_key_holds_under_a_race_and_belongs_to_its_caller(live_on_each):
    def submit_as(caller):
        return live_on_each.call("job.submit", command="noop", idempotency_key="k", by=caller)

    jobs = await asyncio.gather(*map(submit_as, [ADMIN, OPERATOR] * 10))
    assert len({job["id"] for job in jobs}) == 2
    assert [job["author"] for job in jobs] == ["admin", "olga"] * 10


async def test_put_counts_the_jobs_of_its_own_queue_as_the_list_does(live_on_each):
    live, names = live_on_each, ["a", "a b", "a-", "é"]
    for count, name in enumerate(names, 1):
        await live.call("job.submit_many", jobs=[{"command": "stuck", "queue": name}] * count)
    again = {"args": {"script": "exit 1"}, "retries": 1, "retry_delay": 600}
    job = await live.call("job.submit", command="shell", queue="a", **again)

    async def waits_for_its_retry():
        found = await live.call("job.get", id=job["id"])
        return found["state"] == "queued" and found["attempt"] == 1

    await eventually(waits_for_its_retry)
    put = [(await live.call("queue.put", name=name, limit=1))["queued"] for name in names]
    listed = {each["name"]: each["queued"] for each in (await live.call("queue.list"))["items"]}
    assert put == [listed[name] for name in names] == [2, 2, 3, 4]
