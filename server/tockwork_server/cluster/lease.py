"""Heartbeats, on PostgreSQL. With each, a node renews its lease and looks at the others'.

Every time here is the database's.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import sqlalchemy as sa

from tockwork_server import nodes
from tockwork_server.advice import Action
from tockwork_server.background import Loop
from tockwork_server.cluster import store_note
from tockwork_server.cluster.clock import Clock
from tockwork_server.cluster.node import Node
from tockwork_server.cluster.standby import FolderInUse
from tockwork_server.errors import Conflict, Unavailable
from tockwork_server.nodes import NodeRow
from tockwork_server.notices.inbox import Inbox, Notice
from tockwork_server.shared_settings import SharedSettings
from tockwork_server.store.migrate import Tables
from tockwork_server.store.transaction import Reader, Tx

log = logging.getLogger(__name__)

BEATS = 6  # in one lease
OUTAGE = 0.75  # of a lease: if no node was heard for this long, the database is to blame
LONG_WAIT = 10  # seconds

_HELD_UP = (
    f"Writes have waited for {LONG_WAIT} s. If a node with another database role is frozen, end it, "
    "or grant this node's role pg_read_all_stats and pg_signal_backend."
)


def is_prompt(node: NodeRow, now: float) -> bool:
    """Whether it has missed no heartbeat, so that work can be left to it."""
    return bool(now - (node.heard or 0) < 2 * node.settings["lease"] / BEATS)


@dataclass(eq=False)
class LeasedNode(Node):
    """One of any number of nodes that share a store."""

    _clock: Clock
    _inbox: Inbox
    _shared: SharedSettings
    _expires: float = 0.0

    is_alone = False

    @property
    def holds_lease(self) -> bool:
        return self._clock.of_database() < self._expires

    @property
    def may_have_standby(self) -> bool:
        return self._home.standby.exists()

    def peers(self, db: Reader) -> Sequence[NodeRow]:
        now = self._clock.of_database()
        others = (node for node in nodes.read_all(db) if node.id != self.id)
        return [node for node in others if node.shares_work and is_prompt(node, now)]

    def heir_of(self, name: str | None) -> str | None:
        return name

    def owner_of(self, name: str) -> str:
        return f"{super().owner_of(name)}@{name}"

    def to_ask_for(self, name: str | None) -> str | None:
        return name

    def is_own_folder(self, marker: str) -> bool:
        return marker == self._home.marker()

    @property
    def fixed_root(self) -> str | None:
        return str(self._home.root)

    def require_own_folder(self) -> None:
        if self.read_only and not store_note.is_noted(self._home, self._store.database.url):
            raise FolderInUse(self._home, "Its store is another, so this node cannot stand by.")

    async def prepare_store(self, tables: Sequence[Tables]) -> None:
        await super().prepare_store(tables)
        store_note.note(self._home, self._store.database.url)
        await self._store.read(self._clock.align)

    async def meet_peers(self) -> None:
        await self._shared.exchange()

    def leave(self, tx: Tx) -> None:
        if self.is_known(tx):
            super().leave(tx)
            self._orphans.free_tasks(tx, self.name)

    def loops(self) -> list[Loop]:
        return [*super().loops(), self._keep_lease, self._shared.run]

    def _require_usable_database(self) -> None:
        super()._require_usable_database()
        store_note.require_own(self._home, self._store.database)

    def _take_place(self, tx: Tx, known: Sequence[NodeRow], folder: str) -> NodeRow:
        now = self._clock.align(tx)
        for node in known:
            if node.state == "down" or (node.expires or 0) < now or node.folder == folder:
                continue
            if node.name == self.name:
                raise Conflict(
                    f"A node named {self.name!r} is running already, on {node.host}. Give this one "
                    "another name with --node. If that one has just died, try again in "
                    f"{node.settings['lease']:g} s.",
                    field="node",
                )
            self._tenure.require_room_beside(node.name, node.url)
        return self.as_row(now)._replace(heard=now, expires=now + self.settings["lease"])

    async def _keep_lease(self) -> None:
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
            pause = self.settings["lease"] / BEATS
            await asyncio.sleep(pause if was_reached else min(pause, 0.5))

    async def _beat_despite_frozen_writers(self) -> None:
        store = self._store
        beat = asyncio.ensure_future(store.write(self._beat, concurrent=True))
        try:
            for waited in count(1):
                if (await asyncio.wait([beat], timeout=1))[0]:
                    break
                if waited == LONG_WAIT:
                    log.warning(_HELD_UP)
                with suppress(Unavailable, sa.exc.ProgrammingError):  # another role's, perhaps
                    await store.read(lambda db: store.database.cut_frozen_writers(db.connection))
            self._expires = beat.result()
        finally:
            beat.cancel()

    def _beat(self, tx: Tx) -> float:
        now, known = self._clock.align(tx), nodes.read_all(tx)
        own = self.own_row(known)
        if own is None:
            tx.signal(nodes.TOPIC)
            return 0
        lease: float = own.settings["lease"]
        others = [node for node in known if node is not own and node.expires is not None]
        if now - max(node.heard or 0 for node in known) > OUTAGE * lease:
            tx.exclude_others()
            _excuse(tx, others, now)
        else:
            for node in others:
                self._judge(tx, node, now)
        nodes.change_quietly(tx, own.name, heard=now, expires=now + lease, readings=self.readings)
        if own.state == "down":
            tx.exclude_others()
            state = "stopping" if own.stop or self._shutdown.asked.is_set() else "up"
            nodes.change(tx, own.name, state=state, up_since=now)
        return now + lease

    def _judge(self, tx: Tx, node: NodeRow, now: float) -> None:
        if now < (node.expires or 0):
            return
        tx.exclude_others()
        if node.is_silent:
            nodes.change(tx, node.name, expires=None)
            self._orphans.lose_to_silence(tx, node)
            return
        patience = node.settings["lost_after"]
        nodes.change(tx, node.name, state="down", expires=(node.heard or now) + patience)
        self._orphans.free_tasks(tx, node.name)
        message = (
            f"The node {node.name!r} has gone silent. The jobs that it was running become lost "
            f"unless it is back within {patience:g} s."
        )
        actions = [Action("List the nodes", "node.list")]
        self._inbox.post(tx, Notice("node.silent", node.name, message, actions=actions))


def _excuse(tx: Tx, others: Sequence[NodeRow], now: float) -> None:
    """Give each a whole lease in which to come back."""
    for node in others:
        expires = max(node.expires or 0, now + node.settings["lease"])
        nodes.change_quietly(tx, node.name, expires=expires)
