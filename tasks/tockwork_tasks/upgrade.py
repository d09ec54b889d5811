"""What 0.1.0 let an operator's stored jobs and steps do, and is now refused."""

from collections.abc import Iterator
from typing import Any

from tockwork_server.parts import Parts
from tockwork_tasks.stored_work import calls_in
from tockwork_tasks.workflow.definition.role import PLAIN_WORD


def lost_rights(hub: Parts, what: str, role: str, command: str, args: Any) -> list[str]:
    """`what` names the stored work, and `role` is the one that it runs with."""
    calls = () if role == "admin" else calls_in(command, args)
    causes = dict.fromkeys(cause for call in calls for cause in _causes(hub, *call))
    return [f"{what} has the {role} role, and {cause}" for cause in causes]


def _causes(hub: Parts, command: str, args: dict[str, Any]) -> Iterator[str]:
    if (job_type := hub.job_types.get(command)) and job_type.role == "admin":
        yield (
            f"will fail, since the job type {command!r} needs admin. Have an admin store it "
            'again, or write role = "operate" for that type.'
        )
    elif command == "workflow.ext_trigger" and not PLAIN_WORD.fullmatch(str(args.get("id"))):
        yield "will fail unless the id of its external trigger is one plain word."
    elif command == "broadcast.put" and (args.get("env") or "environment" in str(args)):
        yield (
            f"will fail unless the workflow {args.get('workflow')!r} lists what it broadcasts "
            "in [meta]operator variables."
        )
    elif command.endswith(".delete") or command in ("plan.put", "workflow.put"):
        yield f"its {command} will fail if that would take away an admin's scripts."
