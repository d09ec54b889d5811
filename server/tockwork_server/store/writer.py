"""The one thread of a node that writes. It commits together whatever has queued up.

The first try of a group makes no savepoints, and overlaps other nodes if its operations allow. If
anything goes wrong, a deadlock included, the group runs again exclusively and *carefully*: one
operation at a time, each in a savepoint.
"""

import asyncio
import logging
import queue
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from tockwork_server.store.bulk import Rows
from tockwork_server.store.database import Database, outage
from tockwork_server.store.signals import Signals
from tockwork_server.store.transaction import Redo, Tx

log = logging.getLogger(__name__)

LARGEST_GROUP = 256

OnList = Callable[[Tx, list[Any]], Sequence[Any]]  # gives a result for each item


@dataclass(slots=True)
class _Request:
    run: OnList
    item: Any
    is_concurrent: bool = False
    answer: asyncio.Future[Any] | None = None
    result: Any = None
    error: Exception | None = None


def each_in_turn(tx: Tx, operations: list[Callable[[Tx], Any]]) -> list[Any]:
    return [operation(tx) for operation in operations]


class Writer:
    def __init__(self, database: Database, signals: Signals, clock: Callable[[], float]) -> None:
        self._database = database
        self._signals = signals
        self._clock = clock
        self._queue: queue.SimpleQueue[_Request | None] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        # A commit that got no answer may still be under way. An exclusive transaction waits for it.
        self._is_in_doubt = False

    def submit(self, run: OnList, item: Any, *, concurrent: bool) -> asyncio.Future[Any]:
        loop = asyncio.get_running_loop()
        if self._thread is None:
            self._thread = threading.Thread(None, self._work, "writer", [loop], daemon=True)
            self._thread.start()
        answer = loop.create_future()
        self._queue.put(_Request(run, item, concurrent, answer))
        return answer

    async def close(self) -> None:
        """Commit what is queued, then end the thread."""
        if self._thread:
            self._queue.put(None)
            await asyncio.to_thread(self._thread.join)

    def _work(self, loop: asyncio.AbstractEventLoop) -> None:
        while first := self._queue.get():
            group = [first]
            loop.call_soon_threadsafe(self._answer, group, self._commit(group))

    def _gather(self, group: list[_Request]) -> bool:
        """Add what has queued up, and say whether the group must now exclude other writers."""
        while len(group) < LARGEST_GROUP and not self._queue.empty():
            if (request := self._queue.get()) is None:
                self._queue.put(None)
                break
            group.append(request)
        return not all(request.is_concurrent for request in group)

    def _commit(self, group: list[_Request]) -> Tx | None:
        must_exclude = self._gather(group) or self._is_in_doubt
        exclusive, careful = self._database.is_exclusive(wanted=must_exclude), False
        while True:
            try:
                return self._transact(group, exclusive=exclusive, careful=careful)
            except (Redo, Exception) as error:
                cause = (error.__cause__ or error) if isinstance(error, Redo) else error
                if isinstance(cause, Exception) and (careful or outage(cause)):
                    for request in group:
                        request.error = outage(cause) or cause
                    self._is_in_doubt |= outage(cause) is not None
                    return None
                exclusive, careful = True, error.careful if isinstance(error, Redo) else True

    def _transact(self, group: list[_Request], *, exclusive: bool, careful: bool) -> Tx:
        database = self._database
        with database.begun(exclusive=exclusive) as connection:
            self._is_in_doubt = False
            tx = Tx(database, connection, self._clock(), exclusive=exclusive, careful=careful)
            if self._gather(group):  # on a far database, much arrives while a transaction begins
                tx.exclude_others()
            for alike in [[request] for request in group] if careful else _merged(group):
                self._apply(tx, alike)
            while tx.deferred:
                self._apply(tx, [deferred := _Request(each_in_turn, tx.deferred.pop(0))])
                if deferred.error:
                    log.error("A deferred operation failed", exc_info=deferred.error)
            topics = set(tx.topics) if tx.has_listeners else ()
            database.commit(connection, _take_appended(tx), topics)
        return tx

    def _apply(self, tx: Tx, alike: list[_Request]) -> None:
        tx.now, writes = self._clock(), tx.writes
        try:
            with tx.savepoint() if tx.is_careful else tx.effects_undone_on_error():
                results = alike[0].run(tx, [request.item for request in alike])
                for table, rows in _take_appended(tx).items() if tx.is_careful else ():
                    tx.insert(table, rows)
        except Exception as error:
            # With no savepoint, an operation that failed after it wrote spoils the transaction.
            is_lone_refusal = len(alike) == 1 and not isinstance(error, sa.exc.DBAPIError)
            if outage(error) or not (tx.is_careful or (is_lone_refusal and tx.writes == writes)):
                raise
            alike[0].error = error
        else:
            for request, result in zip(alike, results, strict=True):
                request.result, request.error = result, None

    def _answer(self, group: list[_Request], tx: Tx | None) -> None:
        if tx:
            for callback in tx.callbacks:
                try:
                    callback()
                except Exception:
                    log.exception("An effect of a commit failed")
            self._signals.wake(tx.own_topics)
        for request in group:
            if request.answer is None or request.answer.cancelled():
                continue
            if isinstance(request.error, StopIteration):  # which a future will not take
                request.answer.set_exception(RuntimeError(request.error))
            elif request.error:
                request.answer.set_exception(request.error)
            else:
                request.answer.set_result(request.result)


def _merged(group: list[_Request]) -> list[list[_Request]]:
    """Requests for one function on lists become one call, in the place of the first."""
    calls: dict[object, list[_Request]] = {}
    for request in group:
        key = id(request) if request.run is each_in_turn else request.run
        calls.setdefault(key, []).append(request)
    return list(calls.values())


def _take_appended(tx: Tx) -> Mapping[sa.Table, Rows]:
    by_table: dict[sa.Table, list[Mapping[str, Any]]] = defaultdict(list)
    for table, rows in tx.appended:
        by_table[table] += rows
    tx.appended.clear()
    return {table: rows for table, rows in by_table.items() if rows}
