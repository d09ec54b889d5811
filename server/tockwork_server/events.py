"""The stream of what happened, which pages and scripts follow."""

import asyncio
import json
from bisect import bisect_right
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server.store.store import LOOK_AGAIN, Store
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import events
from tockwork_server.times import iso

TOPIC = "events"
RESET = "reset"
BATCH = 500
REMEMBERED = 2000  # a follower that is further behind reads from the store
GATHER = 0.05  # seconds between reads, so that a run of commits costs one

# A row holds the events of one list, and has the id of the last.
_SPAN = sa.func.coalesce(events.c.span, 1)
_AFTER = sa.select(events).where(events.c.id > sa.bindparam("id")).order_by(events.c.id)
_SPANS_AFTER = _AFTER.with_only_columns(events.c.id, _SPAN)
_BETWEEN = _AFTER.where(events.c.id <= sa.bindparam("last"))
_OLDEST = sa.select(events.c.id - _SPAN + 1).order_by(events.c.id).limit(1)
_NEWEST = sa.select(sa.func.max(events.c.id))


def emit(tx: Tx, kind: str, **data: Any) -> None:
    """Record an event with its cause. `kind` is `NOUN.WHAT`, and `data` says which one, briefly."""
    emit_each(tx, kind, [data])


def emit_each(tx: Tx, kind: str, subjects: Iterable[dict[str, Any]]) -> None:
    if listed := list(subjects):
        data, span = (listed, len(listed)) if listed[1:] else (listed[0], None)
        tx.append(events, {"time": tx.now, "kind": kind, "data": data, "span": span})
        tx.signal(TOPIC)


class Event(NamedTuple):
    id: int
    kind: str
    json: str


def newest(db: Reader) -> int:
    return db.scalar(_NEWEST) or 0


def read_after(db: Reader, id: int) -> list[Event]:
    """The next events, or a `reset` that says where they go on if the store has lost that place."""
    first, last = db.scalar(_OLDEST) or 1, newest(db)
    if id < first - 1:
        return [_event(first - 1, db.now, RESET, {"reason": "pruned"})]
    if id > last:
        return [_event(last, db.now, RESET, {"reason": "unknown"})]
    return list(islice(_unpacked(_rows_of_a_batch(db, id), id), BATCH))


def _rows_of_a_batch(db: Reader, id: int) -> Sequence[Row]:
    last, count = id, 0
    for last, span in db.all(_SPANS_AFTER.limit(BATCH), {"id": id}):
        if (count := count + min(span, last - id)) >= BATCH:
            break
    return db.all(_BETWEEN, {"id": id, "last": last})


def _unpacked(rows: Sequence[Row], after: int) -> Iterator[Event]:
    for last, time, kind, data, span in rows:
        listed = data if span else [data]
        for id, each in enumerate(listed, last - len(listed) + 1):
            if id > after:
                yield _event(id, time, kind, each)


def _event(id: int, time: float, kind: str, data: Any) -> Event:
    return Event(id, kind, json.dumps({"id": id, "time": iso(time), "kind": kind, "data": data}))


class Feed:
    """Reads new events once for all who follow them, and only while someone does."""

    def __init__(self) -> None:
        self._tail: _Tail | None = None
        self._followers = 0

    async def follow(self, store: Store, after: int) -> AsyncGenerator[list[Event], None]:
        """Batches of the events after an id. One comes every few seconds, even if it is empty."""
        if self._tail is None or self._tail.reading.done():
            self._tail = _Tail(store)
        tail = self._tail
        self._followers += 1
        try:
            batch = await store.read(partial(read_after, id=after))
            while True:
                after = batch[-1].id if batch else after
                yield batch
                batch = await tail.after(after)
        finally:
            self._followers -= 1
            if not self._followers:
                self._tail.reading.cancel()
                self._tail = None


class _Tail:
    """The latest events, kept up to date."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._events: list[Event] = []
        self._floor: int | None = None  # every event after this id is in the list
        self._looked = asyncio.Event()
        self._error: Exception | None = None
        self.reading = asyncio.create_task(self._keep_reading())

    async def after(self, id: int) -> list[Event]:
        if self._error:
            raise self._error
        if self._floor is not None and id < self._floor:
            return await self._store.read(partial(read_after, id=id))
        if not self._at_hand(id):
            await self._looked.wait()
        return self._at_hand(id)

    def _at_hand(self, id: int) -> list[Event]:
        if self._floor is None or id < self._floor:
            return []
        start = bisect_right(self._events, id, key=lambda event: event.id)
        return self._events[start : start + BATCH]

    async def _keep_reading(self) -> None:
        try:
            with self._store.signals.watch(TOPIC) as watch:
                self._floor = await self._store.read(newest)
                while True:
                    if await self._read_more(self._floor) < BATCH:
                        await asyncio.sleep(GATHER)
                        await watch.wait(LOOK_AGAIN)
        except Exception as error:
            self._error = error
            self._looked.set()

    async def _read_more(self, floor: int) -> int:
        last = self._events[-1].id if self._events else floor
        batch = await self._store.read(partial(read_after, id=last))
        self._events += batch
        if (excess := len(self._events) - REMEMBERED) > 0:
            self._floor = self._events[excess - 1].id
            del self._events[:excess]
        self._looked.set()
        self._looked.clear()
        return len(batch)
