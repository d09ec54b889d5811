"""One bash at the far end of a pipe."""

import asyncio
import gc
import os

import psutil
import pytest

from tockwork_server.background import cancel_all
from tockwork_server.runners.transport.connection import START, Broken, Connection


@pytest.mark.parametrize("turns", range(1, 9))
async def test_a_stop_in_mid_login_leaves_nothing_open_and_fails_the_request(turns, recwarn):
    before = set(psutil.Process().children())
    connection = Connection(["bash", "-c", f"read -r; {START}"], os.environ)
    running, asking = map(asyncio.create_task, (connection.run(), connection.ask(":")))
    for _ in range(turns):
        await asyncio.sleep(0)
    await cancel_all([running])
    with pytest.raises(Broken):
        await asking
    del running, asking, connection
    gc.collect()
    assert [str(each.message) for each in recwarn] == []
    assert set(psutil.Process().children()) <= before
