"""The base folder's own note of how far its store has come. A restore does not take that back."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.errors import Unavailable
from tockwork_server.home import Home, publish
from tockwork_server.store.migrate import Tables
from tockwork_server.store.store import Store
from tockwork_server.store.transaction import Reader
from tockwork_server.tables import events as event_table
from tockwork_server.tables import store_state, tokens

EVERY = 1.0  # seconds, while anything happens

_LAST_EVENT = (
    sa.select(event_table.c.id, event_table.c.time).order_by(event_table.c.id.desc()).limit(1)
)
_STATE = sa.select(store_state)
_REVOKED = sa.select(tokens.c.digest).where(tokens.c.revoked.is_not(None))


def numbered(parts: Sequence[Tables]) -> list[sa.Table]:
    """The tables that promise never to use an id again, on either database."""
    return [
        table
        for part in parts
        for table in part.metadata.sorted_tables
        if table.autoincrement_column is not None
        and table.dialect_options["sqlite"]["autoincrement"]
    ]


@dataclass(frozen=True)
class Watermark:
    store: str | None = None  # its id, which a backup shares
    restores: int = 0  # how many it has been through
    event: int = 0  # the newest
    time: float | None = None  # of that event
    ids: dict[str, int] = field(default_factory=dict)  # the last of each table
    revoked: list[str] = field(default_factory=list)  # tokens, by their digests

    @classmethod
    def of_store(cls, db: Reader, tables: Sequence[sa.Table]) -> "Watermark":
        state = db.one(_STATE)
        event, time = db.first(_LAST_EVENT) or (0, None)
        revoked = list(db.scalars(_REVOKED))
        return cls(state.id, state.restores, event, time, db.last_ids(tables), revoked)

    @classmethod
    def noted(cls, home: Home) -> "Watermark":
        with suppress(FileNotFoundError, ValueError, TypeError):
            return cls(**json.loads(home.progress.read_bytes()))
        return cls()

    def note(self, home: Home) -> None:
        publish(home.progress, json.dumps(vars(self))).close()

    def is_beyond(self, other: "Watermark") -> bool:
        return (self.restores, self.event) > (other.restores, other.event)


class Recorder:
    def __init__(self, store: Store, home: Home, parts: Sequence[Tables]) -> None:
        self._store, self._home, self._tables = store, home, numbered(parts)
        self._last: Watermark | None = None

    async def run(self) -> None:
        with self._store.signals.watch(events.TOPIC) as watch:
            while True:
                await watch.wait(None)
                await asyncio.sleep(EVERY)
                await self.record()

    async def record(self) -> None:
        """Never a step back, as there would be if the database were restored under a running node."""
        with suppress(OSError, Unavailable):
            now = await self._store.read(lambda db: Watermark.of_store(db, self._tables))
            if now != self._last and not (self._last and self._last.is_beyond(now)):
                await asyncio.to_thread(now.note, self._home)
                self._last = now
