"""Waiting for the base folder's lock while another node has it."""

import asyncio
import time
from typing import IO, NamedTuple

from tockwork_server import tenure
from tockwork_server.background import Shutdown
from tockwork_server.errors import Conflict, ReadOnly
from tockwork_server.home import Home
from tockwork_server.notices.inbox import Notice
from tockwork_server.store.signals import Signals
from tockwork_server.times import iso

LOOK = 0.2  # seconds
LONGEST_START = 60


class FolderInUse(Conflict):
    def __init__(self, home: Home, advice: str = "") -> None:
        super().__init__(f"Another Hub is using the base folder {home.root}. {advice}".strip())


class Predecessor(NamedTuple):
    """The node that had the base folder while this one stood by."""

    node: str
    url: str


class Takeover(NamedTuple):
    earlier: Predecessor
    time: float

    def as_json(self) -> dict[str, str | None]:
        return {**self.earlier._asdict(), "time": iso(self.time)}

    def as_notice(self, name: str, url: str | None) -> Notice:
        message = (
            f"The node {self.earlier.node!r} at {self.earlier.url} has ended. Its standby {name!r} "
            f"took over its schedules and jobs at {iso(int(self.time))}, and answers at {url}."
        )
        return Notice("node.took_over", name, message)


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


async def wait_for_lock(
    home: Home, shutdown: Shutdown, signals: Signals
) -> tuple[IO[bytes], Predecessor | None] | None:
    """The lock, or None if this node is to stop. Meanwhile, pass on the writer's commits."""
    seen, earlier = [None, _last_write(home)], None
    while not shutdown.asked.is_set():
        if other := home.advertised():
            is_news = tenure.of_flag(other["transient"]).end_is_news
            earlier = Predecessor(other["node"], other["url"]) if is_news else None
        if lock := home.try_lock():
            return lock, earlier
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
    does = tenure.of_flag(other["transient"]).use_of_folder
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
