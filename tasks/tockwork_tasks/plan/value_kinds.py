"""What a place in a task's arguments holds, and so whether a reference may stand there."""

from collections.abc import Mapping
from enum import Enum
from typing import Any, Protocol

from tockwork_tasks.plan.references import JsonPath


class ValueKind(Enum):
    DATA = "data"
    VARIABLE = "variable"  # of the environment, where a value becomes text
    PLAN = "plan"  # another plan, whose references are its own
    # Code. Each value says what to do instead.
    SCRIPT = (
        "is code, and a reference is never spliced into code. Pass the value in env, as "
        '"env": {"VALUE": "${vars.value}"}, and write "$VALUE" in the script.'
    )
    COMMAND = "chooses what runs, so it cannot be a reference. Write a step for each command."
    HOLDS_CODE = (
        "could bring code with it, so it cannot be a reference as a whole. Write it out, "
        "and use references for the values inside it, such as those of env."
    )
    UNKNOWN_COMMAND = "may be code, since no command stands beside it. Name the command too."
    WORKFLOW = (
        "is a workflow's code, or is written into it, and a reference is never spliced into code. "
        "Pass the value in the args of a task's command, or in env if that is shell."
    )
    SETTING = (
        "is a setting, which a shell may read, and a reference is never spliced into code. "
        'Pass the value in env, as "env": {"VALUE": "${vars.value}"}.'
    )

    @property
    def is_code(self) -> bool:
        return self not in (ValueKind.DATA, ValueKind.VARIABLE, ValueKind.PLAN)


class HasCode(Protocol):
    @property
    def code(self) -> tuple[str, ...]: ...


JobTypes = Mapping[str, HasCode]

_WORKFLOW_DATA = ("title", "description", "cycling", "queues")
_WORKFLOW_TASK_DATA = ("title", "description", "retry_delays", "time_limit")


def kind_at(types: JobTypes, name: str, args: Any, path: JsonPath) -> ValueKind:
    """`name` is a task or a job type, and `path` leads to a text in its arguments."""
    code = types[name].code if name in types else ()
    if not path:
        return ValueKind.HOLDS_CODE if code or name in _TASKS else ValueKind.DATA
    if name in _TASKS:
        return _TASKS[name](types, args, path)
    if path[0] in code:
        return ValueKind.SCRIPT
    if code and path[0] == "env":
        return _in_env(path)
    return ValueKind.DATA


def commands_in(task: str, args: dict[str, Any]) -> set[str]:
    """The job types that a call submits or schedules."""
    kind = _TASKS.get(task)
    jobs = [args] if kind is _in_job else args.get("jobs") if kind is _in_jobs else None
    specs = [each for each in jobs if isinstance(each, dict)] if isinstance(jobs, list) else []
    return {str(each["command"]) for each in specs if "command" in each}


def _in_env(path: JsonPath) -> ValueKind:
    return ValueKind.VARIABLE if path[1:] else ValueKind.HOLDS_CODE


def _in_job(types: JobTypes, spec: Any, path: JsonPath) -> ValueKind:
    if not path:
        return ValueKind.HOLDS_CODE
    if path[0] == "command":
        return ValueKind.COMMAND
    if path[0] != "args":
        return ValueKind.DATA
    if not isinstance(spec.get("command"), str):
        return ValueKind.UNKNOWN_COMMAND
    return kind_at(types, spec["command"], spec["args"], path[1:])


def _in_jobs(types: JobTypes, args: Any, path: JsonPath) -> ValueKind:
    if path[0] != "jobs":
        return ValueKind.DATA
    return _in_job(types, args["jobs"][path[1]], path[2:]) if path[1:] else ValueKind.HOLDS_CODE


def _in_plan(types: JobTypes, args: Any, path: JsonPath) -> ValueKind:
    if path[0] != "plan":
        return ValueKind.DATA
    return ValueKind.PLAN if path[1:] else ValueKind.HOLDS_CODE


def _in_workflow(types: JobTypes, args: Any, path: JsonPath) -> ValueKind:
    match path:
        case ("name",):
            return ValueKind.DATA
        case ("definition", "cycling") | ("definition", "cycling", "point_format"):
            return ValueKind.WORKFLOW  # a cycle point, so formatted, is written into args
        case ("definition", key, *_) if key in _WORKFLOW_DATA:
            return ValueKind.DATA
        case ("definition", "tasks", _, key, *_) if key in _WORKFLOW_TASK_DATA:
            return ValueKind.DATA
        case ("definition", "tasks", task, "args", *_):
            spec = args["definition"]["tasks"][task]
            inherited = kind_at(types, "shell", spec["args"], path[4:])  # by a task that runs it
            return inherited if inherited.is_code else _in_job(types, spec, path[3:])
    return ValueKind.WORKFLOW


def _in_broadcast(types: JobTypes, args: Any, path: JsonPath) -> ValueKind:
    if path[0] == "env":
        return _in_env(path)
    return ValueKind.SETTING if path[0] == "settings" else ValueKind.DATA


_TASKS = {
    "job.submit": _in_job,
    "job.submit_many": _in_jobs,
    "clockwork.put": _in_job,
    "plan.run": _in_plan,
    "plan.check": _in_plan,
    "plan.put": _in_plan,
    "plan.apply": _in_plan,
    "plan.diff": _in_plan,
    "plan.propose": _in_plan,
    "workflow.put": _in_workflow,
    "workflow.validate": _in_workflow,
    "broadcast.put": _in_broadcast,
}
