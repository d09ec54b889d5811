"""Every query of schedules and runs."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam

from tockwork_server.advice import Action
from tockwork_server.errors import NotFound, did_you_mean, quoted
from tockwork_server.store.lists import among, texts
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import jobs
from tockwork_tasks.clockwork.model import ALWAYS_KEPT, IN_LINE, TOPIC, Run, Schedule
from tockwork_tasks.clockwork.tables import BUSY_SINCE, SUCCEEDED, runs, schedules

SAMPLE = 20  # runs that say how long a schedule usually takes


class Record(NamedTuple):
    """A run, with what its job adds."""

    run: Run
    started: float | None = None
    error: str | None = None


class Load(NamedTuple):
    """A schedule's unfinished runs."""

    since: float  # when the oldest fired
    waiter_since: float | None  # the same for those that wait because of While busy
    in_line: int  # how many are catch-ups or backfills


_SCHEDULE_COLUMNS = schedules.c.keys()[1:]
_FOR_FIRING = list(schedules.c)[: schedules.c.keys().index("skips") + 1]
_OPTIONS_AS_TEXT = sa.cast(schedules.c.options, sa.Text)

_BY_NAME = sa.select(schedules).where(schedules.c.name == bindparam("name"))
_BY_NAMES = sa.select(schedules).where(schedules.c.name.in_(sa.select(texts("names").c.value)))
_BY_ID = sa.select(schedules).where(schedules.c.id == bindparam("id"))
_DUE = (
    sa.select(*(_OPTIONS_AS_TEXT if each.name == "options" else each for each in _FOR_FIRING))
    .where(schedules.c.due <= bindparam("by"))
    .order_by(schedules.c.due)
    .limit(bindparam("most"))
    .with_for_update(key_share=True)
)
_EARLIEST = sa.select(sa.func.min(schedules.c.due))
_REMOVE = schedules.delete().where(schedules.c.id == bindparam("id"))
_CHANGE = schedules.update().where(schedules.c.id == bindparam("which"))

_OPEN = runs.c.ended.is_(None)
_IN_LINE = runs.c.reason.in_([sa.literal_column(f"'{reason}'") for reason in IN_LINE])
_OF_SCHEDULE = runs.c.schedule == bindparam("of")
_WAITING = sa.and_(_OF_SCHEDULE, _OPEN, runs.c.outcome == "waiting")
_RUNNING = sa.select(runs).where(_OF_SCHEDULE, _OPEN, runs.c.outcome == "running")
_UNSTARTED = (
    sa.select(runs.c.schedule, runs.c.job)
    .join(jobs, jobs.c.id == runs.c.job)
    .where(among(runs.c.schedule, "ids"), _OPEN, runs.c.outcome == "running", jobs.c.attempt == 0)
)
_SKIP_WAITING = runs.update().where(_WAITING).values(outcome="skipped", owed=runs.c.count)
_SKIP_REPLACED = _SKIP_WAITING.where(runs.c.reason != "backfill", runs.c.number < bindparam("by"))
_FIRST_RUNNING = _RUNNING.order_by(runs.c.number).limit(1)
_RUNNING_IN_LINE = _FIRST_RUNNING.where(_IN_LINE)
_FIRST_WAITING = sa.select(runs).where(_WAITING).order_by(runs.c.number).limit(1)
_FIRST_NOT_IN_LINE = _FIRST_WAITING.where(~_IN_LINE)
_RUNNING_JOBS = sa.select(runs.c.schedule, runs.c.job).where(
    among(runs.c.schedule, "ids"), _OPEN, runs.c.outcome == "running"
)
_LAST_SUCCESS = sa.select(sa.func.max(runs.c.ended)).where(
    _OF_SCHEDULE, SUCCEEDED, runs.c.ended <= bindparam("by")
)
_DURATIONS = sa.select(runs.c.ended - BUSY_SINCE).where(_OF_SCHEDULE).limit(SAMPLE)
_OF_SUCCESSES = _DURATIONS.where(SUCCEEDED).order_by(runs.c.ended.desc())
_OF_FAILURES = _DURATIONS.where(
    runs.c.outcome == "failed", runs.c.number > bindparam("after")
).order_by(runs.c.number.desc())
_LOADS = (
    sa.select(
        runs.c.schedule,
        sa.func.min(runs.c.fired),
        sa.func.min(runs.c.fired).filter(runs.c.outcome == "waiting", ~_IN_LINE),
        sa.func.count().filter(_IN_LINE),
    )
    .where(runs.c.schedule.in_(bindparam("ids", expanding=True)), _OPEN)
    .where(runs.c.outcome.in_(("waiting", "running")))  # or SQLite reads the whole history
    .group_by(runs.c.schedule)
)
_CHANGE_RUN = runs.update().where(_OF_SCHEDULE, runs.c.number == bindparam("which"))
_RECORDS = sa.select(runs, jobs.c.started, jobs.c.error).outerjoin(jobs, jobs.c.id == runs.c.job)
_LAST_RECORDS = _RECORDS.join(
    schedules, sa.and_(schedules.c.id == runs.c.schedule, schedules.c.last == runs.c.number)
).where(among(schedules.c.id, "ids"))
_RECORD = _RECORDS.where(_OF_SCHEDULE, runs.c.number == bindparam("which"))


def find(db: Reader, name: str) -> Schedule | None:
    row = db.first(_BY_NAME, {"name": name})
    return Schedule(*row) if row else None


def find_all(db: Reader, names: Sequence[str]) -> dict[str, Schedule]:
    return {row.name: Schedule(*row) for row in db.all(_BY_NAMES, {"names": names})}


def get(db: Reader, name: str) -> Schedule:
    if schedule := find(db, name):
        return schedule
    message = f"No schedule is named {quoted(name)}.{did_you_mean(name, some_names(db))}"
    raise NotFound(message, field="name", actions=[Action("List the schedules", "clockwork.list")])


def some_names(db: Reader) -> Sequence[str]:
    """As many as can be searched quickly for a near miss."""
    return db.scalars(sa.select(schedules.c.name).limit(1000))


def by_id(db: Reader, id: int) -> Schedule | None:
    row = db.first(_BY_ID, {"id": id})
    return Schedule(*row) if row else None


def due_by(db: Reader, by: float, most: int) -> list[Schedule]:
    """With only the fields that firing reads. Alike options are shared, and must not be changed."""
    due = [Schedule(*row) for row in db.all(_DUE, {"by": by, "most": most})]
    decode: Callable[[Any], Any] = cache(json.loads)
    for schedule in due:
        schedule.options = decode(schedule.options)
    return due


def upcoming(db: Reader, by: float, most: int) -> list[Schedule]:
    """Without their options, which may be large."""
    columns = [each for each in schedules.c if each.name != "options"]
    query = sa.select(*columns).where(schedules.c.due <= by).order_by(schedules.c.due)
    return [Schedule(**row._asdict()) for row in db.all(query.limit(most))]


def due_names(db: Reader, most: int) -> Sequence[Row]:
    """The id, name and fault of what is due, which can be read even from a damaged row."""
    query = _DUE.with_only_columns(schedules.c.id, schedules.c.name, schedules.c.fault)
    return db.all(query, {"by": db.now, "most": most})


def earliest(db: Reader) -> float | None:
    due: float | None = db.scalar(_EARLIEST)
    return due


def listing(db: Reader, args: Mapping[str, Any]) -> dict[str, Any]:
    """A page whose items are schedules, each with the record of its last run."""
    last = sa.and_(runs.c.schedule == schedules.c.id, runs.c.number == schedules.c.last)
    query = sa.select(schedules, runs, jobs.c.started, jobs.c.error).select_from(
        schedules.outerjoin(runs, last).outerjoin(jobs, jobs.c.id == runs.c.job)
    )
    if text := args.get("search"):
        query = query.where(schedules.c.id.in_(_matching(db, text.casefold(), args)))
    width = len(schedules.c)

    def split(row: Row) -> tuple[Schedule, Record | None]:
        return Schedule(*row[:width]), None if row[width] is None else _record(row[width:])

    return page(db, query, schedules.c.name, args, split)


def _matching(db: Reader, text: str, args: Mapping[str, Any]) -> list[int]:
    """The ids of a page and one more. A rule's words are not stored, so SQL cannot search them."""
    columns = ("id", "name", "command", "rule", "zone", "anchor")
    query = sa.select(*(schedules.c[name] for name in columns)).order_by(schedules.c.name)

    def matches(row: Row) -> bool:
        if any(text in each.casefold() for each in (row.name, row.command, row.rule)):
            return True
        rule = Schedule(**row._mapping).readable_rule()
        return rule is not None and text in rule.words.casefold()

    rows = db.all(query.where(schedules.c.name > args.get("cursor", "")))
    return [row.id for row in islice(filter(matches, rows), args["limit"] + 1)]


def save(tx: Tx, changed: Sequence[Schedule]) -> None:
    """Those that are new get their ids."""

    def row(schedule: Schedule) -> dict[str, Any]:
        return {name: getattr(schedule, name) for name in _SCHEDULE_COLUMNS}

    tx.update(schedules, [{"old_id": each.id, **row(each)} for each in changed if each.id])
    new = [each for each in changed if not each.id]
    for schedule, id in zip(new, tx.insert(schedules, list(map(row, new))), strict=True):
        schedule.id = id
    if changed:
        tx.signal(TOPIC)


def change(tx: Tx, id: int, **values: Any) -> None:
    tx.run(_CHANGE, {"which": id, **values})


def save_progress(tx: Tx, changed: Sequence[Schedule]) -> None:
    rows = [
        {"old_id": each.id, "next": each.next, "due": each.due, "reached": each.reached}
        | {"runs": each.runs, "last": each.last, "fault": each.fault}
        for each in changed
    ]
    if rows:
        tx.update(schedules, rows)


def remove(tx: Tx, schedule: Schedule) -> None:
    """Its history is left for an undo, and then for retention."""
    tx.run(_REMOVE, {"id": schedule.id})


def add_again(tx: Tx, schedule: Schedule) -> None:
    tx.run(schedules.insert(), asdict(schedule))


def loads(db: Reader, ids: Sequence[int]) -> dict[int, Load]:
    return {id: Load(*rest) for id, *rest in db.all(_LOADS, {"ids": ids})} if ids else {}


def first_running(db: Reader, schedule: int, *, in_line: bool = False) -> Run | None:
    row = db.first(_RUNNING_IN_LINE if in_line else _FIRST_RUNNING, {"of": schedule})
    return Run(*row) if row else None


def first_waiting(db: Reader, schedule: int, *, not_in_line: bool = False) -> Run | None:
    row = db.first(_FIRST_NOT_IN_LINE if not_in_line else _FIRST_WAITING, {"of": schedule})
    return Run(*row) if row else None


def running_jobs(db: Reader, ids: Sequence[int]) -> Sequence[Row]:
    """Pairs of a schedule's id and a job's."""
    return db.all(_RUNNING_JOBS, {"ids": ids})


def last_success(db: Reader, schedule: int) -> float | None:
    """Not one that a wrong clock has dated hours ahead."""
    ended: float | None = db.scalar(_LAST_SUCCESS, {"of": schedule, "by": db.now + 3600})
    return ended


def durations_of_successes(db: Reader, schedule: int) -> Sequence[float]:
    """Of the newest, with the time that their jobs were queued."""
    return db.scalars(_OF_SUCCESSES, {"of": schedule})


def durations_of_failures(db: Reader, schedule: Schedule) -> Sequence[float]:
    return db.scalars(_OF_FAILURES, {"of": schedule.id, "after": schedule.runs - ALWAYS_KEPT})


def outcome_before(db: Reader, run: Run) -> str | None:
    """Of the last run before this one that had a job."""
    earlier = runs.c.schedule == run.schedule, runs.c.number < run.number, runs.c.job.is_not(None)
    query = sa.select(runs.c.outcome).where(*earlier).order_by(runs.c.number.desc()).limit(1)
    outcome: str | None = db.scalar(query)
    return outcome


def unstarted_jobs(db: Reader, ids: Sequence[int]) -> Sequence[Row]:
    """Pairs of a schedule's id and a job's."""
    return db.all(_UNSTARTED, {"ids": ids}) if ids else []


def covered_times(db: Reader, schedule: int, first: float, last: float) -> dict[float, str]:
    """The nominal times that have succeeded or are on their way, with that outcome."""
    query = sa.select(runs.c.nominal, runs.c.outcome).where(
        runs.c.schedule == schedule,
        runs.c.nominal.between(first, last),
        runs.c.through.is_(None),
        runs.c.outcome.in_(("succeeded", "waiting", "running")),
    )
    return {row.nominal: row.outcome for row in db.all(query.order_by(runs.c.number))}


def add_runs(tx: Tx, new: Sequence[Run]) -> None:
    tx.insert(runs, [vars(run) for run in new])
    pushed_out = [
        {"of": run.schedule, "which": run.number - ALWAYS_KEPT, "spare": True}
        for run in new
        if run.number > ALWAYS_KEPT
    ]
    tx.run(_CHANGE_RUN, pushed_out)


def change_run(tx: Tx, run: Run, **values: Any) -> None:
    tx.run(_CHANGE_RUN, {"of": run.schedule, "which": run.number, **values})


def give_job(tx: Tx, run: Run, job: int) -> None:
    change_run(tx, run, outcome="running", job=job, queued=tx.now)
    change(tx, run.schedule, last=run.number)


def skip_waiting(tx: Tx, schedule: int, note: str) -> int:
    return tx.run(_SKIP_WAITING, {"of": schedule, "ended": tx.now, "note": note})


def skip_replaced(tx: Tx, by: Sequence[Run], note: str) -> None:
    same = {"ended": tx.now, "note": note}
    tx.run(_SKIP_REPLACED, [{"of": run.schedule, "by": run.number, **same} for run in by])


def remove_skips(tx: Tx, schedule: int, times: Sequence[float]) -> None:
    """The rows of times that were to be left out."""
    chosen = runs.c.schedule == schedule, runs.c.nominal.in_(times), runs.c.outcome == "skipped"
    if times:
        tx.run(runs.delete().where(*chosen, runs.c.by_rule.is_(None)))


def record(db: Reader, run: Run) -> Record:
    return _record(db.one(_RECORD, {"of": run.schedule, "which": run.number}))


def last_record(db: Reader, schedule: Schedule) -> Record | None:
    row = schedule.last and db.first(_RECORD, {"of": schedule.id, "which": schedule.last})
    return _record(row) if row else None


def last_records(db: Reader, some: Sequence[Schedule]) -> dict[int, Record]:
    """By the schedule's id."""
    ids = [schedule.id for schedule in some if schedule.last]
    return (
        {row.schedule: _record(row) for row in db.all(_LAST_RECORDS, {"ids": ids})} if ids else {}
    )


def unsuccessful(db: Reader, schedule: int, first: int, last: int) -> list[Record]:
    """Among the runs of these numbers, and those that were split off from them."""
    theirs = (runs.c.number <= last) | runs.c.part_of.between(first, last)
    query = _RECORDS.where(runs.c.schedule == schedule, runs.c.number >= first, theirs, ~SUCCEEDED)
    return [_record(row) for row in db.all(query.order_by(runs.c.number))]


def first_open(db: Reader, schedule: int, first: int, last: int) -> Run | None:
    query = sa.select(runs).where(_OF_SCHEDULE, _OPEN, runs.c.number.between(first, last))
    row = db.first(query.order_by(runs.c.number).limit(1), {"of": schedule})
    return Run(*row) if row else None


def skip(tx: Tx, run: Run, note: str) -> None:
    change_run(tx, run, outcome="skipped", ended=tx.now, note=note, owed=run.count)


def history(db: Reader, schedule: int, args: Mapping[str, Any]) -> dict[str, Any]:
    """A page whose items are records."""
    query = _RECORDS.where(runs.c.schedule == schedule)
    return page(db, query, runs.c.number, args, _record, descending=True)


def prune(tx: Tx, before: float, most: int) -> int:
    """A schedule that still exists keeps its last success, and the dropped rows that it owes."""
    later = runs.alias()
    succeeded_since = sa.exists().where(
        later.c.schedule == runs.c.schedule,
        later.c.outcome == sa.literal_column("'succeeded'"),
        later.c.ended > runs.c.ended,
    )
    is_owed = (runs.c.outcome == "dropped") & (sa.func.coalesce(runs.c.owed, 0) > 0)
    is_needed = is_owed | ((runs.c.outcome == "succeeded") & ~succeeded_since)
    has_owner = sa.exists().where(schedules.c.id == runs.c.schedule)
    spare = runs.c.spare.is_not(None), runs.c.ended < before, ~(is_needed & has_owner)
    old = tx.all(sa.select(runs.c.schedule, runs.c.number).where(*spare).limit(most))
    gone = runs.delete().where(_OF_SCHEDULE, runs.c.number == bindparam("which"))
    tx.run(gone, [{"of": schedule, "which": number} for schedule, number in old])
    return len(old)


def _record(row: Sequence[Any]) -> Record:
    return Record(Run(*row[:-2]), *row[-2:])
