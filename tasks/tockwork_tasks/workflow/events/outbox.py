"""The queries on the handlers and mail that are owed."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import sqlalchemy as sa

from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.tables import owed, runs

TOPIC = "workflow.owed"
HANDLER, MAIL, DIGEST = "handler", "mail", "digest"  # the last is mail that waits for company
MOST_AT_A_TIME = 100
LONGEST_WAIT = 5.0  # seconds after an event for which what follows it waits for its handlers

_ADD = owed.insert()
_WAITING_RUNS = sa.select(runs).where(runs.c.id.in_(sa.select(owed.c.run)))
_SUMMARY = sa.select(sa.func.count(), sa.func.min(owed.c.due)).where(
    owed.c.run == sa.bindparam("run")
)


# What a handler or a mail needs, as JSON. It is no class because `from` is a keyword.
Payload = TypedDict(
    "Payload",
    {
        "id": str | None,  # the instance's, or None for an event of the workflow
        "values": dict[str, str],  # of `event`, `message` and the template variables that it uses
        # Of an instance's event:
        "job": int | None,
        "submits": int,
        # Of a handler:
        "command": str,
        "env": dict[str, str],
        "delays": Sequence[float] | None,
        # Of a mail:
        "to": str | None,
        "from": str | None,
        "footer": str,
    },
    total=False,
)


class OutboxRow(NamedTuple):
    """One handler or mail, in the order of the table's columns."""

    id: int
    run: int
    node: str | None
    kind: str
    time: float
    due: float
    tries: int
    what: Payload


def add(tx: Tx, run: RunRow, kind: str, due: float, what: Payload) -> None:
    row = {"run": run.id, "node": run.node, "kind": kind, "what": what}
    tx.run(_ADD, row | {"time": tx.now, "due": due, "tries": 0})
    tx.signal(TOPIC)


def waiting_runs(db: Reader) -> list[RunRow]:
    return [RunRow(*row) for row in db.all(_WAITING_RUNS)]


def due(db: Reader, run: int, kind: str) -> Sequence[OutboxRow]:
    return _entries(db, _in_order(run, kind).where(owed.c.due <= db.now).limit(MOST_AT_A_TIME))


def first_tries(db: Reader, run: int, since: float) -> Sequence[OutboxRow]:
    """The handlers of events since a time that have not yet run to an end."""
    return _entries(db, _in_order(run, HANDLER).where(owed.c.time > since, owed.c.tries == 0))


def first_mail(db: Reader, run: int) -> OutboxRow | None:
    return next(iter(_entries(db, _in_order(run, MAIL).limit(1))), None)


def next_due(db: Reader) -> float | None:
    soonest: float | None = db.scalar(sa.select(sa.func.min(owed.c.due)).where(owed.c.due > db.now))
    return soonest


def summary(db: Reader, run: int) -> dict[str, Any]:
    count, soonest = db.one(_SUMMARY, {"run": run})
    return {"owed": {"count": count, "due": iso(soonest)}} if count else {}


def clear(tx: Tx, rows: Sequence[OutboxRow]) -> None:
    tx.run(owed.delete().where(owed.c.id.in_([row.id for row in rows])))


def put_off(tx: Tx, rows: Sequence[OutboxRow], until: float) -> None:
    """Mail keeps its order, so what stands behind one that failed waits as long."""
    chosen = owed.c.id.in_([row.id for row in rows])
    tx.run(owed.update().where(chosen).values(due=until, tries=owed.c.tries + 1))
    if rows[0].kind == MAIL:
        tx.run(owed.update().where(owed.c.run == rows[0].run, owed.c.kind == MAIL), {"due": until})


def hasten_digest(tx: Tx, run: int) -> None:
    if tx.run(owed.update().where(owed.c.run == run, owed.c.kind == DIGEST), {"due": tx.now}):
        tx.signal(TOPIC)


def _entries(db: Reader, query: sa.Executable) -> list[OutboxRow]:
    return [OutboxRow(*row) for row in db.all(query)]


def _in_order(run: int, kind: str) -> sa.Select[Any]:
    return sa.select(owed).where(owed.c.run == run, owed.c.kind == kind).order_by(owed.c.id)
