"""Backing up a store, and restoring it."""

import asyncio
import resource
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from tests.support.hubs import ADMIN
from tockwork_server import backup
from tockwork_server.errors import Conflict, Invalid
from tockwork_server.home import Home
from tockwork_server.jobs.model import NewJob
from tockwork_server.move_store import move_store
from tockwork_server.namespace import Namespace
from tockwork_tasks.installed import namespaces


def count(path, rows):
    with closing(sqlite3.connect(path)) as copy:
        return copy.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


async def test_a_restored_store_has_its_work_and_runs_no_running_job_again(
    start_hub, cli, gate, tmp_path
):
    heard = []

    def hook(hub, tx, jobs):
        heard.extend(job.state for job in jobs if job.is_final)

    live = await start_hub(extra=[Namespace("owner", on_jobs=hook)])
    done = await live.run("noop", {"kept": True})
    runs = tmp_path / "runs"
    script = f"echo run >> {runs}; echo begun; {gate.wait}"
    spec = {"command": "shell", "args": {"script": script}, "retries": 3, "retry_delay": 0}
    [running] = await live.hub.store.write(
        lambda tx: live.hub.jobs.enqueue(tx, [NewJob(spec, ADMIN, "owner")])
    )
    await live.printed(running, "begun")
    queued = await live.call("job.submit", command="later")

    copy = tmp_path / "a copy?.db"
    await asyncio.to_thread(cli, "backup", copy)
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    gate.open()
    assert (await live.ended(running))["state"] == "succeeded"

    await live.stop()
    for suffix in ("-wal", "-shm"):
        (live.home / f"tockwork.db{suffix}").unlink(missing_ok=True)
    shutil.copy(copy, live.home / "tockwork.db")
    live.configure('[job_types.later]\nargv = ["true"]')
    await live.start()
    lost = await live.ended(running)
    assert (lost["state"], "backup" in lost["error"]) == ("lost", True)
    assert (runs.read_text(), heard) == ("run\n", ["succeeded", "lost"])
    assert await live.ended(done["id"]) == done
    assert (await live.ended(queued["id"]))["state"] == "succeeded"


async def test_a_job_that_may_move_is_not_run_again_by_a_restore_elsewhere(
    start_hub, gate, tmp_path
):
    live = await start_hub(node="old")
    id = await live.shell(f"echo begun; {gate.wait}", retries=1, retry_delay=0, transfer=True)
    await live.printed(id, "begun")
    (tmp_path / "new").mkdir()
    backup.write(live.hub.home, tmp_path / "new/tockwork.db")
    gate.open()
    restored = await start_hub("new", node="new")
    job = await restored.ended(id)
    assert (job["state"], job["attempt"]) == ("lost", 1)
    await live.ended(id)


async def test_a_copy_made_under_writes_is_of_one_moment(live, tmp_path):
    async def submit_more():
        while True:
            await live.call("job.submit_many", jobs=[{"command": "later"}] * 3)

    writing = asyncio.create_task(submit_more())
    copy, sizes = tmp_path / "copy.db", set()
    while len(sizes) < 4:
        await asyncio.to_thread(backup.write, live.hub.home, copy)
        sizes.add(jobs := count(copy, "jobs"))
        assert jobs == 3 * count(copy, "audit")
    writing.cancel()


async def test_a_stopped_store_is_copied_unchanged_and_a_failure_keeps_the_last_copy(
    live, cli, tmp_path
):
    await live.run("noop")
    await live.stop()
    (tmp_path / "out").mkdir()
    copy, before = tmp_path / "out/copy.db", live.hub.home.database.read_bytes()
    backup.write(live.hub.home, copy)
    assert (count(copy, "jobs"), live.hub.home.database.read_bytes()) == (1, before)

    good = copy.read_bytes()
    failed = cli(
        "backup",
        copy,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    assert "could not be copied" in failed.stderr
    assert (list(copy.parent.iterdir()), copy.read_bytes()) == ([copy], good)


async def test_nothing_but_an_earlier_backup_is_overwritten(start_hub, tmp_path):
    live, other = await start_hub(), await start_hub("other")
    await other.stop()
    home = live.hub.home
    (tmp_path / "link").symlink_to(home.database)
    (tmp_path / "hard").hardlink_to(home.database)
    for target, words in {
        home.database: "the store itself",
        tmp_path / "link": "the store itself",
        tmp_path / "hard": "the store itself",
        home.root / "tockwork.db-wal": "the store itself",
        home.token: "not an earlier backup",
        home.root / "lock": "not an earlier backup",
        other.hub.home.database: "not an earlier backup",
        tmp_path: "not a file",
        tmp_path / "no/such.db": "cannot be written",
    }.items():
        with pytest.raises(Invalid, match=words):
            backup.write(home, target)
    with pytest.raises(Invalid, match="no store"):
        backup.write(Home(tmp_path / "nowhere"), tmp_path / "copy.db")


async def test_a_hub_that_moved_to_postgresql_is_sent_to_pg_dump(live, postgres, tmp_path):
    live.options["database"] = url = postgres.new_database()
    await live.stop()
    move_store(live.hub.home.root, url, namespaces())
    await live.restart()
    with pytest.raises(Conflict, match="pg_dump"):
        backup.write(live.hub.home, tmp_path / "copy.db")
