"""The queries on the rows of schedules. Those on runs are in run_queries.py and history.py."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from itertools import islice
from typing import Any

import sqlalchemy as sa
from sqlalchemy import bindparam

from tockwork_server.advice import Action
from tockwork_server.errors import NotFound, did_you_mean, quoted
from tockwork_server.store.lists import among
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import jobs
from tockwork_tasks.clockwork.model import TOPIC, DueSchedule, RunRecord, Schedule
from tockwork_tasks.clockwork.tables import runs, schedules

_SCHEDULE_COLUMNS = schedules.c.keys()[1:]
_FOR_FIRING = list(schedules.c)[: schedules.c.keys().index("skips") + 1]
_OPTIONS_AS_TEXT = sa.cast(schedules.c.options, sa.Text)

_BY_NAME = sa.select(schedules).where(schedules.c.name == bindparam("name"))
_BY_NAMES = sa.select(schedules).where(among(schedules.c.name, "names"))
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


def due_names(db: Reader, most: int) -> list[DueSchedule]:
    query = _DUE.with_only_columns(schedules.c.id, schedules.c.name, schedules.c.fault)
    return [DueSchedule(*row) for row in db.all(query, {"by": db.now, "most": most})]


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

    def split(row: Row) -> tuple[Schedule, RunRecord | None]:
        return Schedule(*row[:width]), None if row[width] is None else RunRecord.of(row[width:])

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
