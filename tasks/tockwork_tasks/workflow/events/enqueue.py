"""Writes down the handlers and mail that events call for, in the events' own transaction."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tockwork_tasks.workflow.definition.settings import TaskSettings
from tockwork_tasks.workflow.engine import effective
from tockwork_tasks.workflow.engine.rows import RunEvent, TaskRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.events import outbox, settings, templates, values
from tockwork_tasks.workflow.events.outbox import Payload
from tockwork_tasks.workflow.reader.flow_settings import EVENTS, TASK_EVENT_NAMES, WORKFLOW_EVENTS

MAILS_AT_ONCE = 10  # in each batch interval, unless someone has set that interval

# An operator wrote the titles and messages of its workflow, and the site's handlers get them.
_NOT_PLAIN = re.compile(r"[^\w .,:/+@-]|(?<!\w)[-+]")
_INTERVAL = ("scheduler", "mail", "task event batch interval")


def for_events(run: Run) -> None:
    happened, run.enqueued = run.happened[run.enqueued :], len(run.happened)
    for what in happened:
        if what.task and is_task_event(run, what):
            _of_task(run, what, what.task)
        elif not what.task and what.event in WORKFLOW_EVENTS:
            _of_workflow(run, what)


def is_task_event(run: Run, what: RunEvent) -> bool:
    """The journal also has notes of its own, such as `held`."""
    if what.event in TASK_EVENT_NAMES:
        return True
    if what.task is None or what.task.name not in run.flow.tasks:
        return False
    return what.event in effective.outputs_of(run, what.task).messages


def _of_workflow(run: Run, what: RunEvent) -> None:
    def setting(key: str) -> Any:
        return settings.of_workflow(run, "events", key) if key in EVENTS else None

    if run.row.mailed and what.event != "startup":
        outbox.hasten_digest(run.tx, run.row.id)
    handlers, mails = _wanted(what.event, setting)
    if not (handlers or mails):
        return
    found = values.of_workflow_event(run, what)
    _owe_handlers(run, handlers, "%(event)s %(workflow)s %(message)s", found, {"id": None})
    if mails:
        outbox.add(run.tx, run.row, outbox.MAIL, run.tx.now, _mail(run, what, {}))


def _of_task(run: Run, what: RunEvent, task: TaskRow) -> None:
    its = effective.settings_of(run, task.point, task.name)
    if not (run.row.task_events or its.section("events")):
        return
    handlers, mails = _wanted(what.event, partial(settings.of_task, run, task))
    if not (handlers or mails) or _is_silenced(run, its):
        return
    about = Payload(id=task.id, job=what.job, submits=what.submits)
    if handlers:
        found = values.of_task_event(run, what, task, its)
        more = about | {"delays": settings.of_task(run, task, "handler retry delays")}
        _owe_handlers(run, handlers, "%(event)s %(workflow)s %(id)s %(message)s", found, more)
    if mails:
        due = _turn_to_mail(run)
        kind = outbox.DIGEST if due > run.tx.now else outbox.MAIL
        outbox.add(run.tx, run.row, kind, due, _mail(run, what, its.section("mail")) | about)


def _wanted(event: str, setting: Callable[[str], Any]) -> tuple[Sequence[str], bool]:
    """An event's own handlers take the place of the general ones."""
    handlers = setting(f"{event} handlers")
    if handlers is None and event in (setting("handler events") or ()):
        handlers = setting("handlers")
    return handlers or (), event in (setting("mail events") or ())


def _is_silenced(run: Run, its: TaskSettings) -> bool:
    mode = its.value("run mode") if run.row.mode == "live" else run.row.mode
    section = "simulation" if mode == "dummy" else mode
    return mode != "live" and bool(its.value(section, "disable task event handlers"))


def _owe_handlers(
    run: Run, handlers: Sequence[str], usual: str, found: dict[str, str], more: Payload
) -> None:
    if handlers and not run.is_broken and not run.flow.author.may("admin"):
        found = {name: _NOT_PLAIN.sub("_", value) for name, value in found.items()}
    for handler in handlers:
        command = handler if templates.names_in(handler) else f"{handler} {usual}"
        what = Payload(command=command, values=_used(command, found), env=_environment(run))
        outbox.add(run.tx, run.row, outbox.HANDLER, run.tx.now, what | more)
        run.row.handlers_until = run.tx.now + outbox.LONGEST_WAIT


def _environment(run: Run) -> dict[str, str]:
    """What only the definition can tell."""
    if run.is_broken:
        return {}
    flow, final = run.flow, run.flow.cycling.final
    return flow.rose_environment | {
        "CYLC_CYCLING_MODE": flow.cycling.mode,
        "CYLC_WORKFLOW_FINAL_CYCLE_POINT": "None" if final is None else flow.spell(final),
    }


def _mail(run: Run, what: RunEvent, own: dict[str, Any]) -> Payload:
    setting = partial(settings.of_workflow, run, "mail")
    footer = setting("footer") or ""
    found = _used(footer, values.of_workflow_event(run, what))
    to, sender = (own.get(key) or setting(key) for key in ("to", "from"))
    return {"id": None, "footer": footer, "values": found, "to": to, "from": sender}


def _used(template: str, found: dict[str, str]) -> dict[str, str]:
    names = ("event", "message", *templates.names_in(template))
    return {name: found[name] for name in names if name in found}


def _turn_to_mail(run: Run) -> float:
    """The first of an interval go at once, and the rest together at its end."""
    now, trees = run.tx.now, (settings.tree_of(run), run.site.tree)
    until, count = run.row.mailed or (now, 0)
    if until <= now:
        until, count = now + settings.of_workflow(run, *_INTERVAL[1:]), 0
    run.row.mailed = [until, count + 1]
    at_once = 1 if any(tree.setting(*_INTERVAL) for tree in trees) else MAILS_AT_ONCE
    return now if count < at_once else until
