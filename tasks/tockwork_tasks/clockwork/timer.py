"""The loop that fires schedules while this is the node to do so."""

import threading
import time
from collections.abc import Callable
from functools import partial

from tockwork_server import nodes
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.clockwork import clock_steps, queries
from tockwork_tasks.clockwork.alarm import ringing
from tockwork_tasks.clockwork.firing import fire_due
from tockwork_tasks.clockwork.model import TOPIC

JUMP = 1.0  # seconds by which the wall clock outruns the monotonic one when the machine sleeps
FROZEN = 5.0  # seconds without a tick, and with next to no CPU used


class Uptime:
    """Since when this node has been firing without a break. Being busy is no break."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._lock = threading.Lock()  # the scheduler, the readers and the writer all tick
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
        self.uptime = Uptime(hub.clock)
        self._up_since: float | None = None
        self._last_break: float | None = None  # after which the clock has been looked at

    async def run(self) -> None:
        hub = self._hub
        self.uptime.since(firing=True)  # until the first look says otherwise
        try:
            with (
                hub.store.signals.watch(TOPIC, nodes.TOPIC) as watch,
                ringing(partial(hub.store.read_now, self._look), hub.clock, watch.wake) as reread,
            ):
                while True:
                    await self.fire_all_due()
                    reread()
                    await watch.wait(None)
        except Exception:
            self.uptime.since(firing=False)  # the disk is full, say, or the database is down
            raise

    async def fire_all_due(self) -> None:
        """Fire batch after batch. Idle, it only reads."""
        store = self._hub.store
        due = await store.read(self._look)
        while due is not None and due <= self._hub.clock():
            due = await store.write(self._fire, concurrent=True)

    def _look(self, db: Reader) -> float | None:
        return None if self._firing_since(db) is None else queries.earliest(db)

    def _fire(self, tx: Tx) -> float | None:
        if (since := self._firing_since(tx)) is None:
            return None
        if since != self._last_break:
            clock_steps.pass_over_what_has_run(tx)
            tx.after_commit(partial(setattr, self, "_last_break", since))
        fire_due(self._hub, tx, since)
        return queries.earliest(tx)

    def _firing_since(self, db: Reader) -> float | None:
        node = self._hub.node
        if firing := node.fires(db):
            before, self._up_since = self._up_since, nodes.get(db, node.name).up_since
            if before not in (None, self._up_since):  # its lease lapsed between two looks
                self.uptime.since(firing=False)
        return self.uptime.since(firing=firing)
