"""Wake-ups after a commit, on this node and, through LISTEN/NOTIFY, on the others.

A signal carries no data and may be lost, so whoever watches one also looks for itself now and then.
"""

import asyncio
import logging
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from tockwork_server.store.database import Database
from tockwork_server.store.transaction import Tx

log = logging.getLogger(__name__)

CHANNEL = "tockwork"
PAYLOAD_BYTES = 7000  # NOTIFY takes fewer than 8,000
_NOTIFY = sa.select(sa.func.pg_notify(CHANNEL, sa.bindparam("payload")))


class Watch:
    """Remembers a signal from the moment that the watch began, so none slips between looks."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def wake(self) -> None:
        self._event.set()

    async def wait(self, seconds: float) -> None:
        """Return at the next signal, or after this long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        self._event.clear()


class Signals:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._sender = uuid.uuid4().hex
        self._watches: dict[str, set[Watch]] = {}

    @contextmanager
    def watch(self, *topics: str) -> Iterator[Watch]:
        watch = Watch()
        for topic in topics:
            self._watches.setdefault(topic, set()).add(watch)
        try:
            yield watch
        finally:
            for topic in set(topics):
                self._watches[topic].remove(watch)
                if not self._watches[topic]:
                    del self._watches[topic]

    def wake(self, topics: Iterable[str]) -> None:
        for topic in topics:
            for watch in self._watches.get(topic, ()):
                watch.wake()

    def wake_all(self) -> None:
        self.wake(self._watches)

    def tell_other_nodes(self, tx: Tx) -> None:
        if self._database.is_sqlite or not (tx.topics and tx.may_be_heard):
            return
        payloads = [self._sender]
        for topic in {topic for topic, _ in tx.topics}:
            if len(payloads[-1].encode()) + len(topic.encode()) > PAYLOAD_BYTES:
                payloads.append(self._sender)
            payloads[-1] += f"\n{topic}"
        for payload in payloads:
            tx.first(_NOTIFY, {"payload": payload})

    async def hear_other_nodes(self) -> None:
        import psycopg  # slow to import, and of no use on SQLite

        url = self._database.url.set(drivername="postgresql").render_as_string(hide_password=False)
        while True:
            try:
                async with await psycopg.AsyncConnection.connect(url, autocommit=True) as listener:
                    await listener.execute(f"LISTEN {CHANNEL}")
                    self.wake_all()
                    async for notice in listener.notifies():
                        sender, *topics = notice.payload.split("\n")
                        if sender != self._sender:
                            self.wake(topics)
            except psycopg.Error as error:
                log.debug("Not listening to the other nodes: %s", error)
                await asyncio.sleep(0.5)
