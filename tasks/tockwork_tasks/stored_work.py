"""What a stored job, schedule or plan holds, and so who may see, replace or delete it."""

from collections.abc import Iterator
from typing import Any

from tockwork_server.parts import Parts
from tockwork_server.registry import Registry
from tockwork_server.roles import Caller

# The arguments of tasks that carry scripts, variables or a template's values.
_PRIVATE_ARGUMENTS = ("source", "definition", "files", "vars", "environ", "env", "settings")


def calls_in(command: str, args: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """A job or a task's call, and then all the jobs and steps that are written inside it."""
    args = args if isinstance(args, dict) else {}  # in a plan, a reference may stand here
    yield command, args
    match command.split("."), args:
        case ["job", "submit"] | ["clockwork", "put"], {"command": str(inner)}:
            yield from calls_in(inner, args.get("args"))
        case ["job", "submit_many"], {"jobs": [*specs]}:
            for spec in specs:
                yield from calls_in("job.submit", spec)
        case ["plan", _], {"plan": plan}:
            for step in _steps_of(plan):
                yield from calls_in(str(step.get("task")), step.get("args"))


def guarding_role(hub: Parts, author_role: str, command: str, args: Any) -> str:
    """The least role that may see this work's arguments, or take the work away.

    That is its author's if it holds a script, variables or a template's values, or runs something
    that not every operator may. Otherwise nothing guards it.
    """
    is_private = any(_is_private(hub, *call) for call in calls_in(command, args))
    return author_role if is_private else "read"


def has_private_result(hub: Parts, task: str) -> bool:
    """Whether a stored result of this task is for admins alone."""
    schema = hub.service(Registry).find(task).schema if task in hub.service(Registry) else {}
    return schema.get("role") == "admin" or "private" in schema


def require_to_replace(caller: Caller, role: str, what: str) -> None:
    caller.require(role, f"A caller may delete or replace only what it could store again. {what}")


def _steps_of(plan: Any) -> list[dict[str, Any]]:
    steps = plan.get("steps", [plan]) if isinstance(plan, dict) else plan
    return [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []


def _is_private(hub: Parts, command: str, args: dict[str, Any]) -> bool:
    if command in hub.service(Registry):
        are_for_any_command = "args" in args and "command" not in args
        has_values = are_for_any_command or any(map(args.get, _PRIVATE_ARGUMENTS))
        return has_values or hub.service(Registry).find(command).role == "admin"
    job_type = hub.job_types.get(command)  # another node may know it to need admin
    return job_type is None or job_type.role == "admin" or bool(job_type.code)
