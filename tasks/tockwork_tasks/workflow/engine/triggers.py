"""What instances wait for besides outputs: clocks, xtriggers and external triggers."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam as param

from tockwork_server.store.columns import storable
from tockwork_tasks.workflow.definition.instances import Instance
from tockwork_tasks.workflow.definition.model import XtriggerCall
from tockwork_tasks.workflow.definition.xtriggers import WALL_CLOCK, WORKFLOW_STATE
from tockwork_tasks.workflow.engine import journal
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import Run, RunView
from tockwork_tasks.workflow.environment import user_name
from tockwork_tasks.workflow.reader.flow_settings import VARIABLE_NAME
from tockwork_tasks.workflow.tables import outside_events, waits

EXTERNAL = "_cylc_external"  # the label of an external trigger; no xtrigger may have it
MOST_CALLS = 1000

_OF_TASK = (waits.c.run == param("run"), waits.c.point == param("point"))
_CANCEL = waits.delete().where(*_OF_TASK, waits.c.name == param("name"))
_SIGNED = (waits.c.run == param("_run"), waits.c.signature == param("_signature"))
_CHANGE = waits.update().where(*_SIGNED)
_ADD = waits.insert()


class Unmet(NamedTuple):
    labels: tuple[str, ...] = ()
    until: float | None = None  # the next time on the wall clock that it waits for
    sequential: bool = False  # the task's next instance is made only once these are met


class Wait(NamedTuple):
    """A trigger that an instance has asked for."""

    label: str
    call: XtriggerCall | None  # None for an external trigger
    error: str | None  # of the latest call


def labels_of(run: RunView, task: TaskRow, instance: Instance) -> tuple[str, ...]:
    has_external = run.flow.tasks[task.name].external_trigger
    return (*instance.xtriggers, EXTERNAL) if has_external else instance.xtriggers


def ask(run: Run, task: TaskRow, instance: Instance) -> Unmet:
    """Give the instance's unmet triggers, and schedule a call for each that has none yet."""
    labels, times, sequential = [], [], False
    for label in labels_of(run, task, instance):
        xtrigger = run.flow.definition.xtriggers.get(label)
        if (task.triggers or {}).get(label) is not None:
            continue
        if xtrigger and xtrigger.function == WALL_CLOCK:
            time = run.flow.cycling.wall_clock(task.point, str(xtrigger.kwargs["offset"]))
            if time <= run.sure_now:
                continue
            times.append(time)
        elif label not in (task.triggers or {}) and _request(run, task, label):
            continue
        else:
            labels.append(label)
        sequential |= bool(xtrigger and xtrigger.sequential)
    return Unmet(tuple(labels), min(times, default=None), sequential)


def cancel(run: Run, task: TaskRow) -> None:
    """Drop the calls for its unmet triggers. `ask` would schedule them again."""
    if task.triggers and None in task.triggers.values():
        run.tx.run(_CANCEL, {"run": task.run, "point": task.point, "name": task.name})
        task.triggers = {
            label: given for label, given in task.triggers.items() if given is not None
        }


def grant(run: Run, task: TaskRow, labels: Iterable[str]) -> None:
    cancel(run, task)
    task.triggers = {label: {} for label in labels} | (task.triggers or {}) or None


def take_due_calls(run: Run) -> dict[str, XtriggerCall]:
    """The xtrigger calls to make now, by signature. Each is due again after its interval."""
    tx, where = run.tx, {"_run": run.row.id}
    query = sa.select(waits).where(waits.c.run == run.row.id, waits.c.due <= tx.now)
    due = {row.signature: row for row in tx.all(query.order_by(waits.c.due).limit(MOST_CALLS))}
    later = [
        {**where, "_signature": signature, "due": tx.now + max(row.interval, 1)}
        for signature, row in due.items()
    ]
    tx.run(_CHANGE, later)
    return {signature: row.call for signature, row in due.items()}


def satisfy(run: Run, signature: str, results: Mapping[str, Any]) -> None:
    """An xtrigger call succeeded. Its results reach the jobs as the variables LABEL_KEY."""
    where = {"_run": run.row.id, "_signature": signature}
    rows = run.tx.all(waits.delete().where(*_SIGNED).returning(waits), where)
    run.read_ahead((row.point, row.name) for row in rows)
    for row in rows:
        if task := run.task(row.point, row.name):
            named = {f"{row.label}_{key}": storable(str(value)) for key, value in results.items()}
            given = {name: value for name, value in named.items() if VARIABLE_NAME.fullmatch(name)}
            task.triggers = {**(task.triggers or {}), row.label: given}
            run.agenda.append((task, None))
    if rows:
        journal.record(run, "xtrigger", f"@{rows[0].label} is satisfied: {spelled(rows[0].call)}")


def note_failure(run: Run, signature: str, error: str) -> None:
    """An xtrigger call broke. It is made again, and the same error is recorded only once."""
    error = storable(error)
    change = _CHANGE.where(waits.c.error.is_distinct_from(error)).values(error=error)
    where = {"_run": run.row.id, "_signature": signature}
    if rows := run.tx.all(change.returning(waits.c.label), where):
        journal.record(run, "xtrigger error", f"@{rows[0].label} failed: {error}")


def announce(run: Run, message: str, event: str) -> TaskRow | None:
    """Store an external trigger's event. Gives the instance that it satisfies now, if any."""
    row = {"run": run.row.id, "signature": _signature(message)}
    run.tx.run(outside_events.insert(), {**row, "event": event})
    journal.record(run, "external trigger", f"{message} ({event})")
    waiting = sa.select(waits).filter_by(**row).order_by(waits.c.point, waits.c.name).limit(1)
    first = run.tx.first(waiting)
    if task := first and run.task(first.point, first.name):
        cancel(run, task)
        run.agenda.append((task, None))
    return task or None


def variables(run: RunView, task: TaskRow) -> dict[str, str]:
    """The environment variables that its triggers give the instance's job."""
    found = {}
    if run.flow.has_external_triggers:
        taken = sa.select(outside_events.c.event).filter_by(run=task.run, point=task.point)
        if event := run.db.scalar(taken.order_by(outside_events.c.id.desc()).limit(1)):
            found["CYLC_EXT_TRIGGER_ID"] = event
    for given in (task.triggers or {}).values():
        found |= given or {}
    return found


def awaited(run: RunView, task: TaskRow) -> list[Wait]:
    query = sa.select(waits.c.label, waits.c.call, waits.c.error).order_by(waits.c.label)
    rows = run.db.all(query.filter_by(run=task.run, point=task.point, name=task.name))
    return [Wait(*row) for row in rows]


def external_message(run: RunView, task: TaskRow) -> str:
    message = run.flow.tasks[task.name].external_trigger or ""
    return re.sub(r"\$CYLC_TASK_CYCLE_POINT|\$\{CYLC_TASK_CYCLE_POINT\}", task.cycle, message)


def spelled(call: XtriggerCall) -> str:
    """For any role to read. The arguments of a workflow's own function may hold a password."""
    if call["function"] != WORKFLOW_STATE:
        return f"{call['function']}(...)"
    words = [*map(str, call["args"]), *(f"{key}={value}" for key, value in call["kwargs"].items())]
    return f"{call['function']}({', '.join(words)})"


def _request(run: Run, task: TaskRow, label: str) -> bool:
    """Store that the instance waits for a trigger. True if an earlier event satisfies it at once."""
    row: dict[str, Any] = {"run": task.run, "point": task.point, "name": task.name, "label": label}
    if label == EXTERNAL:
        row["signature"] = _signature(external_message(run, task))
        if event := _take_event(run, task, row["signature"]):
            task.triggers = {**(task.triggers or {}), label: {"CYLC_EXT_TRIGGER_ID": event}}
            return True
    else:
        xtrigger = run.flow.definition.xtriggers[label]
        args, kwargs = xtrigger.filled(_template_values(run, task))
        call = XtriggerCall(function=xtrigger.function, args=args, kwargs=kwargs)
        row |= {"signature": _signature(call), "call": call, "interval": xtrigger.interval}
        row["due"] = run.tx.now
        run.wake_at(run.tx.now)
    run.tx.run(_ADD, row)
    task.triggers = {**(task.triggers or {}), label: None}
    return False


def _take_event(run: Run, task: TaskRow, signature: str) -> str | None:
    table = outside_events
    free = sa.select(sa.func.min(table.c.id)).filter_by(
        run=task.run, point=None, signature=signature
    )
    take = table.update().where(table.c.id == free.scalar_subquery()).values(point=task.point)
    event: str | None = run.tx.scalar(take.returning(table.c.event))
    return event


def _signature(call: object) -> str:
    return hashlib.sha256(json.dumps(call, sort_keys=True).encode()).hexdigest()[:32]


def _template_values(run: Run, task: TaskRow) -> dict[str, str]:
    name, folder = run.row.name, run.folder
    return {
        **{"point": task.cycle, "name": task.name, "id": task.id},
        **{"user_name": user_name(), "debug": "False", "workflow_work_dir": f"{folder}/work"},
        **dict.fromkeys(("workflow", "workflow_name", "suite_name"), name),
        **dict.fromkeys(("workflow_run_dir", "suite_run_dir"), str(folder)),
        **dict.fromkeys(("workflow_share_dir", "suite_share_dir"), f"{folder}/share"),
    }
