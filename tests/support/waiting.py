"""Waiting for a condition, with a limit that a loaded machine can meet."""

import asyncio
import inspect
import time

PATIENCE = 60


def _pause(began):
    """It grows with the wait, since each look takes processor time from what is waited for."""
    return min(0.02 + (time.monotonic() - began) / 20, 0.1)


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
        await asyncio.sleep(_pause(deadline - seconds))


def until(look, seconds=PATIENCE):
    """`eventually`, for a test that is not a coroutine."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, f"still {seen!r} after {seconds} s"
        time.sleep(_pause(deadline - seconds))
    return seen
