"""Workflows and their task instances, in words."""

from datetime import timedelta

from tockwork.wire import Result
from tockwork_cli.options import wants_json
from tockwork_cli.output import Item, local_time, print_json, print_warnings, tell

UNDER_WAY = ("running", "paused", "stalled")


def counts(workflow: Item) -> str:
    return ", ".join(f"{n:,} {state}" for state, n in workflow.get("counts", {}).items() if n)


def summary(workflow: Item) -> str:
    return ": ".join(filter(None, (workflow["name"], workflow["state"], counts(workflow))))


def run_time(task: Item) -> str | None:
    if (seconds := task["seconds"]) is None:
        return None
    return f"{seconds:.1f}s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


def task_note(task: Item) -> str:
    notes = (
        task["held"] and "held",
        task["waits_for"] and f"waits for {task['waits_for']}",
        task["incomplete"] and "incomplete",
        task["error"],
    )
    return ", ".join(filter(None, notes))


def print_workflow(workflow: Result) -> None:
    """What a verb that changes or awaits a workflow prints."""
    if wants_json():
        print_json(workflow)
        return
    print_warnings(workflow)
    stops = f"It stops at {local_time(workflow['stop_at'])}." if "stop_at" in workflow else None
    tell("\n".join(filter(None, (summary(workflow), workflow["reason"], stops))))
