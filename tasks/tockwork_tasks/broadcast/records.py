"""Pages of a run's broadcasts and of their history, and the end of that history."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from tockwork_server.parts import Parts
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.times import iso
from tockwork_tasks.broadcast.targets import Targets
from tockwork_tasks.workflow.engine.broadcasts import Broadcast
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.tables import broadcast_history, broadcasts

BATCH = 2000

Args = Mapping[str, Any]


def in_force(run: RunView, targets: Targets, args: Args) -> dict[str, Any]:
    query = _chosen(broadcasts, run.row.id, targets)
    return page(run.db, query, broadcasts.c.id, args, lambda row: _shown(run, row))


def history(run: RunView, targets: Targets, args: Args) -> dict[str, Any]:
    return page(
        run.db,
        _chosen(broadcast_history, run.row.id, targets),
        broadcast_history.c.id,
        args,
        lambda row: _shown(run, row) | {"change": row.change},
        descending=args["newest_first"],
    )


def count(db: Reader, run: int) -> int:
    return int(db.scalar(sa.select(sa.func.count()).where(broadcasts.c.run == run)))


def prune(hub: Parts, tx: Tx, before: float) -> bool:
    table = broadcast_history
    oldest = sa.select(table.c.id).order_by(table.c.id).limit(BATCH)
    return tx.run(table.delete().where(table.c.id.in_(oldest), table.c.time < before)) == BATCH


def _chosen(table: sa.Table, run: int, targets: Targets) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(table).where(table.c.run == run)
    if targets.points:
        query = query.where(table.c.point.in_(targets.points))
    if targets.namespaces:
        query = query.where(table.c.namespace.in_(targets.namespaces))
    return query


def _shown(run: RunView, row: Row) -> dict[str, Any]:
    broadcast = Broadcast(*(getattr(row, name) for name in Broadcast._fields))
    return broadcast.as_json(run.flow.definition) | {"time": iso(row.time)}
