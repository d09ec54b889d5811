"""Reading the job table."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from tockwork_server.errors import NotFound
from tockwork_server.jobs.model import Job, Lane
from tockwork_server.store.transaction import Reader, Row
from tockwork_server.tables import attempts, jobs, queues

_BY_ID = sa.select(jobs).where(jobs.c.id == sa.bindparam("id"))
_LIMITS = sa.select(queues).where(queues.c.limit > 0)
_QUEUE_NAMES = sa.select(queues.c.name)
_NEXT_RETRY = sa.select(sa.func.min(jobs.c.not_before)).where(jobs.c.not_before.is_not(None))
_RUNNING = (
    sa.select(jobs.c.id, jobs.c.attempt, jobs.c.queue, jobs.c.node)
    .add_columns(jobs.c.holds_slot, jobs.c.cancelled_by)
    .where(jobs.c.state == "running")
    .order_by(jobs.c.id)
)
_UNFINISHED = (
    sa.select(jobs.c.queue, jobs.c.state, sa.func.count())
    .where(jobs.c.state.in_(["queued", "running"]))
    .group_by(jobs.c.state, jobs.c.queue)
)
_FRONT = sa.text(
    """SELECT id, priority FROM jobs
    WHERE lane = :lane AND not_before IS NULL AND id + 0 > :floor
    ORDER BY priority DESC, id LIMIT :count"""
).columns()
# Hops through the index from one lane to the next, so a long lane costs no more than a short one.
# `id + 0` keeps the planner from preferring the primary key.
_HEADS = sa.text(
    """WITH RECURSIVE lanes (lane) AS (
        SELECT min(lane) FROM jobs WHERE lane IS NOT NULL AND not_before IS NULL
        UNION ALL
        SELECT (SELECT min(lane) FROM jobs WHERE lane > lanes.lane AND not_before IS NULL)
        FROM lanes WHERE lanes.lane IS NOT NULL
    )
    SELECT head.lane, head.id, head.priority, head.created FROM lanes JOIN jobs head ON head.id = (
        SELECT id FROM jobs WHERE lane = lanes.lane AND not_before IS NULL AND id + 0 > :floor
        ORDER BY priority DESC, id LIMIT 1
    )"""
).columns()


class Head(NamedTuple):
    """The job at the front of a lane."""

    lane: Lane
    id: int
    priority: int
    created: float


def find(db: Reader, id: int) -> Job | None:
    row = db.first(_BY_ID, {"id": id})
    return Job._make(row) if row else None


def get(db: Reader, id: int) -> Job:
    if job := find(db, id):
        return job
    raise NotFound(
        f"There is no job {id}. Old ones are removed; job.list has the rest.", field="id"
    )


def heads(db: Reader, floor: int = 0) -> list[Head]:
    """The front of each lane that has a job ready to start, among the jobs after `floor`."""
    return [Head(Lane.decode(lane), *rest) for lane, *rest in db.all(_HEADS, {"floor": floor})]


def front(db: Reader, lane: Lane, count: int, floor: int) -> list[tuple[int, int]]:
    """The ids and priorities of a lane's first jobs."""
    params = {"lane": lane.encode(), "count": count, "floor": floor}
    return [(id, priority) for id, priority in db.all(_FRONT, params)]


def running(db: Reader) -> Sequence[Row]:
    return db.all(_RUNNING)


def slots_used(db: Reader) -> Counter[str]:
    return Counter(job.node for job in running(db) if job.holds_slot)


def unfinished(db: Reader) -> Sequence[Row]:
    """Each queue, state and count."""
    return db.all(_UNFINISHED)


def queue_limits(db: Reader) -> dict[str, int]:
    return {queue.name: queue.limit for queue in db.all(_LIMITS)}


def queue_names(db: Reader) -> set[str]:
    return set(db.scalars(_QUEUE_NAMES))


def next_retry(db: Reader) -> float | None:
    due: float | None = db.scalar(_NEXT_RETRY)
    return due


def highest_id(db: Reader) -> int:
    return db.scalar(sa.select(sa.func.max(jobs.c.id))) or 0


def earlier_attempts(db: Reader, id: int) -> Sequence[Row]:
    return db.all(sa.select(attempts).where(attempts.c.job == id).order_by(attempts.c.attempt))
