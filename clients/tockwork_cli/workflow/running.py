"""The verbs that follow a run."""

import shlex
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from tockwork.client import Client
from tockwork.errors import Conflict, NotFound
from tockwork.wire import Result
from tockwork_cli import waiting
from tockwork_cli.connecting import connect, fetch, is_temporary
from tockwork_cli.options import given, json_option, wants_json
from tockwork_cli.output import print_json, print_warnings, print_why, say, tell
from tockwork_cli.status import FAILED
from tockwork_cli.temporary import some_hub
from tockwork_cli.workflow.source import Source, name_option, takes_source
from tockwork_cli.workflow.steering import play_options
from tockwork_cli.workflow.view import live_view
from tockwork_cli.workflow.words import UNDER_WAY, print_workflow, summary

_LOOK_SECONDS = 0.5
_KILL_SECONDS = 30
_OWED_SECONDS = 120
_LONGEST_RETRY_PAUSE = 5
_LOGS_SHOWN = 3
_LOG_LINES = 10
_GONE_WRONG = ("stalled", "aborted")
_HOW_TO_GO_ON = (
    "The run is stopped. To go on with it and not from the start, run 'tockwork serve' and "
    "'tockwork workflow play {}'."
)


@click.command()
@takes_source
@name_option
@play_options
@json_option
def run(source: Source, name: str | None, **options: Any) -> None:
    """Store a workflow, run it from the start, and show its progress.

    Where no Hub runs, it starts one for its own length. The exit status is 1 if the run stalls or
    aborts. Ctrl-C kills the running jobs and stops the run.
    """
    name = name or source.name
    with some_hub() as hub:
        _make_way(hub, name)
        print_warnings(source.starting(options["initial"]).put(hub, name, clear_vars=True))
        try:
            played = hub.call("workflow.play", **given(name=name, **options), fresh=True)
            if is_temporary(hub):
                _mark(hub, played).parent.mkdir(parents=True, exist_ok=True)
                _mark(hub, played).touch()
            workflow = _follow(hub, name, ("running", "paused"))
        except KeyboardInterrupt:
            say("Killing the running jobs, and stopping.")
            _report(hub, _stop(hub, name))
            _wait_for_what_is_owed(hub, name)
            raise SystemExit(FAILED) from None
        _report(hub, workflow)
        if is_temporary(hub) and workflow["state"] in _GONE_WRONG:
            _stop(hub, name)
            say(_HOW_TO_GO_ON.format(shlex.quote(name)))
        _wait_for_what_is_owed(hub, name)
    if workflow["state"] in _GONE_WRONG:
        raise SystemExit(FAILED)


@click.command()
@click.argument("name")
@json_option
def watch(name: str) -> None:
    """Show a workflow live, until it ends. Ctrl-C leaves it running."""
    hub = connect()
    with suppress(KeyboardInterrupt):
        print_workflow(_follow(hub, name, ("new", *UNDER_WAY)))


@click.command()
@click.argument("name")
@click.option("--timeout", type=click.FloatRange(min=0), metavar="SECONDS", help="Give up after.")
@json_option
def wait(name: str, timeout: float | None) -> None:
    """Wait until a workflow no longer runs. The exit status is 0 only if it has completed."""
    workflow = _wait(connect(), name, timeout)
    print_workflow(workflow)
    if workflow["state"] != "completed":
        raise SystemExit(FAILED)


def _mark(hub: Client, workflow: Result) -> Path:
    """Tells the run of a temporary Hub from one whose own Hub is only down for now."""
    return hub.location.folder / str(workflow["folder"]) / ".tockwork/transient"


def _make_way(hub: Client, name: str) -> None:
    """Stops an earlier run that goes nowhere: it is stalled or done, or its command was killed."""
    try:
        workflow = hub.call("workflow.get", name=name)
    except NotFound:
        return
    if (state := workflow["state"]) not in UNDER_WAY:
        return
    is_done = not hub.call("workflow.tasks", name=name, active=True, limit=1)["items"]
    if (
        state != "stalled"
        and not is_done
        and not (is_temporary(hub) and _mark(hub, workflow).exists())
    ):
        raise Conflict(
            f"A workflow named {name!r} is {state} on the Hub.",
            hint="Stop it with 'tockwork workflow stop', or give this one another --name.",
        )
    _stop(hub, name)


def _stop(hub: Client, name: str) -> Result:
    """It gives up on a job that no node is there to kill."""
    hub.call("workflow.stop", name=name, mode="kill")
    _wait(hub, name, _KILL_SECONDS)
    hub.call("workflow.stop", name=name, mode="now")
    return hub.call("workflow.get", name=name)


def _wait_for_what_is_owed(hub: Client, name: str) -> None:
    """A temporary Hub's handlers and mail would else wait for the next `tockwork serve`."""
    if not is_temporary(hub):
        return
    deadline = time.monotonic() + _OWED_SECONDS
    with suppress(KeyboardInterrupt):
        while owed := hub.call("workflow.get", name=name).get("owed"):
            pause = datetime.fromisoformat(owed["due"]).timestamp() - time.time()
            if pause > _LONGEST_RETRY_PAUSE or time.monotonic() > deadline:
                say(f"{owed['count']} handler(s) or mail(s) are left for 'tockwork serve' to do.")
                return
            time.sleep(max(pause, 0.05))


def _wait(hub: Client, name: str, timeout: float | None) -> Result:
    return waiting.wait(
        hub,
        "workflow.wait",
        is_over=lambda workflow: workflow["state"] != "running",
        describe=summary,
        timeout=timeout,
        name=name,
    )


def _follow(hub: Client, name: str, states: Collection[str]) -> Result:
    """Shows the workflow for as long as it is in one of the states."""
    workflow = hub.call("workflow.get", name=name)
    with live_view(hub) as show:
        while workflow["state"] in states:
            show(workflow)
            if workflow["state"] != "running":  # workflow.wait would not wait
                time.sleep(_LOOK_SECONDS)
            workflow = waiting.patiently(
                lambda: hub.call("workflow.wait", name=name, timeout=_LOOK_SECONDS)
            )
    return workflow


def _report(hub: Client, workflow: Result) -> None:
    """All that a person needs, since the Hub may be gone in a moment."""
    name = workflow["name"]
    why = hub.call("workflow.why", name=name) if workflow["state"] in _GONE_WRONG else None
    if wants_json():
        tasks = fetch(hub, "workflow.tasks", name=name)["items"]
        print_json(workflow | given(tasks=tasks, why=why))
        return
    tell(summary(workflow))
    if why:
        print_why(why)
        _print_logs_of_failures(hub, name)
    elif workflow["reason"]:
        tell(workflow["reason"])
    if not hub.location.url:
        tell(f"Its files are in {hub.location.folder / workflow['folder']}")


def _print_logs_of_failures(hub: Client, name: str) -> None:
    failed = fetch(hub, "workflow.tasks", _LOGS_SHOWN, name=name, state="failed", active=True)
    for task in failed["items"]:
        if task["job"] and (text := hub.call("job.log", id=task["job"], tail=_LOG_LINES)["text"]):
            tell(f"\nThe log of {task['id']} ends:\n{text}")
