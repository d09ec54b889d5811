"""A node that freezes in the middle of a write, under a database role that no other may signal."""

import asyncio
import subprocess
import sys

import psutil
import psycopg
import pytest
import sqlalchemy as sa

from tests.support.waiting import PATIENCE, eventually
from tockwork_server.store.store import Store

FREEZER = """
import asyncio, os, signal, sys, threading
import sqlalchemy as sa
from tockwork_server.store.store import Store

def freeze_within(tx):
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGSTOP]).start()
    {statement}

asyncio.run(Store(sys.argv[1]).write(freeze_within))
"""
STATEMENTS = {
    "many": "tx.run(sa.text('SELECT pg_sleep(0.3 / :n)'), [dict(n=n**2) for n in range(1, 300)])",
    "long": "tx.all(sa.text(\"SELECT pg_sleep(.01), repeat('x', 999999) FROM generate_series(1, 50)\"))",
}


async def writes_beside(postgres, name):
    url = postgres.new_database()
    roles = [f"{url.rpartition('/')[2]}_{each}" for each in ("frozen", "awake")]
    with psycopg.connect(url, autocommit=True) as owner:
        for role in roles:
            owner.execute(f"CREATE ROLE {role} LOGIN")
    frozen_url, awake_url = (url.replace("postgres@", f"{role}@") for role in roles)
    program = FREEZER.format(statement=STATEMENTS[name])
    frozen, awake = subprocess.Popen([sys.executable, "-c", program, frozen_url]), Store(awake_url)
    try:
        await eventually(lambda: psutil.Process(frozen.pid).status() == psutil.STATUS_STOPPED)
        return await asyncio.wait_for(awake.write(lambda tx: name), PATIENCE)
    finally:
        frozen.kill()
        frozen.wait()
        await awake.close()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has tcp_user_timeout")
async def test_it_holds_the_others_up_only_for_a_while(postgres):
    done = await asyncio.gather(*(writes_beside(postgres, name) for name in STATEMENTS))
    assert done == list(STATEMENTS)


async def test_a_statement_that_libpq_would_send_in_parts_is_one_message(postgres):
    """Then the server waits no longer for its rest than for the next statement."""
    store = Store(postgres.new_database())

    async def has_parameters_apart(value, kind):
        query = sa.select(sa.func.current_query(), sa.literal(value, kind))
        sent, got = await store.write(lambda tx: tx.one(query))
        assert got == value
        return "$1" in sent

    try:
        for value, kind in [
            ("é%'" * 2000, sa.Text),
            (['"' * 4000], sa.JSON),
            (bytes(8000), sa.LargeBinary),
        ]:
            assert not await has_parameters_apart(value, kind)
        assert await has_parameters_apart("short", sa.Text)
    finally:
        await store.close()
