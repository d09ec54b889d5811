"""Turns a call that the chat's role forbids into the proposal that asks the owner for it."""

from typing import Any

from tockwork.wire import Result
from tockwork_mcp.catalog import Task, TaskCatalog

PROPOSE = "plan.propose"
ADVICE = (
    "The owner can approve this one call. Send the action through task_call, with the user's request "
    "as its reason."
)
ONLY_THE_OWNER = "Only the owner can do this, with the tockwork command."


def proposal(catalog: TaskCatalog, task: Task, args: dict[str, Any]) -> Result | None:
    """The action, ready to send. None for what cannot be proposed."""
    if task.name == "job.submit" and args.get("command") in catalog.tasks:
        return proposal(catalog, catalog.find(args["command"]), args.get("args", {}))
    if not task.writes or task.method.get("x-secret") or task.method.get("x-in_person"):
        return None
    plan: Any = {"steps": [{"task": task.name, "args": args, "literal": True}]}
    if task.name == "plan.run" and "plan" in args:
        plan = _with_vars(args["plan"], args.get("vars"))
    asked = {"plan": plan, "reason": "The user asked for this in a chat."}
    return {"label": "Ask the owner to approve it", "task": PROPOSE, "args": asked}


def _with_vars(plan: Any, given: Any) -> Any:
    if not given:
        return plan
    if isinstance(plan, list) or "steps" not in plan:
        plan = {"steps": plan if isinstance(plan, list) else [plan]}
    defaults = plan.get("vars")
    return plan | {"vars": defaults | given if isinstance(defaults, dict) else given}
