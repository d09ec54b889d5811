"""The queries behind queue.*."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from tockwork_server.jobs.queries import unfinished
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import queues


def usage(db: Reader) -> dict[str, dict[str, Any]]:
    """Every queue that is stored or in use, by name."""
    found: dict[str, dict[str, Any]] = defaultdict(lambda: {"limit": 0, "running": 0, "queued": 0})
    found["default"]["limit"] = 0
    for name, limit in db.all(sa.select(queues)):
        found[name]["limit"] = limit
    for name, state, count in unfinished(db):
        found[name][state] = count
    return {name: {"name": name, **use} for name, use in found.items()}


def stored_limit(db: Reader, name: str) -> int | None:
    limit: int | None = db.scalar(sa.select(queues.c.limit).where(queues.c.name == name))
    return limit


def set_limit(tx: Tx, name: str, limit: int) -> None:
    if not tx.run(queues.update().where(queues.c.name == name).values(limit=limit)):
        tx.run(queues.insert().values(name=name, limit=limit))


def remove(tx: Tx, name: str) -> None:
    tx.run(queues.delete().where(queues.c.name == name))
