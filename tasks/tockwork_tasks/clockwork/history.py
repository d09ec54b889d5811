"""The queries on what has become of a schedule's runs, and the deleting of old ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import bindparam

from tockwork_server.store.lists import among
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import jobs
from tockwork_tasks.clockwork.model import ALWAYS_KEPT, RunRecord, RunRow, Schedule
from tockwork_tasks.clockwork.tables import BUSY_SINCE, OF_SCHEDULE, SUCCEEDED, runs, schedules

SAMPLE = 20  # runs that say how long a schedule usually takes

_RECORDS = sa.select(runs, jobs.c.started, jobs.c.error).outerjoin(jobs, jobs.c.id == runs.c.job)
_LAST_RECORDS = _RECORDS.join(
    schedules, sa.and_(schedules.c.id == runs.c.schedule, schedules.c.last == runs.c.number)
).where(among(schedules.c.id, "ids"))
_RECORD = _RECORDS.where(OF_SCHEDULE, runs.c.number == bindparam("which"))
_LAST_SUCCESS = sa.select(sa.func.max(runs.c.ended)).where(
    OF_SCHEDULE, SUCCEEDED, runs.c.ended <= bindparam("by")
)
_DURATIONS = sa.select(runs.c.ended - BUSY_SINCE).where(OF_SCHEDULE).limit(SAMPLE)
_OF_SUCCESSES = _DURATIONS.where(SUCCEEDED).order_by(runs.c.ended.desc())
_OF_FAILURES = _DURATIONS.where(
    runs.c.outcome == "failed", runs.c.number > bindparam("after")
).order_by(runs.c.number.desc())


def record(db: Reader, run: RunRow) -> RunRecord:
    return RunRecord.of(db.one(_RECORD, {"of": run.schedule, "which": run.number}))


def last_record(db: Reader, schedule: Schedule) -> RunRecord | None:
    row = schedule.last and db.first(_RECORD, {"of": schedule.id, "which": schedule.last})
    return RunRecord.of(row) if row else None


def last_records(db: Reader, some: Sequence[Schedule]) -> dict[int, RunRecord]:
    """By the schedule's id."""
    ids = [schedule.id for schedule in some if schedule.last]
    rows = db.all(_LAST_RECORDS, {"ids": ids}) if ids else []
    return {row.schedule: RunRecord.of(row) for row in rows}


def listing(db: Reader, schedule: int, args: Mapping[str, Any]) -> dict[str, Any]:
    """A page whose items are records."""
    query = _RECORDS.where(runs.c.schedule == schedule)
    return page(db, query, runs.c.number, args, RunRecord.of, descending=True)


def unsuccessful(db: Reader, schedule: int, first: int, last: int) -> list[RunRecord]:
    """Among the runs of these numbers, and those that were split off from them."""
    theirs = (runs.c.number <= last) | runs.c.part_of.between(first, last)
    query = _RECORDS.where(runs.c.schedule == schedule, runs.c.number >= first, theirs, ~SUCCEEDED)
    return [RunRecord.of(row) for row in db.all(query.order_by(runs.c.number))]


def covered_times(db: Reader, schedule: int, first: float, last: float) -> dict[float, str]:
    """The nominal times that have succeeded or are on their way, with that outcome."""
    query = sa.select(runs.c.nominal, runs.c.outcome).where(
        runs.c.schedule == schedule,
        runs.c.nominal.between(first, last),
        runs.c.through.is_(None),
        runs.c.outcome.in_(("succeeded", "waiting", "running")),
    )
    return {row.nominal: row.outcome for row in db.all(query.order_by(runs.c.number))}


def outcome_before(db: Reader, run: RunRow) -> str | None:
    """Of the last run before this one that had a job."""
    earlier = runs.c.schedule == run.schedule, runs.c.number < run.number, runs.c.job.is_not(None)
    query = sa.select(runs.c.outcome).where(*earlier).order_by(runs.c.number.desc()).limit(1)
    outcome: str | None = db.scalar(query)
    return outcome


def last_success(db: Reader, schedule: int) -> float | None:
    """Not one that a wrong clock has dated hours ahead."""
    ended: float | None = db.scalar(_LAST_SUCCESS, {"of": schedule, "by": db.now + 3600})
    return ended


def durations_of_successes(db: Reader, schedule: int) -> Sequence[float]:
    """Of the newest, with the time that their jobs were queued."""
    return db.scalars(_OF_SUCCESSES, {"of": schedule})


def durations_of_failures(db: Reader, schedule: Schedule) -> Sequence[float]:
    return db.scalars(_OF_FAILURES, {"of": schedule.id, "after": schedule.runs - ALWAYS_KEPT})


def prune(tx: Tx, before: float, most: int) -> int:
    """A schedule that still exists keeps its last success, and the dropped rows that are outstanding."""
    later = runs.alias()
    succeeded_since = sa.exists().where(
        later.c.schedule == runs.c.schedule,
        later.c.outcome == sa.literal_column("'succeeded'"),
        later.c.ended > runs.c.ended,
    )
    is_outstanding = (runs.c.outcome == "dropped") & (sa.func.coalesce(runs.c.outstanding, 0) > 0)
    is_needed = is_outstanding | ((runs.c.outcome == "succeeded") & ~succeeded_since)
    has_owner = sa.exists().where(schedules.c.id == runs.c.schedule)
    spare = runs.c.spare.is_not(None), runs.c.ended < before, ~(is_needed & has_owner)
    old = tx.all(sa.select(runs.c.schedule, runs.c.number).where(*spare).limit(most))
    gone = runs.delete().where(OF_SCHEDULE, runs.c.number == bindparam("which"))
    tx.run(gone, [{"of": schedule, "which": number} for schedule, number in old])
    return len(old)
