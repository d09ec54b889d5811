"""This node, and its row in the table of nodes."""

import re
import socket
import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tockwork_server import nodes
from tockwork_server.cluster import orphans, readings
from tockwork_server.errors import Conflict, Invalid, quoted
from tockwork_server.jobs import lifecycle
from tockwork_server.nodes import NodeRow
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Reader, Tx

if TYPE_CHECKING:
    from tockwork_server.hub import Hub


class Node:
    def __init__(self, hub: "Hub", name: str | None) -> None:
        if name and not re.fullmatch(r"\w[\w.-]{0,199}", name, re.ASCII):
            raise Invalid(
                f"{quoted(name)} cannot name a node. As in a computer's name, use up to 200 of "
                "A to Z, a to z, digits and _ . -, and do not begin with . or -.",
                field="node",
            )
        self._hub = hub
        self.name = name or socket.gethostname()
        self.id = uuid.uuid4().hex
        self.url: str | None = None
        self.read_only = False  # true while it stands by for another node on its base folder
        self.has_joined = False
        self.readings = readings.take()
        self._overrides: dict[str, Any] = {}

    @property
    def settings(self) -> dict[str, Any]:
        """The `[node]` settings in force: the file's, under those of node.settings."""
        return self._hub.settings["node"] | self._overrides

    @property
    def strain(self) -> str | None:
        return readings.strain(self.readings, self.settings)

    @property
    def keeps_its_jobs(self) -> bool:
        """A transient Hub's jobs wait for it while it lasts, lest a node that joins take them."""
        return self._hub.transient and not self._hub.store.database.is_sqlite

    def readings_of(self, node: NodeRow) -> dict[str, Any]:
        """Readings a few seconds old. On SQLite the row has only those of the node's start."""
        is_here = node.id == self.id or self._hub.store.database.is_sqlite
        return self.readings if is_here and node.state != "down" else node.readings

    def own_row(self, known: Sequence[NodeRow]) -> NodeRow | None:
        """None on a standby, and on a node that was given up or whose name another has taken."""
        return next((node for node in known if node.id == self.id), None)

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
            transient=self._hub.transient,
            started=now,
            up_since=now,
            heard=None,
            expires=None,
            overrides=self._overrides,
            stop=None,
            condemned=None,
            readings=self.readings,
            **self._offer(),
        )

    def join(self, tx: Tx, folder: str) -> None:
        hub = self._hub
        known = nodes.read_all(tx)
        earlier = next((node for node in known if node.name == self.name), None)
        self._overrides = earlier.overrides if earlier else {}
        if hub.store.database.is_sqlite:
            now, heard, expires = tx.now, None, None
            for node in known:  # this one has the folder's lock, so no other is running
                nodes.change_quietly(tx, node.name, state="down")
        else:
            now = heard = hub.clock.align(tx)
            expires = now + self.settings["lease"]
            self._require_place(known, folder, now)
        row = self.as_row(now)._replace(folder=folder, heard=heard, expires=expires)
        nodes.put(tx, row._replace(condemned=earlier.condemned if earlier else None))
        orphans.inherit(hub, tx, known, folder)
        tx.after_commit(lambda: setattr(self, "has_joined", True))

    def begin_to_stop(self, tx: Tx) -> None:
        """Give up the roles, and the jobs that were left to this node."""
        if (row := self.own_row(nodes.read_all(tx))) and row.state == "up":
            nodes.change(tx, self.name, state="stopping")
            tx.signal(lifecycle.TOPIC, here=False)

    def leave(self, tx: Tx) -> None:
        if self.own_row(nodes.read_all(tx)):
            nodes.change(tx, self.name, state="down", expires=None)
            if not self._hub.store.database.is_sqlite:
                orphans.free_tasks(self._hub, tx, self.name)

    def override(self, tx: Tx, name: str, overrides: dict[str, Any]) -> None:
        """Store a node's own settings. On this node they hold from the commit on."""
        nodes.change(tx, name, overrides=overrides)
        if name == self.name:
            tx.after_commit(lambda: self._take(overrides))

    async def run(self) -> None:
        """Do what the row asks for, and keep it true."""
        store = self._hub.store
        with store.signals.watch(nodes.TOPIC) as watch:
            while True:
                self.readings = readings.take()
                await self._follow(self.own_row(await store.read(nodes.read_all)))
                await watch.wait(LOOK_AGAIN)

    async def _follow(self, row: NodeRow | None) -> None:
        if row is None:
            message = f"The node {self.name!r} was given up, or another node has taken its name."
            self._hub.fail(Conflict(f"{message} Its jobs here were killed."), force=True)
            return
        self._take(row.overrides)
        if row.stop:
            self._hub.ask_to_stop(force=row.stop == "forced")
        if any(getattr(row, column) != value for column, value in self._offer().items()):
            await self._hub.store.insist(self._publish)

    def _require_place(self, known: Sequence[NodeRow], folder: str, now: float) -> None:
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
            if self._hub.transient:
                raise Conflict(
                    f"The node {node.name!r} is serving this database, at {node.url}. "
                    "Call it, with TOCKWORK_URL and TOCKWORK_TOKEN."
                )

    def _take(self, overrides: dict[str, Any]) -> None:
        if overrides != self._overrides:
            self._overrides = overrides
            self._hub.store.signals.wake([lifecycle.TOPIC])

    def _publish(self, tx: Tx) -> None:
        if self.own_row(nodes.read_all(tx)):
            nodes.change(tx, self.name, **self._offer())
            tx.signal(lifecycle.TOPIC)

    def _offer(self) -> dict[str, Any]:
        return {
            "job_types": sorted(self._hub.job_types),
            "configured": self._hub.settings["node"],
            "strain": self.strain,
        }
