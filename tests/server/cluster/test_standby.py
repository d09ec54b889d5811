"""Two nodes on one base folder."""

import asyncio
import json
import sqlite3

import pytest

from tests.support.clusters import assert_it_ticks_on, begun, ended, tick
from tests.support.waiting import eventually, until
from tockwork_server.cluster.standby import FolderInUse
from tockwork_server.errors import Conflict, ReadOnly


def test_a_standby_takes_over_from_a_killed_node_with_its_jobs_schedules_and_clients(serve, gate):
    both = [serve(node=name, wait=False) for name in ("alpha", "beta")]  # on an empty folder
    for node in both:
        node.listening()
    name = both[0].client.clockwork.status()["firing_node"]
    first, second = both if name == "alpha" else reversed(both)
    tick(first)
    id, _ = begun(first, gate.wait)
    first.kill()
    assert first.client.clockwork.status()["firing_node"] == ({"alpha", "beta"} - {name}).pop()
    assert_it_ticks_on(first)
    gate.open()
    found = ended(first, id)
    assert (found["state"], found["attempt"]) == ("succeeded", 1)

    first.start()
    second.stop()
    until(lambda: "has taken over" in first.process.output)
    assert_it_ticks_on(second)


async def test_a_standby_answers_reads_and_waits_and_refuses_writes(start_hub, database, gate):
    first = await start_hub(database=database)
    standby = await start_hub(database=database)  # under the same default name
    name = first.hub.node.name
    status = await standby.call("clockwork.status")
    assert (status["read_only"], status["firing_node"]) == (True, name)
    assert not await standby.hub.store.read(standby.hub.node.fires)

    code, body = await standby.post("/task", {"task": "job.submit", "args": {"command": "noop"}})
    data = body["error"]["data"]
    assert (code, data["kind"], data["firing_node"]) == (503, "read_only", name)
    assert first.url in body["error"]["message"]

    id = await first.shell(f"echo hello; {gate.wait}")
    await standby.printed(id, "hello")
    waiting = asyncio.create_task(standby.ended(id))
    gate.open()
    assert (await waiting)["state"] == "succeeded"

    await first.stop()
    await eventually(lambda: not standby.hub.node.read_only)
    assert json.loads((standby.home / "hub.json").read_text())["url"] == standby.url
    assert (await standby.run("noop"))["state"] == "succeeded"


async def test_a_standby_is_listed_for_as_long_as_it_stands_by(start_hub):
    async def states(node):
        return {each["name"]: each["state"] for each in (await node.call("node.list"))["items"]}

    alpha, beta = await start_hub(node="alpha"), await start_hub(node="beta")
    assert await states(alpha) == await states(beta) == {"alpha": "up", "beta": "standby"}
    await beta.stop()
    assert await states(alpha) == {"alpha": "up"}
    await beta.start()
    await alpha.stop()
    await eventually(lambda: not beta.hub.node.read_only)
    assert await states(beta) == {"alpha": "down", "beta": "up"}


async def test_a_standby_shows_settings_and_says_why_it_cannot_be_steered(start_hub):
    alpha = await start_hub(node="alpha", settings="[node]\nslots = 5")
    beta = await start_hub(node="beta")
    await alpha.call("node.settings", settings={"slots": 3})
    assert (await beta.call("node.settings", name="alpha"))["slots"] == 3
    assert (await beta.call("node.settings"))["slots"] == 5
    with pytest.raises(ReadOnly):
        await beta.call("node.settings", settings={"slots": 1})
    with pytest.raises(Conflict, match="'beta' stands by"):
        await alpha.call("node.stop", name="beta")


async def test_a_standby_that_stops_leaves_the_other_node_as_it_was(start_hub):
    first, standby = await start_hub(), await start_hub()
    await standby.stop()
    assert json.loads((first.home / "hub.json").read_text())["url"] == first.url
    assert (await first.call("node.list"))["items"][0]["state"] == "up"


async def test_a_stop_does_not_keep_a_standby_waiting_for_a_python_job(start_hub, tmp_path):
    settings = '[node]\nstop_grace = 3600\n[job_types.slow]\npython = "slow:run"'
    first = await start_hub(settings=settings)
    (first.home / "slow.py").write_text(
        "import os, time\n"
        "def run(path):\n"
        "    print('begun', flush=True)\n"
        "    for _ in range(2400):\n"
        "        if os.path.exists(path): return 'through'\n"
        "        time.sleep(0.05)\n"
    )
    standby = await start_hub()
    id = (await first.call("job.submit", command="slow", args={"path": str(tmp_path / "go")}))["id"]
    await first.printed(id, "begun")
    await first.stop()
    await eventually(lambda: not standby.hub.node.read_only)
    (tmp_path / "go").touch()
    assert (await standby.ended(id))["result"] == "through"


async def test_a_node_stands_by_for_a_temporary_hub_which_itself_never_does(start_hub):
    temporary = await start_hub(temporary=True)
    standby = await start_hub()
    with pytest.raises(ReadOnly, match="for the length of one command"):
        await standby.run("noop")
    await temporary.stop()
    await eventually(lambda: not standby.hub.node.read_only)
    with pytest.raises(FolderInUse):
        await start_hub(temporary=True)


async def test_a_node_cannot_stand_by_for_one_with_another_store(start_hub, postgres):
    await start_hub()
    with pytest.raises(Conflict, match="Its store is another"):
        await start_hub(database=postgres.new_database())


async def test_a_node_alone_on_sqlite_has_no_heartbeat(live):
    await live.run("noop")
    await live.stop()
    connection = sqlite3.connect(live.home / "tockwork.db")
    assert connection.execute("SELECT heard, expires FROM nodes").fetchall() == [(None, None)]
    connection.close()
