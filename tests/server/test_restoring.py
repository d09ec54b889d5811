"""Going on from a backup, however it was made and put back."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.advice import follow
from tests.support.hubs import OPERATOR
from tests.support.waiting import eventually
from tests.support.watching import is_gone
from tests.support.workflows import Workflow, one_line
from tockwork_server import backup, events
from tockwork_server.errors import Conflict, Invalid, Unauthenticated
from tockwork_server.home import Home
from tockwork_server.move_store import move_store
from tockwork_server.namespace import tables_of
from tockwork_server.restoring.replacing import restore
from tockwork_tasks.installed import namespaces

SETTINGS = "node.kill_grace = 0.3"


class Backup:
    def __init__(self, way, live, postgres):
        self.way, self.live, self.postgres = way, live, postgres
        self.file = live.home.parent / "backup"

    async def make(self):
        if self.way == "pg_restore":
            await asyncio.to_thread(self.postgres.dump, self.live.options["database"], self.file)
        elif self.way == "another tool":
            with closing(sqlite3.connect(self.live.hub.home.database)) as store:
                store.execute("VACUUM INTO ?", [str(self.file)])
        else:
            backup.write(self.live.hub.home, self.file)

    async def restore(self):
        await self.live.stop()
        home = self.live.hub.home
        if self.way == "pg_restore":
            self.postgres.restore(self.live.options["database"], self.file)
        elif self.way == "command":
            restore(home, self.file, tables_of(namespaces()), None)
        else:
            for suffix in ("-wal", "-shm"):
                (home.root / f"tockwork.db{suffix}").unlink(missing_ok=True)
            shutil.copy(self.file, home.database)
        await self.live.start()


@pytest.fixture(
    params=["command", "another tool", pytest.param("pg_restore", marks=pytest.mark.system)]
)
async def copy(request, start_hub):
    postgres = request.getfixturevalue("postgres") if request.param == "pg_restore" else None
    live = await start_hub(settings=SETTINGS, database=postgres and postgres.new_database())
    return Backup(request.param, live, postgres)


async def restores(live):
    items = (await live.call("inbox.list"))["items"]
    return [each for each in items if each["kind"] == "store.restored"]


async def test_no_id_comes_again_and_a_notice_says_what_is_gone(copy):
    live = copy.live
    token = await live.token_of(OPERATOR)
    await copy.make()
    await live.call("token.revoke", name=OPERATOR.name)
    ids = [(await live.run("shell", {"script": "echo old"}))["id"], (await live.run("noop"))["id"]]
    followed = await live.hub.store.read(events.newest)
    for time in range(2):  # the same backup twice
        await copy.restore()
        [notice] = await restores(live)
        assert ("takes away 2 job(s)" in notice["message"]) == (time == 0)
        new = await live.call("job.submit", command="absent")
        assert new["id"] > max(ids)
        ids.append(new["id"])
        with pytest.raises(Unauthenticated):
            await live.hub.tokens.caller(token)
    first, *_ = await live.hub.store.read(lambda db: events.read_after(db, followed))
    assert first.kind == "reset"
    await live.restart()
    assert [each["count"] for each in await restores(live)] == [1]


@pytest.mark.system
async def test_running_processes_are_gone_before_the_schedule_runs_again(copy, tmp_path, gate):
    live, pids = copy.live, tmp_path / "pids"
    pids.touch()
    look = f"for p in $(cat {pids}); do grep -s . /proc/$p/cmdline; done"
    script = f"{look}; trap '' TERM; echo $$ >>{pids}; echo begun; {gate.wait}"
    await live.call(
        "clockwork.put", name="s", rule="@yearly", command="shell", args={"script": script}
    )
    await live.call("clockwork.fire", name="s")
    await eventually(pids.read_text)
    await copy.make()
    later = await live.shell(f"trap '' TERM; echo $$ >>{pids}; echo begun; {gate.wait}")
    await live.printed(later, "begun")
    old = pids.read_text().split()
    await copy.restore()
    [notice] = await restores(live)
    assert "are lost, and are not retried: 1." in notice["message"]
    _, listed = (await follow(live, notice, "store.restored", "job.list")).splitlines()
    assert {"1", "lost"} <= set(listed.split())
    await live.call("clockwork.fire", name="s")
    next_run = (await live.call("job.list"))["items"][0]["id"]
    await live.printed(next_run, "begun")
    assert await live.log_of(next_run) == "begun\n"
    assert all(is_gone(int(pid)) for pid in old)
    assert await live.state_of(1) == "lost"


@pytest.mark.parametrize("played", [True, False], ids=["queued", "held"])
async def test_a_task_hears_only_what_it_says_after_the_restore(copy, tmp_path, played):
    live, word = copy.live, tmp_path / "word"
    word.write_text("good")
    await live.call("node.settings", settings={"slots": 0})
    runtime = f"[[a]]; script = cylc message $(cat {word}); [[[outputs]]]; good = good; bad = bad"
    flow = await Workflow(live).start(
        "a:good? => g; a:bad? => b", runtime, play={"paused": not played}
    )
    await copy.make()

    async def branches():
        await live.call("node.settings", settings={"slots": 2})
        if not played:
            await flow.play()
        assert await flow.outcome() == "completed"
        return set(await flow.states())

    assert await branches() == {"1/a", "1/g"}
    word.write_text("bad")
    await copy.restore()
    assert not list(live.home.glob("logs/*/1.1.log")) or not played
    assert await branches() == {"1/a", "1/b"}


async def test_a_workflow_hears_that_its_running_task_is_lost(copy, gate):
    flow = await Workflow(copy.live).start("a", f"[[a]]; script = {one_line(gate.wait)}")
    await flow.reaches("1/a", "running")
    await copy.make()
    await copy.restore()
    await flow.reaches("1/a", "failed")


async def test_nodes_notice_pg_restore_without_their_folders_and_only_once(
    start_hub, postgres, tmp_path, gate
):
    url = postgres.new_database()
    old = await start_hub("old", node="old", database=url)
    id = await old.shell(f"echo begun; {gate.wait}", retries=1, retry_delay=0, transfer=True)
    await old.printed(id, "begun")
    await old.stop()
    postgres.dump(url, tmp_path / "dump")
    await old.start()
    await old.run("noop")
    await old.stop()
    postgres.restore(url, tmp_path / "dump")
    new = await start_hub("new", node="new", database=url)
    assert await new.state_of(id) == "lost"
    running = await new.shell(gate.wait)
    await old.start()
    assert (await old.state_of(running), running > 2) == ("running", True)
    assert [each["count"] for each in await restores(old)] == [1]


async def test_a_new_store_in_an_old_folder_takes_no_id_of_an_old_log(live):
    old = await live.run("shell", {"script": "echo old"})
    await live.stop()
    for path in live.home.glob("tockwork.db*"):
        path.unlink()
    await live.start()
    assert ((await live.run("noop"))["id"] > old["id"], await restores(live)) == (True, [])


async def test_the_command_keeps_the_old_store_and_refuses_what_is_no_backup(live, cli, tmp_path):
    home, parts, file = live.hub.home, tables_of(namespaces()), tmp_path / "backup.db"
    backup.write(home, file)
    await live.run("noop")
    with pytest.raises(Conflict, match="Stop it first"):
        restore(home, file, parts, None)
    await live.stop()
    before = home.database.read_bytes()
    (tmp_path / "text").write_text("hello" * 100)
    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(file.read_bytes()[:50_000])
    for source, words in {
        tmp_path / "absent": "no file",
        tmp_path / "text": "not a database",
        tmp_path / "empty": "not a backup",
        tmp_path / "cut": "malformed",
        home.database: "the store itself",
    }.items():
        with pytest.raises(Invalid, match=words):
            restore(home, source, parts, None)
    with pytest.raises(Conflict, match="pg_restore"):
        restore(home, file, parts, "postgresql://db/hub")
    assert home.database.read_bytes() == before

    done = json.loads(cli("restore", file, "--json").stdout)
    assert (home.root / done["replaced"] / "tockwork.db").read_bytes() == before
    assert restore(Home(tmp_path / "new"), file, parts, None) is None


async def test_a_move_to_postgresql_is_no_restore_but_going_back_is(live, postgres):
    await live.stop()
    live.options["database"] = url = postgres.new_database()
    move_store(live.hub.home.root, url, namespaces())
    await live.start()
    there = await live.run("noop")
    assert (there["id"], await restores(live)) == (1, [])
    await live.stop()
    del live.options["database"]
    live.hub.home.store_note.unlink()
    await live.start()
    assert ((await live.run("noop"))["id"] > 1, len(await restores(live))) == (True, 1)


@pytest.mark.xdist_group("slurm")
async def test_a_job_has_left_slurm_before_any_other_starts(slurm, start_hub):
    far = 'job_types.far = { argv = ["sh", "-c", "echo begun; sleep 100"], runner = "slurm" }'
    live = await start_hub(settings=far)
    await (copy := Backup("command", live, None)).make()
    await live.printed((await live.call("job.submit", command="far"))["id"], "begun")
    await copy.restore()
    await live.run("noop")
    assert list(slurm.jobs().values()) == ["CANCELLED"]
