"""Jobs that start later, jobs of which there is only one, and keys that come back."""

import asyncio
import time
from datetime import UTC, datetime

import pytest

from tests.support.hubs import OPERATOR
from tockwork_server.errors import Conflict, Invalid
from tockwork_server.times import iso
from tockwork_tasks.clockwork.rules import zones
from tockwork_tasks.job.submitting import time_of

NOW = datetime(2027, 6, 15, 9, 0, 0, 250_000, UTC).timestamp()


def seconds(time):
    return datetime.fromisoformat(time).timestamp()


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2027-06-15T12:00:00.5+02:00", "2027-06-15T10:00:00.5Z"),
        ("15 June 2027 6pm", "2027-06-15T09:00:00Z"),
        ("in 5 seconds", "2027-06-15T09:00:06Z"),
        (" Tomorrow at 9am\r\n", "2027-06-16T00:00:00Z"),
        ("TZ=Europe/Berlin at 5pm", "2027-06-15T15:00:00Z"),
        ("Now", "2027-06-15T09:00:00.25Z"),
    ],
)
def test_a_time_or_a_one_time_rule_in_the_hubs_zone(text, time, monkeypatch):
    monkeypatch.setattr(zones, "get_localzone_name", lambda: "Asia/Tokyo")  # tzlocal reads TZ once
    assert time_of(text, NOW) == seconds(time)


async def test_a_delayed_job_starts_at_its_time_also_after_a_restart(live_on_each):
    live, due = live_on_each, time.time() + 1
    job = await live.call("job.submit", command="noop", at=iso(due))
    assert (job["state"], job["retry_at"], job["at"]) == ("queued", None, iso(due))
    await live.restart()
    soon = await live.call("job.submit_many", jobs=[{"command": "noop", "at": iso(due + 0.2)}])
    for id, time_due in [(job["id"], due), (soon["ids"][0], due + 0.2)]:
        assert seconds((await live.ended(id))["started"]) >= seconds(iso(time_due))
    assert (await live.call("clockwork.list"))["items"] == []


async def test_why_a_delayed_job_waits_and_how_to_start_it(live):
    id = (await live.call("job.submit", command="noop", at="in 2 hours", by=OPERATOR))["id"]
    why = await live.call("job.why", id=id, by=OPERATOR)
    assert why["code"] == "delayed"
    await live.call(why["actions"][0]["task"], **why["actions"][0]["args"], by=OPERATOR)
    assert (await live.ended(id))["state"] == "succeeded"


async def test_a_time_just_past_is_now_and_others_are_refused(live):
    assert (await live.run("noop", at=iso(time.time() - 60)))["state"] == "succeeded"
    for options, said in [
        ({"at": iso(time.time() - 3600)}, "is in the past"),
        ({"at": "every day at 9am"}, "repeats"),
        ({"at": "2027-02-30"}, "cannot be read"),
        ({"delay": 5}, "Did you mean 'at'.*in 20 minutes"),
    ]:
        with pytest.raises(Invalid, match=said) as refusal:
            await live.call("job.submit", command="noop", **options)
        assert [refusal.value.field] == list(options)
    assert len((await live.call("job.list"))["items"]) == 1


async def test_a_key_is_held_for_each_type_until_its_job_has_ended(live_on_each, gate):
    live = live_on_each
    first = await live.shell(f"{gate.wait}; false", unique="k", retries=1, retry_delay=300)
    again = await live.call("job.submit", command="shell", args={"script": "true"}, unique="k")
    assert (again["id"], again["existing"], again["retries"]) == (first, True, 1)
    assert (await live.run("noop", unique="k"))["id"] != first
    gate.open()
    while not (await live.call("job.get", id=first))["retry_at"]:
        await asyncio.sleep(0.01)
    assert await live.shell("true", unique="k") == first
    await live.call("job.cancel", id=first)

    second = await live.shell("true", unique="k", at="in 1 hour")
    with pytest.raises(Conflict, match=f"Job {second} has the same") as refusal:
        await live.call("job.retry", id=first)
    [cancel] = refusal.value.actions
    await live.call(cancel.task, **cancel.args)
    assert (await live.call("job.retry", id=first))["state"] == "queued"


async def test_many_jobs_with_keys_keep_their_order(live_on_each):
    def spec(key):
        return {"command": "absent"} | ({"unique": key} if key else {})

    old = (await live_on_each.call("job.submit", **spec("old")))["id"]
    keys = ["a", None, "old", "a", "b", None]
    made = await live_on_each.call("job.submit_many", jobs=list(map(spec, keys)))
    assert made["ids"] == [old + n for n in (1, 2, 0, 1, 3, 4)]
    assert made["existing"] == [old]


async def test_a_job_that_only_found_another_does_not_cancel_it(live):
    spec = {"command": "absent", "unique": "k"}
    other = (await live.call("job.submit", **spec))["id"]
    for task, args in [("job.submit", spec), ("job.submit_many", {"jobs": [spec]})]:
        assert (await live.run(task, args, timeout=0.1))["error"].startswith("Timed out")
    assert await live.state_of(other) == "queued"


async def test_two_nodes_that_race_add_one_job_for_each_key(start_hub, postgres):
    database = postgres.new_database()
    nodes = [await start_hub(name, node=name, database=database) for name in "ab"]
    for round in range(20):
        specs = [{"command": "absent", "unique": f"{round}.{n}"} for n in range(5)]
        one, other, *singles = await asyncio.gather(
            nodes[0].call("job.submit_many", jobs=specs),
            nodes[1].call("job.submit_many", jobs=specs[::-1]),
            *(node.call("job.submit", **specs[0]) for node in nodes),
        )
        assert one["ids"] == other["ids"][::-1]
        assert {job["id"] for job in singles} == {one["ids"][0]}
    assert len((await nodes[0].call("job.list", limit=1000))["items"]) == 100


async def test_an_idempotency_key_with_other_arguments_is_refused(live_on_each):
    async def submit(**options):
        return await live_on_each.call("job.submit", command="noop", idempotency_key="k", **options)

    first = await submit(args={"a": 1, "b": 2}, at="in 1 hour")
    live_on_each.clock.step(5)
    assert await submit(at="in 1 hour", args={"b": 2, "a": 1}, priority=0) == first
    with pytest.raises(Conflict, match="other arguments") as refusal:
        await submit(args={"a": 1, "b": 3}, at="in 1 hour")
    assert refusal.value.details["code"] == "key_reused"


async def test_the_command_line_has_both(live, cli):
    words = "job", "submit", "noop", "--at", "in 1 hour", "--unique", "k"
    first, second = [await asyncio.to_thread(cli, *words) for _ in range(2)]
    assert ("Starts at" in first.stdout, "no other was added" in second.stderr) == (True, True)
