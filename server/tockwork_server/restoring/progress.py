"""The base folder's own note of how far its store has come. A restore does not take that back."""

import asyncio
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.errors import Unavailable
from tockwork_server.home import Home, publish
from tockwork_server.restoring.ids import Counters
from tockwork_server.store.store import Store
from tockwork_server.store.transaction import Reader
from tockwork_server.tables import events as event_table
from tockwork_server.tables import store_state, tokens

EVERY = 1.0  # seconds, while anything happens

_LAST_EVENT = sa.select(event_table.c.id, event_table.c.time).order_by(event_table.c.id.desc())
_REVOKED = sa.select(tokens.c.digest).where(tokens.c.revoked.is_not(None))


@dataclass(frozen=True)
class Progress:
    store: str | None = None  # its id, which a backup shares
    restores: int = 0  # how many it has been through
    event: int = 0  # the newest
    time: float | None = None  # of that event
    ids: dict[str, int] = field(default_factory=dict)  # the last of each table
    revoked: list[str] = field(default_factory=list)  # tokens, by their digests

    @classmethod
    def of_store(cls, db: Reader, counters: Counters) -> "Progress":
        state = db.one(sa.select(store_state))
        event, time = db.first(_LAST_EVENT.limit(1)) or (0, None)
        revoked = list(db.scalars(_REVOKED))
        return cls(state.id, state.restores, event, time, counters.read(db), revoked)

    @classmethod
    def noted(cls, home: Home) -> "Progress | None":
        with suppress(FileNotFoundError, ValueError, TypeError):
            return cls(**json.loads(home.progress.read_bytes()))
        return None

    def is_beyond(self, other: "Progress") -> bool:
        return (self.restores, self.event) > (other.restores, other.event)


class Recorder:
    def __init__(self, store: Store, home: Home, counters: Counters) -> None:
        self._store, self._home, self._counters = store, home, counters
        self._last: Progress | None = None

    async def run(self) -> None:
        with self._store.signals.watch(events.TOPIC) as watch:
            while True:
                await watch.wait(None)
                await asyncio.sleep(EVERY)
                await self.record()

    async def record(self) -> None:
        """Never a step back, as there would be if the database were restored under a running node."""
        with suppress(OSError, Unavailable):
            now = await self._store.read(lambda db: Progress.of_store(db, self._counters))
            if now != self._last and not (self._last and self._last.is_beyond(now)):
                await asyncio.to_thread(_write, self._home, now)
                self._last = now


def _as_text(progress: Progress) -> str:
    return json.dumps(asdict(progress))


def _write(home: Home, progress: Progress) -> None:
    publish(home.progress, _as_text(progress)).close()
