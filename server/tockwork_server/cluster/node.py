"""This node, and its row in the table of nodes."""

import asyncio
import re
import socket
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from tockwork_server import nodes, tenure
from tockwork_server.background import Loop, Shutdown
from tockwork_server.cluster import readings, store_note
from tockwork_server.cluster.orphans import Orphans
from tockwork_server.cluster.standby import Takeover
from tockwork_server.errors import Conflict, Invalid, quoted
from tockwork_server.jobs import lifecycle
from tockwork_server.nodes import NodeRow, Readings
from tockwork_server.runners.machine import Machine
from tockwork_server.store.database import explaining_outages
from tockwork_server.store.migrate import Tables, migrate
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tokens import OWNER


def node_name(given: str | None) -> str:
    if given and not re.fullmatch(r"\w[\w.-]{0,199}", given, re.ASCII):
        raise Invalid(
            f"{quoted(given)} cannot name a node. As in a computer's name, use up to 200 of "
            "A to Z, a to z, digits and _ . -, and do not begin with . or -.",
            field="node",
        )
    return given or socket.gethostname()


@dataclass(eq=False)
class Node:
    """The node of a store that has one writer, which holds the base folder's lock. See `LeasedNode`."""

    name: str
    _tenure: tenure.Tenure
    _machine: Machine
    _job_types: Collection[str]
    _orphans: Orphans
    _shutdown: Shutdown

    is_alone = True  # no other node can be up, so work that only they would need may be spared

    def __post_init__(self) -> None:
        self.id = uuid.uuid4().hex
        self.url: str | None = None
        self.read_only = False  # true while it stands by for another node on its base folder
        self.took_over: Takeover | None = None
        self.has_joined = False
        self.readings = readings.take()
        machine = self._machine
        self._home, self._store, self._settings = machine.home, machine.store, machine.settings

    @property
    def settings(self) -> dict[str, Any]:
        return self._settings.node

    @property
    def strain(self) -> str | None:
        return readings.strain(self.readings, self.settings)

    @property
    def slots(self) -> int:
        return 0 if self.strain else int(self.settings["slots"])

    @property
    def holds_lease(self) -> bool:
        """False after a freeze or a cut, until the next heartbeat has told what became of the node."""
        return True

    @property
    def may_have_standby(self) -> bool:
        """One that listens to the database for its signals, though it is in no table."""
        return False

    def peers(self, db: Reader) -> Sequence[NodeRow]:
        """The other nodes that jobs can be left to."""
        return ()

    def readings_of(self, node: NodeRow) -> Readings:
        """Readings a few seconds old. With no heartbeats, a row has only those of the node's start."""
        is_here = node.id == self.id or node.heard is None
        return self.readings if is_here and node.state != "down" else node.readings

    def own_row(self, known: Sequence[NodeRow]) -> NodeRow | None:
        """None on a standby, and on a node that was given up or whose name another has taken."""
        return next((node for node in known if node.id == self.id), None)

    def is_known(self, db: Reader) -> bool:
        return self.own_row(nodes.read_all(db)) is not None

    def fires(self, db: Reader) -> bool:
        """Whether this is the node that fires stored schedules. In a write, this is the fence."""
        return self.holds(nodes.read_all(db), "run_schedules")

    def holds(self, known: Sequence[NodeRow], setting: str) -> bool:
        holder = nodes.holder(known, setting)
        return holder is not None and holder.id == self.id

    def as_row(self, now: float, state: str = "up") -> NodeRow:
        return NodeRow(
            name=self.name,
            id=self.id,
            state=state,
            host=socket.gethostname(),
            url=self.url,
            folder="",
            transient=tenure.as_flag(self._tenure),
            started=now,
            up_since=now,
            heard=None,
            expires=None,
            overrides=self._settings.overrides,
            stop=None,
            condemned=None,
            readings=self.readings,
            **self._offer(),
        )

    def require_own_folder(self) -> None:
        """Refuse a base folder whose store is another."""
        store_note.require_sqlite(self._home)

    async def prepare_store(self, tables: Sequence[Tables]) -> None:
        with explaining_outages():
            await asyncio.to_thread(self._require_usable_database)
            await asyncio.to_thread(migrate, self._store.database, tables)

    async def meet_peers(self) -> None:
        """Learn what must be known of the other nodes before any job is touched."""

    def join(self, tx: Tx, folder: str) -> None:
        known = nodes.read_all(tx)
        earlier = next((node for node in known if node.name == self.name), None)
        self._settings.override(earlier.overrides if earlier else {})
        row = self._take_place(tx, known, folder)
        nodes.put(tx, row._replace(folder=folder, condemned=earlier.condemned if earlier else None))
        for node in known:
            replaces, same_folder = self.replaces(node.name), node.folder == folder
            self._orphans.inherit(tx, node, self.name, replaces=replaces, same_folder=same_folder)
        tx.after_commit(lambda: setattr(self, "has_joined", True))

    def heir_of(self, name: str | None) -> str | None:
        """The node that now does the work of the one that had this name."""
        return self.name

    def replaces(self, name: str | None) -> bool:
        return self.heir_of(name) == self.name

    def owns(self, name: str | None, id: str | None) -> bool:
        """Whether work that was given to that start of that node is this one's."""
        return self._tenure.owns(by_id=id == self.id, by_name=self.replaces(name))

    def leaves_alone(self, name: str | None, id: str | None) -> bool:
        """Whether such work waits for a later start of this node."""
        return self.replaces(name) and not self.owns(name, id)

    def owner_of(self, name: str) -> str:
        """The name of the token in the named node's base folder."""
        return OWNER

    def to_ask_for(self, name: str | None) -> str | None:
        """The `node` of a job that belongs on the named one. Those of a base folder take turns."""
        return None

    def is_own_folder(self, marker: str) -> bool:
        """The store lies in the base folder, so each marker in it was once this folder's."""
        return True

    @property
    def fixed_root(self) -> str | None:
        """Where other nodes are to look for this base folder. With none, it may be moved."""
        return None

    def begin_to_stop(self, tx: Tx) -> None:
        """Give up the roles, and the jobs that were left to this node."""
        if (row := self.own_row(nodes.read_all(tx))) and row.state == "up":
            nodes.change(tx, self.name, state="stopping")

    def leave(self, tx: Tx) -> None:
        if self.is_known(tx):
            nodes.change(tx, self.name, state="down", expires=None)

    def override(self, tx: Tx, name: str, overrides: dict[str, Any]) -> None:
        """Store a node's own settings. On this node they hold from the commit on."""
        nodes.change(tx, name, overrides=overrides)
        if name == self.name:
            tx.after_commit(lambda: self._take(overrides))

    def loops(self) -> list[Loop]:
        return [self._keep_row_true]

    def _require_usable_database(self) -> None:
        self._store.database.require_fitness()

    def _take_place(self, tx: Tx, known: Sequence[NodeRow], folder: str) -> NodeRow:
        for node in known:  # this one has the folder's lock, so no other is running
            nodes.change_quietly(tx, node.name, state="down")
        return self.as_row(tx.now)

    async def _keep_row_true(self) -> None:
        """And do what the row asks for."""
        with self._store.signals.watch(nodes.TOPIC) as watch:
            while True:
                self.readings = readings.take()
                await self._follow(self.own_row(await self._store.read(nodes.read_all)))
                await watch.wait(LOOK_AGAIN)

    async def _follow(self, row: NodeRow | None) -> None:
        if row is None:
            message = f"The node {self.name!r} was given up, or another node has taken its name."
            self._shutdown.fail(Conflict(f"{message} Its jobs here were killed."), force=True)
            return
        self._take(row.overrides)
        if row.stop:
            self._shutdown.ask(force=row.stop == "forced")
        if any(getattr(row, column) != value for column, value in self._offer().items()):
            await self._store.insist(self._publish)

    def _take(self, overrides: dict[str, Any]) -> None:
        if overrides != self._settings.overrides:
            self._settings.override(overrides)
            self._store.signals.wake([lifecycle.READY])

    def _publish(self, tx: Tx) -> None:
        if self.is_known(tx):
            nodes.change(tx, self.name, **self._offer())

    def _offer(self) -> dict[str, Any]:
        return {
            "job_types": sorted(self._job_types),
            "configured": self._settings["node"],
            "strain": self.strain,
        }
