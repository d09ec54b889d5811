"""cylc dump, ping, poll and get-workflow-version"""

from collections import Counter
from optparse import Values
from urllib.parse import urlsplit

from tockwork.location import Location
from tockwork.wire import Result
from tockwork_cli.output import Item, tell
from tockwork_cli.shim.calls import items, running, target_of, workflow_alone
from tockwork_cli.shim.parser import Parser
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION

_STATES = (
    *("waiting", "expired", "preparing", "submit-failed"),
    *("submitted", "running", "failed", "succeeded"),
)


def ping(argv: list[str]) -> None:
    running(workflow_alone(Parser("ping", "WORKFLOW").parse_args(argv)[1]))
    print(urlsplit(Location().find().url).netloc)


def poll(argv: list[str]) -> None:
    """The Hub knows at all times how its jobs stand, so there is nothing to ask them."""
    running(target_of(Parser("poll", "WORKFLOW//POINT/TASK ...").parse_args(argv)[1]).workflow)
    print("Done")


def workflow_version(argv: list[str]) -> None:
    running(workflow_alone(Parser("get-workflow-version", "WORKFLOW").parse_args(argv)[1]))
    print(CYLC_VERSION)


def dump(argv: list[str]) -> None:
    parser = Parser("dump", "WORKFLOW")
    parser.add_option("-g", "--global", dest="tasks", action="store_false")
    parser.add_option("-t", "--tasks", action="store_true", help="The active tasks.")
    parser.add_option("-l", "--legacy", action="store_true", help="With -t, as Cylc 7 did.")
    parser.add_option("-i", "--full-ids", action="store_true", help="With -t, only their IDs.")
    parser.add_option("-f", "--flows", action="store_true")
    parser.add_option("-s", "--sort", action="store_true", help="By point, and not by name.")
    options, args = parser.parse_args(argv)
    workflow = running(name := workflow_alone(args))
    tasks = list(items("tasks", name, active=True))
    if not options.tasks:
        tell("\n".join(f"{key}={value}" for key, value in _summary(workflow, tasks).items()))
        return
    for task in tasks if options.sort else sorted(tasks, key=lambda task: task["name"]):
        tell(f"{name}//{task['id']}" if options.full_ids else _line(task, options))


def marks(task: Item) -> dict[str, bool]:
    """What Cylc shows beside a task's state."""
    gate = task["waits_for"]
    return {"held": task["held"], "queued": gate == "queue", "runahead": gate == "runahead"}


def state_of(task: Item) -> str:
    words = ",".join(mark for mark, is_so in marks(task).items() if is_so)
    return f"{task['state']} ({words})" if words else str(task["state"])


def _line(task: Item, options: Values) -> str:
    if options.legacy:
        words = (mark if is_so else f"not-{mark}" for mark, is_so in marks(task).items())
        id = (task["point"], task["name"]) if options.sort else (task["name"], task["point"])
        line = ", ".join((*id, task["state"], *words))
        return f"{line}, [1]" if options.flows else line
    return f"{task['id']}:{state_of(task)}" + (" flows=[1]" if options.flows else "")


def _summary(workflow: Result, tasks: list[Item]) -> dict[str, object]:
    counts = Counter(task["state"] for task in tasks)
    return {
        "name": workflow["name"],
        "newest active cycle point": tasks[-1]["point"] if tasks else "",
        "oldest active cycle point": tasks[0]["point"] if tasks else "",
        "run mode": workflow["mode"],
        "state totals": {state: counts[state] for state in _STATES},
        "states": [state for state in _STATES if counts[state]],
        "status": "paused" if workflow["state"] == "paused" else "running",
        "status msg": workflow["state"],
    }
