"""What a caller may not see of a job, or of a schedule, which holds one."""

from tockwork_server.jobs import quoted_code
from tockwork_server.parts import Parts
from tockwork_server.privacy import Record
from tockwork_server.roles import ROLES, Caller
from tockwork_tasks.stored_work import guarding_role, has_private_result


def screen(hub: Parts, caller: Caller, record: Record) -> Record | None:
    match record:
        case {"command": str(command), "args": dict(args), "author": _}:
            role = record["role"] if record.get("role") in ROLES else "admin"
            if caller.may(role):
                return None
            blanks: Record = {}
            if args and not caller.may(guarding_role(hub, role, command, args)):
                blanks["args"] = {}
            if record.get("result") and has_private_result(hub, command):
                blanks["result"] = None
            return blanks
        case {"text": str(text), "start": _, "end": _, "attempt": _}:  # a log, as a step stored it
            shown = quoted_code.starred(text.encode()).decode(errors="replace")
            return None if shown == text else {"text": shown}
    return None
