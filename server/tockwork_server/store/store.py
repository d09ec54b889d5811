"""The store as the rest of the Hub uses it: read, write, wait."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import sqlalchemy as sa

from tockwork_server.errors import Refusal, Unavailable
from tockwork_server.store.database import READERS, outage
from tockwork_server.store.signals import Signals
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.store.urls import open_database
from tockwork_server.store.writer import Writer, each_in_turn

log = logging.getLogger(__name__)
T = TypeVar("T")
U = TypeVar("U")

LOOK_AGAIN = 5.0  # seconds, in case a signal was lost


class Store:
    def __init__(self, url: str | sa.URL, clock: Callable[[], float] = time.time) -> None:
        self.database = open_database(url)
        self.signals = Signals()
        self._clock = clock
        self._writer = Writer(self.database, self.signals, clock)
        self._readers = ThreadPoolExecutor(READERS, thread_name_prefix="reader")
        self._closed = False
        self.refusal: Callable[[], Refusal] | None = None  # of every write, on a standby

    async def read(self, query: Callable[[Reader], T]) -> T:
        self._require_open()
        return await asyncio.get_running_loop().run_in_executor(self._readers, self.read_now, query)

    async def write(self, operation: Callable[[Tx], T], *, concurrent: bool = False) -> T:
        """Run an operation and return once it is durable. If it raises, it has changed nothing.

        A `concurrent` one may overlap those of other nodes, so it locks the rows that it acts on.
        """
        result: T = await self.write_item(each_in_turn, operation, concurrent=concurrent)
        return result

    async def write_item(
        self, run: Callable[[Tx, list[U]], Sequence[T]], item: U, *, concurrent: bool = False
    ) -> T:
        """Like `write`, but `run` is called once for all the items that share a commit."""
        self._require_open()
        if self.refusal:
            raise self.refusal()
        result: T = await self._writer.submit(run, item, concurrent=concurrent)
        return result

    async def insist(self, operation: Callable[[Tx], T], *, concurrent: bool = False) -> T:
        """Like `write`, but wait out a full disk or a database that is down.

        A commit can succeed and its answer be lost, so the operation must be safe to repeat.
        """
        return await self.outlast(partial(self.write, operation, concurrent=concurrent))

    async def outlast(self, use: Callable[[], Awaitable[T]]) -> T:
        """Use the store again and again, until it is available."""
        while True:
            try:
                return await use()
            except Unavailable as error:
                self._require_open()
                log.warning("%s", error)
                await asyncio.sleep(1)

    async def hear_other_nodes(self) -> None:
        signals = self.signals
        await self.database.listen(
            lambda topics: signals.wake_all() if topics is None else signals.wake(topics)
        )

    async def wait(
        self,
        topic: str,
        look: Callable[[Reader], T],
        until: Callable[[T], bool],
        timeout: float | None = None,
    ) -> T:
        """Look after each signal on a topic until what is seen will do, or time runs out."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        with self.signals.watch(topic) as watch:
            while True:
                seen = await self.read(look)
                left = deadline - time.monotonic()
                if until(seen) or left <= 0:
                    return seen
                await watch.wait(min(left, LOOK_AGAIN))

    async def close(self) -> None:
        self._closed = True
        self.signals.wake_all()
        await self._writer.close()
        await asyncio.to_thread(self._readers.shutdown)
        self.database.close()

    def read_now(self, query: Callable[[Reader], T]) -> T:
        """Like `read`, for a thread that may block."""
        try:
            with self.database.reading() as connection:
                return query(Reader(self.database, connection, self._clock()))
        except sa.exc.DBAPIError as error:
            raise outage(error) or error from error

    def _require_open(self) -> None:
        if self._closed:
            raise Unavailable("The Hub is stopping. Try again when it is back.")
