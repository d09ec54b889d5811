"""cylc trigger. A run has one flow, so `--flow` is taken only where that gives Cylc's result."""

import uuid

from tockwork.errors import Conflict, Invalid
from tockwork_cli.output import Item, print_warnings, tell
from tockwork_cli.shim.calls import call, items
from tockwork_cli.shim.parser import Parser
from tockwork_cli.shim.steering import IDS, on_matching, target_with_tasks
from tockwork_server.errors import quoted

_WITHOUT_FLOWS = "Leave --flow out, or use tockwork workflow trigger --downstream."


def trigger(argv: list[str]) -> None:
    parser = Parser("trigger", IDS)
    parser.add_option("--flow", help="new: with all that follows from them. none: they alone.")
    parser.add_option("--wait", action="store_true", help="Is refused.")
    parser.ignore("--meta")
    options, args = parser.parse_args(argv)
    if options.wait or options.flow not in (None, "1", "all", "new", "none"):
        what = "--wait" if options.wait else f"The flow {quoted(options.flow)}"
        raise Invalid(f"{what} needs several flows, and a run has one. Use --flow=new or none.")
    target = target_with_tasks("trigger", args)
    name, ids, is_new = target.workflow, target.ids, options.flow == "new"
    if options.flow in ("new", "none"):
        preview = on_matching("trigger", name, ids, downstream=is_new, dry_run=True)
        ids = preview["ids"]
        for task in call("show", name, ids=ids)["items"]:
            if is_new:
                _check_new_flow(name, task, {*ids, *preview["downstream"]})
            else:
                _check_no_flow(task)
    done = on_matching("trigger", name, ids, downstream=is_new, idempotency_key=uuid.uuid4().hex)
    print_warnings(done)
    tell("\n".join((*done["ids"], *done.get("downstream", ()), "Done")))


def _check_no_flow(task: Item) -> None:
    """Once a task has succeeded its children have been made, so a second success starts nothing."""
    if task["state"] != "succeeded" or task["active"]:
        raise Conflict(
            f"{task['id']} has not succeeded yet. In Cylc, a run in no flow would not count; here "
            "it would, and what waits for the task would start. Leave --flow out."
        )


def _check_new_flow(name: str, task: Item, rerun: set[str]) -> None:
    if not task["active"] and task["state"] == "waiting":
        raise Conflict(
            f"The run has not come to {task['id']}. In Cylc it would run again when the first flow "
            f"gets there; here it would run once. {_WITHOUT_FLOWS}"
        )
    if not task["parentless"]:
        return
    for later in items("tasks", name, task=task["name"], since=task["point"]):
        if later["submits"] and later["id"] not in rerun:
            raise Conflict(
                f"{task['id']} has no parents, so in Cylc a new flow would run its later cycles "
                f"again too, such as {later['id']}. Name those as well. {_WITHOUT_FLOWS}"
            )
