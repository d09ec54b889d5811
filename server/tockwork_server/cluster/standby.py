"""Waiting for the base folder's lock while another node has it."""

import asyncio
import time
from typing import IO

from tockwork_server.background import Shutdown
from tockwork_server.errors import Conflict, ReadOnly
from tockwork_server.home import Home
from tockwork_server.store.signals import Signals

LOOK = 0.2  # seconds
LONGEST_START = 60


class FolderInUse(Conflict):
    def __init__(self, home: Home, advice: str = "") -> None:
        super().__init__(f"Another Hub is using the base folder {home.root}. {advice}".strip())


async def lock_or_stand_by(home: Home, shutdown: Shutdown, *, wait: bool) -> IO[bytes] | None:
    """The folder's lock; or None once the node that has it has a store ready to be read."""
    deadline = time.monotonic() + LONGEST_START
    while not (lock := home.try_lock()):
        if not wait or shutdown.asked.is_set() or time.monotonic() > deadline:
            raise FolderInUse(home)
        if home.advertised():
            return None
        await asyncio.sleep(LOOK)
    return lock


async def wait_for_lock(home: Home, shutdown: Shutdown, signals: Signals) -> IO[bytes] | None:
    """The lock, or None if this node is to stop. Meanwhile, pass on the writer's commits."""
    seen = [None, _last_write(home)]
    while not shutdown.asked.is_set():
        if lock := home.try_lock():
            return lock
        latest = _last_write(home)
        if seen != [latest, latest]:  # twice, since a commit shows only after its fsync
            signals.wake_all()
        seen = [seen[1], latest]
        await asyncio.sleep(LOOK)
    return None


def refusal(home: Home) -> ReadOnly:
    other = home.advertised()
    if other is None:
        return ReadOnly("This node is taking over its base folder. Try again in a moment.")
    does = "has it for the length of one command" if other["transient"] else "writes and fires"
    return ReadOnly(
        f"This node is read-only: it stands by for the node {other['node']!r}, which shares its "
        f"base folder and {does}. Call that one, at {other['url']}. This node takes over when it ends.",
        firing_node=other["node"],
    )


def _last_write(home: Home) -> tuple[int, int] | None:
    try:
        log = home.database.with_name(f"{home.database.name}-wal").stat()
    except FileNotFoundError:
        return None
    return log.st_mtime_ns, log.st_size
