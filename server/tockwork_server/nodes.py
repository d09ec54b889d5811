"""The table of nodes: which are alive, which one fires, and which is the master.

A role belongs to the willing node that has been up for longest. Since writers take turns, a node
that asks inside its write transaction gets an answer that holds until the commit.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import sqlalchemy as sa

from tockwork_server import events, tenure
from tockwork_server.errors import NotFound, did_you_mean, quoted
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import nodes

TOPIC = "nodes"

_ALL = sa.select(nodes).order_by(nodes.c.name)
_UPDATE = nodes.update().where(nodes.c.name == sa.bindparam("which"))


class Readings(TypedDict):
    """How busy a machine is, under psutil's names."""

    cpu_count: int | None
    cpu_percent: float
    getloadavg: list[float]
    virtual_memory: dict[str, float]
    disk_usage: dict[str, dict[str, float]]  # by mount point


class NodeRow(NamedTuple):
    """A row of the table, in the order of its columns. Its times are the database's."""

    name: str
    id: str  # new at each start
    state: str  # up, stopping or down; a standby is in no table
    host: str
    url: str | None
    folder: str  # the marker of its base folder
    transient: bool  # see `tenure.py`
    started: float
    up_since: float  # without a break
    heard: float | None  # its last heartbeat; there are none on SQLite
    expires: float | None  # when its lease ends; once it is silent, when its jobs are lost
    job_types: list[str]  # the names of those that it offers
    configured: dict[str, Any]  # [node] in its tockwork.toml
    overrides: dict[str, Any]  # set by node.settings
    stop: str | None  # asked for by node.stop: graceful or forced
    condemned: str | None  # by node.condemn: graceful or forced
    strain: str | None  # how its load or memory is past its settings
    readings: Readings  # `Node.readings_of` has them fresher

    @property
    def settings(self) -> dict[str, Any]:
        return self.configured | self.overrides

    @property
    def is_silent(self) -> bool:
        """Whether it went down without a word, and its jobs are not yet given up."""
        return self.state == "down" and self.expires is not None

    @property
    def shares_work(self) -> bool:
        return tenure.of_flag(self.transient).shares_work

    @property
    def takes_duties(self) -> bool:
        """Whether it may fire, be the master, or take over the work of others."""
        return self.state == "up" and self.shares_work

    def free_slots(self, used: int) -> int:
        slots: int = self.settings["slots"]
        return max(slots - used, 0) if self.state == "up" and not self.strain else 0


def read_all(db: Reader) -> list[NodeRow]:
    return [NodeRow._make(row) for row in db.all(_ALL)]


def get(db: Reader, name: str) -> NodeRow:
    known = {node.name: node for node in read_all(db)}
    if name not in known:
        raise NotFound(f"No node is named {quoted(name)}.{did_you_mean(name, known)}", field="name")
    return known[name]


def holder(known: Sequence[NodeRow], setting: str) -> NodeRow | None:
    """The node that has the role which `setting`, `master` or `run_schedules`, volunteers for."""
    willing = [node for node in known if node.takes_duties and node.settings[setting]]
    return min(willing, key=lambda node: (node.up_since, node.name), default=None)


def harshest(*condemned: str | None) -> str | None:
    """What holds for a node that is condemned in several ways."""
    return next((how for how in ("forced", "graceful") if how in condemned), None)


def firing_node(db: Reader) -> str | None:
    node = holder(read_all(db), "run_schedules")
    return node.name if node else None


def put(tx: Tx, node: NodeRow) -> None:
    remove(tx, node.name)
    tx.run(nodes.insert(), node._asdict())


def remove(tx: Tx, name: str) -> None:
    tx.run(nodes.delete().where(nodes.c.name == name))
    _tell(tx, name)


def change(tx: Tx, name: str, **values: Any) -> None:
    change_quietly(tx, name, **values)
    _tell(tx, name)


def change_quietly(tx: Tx, name: str, **values: Any) -> None:
    tx.run(_UPDATE, {"which": name, **values})


def _tell(tx: Tx, name: str) -> None:
    events.emit(tx, "node.changed", name=name)
    tx.signal(TOPIC)
