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
_IN_QUEUE = sa.text(
    """SELECT (SELECT count(*) FROM jobs WHERE state = 'running' AND queue = :queue),
    (SELECT count(*) FROM jobs WHERE lane > :low AND lane < :high AND not_before IS NULL)
    + (SELECT count(*) FROM jobs WHERE not_before IS NOT NULL AND queue = :queue)"""
).columns()
_FRONT = sa.text(
    """SELECT id, priority FROM jobs
    WHERE lane = :lane AND not_before IS NULL AND id + 0 > :floor
    ORDER BY priority DESC, id LIMIT :count"""
).columns()
# Hops through the index from one lane to the next, so a long lane costs no more than a short one.
# `id + 0` keeps the planner from preferring the primary key.
_HEADS = """WITH RECURSIVE lanes (lane) AS (
        SELECT min(lane) FROM jobs WHERE lane IS NOT NULL AND not_before IS NULL
        UNION ALL
        SELECT (SELECT min(lane) FROM jobs WHERE lane > lanes.lane AND not_before IS NULL)
        FROM lanes WHERE lanes.lane IS NOT NULL
    )
    SELECT 'head' AS kind, head.lane, head.id, head.priority, head.created
    FROM lanes JOIN jobs head ON head.id = (
        SELECT id FROM jobs WHERE lane = lanes.lane AND not_before IS NULL AND id + 0 > :floor
        ORDER BY priority DESC, id LIMIT 1
    )"""
_ONLY_HEADS = sa.text(_HEADS).columns()
# One query, since on PostgreSQL a round trip costs more than any of its parts.
_SURVEY = sa.text(
    f"""{_HEADS}
    UNION ALL SELECT 'ready', NULL, count(*), NULL, NULL FROM (
        SELECT 1 FROM jobs WHERE lane IS NOT NULL AND not_before IS NULL ORDER BY lane LIMIT 2
    ) AS few
    UNION ALL SELECT 'slots', node, count(*), NULL, NULL FROM jobs
        WHERE state = 'running' AND holds_slot AND id + 0 > :floor GROUP BY node
    UNION ALL SELECT 'room', name, "limit", NULL, NULL FROM queues WHERE "limit" > 0
    UNION ALL SELECT 'room', queue, -count(*), NULL, NULL FROM jobs
        WHERE state = 'running' AND queue IN (SELECT name FROM queues WHERE "limit" > 0)
        GROUP BY queue
    UNION ALL SELECT 'node', id, CASE state WHEN 'up' THEN 1 ELSE 0 END, NULL, NULL FROM nodes
        WHERE state != 'down'"""
).columns()


class Head(NamedTuple):
    """The job at the front of a lane."""

    lane: Lane
    id: int
    priority: int
    created: float


class Survey(NamedTuple):
    """What a claim must know."""

    heads: list[Head]
    slots_used: Counter[str]  # by node
    room: Counter[str]  # in each queue that has a limit
    nodes: dict[str, bool]  # whether each that is not down is up, by id
    has_several: bool = True  # jobs that are ready


def find(db: Reader, id: int) -> Job | None:
    row = db.first(_BY_ID, {"id": id})
    return Job._make(row) if row else None


def get(db: Reader, id: int) -> Job:
    if job := find(db, id):
        return job
    raise NotFound(
        f"There is no job {id}. Old ones are removed; job.list has the rest.", field="id"
    )


def heads(db: Reader) -> list[Head]:
    """The front of each lane that has a job ready to start."""
    rows = db.all(_ONLY_HEADS, {"floor": 0})
    return [Head(Lane.decode(lane), *rest) for _, lane, *rest in rows]


def survey(db: Reader, floor: int) -> Survey:
    """The jobs up to `floor` count only against their queues."""
    found = Survey([], Counter(), Counter(), {})
    for kind, name, number, priority, created in db.all(_SURVEY, {"floor": floor}):
        if kind == "head":
            found.heads.append(Head(Lane.decode(name), number, priority, created))
        elif kind == "ready":
            found = found._replace(has_several=number > 1)
        elif kind == "slots":
            found.slots_used[name] = number
        elif kind == "room":
            found.room[name] += number
        else:
            found.nodes[name] = bool(number)
    return found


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


def in_queue(db: Reader, queue: str) -> dict[str, int]:
    """How many of its jobs are running and queued, whatever the backlog of other queues."""
    low, high = Lane.bounds(queue)
    running, queued = db.one(_IN_QUEUE, {"queue": queue, "low": low, "high": high})
    return {"running": running, "queued": queued}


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
