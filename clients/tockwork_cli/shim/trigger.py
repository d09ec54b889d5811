"""cylc trigger. A run has one flow, so `--flow` is taken only where that gives Cylc's result."""

import uuid
from itertools import dropwhile

from tockwork.errors import Conflict
from tockwork.wire import Result
from tockwork_cli.output import Item, print_warnings, tell
from tockwork_cli.shim.calls import call, items
from tockwork_cli.shim.parser import ONLY_FLOW, Parser
from tockwork_cli.shim.steering import IDS, on_matching, target_with_tasks

_WITHOUT_FLOWS = "Leave --flow out, or use tockwork workflow trigger --downstream."


def trigger(argv: list[str]) -> None:
    parser = Parser("trigger", IDS)
    parser.add_flows(
        *ONLY_FLOW, "new", "none", help="new: with all that follows from them. none: they alone."
    )
    options, args = parser.parse_args(argv)
    target = target_with_tasks("trigger", args)
    name, ids, is_new = target.workflow, target.ids, options.flow == "new"
    if options.flow in ("new", "none"):
        preview = on_matching("trigger", name, ids, downstream=is_new, dry_run=True)
        ids = preview["ids"]
        _check_nothing_left_out(preview)
        _check_no_job(name, set(preview.get("downstream", ())))
        tasks = call("show", name, ids=ids)["items"]
        if is_new:
            _check_new_flow(name, tasks, {*ids, *preview.get("downstream", ())})
        else:
            for task in tasks:
                _check_no_flow(task)
    done = on_matching("trigger", name, ids, downstream=is_new, idempotency_key=uuid.uuid4().hex)
    print_warnings(done)
    tell("\n".join((*done["ids"], *done.get("downstream", ()), "Done")))


def _check_no_flow(task: Item) -> None:
    """The children of its outputs so far have been made, so repeating those starts nothing."""
    if task["state"] != "succeeded" or task["active"]:
        raise Conflict(
            f"{task['id']} has not succeeded yet. In Cylc, a run in no flow would not count; here "
            "it would, and what waits for the task would start. Leave --flow out."
        )
    if task["branches"]:
        raise Conflict(
            f"{task['id']} may give the output {task['branches'][0]} this time. In Cylc, a run in "
            "no flow would not count; here what waits for that would start. Leave --flow out."
        )


def _check_nothing_left_out(preview: Result) -> None:
    for each in preview.get("warning_details", ()):
        if each["code"] == "before_start":
            raise Conflict(f"{each['message']} In Cylc the flow would go on. {_WITHOUT_FLOWS}")


def _check_no_job(name: str, downstream: set[str]) -> None:
    for task in items("tasks", name, active=True):
        if task["id"] in downstream and task["state"] in ("submitted", "running"):
            raise Conflict(
                f"{task['id']} is {task['state']}. In Cylc its job would go on, and might take the "
                f"new flow in; here it would be killed, and run again. {_WITHOUT_FLOWS}"
            )


def _check_new_flow(name: str, tasks: list[Item], rerun: set[str]) -> None:
    """`tasks` are in the order of their points."""

    def is_before_start(point: str) -> bool:
        return bool(call("state", name, point=point, limit=1)["before_start"])

    # The first flow never gets to a cycle before the start, and none follows from that unasked.
    points = set(dropwhile(is_before_start, dict.fromkeys(task["point"] for task in tasks)))
    earliest_parentless: dict[str, Item] = {}
    for task in (task for task in tasks if task["point"] in points):
        if not task["active"] and task["state"] == "waiting":
            raise Conflict(
                f"The run has not come to {task['id']}. In Cylc it would run again when the first "
                f"flow gets there; here it would run once. {_WITHOUT_FLOWS}"
            )
        if task["parentless"]:
            earliest_parentless.setdefault(task["name"], task)
    for task in earliest_parentless.values():
        _check_no_later_cycle(name, task, rerun)


def _check_no_later_cycle(name: str, task: Item, rerun: set[str]) -> None:
    for later in items("tasks", name, task=task["name"], since=task["point"]):
        if later["submits"] and later["id"] not in rerun:
            raise Conflict(
                f"{task['id']} has no parents, so in Cylc a new flow would run its later cycles "
                f"again too, such as {later['id']}. Name those as well. {_WITHOUT_FLOWS}"
            )
