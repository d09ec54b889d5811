"""The service that notices a large step back: the store has events that lie far ahead.

So it does not matter which node wrote them, nor whether the Hub ran when the clock was set.
"""

import asyncio
import math
import time

import sqlalchemy as sa

from tockwork_server import events, tables
from tockwork_server.clock_steps import LARGE, Correction
from tockwork_server.jobs import lifecycle
from tockwork_server.notices import deliveries
from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso

EVERY = 2.0  # seconds
RECENT = 10_000  # events that a start looks back at
CORRECTED = "clock.corrected"
SLACK = 60  # seconds
ZONES = 26 * 3600  # by which a clock that was set in the wrong time zone can be off

_e = tables.events.c
_LATEST_TIME = sa.select(sa.func.max(_e.time)).where(_e.id > sa.bindparam("after"))


class ClockWatch:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._seen: int | None = None  # the id of an event
        self._latest = -math.inf  # the time of any event up to that
        self._offset = hub.clock() - time.monotonic()
        self._leapt_to = -math.inf  # where the last leap that it saw has ended
        self._correcting = asyncio.Lock()  # two in one commit would each shift the waits

    async def run(self) -> None:
        while True:
            await self.look()
            await asyncio.sleep(EVERY)

    async def look(self) -> None:
        hub = self._hub
        self._seen, latest = await hub.store.read(self._read_events)
        self._latest, now = max(self._latest, latest), hub.clock()
        before, self._offset = self._offset, now - time.monotonic()
        if self._offset - before > LARGE:
            self._leapt_to = now
        async with self._correcting:
            if self._latest > now + LARGE and await hub.store.write(self._correct):
                self._latest = self._leapt_to = -math.inf

    def _read_events(self, db: Reader) -> tuple[int, float]:
        newest = events.newest(db)
        after = newest - RECENT if self._seen is None else self._seen
        return newest, db.scalar(_LATEST_TIME, {"after": after}) or -math.inf

    def _correct(self, tx: Tx) -> bool:
        """False while this node has yet to learn the database's time."""
        hub = self._hub
        if hub.clock.follows_database:
            hub.clock.align(tx)
            if abs(hub.clock() - tx.now) > SLACK:
                return False
        if correction := self._find(tx):
            _shift_waits(tx, correction)
            for namespace in hub.service(Registry).namespaces:
                if namespace.on_clock:
                    namespace.on_clock(hub, tx, correction)
            events.emit(tx, CORRECTED)
            hub.inbox.post(tx, _notice(correction))
        return True

    def _find(self, db: Reader) -> Correction | None:
        since = db.scalar(sa.select(sa.func.max(_e.id)).where(_e.kind == CORRECTED)) or 0
        span = sa.select(sa.func.min(_e.id), sa.func.min(_e.time), sa.func.max(_e.time))
        id, first, last = db.one(span.where(_e.id > since, _e.time > db.now + SLACK))
        if id is None or last <= db.now + LARGE:
            return None
        has_a_past = db.first(sa.select(_e.id).where(_e.id < id).limit(1)) is not None
        gap = LARGE if self._leapt_to > db.now else ZONES
        return Correction(first, last, db.now, has_a_past and first > db.now + gap)


def _shift_waits(tx: Tx, correction: Correction) -> None:
    jobs, sends = tables.jobs.c, tables.deliveries.c
    correction.shift(tx, jobs.not_before, jobs.attempt > 0)
    for column in (sends.due, sends.planned, tables.nodes.c.heard, tables.nodes.c.expires):
        correction.shift(tx, column)
    tx.signal_each([lifecycle.TOPIC, deliveries.TOPIC])


def _notice(correction: Correction) -> Notice:
    message = (
        f"The clock was set back, from {iso(correction.last)} to {iso(correction.now)}. Schedules "
        "and retries go on from the new time, and a time that ran early runs again when it comes."
    )
    return Notice(CORRECTED, "clock", message)
