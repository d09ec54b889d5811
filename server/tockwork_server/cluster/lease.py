"""Heartbeats, on PostgreSQL. With each, a node renews its lease and looks at the others'.

Every time here is the database's.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import sqlalchemy as sa

from tockwork_server import nodes
from tockwork_server.cluster import orphans
from tockwork_server.errors import Unavailable
from tockwork_server.jobs import lifecycle
from tockwork_server.nodes import NodeRow
from tockwork_server.notices import inbox
from tockwork_server.store.database import WRITE_LOCK
from tockwork_server.store.transaction import Tx

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

log = logging.getLogger(__name__)

BEATS = 6  # in one lease
OUTAGE = 0.75  # of a lease: if no node was heard for this long, the database is to blame

# PostgreSQL itself cuts off a writer that freezes between two statements. One that freezes inside a
# statement, or in a pipeline of them, counts as active, and only another node can end it.
_CUT_FROZEN_WRITER = sa.text(
    f"""SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND datname = current_database()
    AND (classid::bigint << 32 | objid::bigint) = {WRITE_LOCK}
    AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
    AND query_start < clock_timestamp() - interval '4 seconds'"""
).columns()


def is_prompt(node: NodeRow, now: float) -> bool:
    """Whether it has missed no heartbeat, so that work can be left to it."""
    return bool(now - (node.heard or 0) < 2 * node.settings["lease"] / BEATS)


class Lease:
    def __init__(self, hub: "Hub") -> None:
        self._hub = hub
        self._expires = 0.0

    @property
    def is_held(self) -> bool:
        """False after a freeze or a cut, until the next heartbeat has told what became of us."""
        hub = self._hub
        return hub.store.database.is_sqlite or hub.clock.of_database() < self._expires

    async def run(self) -> None:
        was_reached = True
        while True:
            try:
                await self._beat_despite_frozen_writers()
                if not was_reached:
                    log.warning("The database answers again.")
                was_reached = True
            except Unavailable as error:
                if was_reached:
                    log.warning("%s", error)
                was_reached = False
            pause = self._hub.node.settings["lease"] / BEATS
            await asyncio.sleep(pause if was_reached else min(pause, 0.5))

    async def _beat_despite_frozen_writers(self) -> None:
        store = self._hub.store
        beat = asyncio.ensure_future(store.write(self._beat))
        try:
            while not (await asyncio.wait([beat], timeout=1))[0]:
                with suppress(Unavailable, sa.exc.ProgrammingError):  # another role's, perhaps
                    await store.read(lambda db: db.all(_CUT_FROZEN_WRITER))
            self._expires = beat.result()
        finally:
            beat.cancel()

    def _beat(self, tx: Tx) -> float:
        hub = self._hub
        now, known = hub.clock.align(tx), nodes.read_all(tx)
        own = hub.node.own_row(known)
        if own is None:
            tx.signal(nodes.TOPIC)
            return 0
        lease: float = own.settings["lease"]
        others = [node for node in known if node is not own and node.expires is not None]
        if now - max(node.heard or 0 for node in known) > OUTAGE * lease:
            _excuse(tx, others, now)
        else:
            for node in others:
                self._judge(tx, node, now)
        readings = hub.node.readings
        nodes.change_quietly(tx, own.name, heard=now, expires=now + lease, readings=readings)
        if own.state == "down":
            state = "stopping" if own.stop or hub.stop_asked.is_set() else "up"
            nodes.change(tx, own.name, state=state, up_since=now)
            tx.signal(lifecycle.TOPIC)
        return now + lease

    def _judge(self, tx: Tx, node: NodeRow, now: float) -> None:
        if now < (node.expires or 0):
            return
        if node.is_silent:
            nodes.change(tx, node.name, expires=None)
            orphans.lose_to_silence(self._hub, tx, node)
            return
        patience = node.settings["lost_after"]
        nodes.change(tx, node.name, state="down", expires=(node.heard or now) + patience)
        orphans.free_tasks(self._hub, tx, node.name)
        message = (
            f"The node {node.name!r} has gone silent. The jobs that it was running become lost "
            f"unless it is back within {patience:g} s."
        )
        inbox.post(self._hub, tx, inbox.Notice("node.silent", node.name, message))


def _excuse(tx: Tx, others: Sequence[NodeRow], now: float) -> None:
    """Give each a whole lease in which to come back."""
    for node in others:
        expires = max(node.expires or 0, now + node.settings["lease"])
        nodes.change_quietly(tx, node.name, expires=expires)
