"""Takes out of a result what its caller's role may not see.

The registry does this to every task's result, at any depth. So a record is guarded wherever it
turns up, also inside the stored result of a job or of a plan's step.
"""

from collections.abc import Callable, Sequence
from typing import Any

from tockwork_server.roles import ROLES, Caller

Record = dict[str, Any]
# Given any object of a result, the values to show in place of those that the caller may not see.
Screen = Callable[[Caller, Record], Record | None]

HIDDEN = "(hidden)"


def screened(value: Any, caller: Caller, screens: Sequence[Screen]) -> Any:
    """A copy, in which each object that lost something has `hidden`."""
    if isinstance(value, list):
        return [screened(each, caller, screens) for each in value]
    if not isinstance(value, dict):
        return value
    for screen in (_declared, *screens):
        if blanks := screen(caller, value):
            value = value | blanks | {"hidden": True}
    return {
        key: screened(each, caller, screens) if isinstance(each, dict | list) else each
        for key, each in value.items()
    }


def _declared(caller: Caller, record: Record) -> Record | None:
    """A record may itself name the role that its `value` needs."""
    role = record.get("visible_to")
    return {"value": HIDDEN} if role in ROLES and not caller.may(role) else None
