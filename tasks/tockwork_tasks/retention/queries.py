"""Finding and deleting the server's own old rows, a bounded batch at a time."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server import tokens as owner
from tockwork_server.notices.deliveries import QUIET
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import (
    attempts,
    audit,
    deliveries,
    events,
    first_results,
    jobs,
    notices,
    tokens,
)

BATCH = 500
EVENTS_LAST = 86400

Cursor = tuple[float, int]  # a job's end and id
JobColumns = Sequence[sa.Column[Any]]  # a job is kept while its id stands in one of these


class EndedJob(NamedTuple):
    ended: float
    id: int
    kept: bool  # something still needs it


def ended_jobs(db: Reader, after: Cursor, before: float, kept_by: JobColumns) -> list[EndedJob]:
    """The next jobs in the order of their end."""
    old = (
        sa.select(jobs.c.ended, jobs.c.id)
        .where(jobs.c.ended < before, sa.tuple_(jobs.c.ended, jobs.c.id) > after)
        .order_by(jobs.c.ended, jobs.c.id)
        .limit(BATCH)
        .subquery()
    )
    marked = sa.select(old, _is_kept(old.c.id, kept_by).label("kept"))
    return list(map(EndedJob._make, db.all(marked.order_by(old.c.ended, old.c.id))))


def delete_jobs(tx: Tx, ids: Collection[int], before: float, kept_by: JobColumns) -> Sequence[int]:
    """Delete those that have not been retried or put to use since they were found."""
    still = jobs.c.id.in_(ids), jobs.c.ended < before, ~_is_kept(jobs.c.id, kept_by)
    deleted = tx.scalars(jobs.delete().where(*still).returning(jobs.c.id))
    tx.run(attempts.delete().where(attempts.c.job.in_(deleted)))
    return deleted


def stored_jobs(db: Reader, ids: range) -> set[int]:
    return set(db.scalars(sa.select(jobs.c.id).where(jobs.c.id.between(ids[0], ids[-1]))))


def prune_records(tx: Tx, before: float, now: float) -> bool:
    """Says whether more may be left."""
    # If it were forgotten, a revoked owner's token would be taken from its file as a new one.
    owners = (tokens.c.name == owner.OWNER) | tokens.c.name.startswith(f"{owner.OWNER}@")
    counts = [
        _delete(tx, first_results, first_results.c.time < before),
        _delete(tx, audit, audit.c.time < before),
        _delete(tx, notices, notices.c.acknowledged < before),
        _delete(tx, deliveries, deliveries.c.ended < min(before, now - QUIET)),
        _delete(tx, tokens, (tokens.c.revoked < before) & ~owners),
        _delete_events(tx, max(before, now - EVENTS_LAST)),
    ]
    return max(counts) >= BATCH - 1


def _delete(tx: Tx, table: sa.Table, is_old: sa.ColumnElement[bool]) -> int:
    batch = sa.select(*table.primary_key).where(is_old).limit(BATCH)
    return tx.run(table.delete().where(sa.tuple_(*table.primary_key).in_(batch)))


def _delete_events(tx: Tx, before: float) -> int:
    """Only from the front, and never the newest, so that a listener can tell what it missed."""
    front = tx.all(sa.select(events.c.id, events.c.time).order_by(events.c.id).limit(BATCH))
    old = [event.id for event in front[:-1] if event.time < before]
    return tx.run(events.delete().where(events.c.id <= old[-1])) if old else 0


def _is_kept(id: sa.ColumnElement[Any], kept_by: JobColumns) -> sa.ColumnElement[bool]:
    return sa.or_(sa.false(), *(sa.exists().where(column == id) for column in kept_by))
