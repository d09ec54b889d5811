"""Waiting for a condition, with a limit that a loaded machine can meet."""

import asyncio
import inspect
import time

PATIENCE = 60


async def eventually(look, seconds=PATIENCE):
    """The first true value that `look`, a function or a coroutine function, gives."""
    deadline = time.monotonic() + seconds
    while True:
        seen = look()
        if inspect.isawaitable(seen):
            seen = await seen
        if seen:
            return seen
        assert time.monotonic() < deadline, f"still {seen!r} after {seconds} s"
        await asyncio.sleep(0.02)


def until(look, seconds=PATIENCE):
    """`eventually`, for a test that is not a coroutine."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, f"still {seen!r} after {seconds} s"
        time.sleep(0.02)
    return seen
