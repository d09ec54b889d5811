"""What a caller may not see of a run's steps, beyond the jobs and the like in their results."""

from tockwork_server.parts import Parts
from tockwork_server.privacy import HIDDEN, Record
from tockwork_server.roles import ROLES, Caller
from tockwork_tasks.stored_work import has_private_result


def screen(hub: Parts, caller: Caller, record: Record) -> Record | None:
    match record:
        case {"step": int(), "task": str(task), "result": dict()} if has_private_result(hub, task):
            return {"result": None}
        case {"steps": list(steps), "started_by": _, "role": role} if role in ROLES:
            if not caller.may(role) and any(map(_failed_items, steps)):
                return {"steps": list(map(_without_items, steps))}
    return None


def _failed_items(step: object) -> list[object]:
    """A step with `for_each` gives back those of its own values for which it failed."""
    match step:
        case {"items_total": int(), "result": {"failed": list(items)}}:
            return items
    return []


def _without_items(step: Record) -> Record:
    if items := _failed_items(step):
        return step | {"result": step["result"] | {"failed": [HIDDEN] * len(items)}}
    return step
