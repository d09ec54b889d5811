"""The nodes of a Hub, and this one's row among them."""

import socket
import uuid
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.errors import NotFound, did_you_mean, quoted
from tockwork_server.jobs import lifecycle
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import nodes

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

TOPIC = "nodes"


class NodeRow(NamedTuple):
    name: str
    id: str
    state: str  # up, stopping or down
    host: str
    url: str | None
    started: float
    job_types: list[str]
    configured: dict[str, Any]
    overrides: dict[str, Any]
    stop: str | None

    @property
    def settings(self) -> dict[str, Any]:
        return self.configured | self.overrides


def read_all(db: Reader) -> list[NodeRow]:
    return [NodeRow._make(row) for row in db.all(sa.select(nodes).order_by(nodes.c.name))]


def get(db: Reader, name: str) -> NodeRow:
    known = {node.name: node for node in read_all(db)}
    if name not in known:
        raise NotFound(f"No node is named {quoted(name)}.{did_you_mean(name, known)}", field="name")
    return known[name]


def change(tx: Tx, name: str, **values: Any) -> None:
    tx.run(nodes.update().where(nodes.c.name == name).values(values))
    events.emit(tx, "node.changed", name=name)
    tx.signal(TOPIC)


class Node:
    """This node."""

    def __init__(self, hub: "Hub", name: str | None) -> None:
        self._hub = hub
        self.name = name or socket.gethostname()
        self.id = uuid.uuid4().hex
        self.url: str | None = None
        self.read_only = False  # true while it stands by for another node on its base folder
        self._overrides: dict[str, Any] = {}

    @property
    def settings(self) -> dict[str, Any]:
        """The `[node]` settings in force: the file's, under those of node.settings."""
        return self._hub.settings["node"] | self._overrides

    def fires(self, db: Reader) -> bool:
        """Whether this is the node that fires stored schedules."""
        return not self._hub.transient and firing_node(db) == self.name

    def answers_for(self, name: str) -> bool:
        """Whether a job that runs on the named node is this one's to follow."""
        return name == self.name or self._hub.store.database.is_sqlite

    def join(self, tx: Tx) -> None:
        if self._hub.store.database.is_sqlite:  # this one has the lock, so no other is running
            tx.run(nodes.update().values(state="down"))
        earlier = tx.first(nodes.delete().where(nodes.c.name == self.name).returning(nodes))
        self._overrides = earlier.overrides if earlier else {}
        row = {"name": self.name, "id": self.id, "host": socket.gethostname(), "url": self.url}
        row |= self._offer()
        tx.run(nodes.insert().values(state="up", started=tx.now, overrides=self._overrides, **row))
        events.emit(tx, "node.changed", name=self.name)
        tx.signal(TOPIC)

    def override(self, tx: Tx, name: str, overrides: dict[str, Any]) -> None:
        """Store a node's own settings. On this node they hold from the commit on."""
        change(tx, name, overrides=overrides)
        if name == self.name:
            tx.after_commit(lambda: self._take(overrides))

    async def run(self) -> None:
        """Do what the row asks for, and keep it true."""
        store = self._hub.store
        with store.signals.watch(TOPIC) as watch:
            while True:
                row = await store.read(lambda db: get(db, self.name))
                self._take(row.overrides)
                if row.stop:
                    self._hub.ask_to_stop(force=row.stop == "forced")
                if self._offer() != {"job_types": row.job_types, "configured": row.configured}:
                    await store.insist(self._publish)
                await watch.wait(LOOK_AGAIN)

    def _take(self, overrides: dict[str, Any]) -> None:
        if overrides != self._overrides:
            self._overrides = overrides
            self._hub.store.signals.wake([lifecycle.TOPIC])

    def _publish(self, tx: Tx) -> None:
        change(tx, self.name, **self._offer())
        tx.signal(lifecycle.TOPIC)

    def _offer(self) -> dict[str, Any]:
        return {"job_types": sorted(self._hub.job_types), "configured": self._hub.settings["node"]}


def firing_node(db: Reader) -> str | None:
    willing = (
        each for each in read_all(db) if each.state == "up" and each.settings["run_schedules"]
    )
    return next((each.name for each in willing), None)
