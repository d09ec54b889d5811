"""Tells what a Hub that ran for one command leaves for `tockwork serve` to do."""

from tockwork.client import Client
from tockwork.wire import Result
from tockwork_cli.connecting import is_temporary
from tockwork_cli.output import say


def tell_what_is_left(hub: Client, run: Result) -> None:
    if not is_temporary(hub) or _has_successor(hub):
        return
    tasks = {step["task"] for step in run["steps"] if step["state"] == "succeeded"}
    if tasks & {"clockwork.put", "clockwork.resume"}:
        say("No Hub is running, so schedules fire only once 'tockwork serve' runs.")
    if any(hub.call("job.list", state=state, limit=1)["items"] for state in ("queued", "running")):
        say(
            "Some jobs have not ended. Those that are queued start only once 'tockwork serve' runs."
        )
    if any(hub.call(task, state="running", limit=1)["items"] for task in _lasting(tasks)):
        say("Work that the plan did not wait for goes on only once 'tockwork serve' runs.")


def _has_successor(hub: Client) -> bool:
    """A standby, or a node that has joined meanwhile."""
    return sum(node["state"] in ("up", "standby") for node in hub.items("node.list")) > 1


def _lasting(tasks: set[str]) -> list[str]:
    lists = {"workflow.play": "workflow.list", "plan.run": "plan.history"}
    return [listing for task, listing in lists.items() if task in tasks]
