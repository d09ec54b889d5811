"""cylc workflow-state"""

import json
import os
import re
import sys
import time
from optparse import Values
from typing import NamedTuple

from tockwork.errors import Invalid, NotFound
from tockwork_cli.output import Item, tell
from tockwork_cli.shim.calls import call, items
from tockwork_cli.shim.parser import Parser
from tockwork_server.errors import quoted
from tockwork_tasks.workflow.definition.names import FAILED, FINISHED, SHORT_QUALIFIERS, SUCCEEDED

_FINAL_STATES = ("expired", "submit-failed", SUCCEEDED, FAILED)
_PASSING_STATES = {"waiting": "submitted", "submitted": "submitted", "running": "started"}
# A colon within a time, as in 2030-01-01T06:00Z, starts no selector.
_ID = re.compile(r"((?:[^/:]|:(?=[0-9]))*)(?:/([^:]*))?(?::(.*))?", re.DOTALL)


class _Query(NamedTuple):
    workflow: str
    point: str | None
    task: str | None
    selector: str | None


def workflow_state(argv: list[str]) -> None:
    options, args = _parser().parse_args(argv)
    if len(args) != 1:
        raise Invalid("Give one ID, as in WORKFLOW//POINT/TASK:succeeded.")
    query = _query(args[0], options)
    chosen = {"point": query.point, "task": query.task, "offset": options.offset}
    problem = ""
    for poll in range(max(options.max_polls, 1)):
        time.sleep(max(options.interval, 0) if poll else 0)
        try:
            if (
                options.accept_pre_start_tasks
                and call("state", query.workflow, limit=1, **chosen)["before_start"]
            ):
                return
            tasks = items("state", query.workflow, **chosen)
            found, problem = [task for task in tasks if _fits(task, query.selector, options)], ""
        except NotFound as error:  # the workflow may yet be put
            found, problem = [], f" {error}"
        if found:
            tell("\n".join(_line(task, options) for task in found))
            return
    print(f"ERROR - failed after {options.max_polls} polls.{problem}", file=sys.stderr)
    raise SystemExit(1)


def _parser() -> Parser:
    parser = Parser("workflow-state", "WORKFLOW[//POINT[/TASK]][:SELECTOR]")
    parser.add_option("-s", "--offset", metavar="DURATION", help="Is added to the point.")
    parser.add_option("--triggers", action="store_true", help="The selector is an output's name.")
    parser.add_option("--messages", action="store_true", help="It is an output's message.")
    parser.add_option("--accept-pre-start-tasks", action="store_true")
    parser.add_option("--pretty", action="store_true")
    parser.add_option("--old-format", action="store_true")
    parser.add_option("--max-polls", type="int", default=12)
    parser.add_option("--interval", type="int", default=5, metavar="SECONDS")
    parser.add_option("--flow", choices=("1",))
    parser.add_option("-t", "--task")
    parser.add_option("-p", "--point")
    parser.add_option("-T", "--task-point", action="store_true")
    parser.add_option("-S", "--status")
    parser.add_option("-O", "-m", "--output", "--message")
    return parser


def _query(id: str, options: Values) -> _Query:
    """The options of Cylc 7 fill in what the ID leaves out."""
    workflow, slashes, rest = id.partition("//")
    if not slashes:
        workflow, colon, selector = id.partition(":")
        rest = colon + selector
    if not (match := _ID.fullmatch(rest)):
        raise Invalid(f"{quoted(id)} is not WORKFLOW//POINT/TASK:SELECTOR.")
    own_point = os.environ.get("CYLC_TASK_CYCLE_POINT") if options.task_point else None
    if options.task_point and not own_point:
        raise Invalid("--task-point needs CYLC_TASK_CYCLE_POINT.")
    options.messages = options.messages or options.output is not None
    wanted = match[3] or options.output or options.status
    if wanted and not (options.triggers or options.messages) and wanted not in _FINAL_STATES:
        if output := _PASSING_STATES.get(wanted):
            raise Invalid(f"A poll can miss the state {wanted}. Ask for :{output} with --triggers.")
        raise Invalid(f"{quoted(wanted)} is not a task's state. For an output, add --triggers.")
    point = match[1] or options.point or own_point
    return _Query(re.sub(r"^~[^/]*/", "", workflow), point, match[2] or options.task, wanted)


def _fits(task: Item, wanted: str | None, options: Values) -> bool:
    if wanted is None:
        return True
    if options.messages:
        return wanted in task["outputs"].values()
    if not options.triggers:
        return bool(task["state"] == wanted)
    output = SHORT_QUALIFIERS.get(wanted, wanted)
    either = (SUCCEEDED, FAILED) if output == FINISHED else (output,)
    return any(each in task["outputs"] for each in either)


def _line(task: Item, options: Values) -> str:
    shown = task["outputs"] if options.triggers or options.messages else task["state"]
    if options.pretty and isinstance(shown, dict):
        shown = json.dumps(shown, indent=4)
    if options.old_format:
        return f"{task['name']}, {task['point']}, {shown}"
    return f"{task['id']}:{shown}"
