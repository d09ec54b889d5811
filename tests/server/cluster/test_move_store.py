"""Carrying a SQLite store over to PostgreSQL."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from tockwork_server.errors import Conflict, Invalid, NotFound, Unavailable
from tockwork_server.move_store import move_store
from tockwork_server.namespace import tables_of
from tockwork_server.store.urls import open_database, sqlite_url
from tockwork_server.tables import jobs
from tockwork_tasks.installed import namespaces


def contents(url):
    tables = [table for part in tables_of(namespaces()) for table in part.metadata.sorted_tables]
    with closing(open_database(url)) as database, database.reading() as connection:
        return {
            table.name: connection.execute(sa.select(table).order_by(*table.primary_key)).all()
            for table in tables
            if table.name != "log_blocks"
        }


async def test_every_table_the_logs_and_the_running_jobs_go_over(start_hub, postgres, cli, gate):
    old = await start_hub(node="alpha")
    await old.call("clockwork.put", name="Nächtlich", rule="0 2 * * *", command="noop")
    done = await old.run("shell", {"script": "echo früher"})
    going = await old.shell(f"echo begun; {gate.wait}")
    await old.printed(going, "begun")
    pruned = (await old.run("noop"))["id"]
    await old.hub.store.write(lambda tx: tx.run(jobs.delete().filter_by(id=pruned)))
    await old.stop()
    source, database = old.home / "tockwork.db", postgres.new_database()
    before = source.read_bytes()

    assert (await asyncio.to_thread(cli.json, "move-store", database))["rows"]["jobs"] == 2
    assert source.read_bytes() == before
    assert contents(database) == contents(sqlite_url(source))
    with pytest.raises(Conflict, match="store is the database"):
        await start_hub()

    other = await start_hub("other", node="beta", database=database)
    assert await other.log_of(done["id"]) == "früher\n"
    assert (await other.post("/task", {"task": "job.list"}, token=old.token))[0] == 200
    assert (await other.run("noop"))["id"] == pruned + 1
    await start_hub(node="alpha", database=database)
    gate.open()
    assert (await other.ended(going))["state"] == "succeeded"


async def test_a_move_that_cannot_be_whole_changes_nothing(start_hub, postgres, tmp_path):
    def move(url, home="home"):
        return move_store(tmp_path / home, url, namespaces())

    empty, used = postgres.new_database(), postgres.new_database()
    with pytest.raises(NotFound, match="no SQLite store"):
        move(empty)
    live = await start_hub()
    with pytest.raises(Conflict, match="Stop it first"):
        move(empty)
    await live.stop()
    await (await start_hub("other", database=used)).stop()
    with pytest.raises(Conflict, match="not empty"):
        move(used)
    with pytest.raises(Invalid, match="only be moved to PostgreSQL"):
        move(f"sqlite:///{tmp_path}/x.db")
    with pytest.raises(Unavailable, match="does not exist"):
        move(f"{empty}_missing")
    with closing(sqlite3.connect(live.home / "tockwork.db")) as connection:
        connection.execute("CREATE TABLE of_a_plugin (id)")
        with pytest.raises(Conflict, match="No installed namespace has the store's tables of_a"):
            move(empty)
        connection.execute("DROP TABLE of_a_plugin")
    assert move(empty)["nodes"] == 1


async def test_a_folder_keeps_to_its_store_at_any_address(start_hub, postgres):
    own, other = postgres.new_database(), postgres.new_database()
    old = await start_hub()
    await old.stop()
    with pytest.raises(Conflict, match="has a SQLite store"):
        await start_hub(database=own)
    await asyncio.to_thread(move_store, old.home, own, old.hub.namespaces)  # it is still empty
    with pytest.raises(Conflict, match="does not know the folder"):
        await start_hub(database=other)
    moved = await start_hub(database=own.replace("127.0.0.1", "localhost"))
    assert (await moved.run("noop"))["state"] == "succeeded"
