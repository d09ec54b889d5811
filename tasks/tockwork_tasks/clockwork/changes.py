"""The record of each put, skip and delete, from which clockwork.undo takes them back."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.clockwork.model import ALWAYS_KEPT, Schedule, ScheduleEdit
from tockwork_tasks.clockwork.tables import changes, runs

PRUNED_AT_ONCE = 200

_PROGRESS = ("id", "next", "due", "reached", "runs", "last", "failing", "fault")
_HEALTH = ("overdue_job", "success_due", "output_digest")
_SETTINGS = [each.name for each in fields(Schedule) if each.name not in _PROGRESS + _HEALTH]
_PAUSE = ("paused", "paused_until")

_LAST = (
    sa.select(changes)
    .where(changes.c.name == sa.bindparam("name"))
    .order_by(changes.c.id.desc())
    .limit(1)
)


class Change(NamedTuple):
    id: int
    name: str
    action: str  # put, skip or delete
    before: dict[str, Any] | None  # the settings that it changed; a deleted row; None for a new one
    time: float


def settings_of(schedule: Schedule) -> dict[str, Any]:
    """What callers have set, as against how far it has fired."""
    return {name: getattr(schedule, name) for name in _SETTINGS}


def record(tx: Tx, action: str, edits: Sequence[ScheduleEdit]) -> None:
    """Let these be undone. Whatever they changed must be a field of `Schedule`."""
    _add(tx, action, {new.name: _replaced(old, new) if old.id else None for old, new in edits})


def record_delete(tx: Tx, schedule: Schedule) -> None:
    """Its last runs are kept for as long as this record is."""
    _add(tx, "delete", {schedule.name: asdict(schedule)})


def last(db: Reader, name: str) -> Change | None:
    row = db.first(_LAST, {"name": name})
    return Change(*row) if row else None


def drop(tx: Tx, change: Change) -> None:
    tx.run(changes.delete().where(changes.c.id == change.id))


def release_history(tx: Tx, schedule: Schedule) -> None:
    """Leave the last runs of a schedule that cannot come back to retention, as its others are."""
    kept = runs.c.schedule == schedule.id, runs.c.number > schedule.runs - ALWAYS_KEPT
    tx.run(runs.update().where(*kept).values(spare=True))


def prune(tx: Tx, before: float) -> bool:
    """Delete a batch of old records, and say whether more may be left."""
    query = sa.select(changes).where(changes.c.time < before).limit(PRUNED_AT_ONCE)
    old = [Change(*row) for row in tx.all(query)]
    for change in old:
        if change.action == "delete" and change.before:
            release_history(tx, Schedule(**change.before))
    if old:
        tx.run(changes.delete().where(changes.c.id.in_([change.id for change in old])))
    return len(old) == PRUNED_AT_ONCE


def _add(tx: Tx, action: str, by_name: dict[str, dict[str, Any] | None]) -> None:
    same = {"action": action, "time": tx.now}
    tx.insert(changes, [same | {"name": name, "before": was} for name, was in by_name.items()])


def _replaced(old: Schedule, new: Schedule) -> dict[str, Any]:
    """Only these are restored, so an undo leaves a pause that came later."""
    was, now = settings_of(old), settings_of(new)
    names = {name for name in was if was[name] != now[name]}
    if "options" not in names and json.dumps(old.options) != json.dumps(new.options):  # 1 == True
        names.add("options")
    if names.intersection(_PAUSE):
        names.update(_PAUSE)
    return {name: was[name] for name in names}
