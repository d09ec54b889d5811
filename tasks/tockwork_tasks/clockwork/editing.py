"""Storing, changing, pausing and deleting a schedule."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from tockwork_server import events
from tockwork_server.errors import Invalid, did_you_mean, in_field, quoted
from tockwork_server.handlers import Call
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.model import DEFAULTS
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import changes, history, queries, run_queries, skipping, timing
from tockwork_tasks.clockwork.model import WATCHING, Schedule, ScheduleEdit, moment
from tockwork_tasks.clockwork.new_runs import NewRuns
from tockwork_tasks.clockwork.rules import parse_rule, parse_time
from tockwork_tasks.clockwork.rules.times import refuse_open_halves, with_date
from tockwork_tasks.clockwork.waiting_runs import start_waiting
from tockwork_tasks.job import specs as job_specs
from tockwork_tasks.stored_work import guarding_role, require_to_replace

POLICIES = ("while_busy", "missed", "at_most", "jitter", *WATCHING)
OPTIONS = {key: default for key, default in DEFAULTS.items() if key != "command"}


def vet(call: Call) -> None:
    """Refuse what is wrong with a put, whatever is stored under its name."""
    given = call.given
    timing.vet(given, call.hub.clock())
    if "command" in given and "args" in given:
        job_specs.vet(call.hub, call.caller, given)
    elif job_type := call.hub.job_types.get(given.get("command", "")):
        job_type.require_role(call.caller)
    job_specs.vet_names(call.hub, given)
    for name in set(given.get("clear", ())).intersection(given):
        raise Invalid(f"{name!r} is both given and cleared. Choose one.", field="clear")


def put(tx: Tx, calls: Sequence[Call]) -> list[ScheduleEdit]:
    """Each call is for another name. The statements are the same few for any number."""
    found = queries.find_all(tx, [call.args["name"] for call in calls])
    olds = [found.get(call.args["name"]) or _blank(tx, call.given) for call in calls]
    edits = [
        ScheduleEdit(old, _edited(call, old, tx.now)) for call, old in zip(calls, olds, strict=True)
    ]
    changed = [edit for edit in edits if edit.new is not edit.old]
    _store_all(calls[0].hub, tx, changed)
    changes.record(tx, "put", changed)
    return edits


def _edited(call: Call, before: Schedule, now: float) -> Schedule:
    """The schedule with the fields that were given. It is the old one if they change nothing."""
    given = {key: call.args[key] for key in call.given}
    given |= {key: (OPTIONS | WATCHING)[key] for key in given.get("clear", ())}
    new = replace(before, **{key: given[key] for key in (*POLICIES, "command") if key in given})
    new.options = {key: given.get(key, before.options[key]) for key in OPTIONS}
    _set_rights(call, before, new)
    timing.change(new, given, now)
    if "skips" in given or (new.skips and timing.of(before) != timing.of(new)):
        skipping.change(new, given.get("skips"), now)
    if given.get("paused", before.is_paused(now)) != before.is_paused(now):
        new.paused, new.paused_until = given["paused"], None
    if new == before and same_work(before, new) and not new.fault:
        return before
    if before.next is None or before.fault or timing.of(before) != timing.of(new):
        timing.require_a_future(before, new, given, now)
    return new


def pause(hub: Parts, tx: Tx, old: Schedule, until: str | None) -> Schedule:
    new = replace(old, paused=until is None, paused_until=None)
    if until is not None:
        new.paused_until = _read_until(until, ZoneInfo(old.zone), moment(tx.now)).timestamp()
        if new.paused_until <= tx.now:
            raise Invalid(f"'until' is in the past: it is {old.local(tx.now)}.", field="until")
    return old if new == old else store(hub, tx, old, new)


def _read_until(text: str, zone: ZoneInfo, now: datetime) -> datetime:
    """A time, a day, or any rule that fires once."""
    day = re.sub(r"(?i)^\s*next (?=[a-z]+day\b)", "", text)
    dated = with_date(day, now.astimezone(zone).date(), step=1)
    if dated != day:
        with in_field("until"):
            refuse_open_halves(re.findall(r"(?i)\d,?\s+at ([\d:]+)$", dated))
    try:
        return parse_time(dated, zone, field="until")
    except Invalid:
        if re.match(r"\s*\d+[-/.]\d+[-/.]", text):
            raise
    # Here a bare weekday can only mean once.
    is_weekday = dated != day and not day.strip().lower().startswith(("to", "yes"))
    try:
        rule = parse_rule(f"next {day}" if is_weekday else text, zone, now)
        if rule.once:
            return rule.next_after(now) or now
        cause = " It repeats."
    except Invalid as error:
        cause = f" {error.message}" if error.field in ("hour", "minute") else ""
    raise Invalid(
        f"{quoted(text)} cannot be read as a time.{cause} Write such as 'in 2 hours', '5pm', "
        "'tomorrow at 9am', 'monday' or '2027-06-15 09:00'.",
        field="until",
    )


def resume(hub: Parts, tx: Tx, old: Schedule) -> Schedule:
    new = replace(old, paused=False, paused_until=None)
    return store(hub, tx, old, new) if old.is_paused(tx.now) else old


def skip(hub: Parts, tx: Tx, old: Schedule, time: float) -> Schedule:
    if time in (old.skips or ()):
        return old
    skipping.add(new := replace(old), time, tx.now)
    changes.record(tx, "skip", [ScheduleEdit(old, store(hub, tx, old, new))])
    return new


def delete(call: Call, tx: Tx, schedule: Schedule) -> None:
    changes.record_delete(tx, schedule)
    remove(call, tx, schedule)


def remove(call: Call, tx: Tx, schedule: Schedule) -> None:
    """A job that has started goes on to its end. Nothing else starts."""
    require_its_role(call, schedule, f"Deleting the schedule {schedule.name!r}")
    run_queries.skip_waiting(tx, schedule.id, "The schedule was deleted.")
    queries.remove(tx, schedule)
    for _, id in run_queries.unstarted_jobs(tx, [schedule.id]):
        call.hub.jobs.cancel(tx, job_table.get(tx, id), call.caller.name)
    schedule.next = None
    events.emit(tx, "schedule.changed", name=schedule.name, deleted=True)


def _blank(tx: Tx, given: dict[str, Any]) -> Schedule:
    for key in ("rule", "command"):
        if key not in given:
            hint = did_you_mean(given["name"], queries.some_names(tx))
            message = f"No schedule is named {given['name']!r} yet, and a new one needs a {key}."
            raise Invalid(message + hint, field=key)
    return Schedule(name=given["name"], options=OPTIONS)


def same_work(old: Schedule, new: Schedule) -> bool:
    was, now = (json.dumps(each.options["args"], sort_keys=True) for each in (old, new))
    return old.command == new.command and was == now  # as text, since 1 == True


def _set_rights(call: Call, old: Schedule, new: Schedule) -> None:
    """Whoever sets what it runs gives it their rights, as does one who mends too low a role."""
    job_type = call.hub.job_types.get(call.given.get("command", ""))
    if not same_work(old, new) or (job_type and not old.caller.may(job_type.role)):
        if old.id:
            require_its_role(call, old, f"Changing what {old.name!r} runs")
        if not call.given.keys() >= {"command", "args"}:  # else `vet` has seen all of it
            job_specs.vet(call.hub, call.caller, new.spec | {"notify": None})
        _refuse_lesser_args(call, old, new)
        new.author, new.role = call.caller.name, call.caller.role


def require_its_role(call: Call, schedule: Schedule, what: str) -> None:
    role = guarding_role(call.hub, schedule.role, schedule.command, schedule.options["args"])
    require_to_replace(call.caller, role, what)


def _refuse_lesser_args(call: Call, old: Schedule, new: Schedule) -> None:
    """Else an operator could leave a script in `args`, for an admin's next `command` to run."""
    kept = new.options["args"] and "args" not in call.given
    if kept and not old.caller.may(call.caller.role):
        raise Invalid(
            f"The stored arguments were set with the {old.role} role, and would now run with yours. "
            "Give the arguments too, or clear them.",
            field="args",
        )


def store(hub: Parts, tx: Tx, old: Schedule, new: Schedule) -> Schedule:
    _store_all(hub, tx, [ScheduleEdit(old, new)])
    return new


def _store_all(hub: Parts, tx: Tx, edits: Sequence[ScheduleEdit]) -> None:
    for old, new in edits:
        _find_next_firing(hub, tx, old, new)
        if new.success_within != old.success_within:
            since = (new.runs and history.last_success(tx, new.id)) or tx.now
            new.success_due = new.success_within and since + new.success_within
    queries.save(tx, [edit.new for edit in edits])
    for old, new in edits:
        if new.skips != old.skips:
            skipping.record(hub, tx, old, new)
        if old.id and _is_pausing(old, new) and new.is_paused(tx.now):
            run_queries.skip_waiting(tx, new.id, "The schedule was paused while this run waited.")
        elif old.id and new.while_busy != old.while_busy:
            start_waiting(hub, tx, new)
        events.emit(tx, "schedule.changed", name=new.name)


def _is_pausing(old: Schedule, new: Schedule) -> bool:
    return (old.paused, old.paused_until) != (new.paused, new.paused_until)


def _find_next_firing(hub: Parts, tx: Tx, old: Schedule, new: Schedule) -> None:
    is_retimed = timing.of(old) != timing.of(new)
    is_moved = (old.skips, old.jitter) != (new.skips, new.jitter)
    if _is_pausing(old, new) or old.fault or is_retimed or (is_moved and old.is_paused(tx.now)):
        if not old.is_paused(tx.now) and (is_retimed or not old.unsent_reminder()):
            note = "The schedule was paused or retimed before that could fire."
            drop_overdue(hub, tx, old, new, note)
        aim_anew(new, tx.now)
    elif new.skips != old.skips:
        new.aim(new.read_rule(), old.fired_until(tx.now))
        if new.next == old.next:
            new.due = old.due
    elif new.jitter != old.jitter:
        new.draw_jitter()
        if old.due is not None and new.due is not None and (old.next or 0) <= tx.now:
            new.due = min(old.due, max(new.due, tx.now))  # late by jitter is not missed


def drop_overdue(hub: Parts, tx: Tx, old: Schedule, new: Schedule, note: str) -> None:
    """Leave a trace of the times that had come, and not yet fired, when the change came."""
    if old.next is not None and old.next <= tx.now and old.readable_rule():
        new_runs = NewRuns(hub, tx)
        new_runs.drop(new, old.timing, tx.now, note)
        new_runs.write()


def aim_anew(schedule: Schedule, now: float) -> None:
    schedule.next = schedule.due = schedule.fault = None
    if not schedule.paused:
        back = math.ceil(schedule.paused_until or 0) - 1  # a time at `until` itself fires
        schedule.aim(schedule.read_rule(), max(now, back))
        if schedule.next is None and (time := schedule.unsent_reminder()):
            schedule.next, schedule.due = time, max(now, schedule.paused_until or 0)
