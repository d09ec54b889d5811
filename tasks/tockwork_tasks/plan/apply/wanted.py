"""What a file says that the Hub should hold, as the calls that would store exactly that."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tockwork_server.errors import Invalid, Refusal
from tockwork_server.handlers import Call
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry, Task
from tockwork_server.roles import Caller
from tockwork_tasks.clockwork.changes import settings_of
from tockwork_tasks.clockwork.model import Schedule
from tockwork_tasks.clockwork.rules import parse_time, parse_zone, zone_for
from tockwork_tasks.plan import references
from tockwork_tasks.plan.inspection import Inspection, in_step
from tockwork_tasks.plan.interpreter import Interpreter
from tockwork_tasks.plan.model import Fault, Plan, Step, StoredKey, full_form, refuse
from tockwork_tasks.plan.stored import KINDS, digest_of

PAUSE = "clockwork.pause"

_PUTS = [f"{namespace}.put" for namespace in KINDS]
_WITHOUT_A_DEFAULT = ("name", "rule", "zone", "anchor", "command", "paused", "skips")


class FileCall(NamedTuple):
    """One call of the file."""

    key: StoredKey
    step: Step
    item: int
    args: dict[str, Any]

    def fault(self, refusal: Refusal) -> Fault:
        return Fault(self.step, in_step(self.step, self.item, refusal))


@dataclass
class Wanted:
    entry: FileCall
    task: Task
    put: Call
    pause: Call | None = None
    speaks_of_pause: bool = False
    digest: str = ""


@dataclass(frozen=True)
class AppliedFile:
    name: str
    wanted: dict[StoredKey, Wanted]


def vet(hub: Parts, caller: Caller, args: dict[str, Any]) -> None:
    document = full_form(args["plan"])
    inspection = Inspection(hub, caller, document, args.get("vars", {}))
    faults = [Fault(step, each) for step in inspection.plan.steps for each in _unfit(step)]
    if "name" not in document:
        advice = "A file that is applied needs a name at its top, which then owns what it stores."
        faults.insert(0, Fault(None, Invalid(advice, field="name")))
    unfit = {fault.step.number for fault in faults if fault.step}
    refuse(
        faults
        + [each for each in inspection.faults if not (each.step and each.step.number in unfit)]
    )
    refuse(list(_incomplete(hub, args)))


def name_of(args: dict[str, Any]) -> str:
    return unicodedata.normalize("NFC", args["plan"]["name"])


def entries(hub: Parts, args: dict[str, Any]) -> Iterator[FileCall]:
    """Of a file that `vet` has passed."""
    document = full_form(args["plan"])
    plan = Plan.of(document | {"vars": document.get("vars", {}) | args.get("vars", {})})
    interpreter = Interpreter(hub, Caller("", "read"), plan)
    for step in plan.steps:
        for index, item in enumerate(interpreter.items(step)):
            given = interpreter.arguments(step, index, item)
            kind = KINDS[step.task.partition(".")[0]]
            yield FileCall(
                StoredKey(kind, unicodedata.normalize("NFC", given["name"])), step, index, given
            )


def read(hub: Parts, caller: Caller, args: dict[str, Any]) -> AppliedFile:
    wanted: dict[StoredKey, Wanted] = {}
    pause, zone = hub.service(Registry).find(PAUSE), parse_zone(None).key
    for entry in entries(hub, args):
        task, rights = hub.service(Registry).find(entry.step.task), caller.at_most(entry.step.role)
        try:
            if task is pause:
                _add_pause(wanted[entry.key], pause.admit(hub, rights, entry.args))
                continue
            put = task.admit(hub, rights, _with_defaults(task, entry, zone))
            wanted[entry.key] = each = Wanted(entry, task, put, None, "paused" in entry.args)
            if entry.args.get("paused"):  # for good, even if it is paused until some time now
                each.pause = pause.admit(hub, rights, {"name": entry.key.name})
        except Refusal as refusal:
            refuse([entry.fault(refusal)])
    for key, each in wanted.items():
        if key.kind == "schedule":
            each.digest = digest_of([each.put.given, each.pause and each.pause.given])
    return AppliedFile(name_of(args), wanted)


def _add_pause(wanted: Wanted, pause: Call) -> None:
    """A pause whose time has passed says nothing."""
    wanted.speaks_of_pause = True
    zone, until = parse_zone(wanted.put.args["zone"]), pause.args.get("until")
    if until is None or parse_time(until, zone, field="until").timestamp() > pause.hub.clock():
        wanted.pause = pause


def _with_defaults(task: Task, entry: FileCall, zone: str) -> dict[str, Any]:
    """A put keeps what it is not given, so each option that the file leaves out is spelled out."""
    given, known = entry.args, task.schema["args"]["properties"]
    match entry.key.kind:
        case "queue":
            return dict.fromkeys(known, 0) | given  # no limit of any kind
        case "workflow" if "source" in given:
            return given | {"clear_vars": True}
        case "schedule":
            options = known["clear"]["items"]["enum"]
            blank = settings_of(Schedule()).items()
            kept = {*_WITHOUT_A_DEFAULT, *options}
            policies = {key: value for key, value in blank if key in known and key not in kept}
            args = policies | {"zone": zone_for(given["rule"], None, zone).key} | given
            if args.get("anchor", "").strip().lower() == "now":  # or each apply would move it
                del args["anchor"]
            return args | {"clear": [name for name in options if name not in given]}
    return given


def _unfit(step: Step) -> Iterator[Refusal]:
    if step.task not in (*_PUTS, PAUSE, "?"):
        yield Invalid(
            f"A file that is applied only stores things, with {', '.join(_PUTS)} and {PAUSE}. "
            "To delete one, take its step out. For other steps use: tockwork run",
            field="task",
        )
    elif step.continue_on_error and step.task != PAUSE:
        yield Invalid("An apply is all or nothing. Remove this.", field="continue_on_error")
    elif step.task != "plan.put" and any(_uses_a_step(text) for _, text in step.texts()):
        yield Invalid("A step that is applied cannot use the result of another.", field="args")


def _uses_a_step(text: str) -> bool:
    return any(name.startswith("steps.") for name in references.names_in(text))


def _incomplete(hub: Parts, args: dict[str, Any]) -> Iterator[Fault]:
    """Each thing is stored by one put that says all of it."""
    seen: dict[StoredKey, Step] = {}
    for entry in entries(hub, args):
        key, first = entry.key, seen.get(entry.key)
        if entry.step.task == PAUSE:
            if first is None:
                yield entry.fault(Invalid(f"No earlier step stores the {key}.", field="name"))
            continue
        if first:
            message = f"Step {first.number} stores the {key} already. Keep one of them."
            yield entry.fault(Invalid(message, field="name"))
        for name in ("rule", "command") if key.kind == "schedule" else ():
            if name not in entry.args:
                yield entry.fault(
                    Invalid(f"The {key} needs a {name}, since the file says all of it.")
                )
        seen[key] = entry.step
