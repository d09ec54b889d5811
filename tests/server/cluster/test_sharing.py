"""Nodes on one PostgreSQL database, in the test's own process."""

import shutil
from collections import Counter

import psycopg
import pytest
import sqlalchemy as sa

from tests.support.waiting import eventually
from tockwork_server import nodes
from tockwork_server.errors import Conflict
from tockwork_server.jobs import log_copies
from tockwork_server.jobs.fairness import Needs
from tockwork_server.tables import jobs, log_blocks


@pytest.fixture
def database(postgres):
    return postgres.new_store()


@pytest.fixture
def start(start_hub, database):
    async def start(name, settings="", home=None, **options):
        toml = f"[node]\n{settings}"
        return await start_hub(home or name, node=name, database=database, settings=toml, **options)

    return start


async def running(live, count):
    """How many jobs each node runs, once there are so many in all."""

    async def look():
        found = (await live.call("job.list", state="running"))["items"]
        return len(found) >= count and Counter(job["node"] for job in found)

    return await eventually(look)


async def test_jobs_spread_by_the_share_of_slots_in_use(start, gate):
    alpha, _ = (
        await start("alpha", "slots = 8\nlease = 600"),
        await start("beta", "slots = 4\nlease = 600"),
    )
    spec = {"command": "shell", "args": {"script": gate.wait}}
    await alpha.call("job.submit_many", jobs=[spec] * 6)
    assert await running(alpha, 6) == {"alpha": 4, "beta": 2}


async def test_a_job_goes_to_the_node_that_offers_its_type(start):
    alpha = await start("alpha")
    await start("beta", '[job_types.special]\nargv = ["true"]')
    assert (await alpha.run("special"))["node"] == "beta"


async def test_a_queues_limit_holds_across_nodes_and_each_job_runs_once(start, tmp_path):
    alpha, beta = await start("alpha"), await start("beta")
    await alpha.call("queue.put", name="one", limit=1)
    script = f"cd {tmp_path}; mkdir busy || exit 1; echo $TOCKWORK_JOB_ID >> ran; rmdir busy"
    ids = [
        await live.shell(script, queue="one", node=live.hub.node.name) for live in [alpha, beta] * 6
    ]
    assert {(await beta.ended(id))["state"] for id in ids} == {"succeeded"}
    assert sorted(map(int, (tmp_path / "ran").read_text().split())) == ids


async def test_any_node_takes_any_nodes_token(start):
    alpha, beta = await start("alpha"), await start("beta")
    assert (await beta.post("/task", {"task": "node.list"}, token=alpha.token))[0] == 200


async def test_another_node_shows_a_log_as_it_grows_and_after_its_node_has_stopped(start, gate):
    alpha, beta = await start("alpha"), await start("beta")
    id = await alpha.shell(f"seq 9000; {gate.wait}; seq 9001 20000; echo é", node="beta")
    await alpha.printed(id, "9000\n")
    gate.open()
    await alpha.ended(id)
    parts = [{}, {"tail": 2}, {"offset": 16380, "max_bytes": 20}, {"offset": 10**9}]
    expected = [await beta.call("job.log", id=id, **part) for part in parts]
    await beta.stop()
    assert [await alpha.call("job.log", id=id, **part) for part in parts] == expected
    assert expected[1]["text"] == "20000\né\n"


async def test_the_copy_of_a_long_log_keeps_both_ends_and_goes_with_its_job(
    start, gate, monkeypatch
):
    monkeypatch.setattr(log_copies, "KEPT", 2)
    alpha, _ = await start("alpha"), await start("beta")
    id = await alpha.shell(f"seq 20000; {gate.wait}; seq 20001 40000", node="beta")

    async def last_line():
        return (await alpha.call("job.log", id=id, tail=1))["text"] == "20000\n"

    await eventually(last_line)
    gate.open()
    await alpha.ended(id)
    await alpha.run("noop")
    whole = "".join(f"{n}\n" for n in range(1, 40001))
    head = await alpha.call("job.log", id=id)
    gap = await alpha.call("job.log", id=id, offset=head["end"])
    tail = await alpha.call("job.log", id=id, offset=gap["end"])
    assert head["text"] == whole[: 2 * log_copies.BLOCK]
    assert "left out" in gap["text"]
    assert tail["text"] == whole[gap["end"] :]

    store = alpha.hub.store
    assert len(await store.read(lambda db: db.all(sa.select(log_blocks)))) == 4
    await store.write(lambda tx: tx.run(jobs.delete()))
    assert await store.read(lambda db: db.all(sa.select(log_blocks))) == []


async def test_a_second_node_of_one_name_is_refused_and_the_first_keeps_its_token(start):
    alpha = await start("alpha", "lease = 600")
    with pytest.raises(Conflict, match="A node named 'alpha' is running already"):
        await start("alpha", home="other")
    assert (await alpha.post("/task", {"task": "node.list"}))[0] == 200
    with pytest.raises(Conflict, match="'alpha' is serving this database"):
        await start("guest", temporary=True)


async def test_a_node_whose_name_was_taken_kills_its_jobs_and_stops(start, database, gate):
    old = await start("alpha", "lease = 3600")
    id = await old.shell(f"echo begun; {gate.wait}")
    await old.printed(id, "begun")
    with psycopg.connect(database) as connection:
        connection.execute("UPDATE nodes SET expires = 0")
    new = await start("alpha", home="other")
    await eventually(old.hub.shutdown.asked.is_set)
    with pytest.raises(Conflict, match="another node has taken its name"):
        await old.stop()
    assert await new.state_of(id) == "lost"
    assert (await new.call("node.list"))["items"][0]["state"] == "up"


async def test_a_node_that_returns_with_another_base_folder_reruns_nothing(start, gate, tmp_path):
    old = await start("alpha")
    shutil.copytree(old.home, tmp_path / "copy")
    id = await old.shell(f"echo begun; {gate.wait}", retries=3, retry_delay=0)
    await old.printed(id, "begun")
    await old.stop()
    job = await (await start("alpha", home="copy")).ended(id)
    assert (job["state"], job["attempt"]) == ("lost", 1)
    assert job["error"] == "Its node, 'alpha', came back with another base folder."


async def test_a_base_folder_under_a_new_name_keeps_its_running_jobs(start, gate):
    old = await start("alpha")
    id = await old.shell(f"echo begun; {gate.wait}")
    await old.printed(id, "begun")
    await old.stop()
    new = await start("renamed", home="alpha")
    gate.open()
    assert (await new.ended(id))["state"] == "succeeded"


async def test_giving_up_a_node_loses_its_jobs_and_retries_only_those_with_transfer(start, gate):
    alpha, beta = await start("alpha", "slots = 0"), await start("beta")
    options = {"retries": 1, "retry_delay": 0}
    stays = await alpha.shell(gate.wait, **options)
    moves = await alpha.shell(gate.wait, node="beta", transfer=True, **options)
    await running(alpha, 2)
    with pytest.raises(Conflict, match="Only one that is down"):
        await alpha.call("node.forget", name="beta")
    await beta.stop()
    await alpha.call("node.forget", name="beta")
    await alpha.call("node.settings", settings={"slots": 2})
    gate.open()
    assert (await alpha.ended(stays))["error"] == "admin gave up its node, 'beta'."
    assert (await alpha.ended(moves))["node"] == "alpha"
    assert [node["name"] for node in (await alpha.call("node.list"))["items"]] == ["alpha"]


async def test_a_condemned_node_stays_so_through_a_restart_until_it_is_restored(start):
    alpha, beta = await start("alpha"), await start("beta")
    assert (await alpha.call("node.condemn", name="beta"))["condemned"] == "graceful"
    await alpha.call("node.condemn", name="beta", force=True)
    await beta.restart()
    [_, row] = await alpha.hub.store.read(nodes.read_all)
    assert row.condemned == "forced"
    assert alpha.hub.node.readings_of(row)["virtual_memory"]["available"] > 0
    assert (await alpha.call("node.restore", name="beta"))["condemned"] is None


async def test_only_a_willing_node_fires_and_a_stepped_clock_moves_no_lease(start):
    alpha, beta = await start("alpha", "run_schedules = false"), await start("beta")
    alpha.clock.step(86400)
    [before, _] = await alpha.hub.store.read(nodes.read_all)

    async def has_beaten():
        return (await alpha.hub.store.read(nodes.read_all))[0].heard > before.heard

    await eventually(has_beaten)
    assert [await each.hub.store.read(each.hub.node.fires) for each in (alpha, beta)] == [
        False,
        True,
    ]


@pytest.mark.parametrize("temporary", [False, True])
async def test_a_folder_that_uses_postgresql_gets_no_sqlite_store(start_hub, database, temporary):
    first = await start_hub(database=database.replace("postgres@", "postgres:hush@"))
    await first.stop()
    with pytest.raises(Conflict, match="store is the database postgresql://postgres@") as refused:
        await start_hub(temporary=temporary)
    assert "hush" not in str(refused.value)
    assert not (first.home / "tockwork.db").exists()


async def test_a_node_that_has_let_go_of_its_jobs_takes_up_no_more(start):
    alpha = await start("alpha", "slots = 0")
    hub, id = alpha.hub, await alpha.shell("true")
    await hub.executor.let_go()
    await hub.store.write(lambda tx: hub.jobs.start(tx, [id], "alpha", Needs()))
    await hub.store.write(hub.executor._review)
    assert not list(hub.executor.attempts())


async def test_a_temporary_hub_and_a_node_that_joins_keep_to_their_own_jobs(start):
    guest = await start("guest", "slots = 0", temporary=True)
    alpha = await start("alpha")
    own = await guest.shell('test "$TOCKWORK_ATTEMPT" = 2', retries=1, retry_delay=0)
    assert (await alpha.run("shell", {"script": "true"}))["node"] == "alpha"
    assert await alpha.state_of(own) == "queued"

    await guest.call("node.settings", settings={"slots": 9})
    await alpha.call("node.settings", settings={"slots": 0})
    theirs = await alpha.shell("true")
    assert ((await guest.ended(own))["node"], await alpha.state_of(theirs)) == ("guest", "queued")

    await guest.call("node.settings", settings={"slots": 0})
    left = await guest.shell("true")
    assert [job["id"] for job in (await alpha.call("job.list", node="guest"))["items"]] == [
        left,
        own,
    ]
    await guest.stop()
    assert [job["id"] for job in (await alpha.call("job.list", node="guest"))["items"]] == [own]
    await alpha.call("node.settings", settings={"slots": 9})
    assert (await alpha.ended(left))["node"] == "alpha"
