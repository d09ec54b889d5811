"""PostgreSQL as sites really set it up. Each works, or is refused at the start with its cause."""

import asyncio
import os
import shutil
import socket
import subprocess
from contextlib import suppress
from urllib.parse import quote

import psycopg
import pytest

from tests.support.missing import missing
from tests.support.postgres import free_port
from tests.support.waiting import PATIENCE, until
from tockwork_server.errors import Invalid, Unavailable
from tockwork_server.store.store import Store


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


def name_in(url):
    return url.rpartition("/")[2]


@pytest.mark.parametrize(
    "spelling",
    [
        "postgresql://postgres:a%20b@127.0.0.1:{port}/{name}",
        "postgresql://postgres@127.0.0.1:{port}/{name}?options=-c%20work_mem%3D8MB",
        "postgresql://postgres:a,b@127.0.0.1:{closed},127.0.0.1:{port}/{name}?sslmode=disable",
        "postgresql://postgres@{folder}:{port}/{name}",
        "postgresql://postgres@127.0.0.1:{port}/{name}?options=-c%20timezone%3DEtc/GMT+1",
    ],
)
async def test_a_node_writes_and_hears_the_others_through_any_of_libpqs_urls(postgres, spelling):
    name = name_in(postgres.new_database())
    with socket.socket() as unheard:  # a port of our own, on which nothing listens
        unheard.bind(("127.0.0.1", 0))
        folder, closed = quote(str(postgres.folder), safe=""), unheard.getsockname()[1]
        url = spelling.format(port=postgres.port, name=name, closed=closed, folder=folder)
        here, there = Store(url), Store(url)
        with there.signals.watch("news") as watch:
            hearing = asyncio.create_task(there.hear_other_nodes())
            async with asyncio.timeout(PATIENCE):
                await watch.wait(None)  # it has begun to listen
                await here.write(lambda tx: tx.signal("news"))
                await watch.wait(None)
        hearing.cancel()
        await asyncio.gather(hearing, here.close(), there.close(), return_exceptions=True)


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
async def test_a_database_that_cannot_hold_all_text_is_refused(start_hub, postgres, encoding):
    url = postgres.new_database()
    sql(url, f"CREATE DATABASE {name_in(url)}x ENCODING '{encoding}' TEMPLATE template0")
    with pytest.raises(Invalid, match=f"encoding is {encoding}"):
        await start_hub(database=f"{url}x")


async def test_a_first_start_on_a_read_only_database_blames_no_migration(start_hub, postgres):
    url = postgres.new_database()
    sql(url, f"ALTER DATABASE {name_in(url)} SET default_transaction_read_only = on")
    with pytest.raises(Unavailable, match="it is read-only"):
        await start_hub(database=url)


async def test_writes_go_on_after_the_server_was_read_only_for_a_moment(start_hub, postgres):
    url = postgres.new_database()
    live, name = await start_hub(database=url), name_in(url)
    server = f"{url.rpartition('/')[0]}/postgres"
    sql(server, f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    sql(
        server,
        f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'",
    )
    with suppress(Unavailable):
        await live.call("queue.put", name="a", limit=1)
    with pytest.raises(Unavailable, match="read-only"):
        await live.call("queue.put", name="a", limit=1)
    sql(server, f"ALTER DATABASE {name} RESET default_transaction_read_only")
    with suppress(Unavailable):  # on a session that began just before that
        await live.call("queue.put", name="a", limit=1)
    assert (await live.run("noop"))["state"] == "succeeded"


async def test_a_stricter_default_isolation_changes_nothing(start_hub, postgres):
    url = postgres.new_database()
    sql(url, f"ALTER DATABASE {name_in(url)} SET default_transaction_isolation = 'repeatable read'")
    nodes = [await start_hub(name, node=name, database=url) for name in ("alpha", "beta")]
    await nodes[0].call("queue.put", name="default", limit=1)
    jobs = await asyncio.gather(*(node.run("noop") for node in nodes * 10))
    assert {(job["state"], job["attempt"]) for job in jobs} == {("succeeded", 1)}


@pytest.fixture
def pooled(postgres):
    """Gives the URL of a new database behind PgBouncer, in a pool mode."""
    program = shutil.which("pgbouncer", path=f"{os.defpath}:/usr/sbin") or missing("PgBouncer")
    started = []

    def start(mode):
        name, port, settings = name_in(postgres.new_database()), free_port(), postgres.folder / mode
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = {mode}\n"
        )
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        started.append(subprocess.Popen([program, "-q", settings], user=user))

        def answers():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        until(answers)
        return f"postgresql://postgres@127.0.0.1:{port}/{name}"

    yield start
    for process in started:
        process.kill()
        process.wait()


async def test_pgbouncer_is_refused_in_transaction_mode_and_works_in_session_mode(
    pooled, start_hub
):
    with pytest.raises(Invalid, match="transaction mode"):
        await start_hub("refused", database=pooled("transaction"))
    live = await start_hub(database=pooled("session"))
    assert (await live.run("noop"))["state"] == "succeeded"
