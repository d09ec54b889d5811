"""Reading the job table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

import sqlalchemy as sa

from tockwork_server.advice import Action
from tockwork_server.errors import NotFound
from tockwork_server.jobs.lanes import Lane
from tockwork_server.jobs.model import Job
from tockwork_server.jobs.rates import Pace
from tockwork_server.store.lists import among, texts
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import HOLDS_ITS_KEY, attempts, jobs, queues

WINDOW = 32  # lanes that a claim reads at once

_IS_RUNNING = jobs.c.state == "running"
_BY_ID = sa.select(jobs).where(jobs.c.id == sa.bindparam("id"))
_LOCK = _BY_ID.with_for_update(key_share=True)
_BY_IDS = sa.select(jobs).where(among(jobs.c.id, "ids")).order_by(jobs.c.id)
_ALL_RUNNING = sa.select(jobs).where(_IS_RUNNING).order_by(jobs.c.id)
_RUNNING_ON = _ALL_RUNNING.where(jobs.c.node == sa.bindparam("node"))
_LIMITS = sa.select(queues).where((queues.c.limit > 0) | (queues.c.rate > 0))
_QUEUE = sa.select(queues).where(queues.c.name == sa.bindparam("name"))
_QUEUE_NAMES = sa.select(queues.c.name)
_FIRST_DELAYED = sa.select(sa.func.min(jobs.c.not_before)).where(jobs.c.not_before.is_not(None))
_RUNNING = (
    sa.select(jobs.c.id, jobs.c.attempt, jobs.c.queue, jobs.c.node)
    .add_columns(jobs.c.holds_slot, jobs.c.batch, jobs.c.started, jobs.c.cancelled_by)
    .where(_IS_RUNNING)
    .order_by(jobs.c.id)
)
_UNFINISHED = (
    sa.select(jobs.c.queue, jobs.c.state, sa.func.count())
    .where(jobs.c.state.in_(["queued", "running"]))
    .group_by(jobs.c.state, jobs.c.queue)
)
_IN_QUEUE = sa.text(
    """SELECT (SELECT count(*) FROM jobs WHERE state = 'running' AND queue = :queue),
    (SELECT count(*) FROM jobs WHERE state = 'queued' AND queue = :queue)"""
).columns()
# Hops through the index from one lane to the next, so a long lane costs no more than a short one.
# `id + 0` keeps the planner from preferring the primary key.
_HEADS = """WITH RECURSIVE lanes (lane, number) AS (
        SELECT min(lane), 1 FROM jobs WHERE lane > :after AND not_before IS NULL
        UNION ALL
        SELECT (SELECT min(lane) FROM jobs WHERE lane > lanes.lane AND not_before IS NULL), number + 1
        FROM lanes WHERE lanes.lane IS NOT NULL AND number < :most
    )
    SELECT 'head' AS kind, lanes.lane, head.id, head.created,
        (SELECT id FROM jobs WHERE lane = lanes.lane AND not_before IS NULL AND id + 0 > head.id
            ORDER BY lane, id LIMIT 1),
        queues."limit", queues.rate, queues.next_start
    FROM lanes LEFT JOIN jobs head ON head.id = (
        SELECT id FROM jobs WHERE lane = lanes.lane AND not_before IS NULL AND id + 0 > :floor
        ORDER BY lane, id LIMIT 1
    ) LEFT JOIN queues ON queues.name = head.queue WHERE lanes.lane IS NOT NULL"""
_ONLY_HEADS = sa.text(_HEADS).columns()
_NOTHING = "NULL, NULL, NULL, NULL, NULL"
# One query, since on PostgreSQL a round trip costs more than any of its parts. A batch is named
# after its first job, whose retry may start while the batch goes on, so a slot also has its time.
_HEADS_AND_USAGE = sa.text(
    f"""{_HEADS}
    UNION ALL SELECT 'slots', node, count(*), {_NOTHING} FROM (
        SELECT DISTINCT node, coalesce(batch, id), started FROM jobs
        WHERE state = 'running' AND holds_slot AND id + 0 > :floor
    ) slots GROUP BY node
    UNION ALL SELECT 'running', queue, count(*), {_NOTHING} FROM jobs
        WHERE state = 'running' AND EXISTS (SELECT 1 FROM queues WHERE "limit" > 0) GROUP BY queue
    UNION ALL SELECT 'node', id, CASE state WHEN 'up' THEN 1 ELSE 0 END, {_NOTHING} FROM nodes
        WHERE state != 'down'"""
).columns()

_lanes = texts("lanes")
_front = (
    sa.select(jobs.c.id)
    .where(jobs.c.lane == _lanes.c.value, jobs.c.not_before.is_(None))
    .where(jobs.c.id + 0 > sa.bindparam("floor"))
    .order_by(jobs.c.lane, jobs.c.id)
    .limit(sa.bindparam("count"))
    .with_for_update(skip_locked=True, key_share=True)
    .correlate(_lanes)
    .subquery()
)
_FRONTS = sa.select(
    _lanes.c.value,
    sa.select(sa.func.aggregate_strings(sa.cast(_front.c.id, sa.Text), ",")).scalar_subquery(),
)
_LOCK_QUEUES = (
    sa.select(queues).where(among(queues.c.name, "names")).with_for_update(skip_locked=True)
)
_HOLDERS = sa.select(jobs.c.command, jobs.c.unique_key, jobs.c.id).where(
    sa.text(HOLDS_ITS_KEY), among(jobs.c.unique_key, "names")
)
_RUNNING_IN_QUEUES = (
    sa.select(jobs.c.queue, sa.func.count()).where(_IS_RUNNING).group_by(jobs.c.queue)
)


class QueueBounds(NamedTuple):
    """What a queue allows."""

    limit: int  # 0 is none
    pace: Pace | None

    def room(self, running: int, now: float) -> int:
        """How many more jobs may start now."""
        free = [self.limit - running] if self.limit else []
        return min(free + ([self.pace.allowance(now)] if self.pace else []))


def _bounds(limit: int | None, rate: float | None, next_start: float | None) -> QueueBounds | None:
    return (
        QueueBounds(limit or 0, Pace(rate, next_start) if rate else None) if limit or rate else None
    )


class Head(NamedTuple):
    """The job at the front of a lane."""

    lane: Lane
    id: int  # 0 if all of the lane's jobs are at or below the floor
    created: float
    has_more: bool
    bounds: QueueBounds | None  # of its queue


class Usage(NamedTuple):
    slots: Counter[str]  # in use, by node
    running: Counter[str]  # by queue, if any queue has a limit
    nodes: dict[str, bool]  # whether each that is not down is up, by id


def find(db: Reader, id: int) -> Job | None:
    row = db.first(_BY_ID, {"id": id})
    return Job._make(row) if row else None


def get(db: Reader, id: int) -> Job:
    if job := find(db, id):
        return job
    raise NotFound(
        f"There is no job {id}. Old ones are removed.",
        field="id",
        actions=[Action("List the jobs", "job.list")],
    )


def lock(tx: Tx, id: int) -> Job | None:
    row = tx.first(_LOCK, {"id": id})
    return Job._make(row) if row else None


def find_all(db: Reader, ids: Sequence[int]) -> list[Job]:
    return [Job._make(row) for row in db.all(_BY_IDS, {"ids": ids})] if ids else []


def heads(db: Reader, *, floor: int = 0, after: str = "", most: int = 2**30) -> list[Head]:
    """The front of each lane that has a job ready to start, in the lanes' order."""
    return _as_heads(db.all(_ONLY_HEADS, {"floor": floor, "after": after, "most": most}))


def heads_and_usage(db: Reader, floor: int) -> tuple[list[Head], Usage]:
    """The first window of heads. The jobs up to `floor` count only against their queues."""
    rows = db.all(_HEADS_AND_USAGE, {"floor": floor, "after": "", "most": WINDOW})
    usage = Usage(Counter(), Counter(), {})
    for kind, name, number, *_ in rows:
        if kind == "slots":
            usage.slots[name] = number
        elif kind == "running":
            usage.running[name] = number
        elif kind == "node":
            usage.nodes[name] = bool(number)
    return _as_heads(row for row in rows if row[0] == "head"), usage


def _as_heads(rows: Iterable[Row]) -> list[Head]:
    return [
        Head(Lane.decode(lane), id or 0, created, second is not None, _bounds(*queue))
        for _, lane, id, created, second, *queue in sorted(rows, key=itemgetter(1))
    ]


def lock_fronts(tx: Tx, lanes: Iterable[Lane], count: int, floor: int) -> dict[Lane, list[int]]:
    """The first jobs of each lane that no other node is claiming."""
    params = {"lanes": [lane.encode() for lane in lanes], "count": count, "floor": floor}
    return {
        Lane.decode(lane): sorted(map(int, ids.split(","))) if ids else []
        for lane, ids in tx.all(_FRONTS, params)
    }


def lock_queues(tx: Tx, names: Iterable[str]) -> dict[str, QueueBounds]:
    """Those in which no other node is claiming."""
    rows = tx.all(_LOCK_QUEUES, {"names": list(names)})
    return {name: bounds for name, *queue in rows if (bounds := _bounds(*queue))}


def running_by_queue(db: Reader) -> Counter[str]:
    return Counter({row[0]: row[1] for row in db.all(_RUNNING_IN_QUEUES)})


def bounds_of(db: Reader, queue: str) -> QueueBounds | None:
    row = db.first(_QUEUE, {"name": queue})
    return _bounds(*row[1:]) if row else None


def holders_of(db: Reader, keys: Iterable[tuple[str, str]]) -> dict[tuple[str, str], int]:
    """The unfinished job, if any, of each type and unique key."""
    wanted = set(keys)
    rows = db.all(_HOLDERS, {"names": [key for _, key in wanted]}) if wanted else ()
    return {(command, key): id for command, key, id in rows if (command, key) in wanted}


def all_running(db: Reader) -> list[Job]:
    return [Job._make(row) for row in db.all(_ALL_RUNNING)]


def running_on(db: Reader, node: str) -> list[Job]:
    return [Job._make(row) for row in db.all(_RUNNING_ON, {"node": node})]


def running(db: Reader) -> Sequence[Row]:
    return db.all(_RUNNING)


def slots_used(db: Reader) -> Counter[str]:
    slots = {(job.node, job.batch or job.id, job.started) for job in running(db) if job.holds_slot}
    return Counter(node for node, *_ in slots)


def unfinished(db: Reader) -> Sequence[Row]:
    """Each queue, state and count."""
    return db.all(_UNFINISHED)


def in_queue(db: Reader, queue: str) -> dict[str, int]:
    """How many of its jobs are running and queued, whatever the backlog of other queues."""
    running, queued = db.one(_IN_QUEUE, {"queue": queue})
    return {"running": running, "queued": queued}


def queue_limits(db: Reader) -> dict[str, int]:
    """Of the queues that have a limit or a rate."""
    return {queue.name: queue.limit for queue in db.all(_LIMITS)}


def queue_names(db: Reader) -> set[str]:
    return set(db.scalars(_QUEUE_NAMES))


def first_delayed(db: Reader) -> float | None:
    due: float | None = db.scalar(_FIRST_DELAYED)
    return due


def highest_id(db: Reader) -> int:
    return db.scalar(sa.select(sa.func.max(jobs.c.id))) or 0


def earlier_attempts(db: Reader, id: int) -> Sequence[Row]:
    return db.all(sa.select(attempts).where(attempts.c.job == id).order_by(attempts.c.attempt))
