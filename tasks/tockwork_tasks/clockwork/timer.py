"""The loop that fires schedules while this is the node to do so."""

import threading
import time
from collections.abc import Callable
from functools import partial

from tockwork_server import nodes
from tockwork_server.parts import Parts
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.clockwork import queries
from tockwork_tasks.clockwork.alarm import ringing
from tockwork_tasks.clockwork.firing import fire_due
from tockwork_tasks.clockwork.model import ORIGIN, TOPIC

JUMP = 1.0  # seconds by which the wall clock outruns the monotonic one when the machine sleeps
FROZEN = 5.0  # seconds without a tick, and with next to no CPU used


class Presence:
    """Since when this node has been firing without a break. Being busy is no break."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._lock = threading.Lock()  # the event loop and the writer both tick
        self._seen = self._read_clocks()
        self._since: float | None = None

    def tick(self) -> None:
        with self._lock:
            before, self._seen = self._seen, self._read_clocks()
            wall, elapsed, cpu = (now - was for now, was in zip(self._seen, before, strict=True))
            if self._since is None:
                return
            if wall - elapsed > JUMP or (elapsed > FROZEN and cpu < elapsed / 100):
                self._since = self._seen[0]
            self._since = min(self._since, self._seen[0])  # the clock may have stepped back

    def since(self, *, firing: bool) -> float | None:
        self.tick()
        with self._lock:
            self._since = (self._since or self._seen[0]) if firing else None
            return self._since

    def _read_clocks(self) -> tuple[float, float, float]:
        return self._clock(), time.monotonic(), time.process_time()


class Timer:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self.presence = Presence(hub.clock)
        self._up_since: float | None = None

    async def run(self) -> None:
        hub = self._hub
        if hub.transient:
            return

        self.presence.since(firing=True)  # until the first look says otherwise
        try:
            with (
                hub.store.signals.watch(TOPIC, nodes.TOPIC) as watch,
                ringing(hub.clock, ring=watch.wake, tick=self.presence.tick) as alarm,
            ):
                while True:
                    alarm.set(await self.fire_all_due())
                    await watch.wait(LOOK_AGAIN)
        except Exception:
            self.presence.since(firing=False)  # the disk is full, say, or the database is down
            raise

    async def fire_all_due(self) -> float | None:
        """Fire batch after batch, and say when the next schedule is due. Idle, it only reads."""
        store, executor = self._hub.store, self._hub.executor
        due, began = await store.read(self._look), self._hub.clock()
        try:
            while self._has_come(due):
                due = await store.write(partial(self._fire, began))
                if not _is_by(due, began):
                    executor.release(ORIGIN)
                if self._has_come(due):
                    # The calls that waited for that batch commit with this, not with the next one.
                    due = await store.write(self._look)
        finally:
            executor.release(ORIGIN)
        return due

    def _has_come(self, due: float | None) -> bool:
        return _is_by(due, self._hub.clock())

    def _look(self, db: Reader) -> float | None:
        return None if self._firing_since(db) is None else queries.earliest(db)

    def _fire(self, began: float, tx: Tx) -> float | None:
        """What was due when the firing `began` is all queued before any of it starts."""
        since = self._firing_since(tx)
        if since is None:
            return None
        fire_due(self._hub, tx, since)
        if _is_by(due := queries.earliest(tx), began):
            self._hub.executor.hold_back(ORIGIN)
        return due

    def _firing_since(self, db: Reader) -> float | None:
        node = self._hub.node
        if firing := node.fires(db):
            before, self._up_since = self._up_since, nodes.get(db, node.name).up_since
            if before not in (None, self._up_since):  # its lease lapsed between two looks
                self.presence.since(firing=False)
        return self.presence.since(firing=firing)


def _is_by(due: float | None, moment: float) -> bool:
    return due is not None and due <= moment
