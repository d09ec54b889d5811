"""Which node a queued job waits for. That is in its lane, which so may differ from its `node`."""

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.jobs import lifecycle, queries
from tockwork_server.jobs.lanes import Lane
from tockwork_server.jobs.model import Job
from tockwork_server.nodes import NodeRow
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import jobs

MOST_AT_ONCE = 500

_QUEUED = jobs.c.state == "queued"


def is_allowed(job: Job, node: NodeRow) -> bool:
    return bool(node.settings["transfer"] if job.transfer is None else job.transfer)


def movable(db: Reader, lane: Lane, node: NodeRow) -> list[int]:
    """The first jobs of a lane that are ready to start, and may leave the node."""
    query = (
        sa.select(jobs.c.id)
        .where(jobs.c.lane == lane.encode(), jobs.c.not_before.is_(None), _may_leave(node))
        .order_by(jobs.c.id)
    )
    return list(db.scalars(query.limit(MOST_AT_ONCE)))


def release(tx: Tx, lane: Lane, ids: list[int]) -> None:
    """Let any node take these jobs of a lane."""
    _release(tx, lane, jobs.c.id.in_(ids))
    events.emit(tx, "job.queued", id=ids[0], count=len(ids))


def release_all(tx: Tx, node: NodeRow) -> None:
    for lane in lanes_of(tx, node.name):
        _release(tx, lane, _may_leave(node))


def hold(tx: Tx, job: Job, name: str, **values: str) -> None:
    """If the job is queued, have it wait for the named node."""
    lane = job.own_lane._replace(only_on=name).encode()
    tx.run(jobs.update().where(jobs.c.id == job.id, _QUEUED).values(lane=lane, **values))


def repin(tx: Tx, job: Job, name: str) -> None:
    """If the job is queued, make the named node the one that it asks for."""
    hold(tx, job, name, only_on=name)
    tx.signal(lifecycle.READY)


def unpin(tx: Tx, gone: NodeRow) -> None:
    """Let any node take the jobs that one kept for itself, unless they have asked for it."""
    for lane in () if gone.shares_work else lanes_of(tx, gone.name):
        _release(tx, lane, jobs.c.only_on.is_(None))


def held_for(db: Reader, name: str) -> list[Job]:
    """The jobs that wait for a node which they did not ask for."""
    lanes = [lane.encode() for lane in lanes_of(db, name)]
    asked = jobs.c.only_on.is_distinct_from(name)
    ids = db.scalars(sa.select(jobs.c.id).where(_QUEUED, jobs.c.lane.in_(lanes), asked))
    return queries.find_all(db, ids)


def _release(tx: Tx, lane: Lane, which: sa.ColumnElement[bool]) -> None:
    anywhere = lane._replace(only_on=None).encode()
    tx.run(jobs.update().where(_QUEUED, jobs.c.lane == lane.encode(), which).values(lane=anywhere))
    tx.signal(lifecycle.READY)


def _may_leave(node: NodeRow) -> sa.ColumnElement[bool]:
    return sa.func.coalesce(jobs.c.transfer, node.settings["transfer"]).is_(True)


def lanes_of(db: Reader, name: str) -> list[Lane]:
    lanes = map(Lane.decode, db.scalars(sa.select(jobs.c.lane).where(_QUEUED).distinct()))
    return [lane for lane in lanes if lane.only_on == name]
