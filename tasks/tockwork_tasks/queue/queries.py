"""The queries behind queue.*."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from tockwork_server.jobs.queries import unfinished
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import queues

UNBOUNDED: dict[str, float] = {"limit": 0, "rate": 0}


def usage(db: Reader) -> dict[str, dict[str, Any]]:
    """Every queue that is stored or in use, by name."""
    idle = UNBOUNDED | {"running": 0, "queued": 0}
    found: dict[str, dict[str, Any]] = defaultdict(idle.copy, default=idle.copy())
    for row in db.all(sa.select(queues)):
        found[row.name] |= bounds_in(row)
    for name, state, count in unfinished(db):
        found[name][state] = count
    return {name: {"name": name, **use} for name, use in found.items()}


def bounds_in(row: Row) -> dict[str, float]:
    return {"limit": row.limit, "rate": int(row.rate) if row.rate.is_integer() else row.rate}


def stored(db: Reader, name: str) -> dict[str, float] | None:
    row = db.first(sa.select(queues).where(queues.c.name == name))
    return bounds_in(row) if row else None


def store(tx: Tx, name: str, bounds: dict[str, float]) -> None:
    if not tx.run(queues.update().where(queues.c.name == name).values(bounds)):
        tx.run(queues.insert().values(name=name, **bounds))


def put_off_next_start(tx: Tx, name: str, seconds: float) -> None:
    later = queues.c.next_start + seconds
    tx.run(queues.update().where(queues.c.name == name).values(next_start=later))


def remove(tx: Tx, name: str) -> None:
    tx.run(queues.delete().where(queues.c.name == name))
