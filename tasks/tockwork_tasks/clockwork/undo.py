"""Taking back a schedule's last put, skip or delete."""

from dataclasses import replace
from typing import Any

from tockwork_server import events
from tockwork_server.errors import Conflict
from tockwork_server.handlers import Call
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import changes, editing, queries
from tockwork_tasks.clockwork.changes import Change
from tockwork_tasks.clockwork.model import Schedule


def undo(tx: Tx, call: Call) -> tuple[Change, Schedule]:
    """The change, and the schedule as it is now or, if that made it, as it was last."""
    name = call.args["name"]
    change = changes.last(tx, name)
    if change is None or change.time < tx.now - call.hub.shared.retention_seconds:
        queries.get(tx, name)
        raise Conflict(
            f"{name!r} has no put, skip or delete left to undo within the retention period.",
            code="nothing_to_undo",
        )
    changes.drop(tx, change)
    if change.before is None:
        return change, _remove(tx, call, queries.get(tx, name))
    if change.action == "delete":
        return change, _bring_back(tx, call, Schedule(**change.before))
    return change, _restore(tx, call, queries.get(tx, name), change.before)


def _remove(tx: Tx, call: Call, schedule: Schedule) -> Schedule:
    """One undo too many loses nothing, since the next brings it back, unless it had a forerunner."""
    if changes.last(tx, schedule.name):
        changes.release_history(tx, schedule)
    else:
        changes.record_delete(tx, schedule)
    editing.remove(call, tx, schedule)
    return schedule


def _bring_back(tx: Tx, call: Call, schedule: Schedule) -> Schedule:
    """It has its old id, and so its history. The times in between are not made up for."""
    editing.require_its_role(call, schedule, f"Bringing back the schedule {schedule.name!r}")
    _require_readable(schedule)
    schedule.options = editing.OPTIONS | schedule.options
    schedule.overdue_job = None  # it may have ended since
    queries.add_again(tx, schedule)
    if schedule.next is not None and schedule.next <= tx.now:
        editing.drop_overdue(call.hub, tx, schedule, schedule, "The schedule was deleted then.")
        editing.aim_anew(schedule, tx.now)
    queries.save(tx, [schedule])
    events.emit(tx, "schedule.changed", name=schedule.name)
    return schedule


def _restore(tx: Tx, call: Call, current: Schedule, settings: dict[str, Any]) -> Schedule:
    restored = replace(current, **settings)
    restored.options = editing.OPTIONS | restored.options
    if not editing.same_work(current, restored) or current.role != restored.role:
        for each in current, restored:
            editing.require_its_role(call, each, f"Changing what {current.name!r} runs")
    _require_readable(restored)
    return editing.store(call.hub, tx, current, restored)


def _require_readable(schedule: Schedule) -> None:
    if schedule.readable_rule() is None:
        raise Conflict(
            f"The earlier rule of {schedule.name!r} cannot be read in the zone {schedule.zone!r}, "
            "so it cannot come back. Put the schedule anew.",
            code="unreadable_rule",
        )
