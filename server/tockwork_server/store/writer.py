"""The one thread that writes. It commits together whatever has queued up."""

import asyncio
import logging
import queue
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from tockwork_server.store import bulk
from tockwork_server.store.database import Database, outage
from tockwork_server.store.signals import Signals
from tockwork_server.store.transaction import Tx

log = logging.getLogger(__name__)

LARGEST_GROUP = 256


@dataclass(slots=True)
class _Operation:
    run: Callable[[Tx], Any]
    answer: asyncio.Future[Any] | None = None
    result: Any = None
    error: Exception | None = None


class Writer:
    def __init__(self, database: Database, signals: Signals, clock: Callable[[], float]) -> None:
        self._database = database
        self._signals = signals
        self._clock = clock
        self._loop = asyncio.get_running_loop()
        self._queue: queue.SimpleQueue[_Operation | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="writer", daemon=True)
        self._thread.start()

    def submit(self, operation: Callable[[Tx], Any]) -> asyncio.Future[Any]:
        answer = self._loop.create_future()
        self._queue.put(_Operation(operation, answer))
        return answer

    async def close(self) -> None:
        """Commit what is queued, then end the thread."""
        self._queue.put(None)
        await asyncio.to_thread(self._thread.join)

    def _work(self) -> None:
        while True:
            taken = [self._queue.get()]
            while len(taken) < LARGEST_GROUP and not self._queue.empty():
                taken.append(self._queue.get())
            if group := [operation for operation in taken if operation]:
                self._loop.call_soon_threadsafe(self._answer, group, self._commit(group))
            if len(group) < len(taken):
                return

    def _commit(self, group: list[_Operation]) -> Tx | None:
        try:
            try:
                return self._transact(group, careful=False)
            except Exception as error:
                if outage(error):
                    raise
                # Savepoints halve the rate, so they are used only once a group has failed.
                return self._transact(group, careful=True)
        except Exception as error:
            for operation in group:
                operation.error = outage(error) or error
            return None

    def _transact(self, group: list[_Operation], *, careful: bool) -> Tx:
        with self._database.writing() as connection:
            tx = Tx(connection, self._clock())
            for operation in group:
                self._apply(tx, operation, careful=careful)
            while tx.deferred:
                deferred = _Operation(tx.deferred.pop(0))
                self._apply(tx, deferred, careful=careful)
                if deferred.error:
                    log.error("A deferred operation failed", exc_info=deferred.error)
            _insert_appended(tx)
            self._signals.tell_other_nodes(tx)
        return tx

    def _apply(self, tx: Tx, operation: _Operation, *, careful: bool) -> None:
        tx.now = self._clock()
        writes = tx.writes
        operation.error = None
        try:
            with tx.savepoint() if careful else tx.effects_undone_on_error():
                operation.result = operation.run(tx)
                if careful:
                    _insert_appended(tx)
        except Exception as error:
            # With no savepoint, an operation that failed after it wrote spoils the transaction.
            spoiled = not careful and (tx.writes > writes or isinstance(error, sa.exc.DBAPIError))
            if spoiled or outage(error):
                raise
            operation.error = error

    def _answer(self, group: list[_Operation], tx: Tx | None) -> None:
        if tx:
            for callback in tx.callbacks:
                try:
                    callback()
                except Exception:
                    log.exception("An effect of a commit failed")
            self._signals.wake({topic for topic, here in tx.topics if here})
        for operation in group:
            if operation.answer is None or operation.answer.cancelled():
                continue
            if isinstance(operation.error, StopIteration):  # which a future will not take
                operation.answer.set_exception(RuntimeError(operation.error))
            elif operation.error:
                operation.answer.set_exception(operation.error)
            else:
                operation.answer.set_result(operation.result)


def _insert_appended(tx: Tx) -> None:
    tx.flush()
    by_table = defaultdict(list)
    for table, row in tx.appended:
        by_table[table].append(row)
    tx.appended.clear()
    bulk.insert_into_each(tx.connection, by_table)
