"""Taking turns in the pool of short commands."""

import asyncio

from tests.support.waiting import PATIENCE
from tockwork_server.runners.command_pool import CommandPool, Limits
from tockwork_server.runners.process_tree import ProcessTable


async def test_a_command_that_is_cancelled_as_its_turn_comes_passes_that_on(tmp_path):
    async def one_at_a_time():
        return Limits(size=1)

    async def command():
        async with pool.turn():
            return "ran"

    pool = CommandPool({}, tmp_path, ProcessTable())
    pool.read_limits = one_at_a_time
    async with pool.turn():
        second, third = asyncio.create_task(command()), asyncio.create_task(command())
        await asyncio.sleep(0)
    second.cancel()
    assert await asyncio.wait_for(third, PATIENCE) == "ran"
